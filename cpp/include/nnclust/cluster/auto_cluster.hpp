// Clustering with nothing to tune. docs/auto-cluster.md explains the method.
#pragma once

#include <nnclust/cluster/api/communities.hpp>
#include <nnclust/cluster/auto/levels.hpp>
#include <nnclust/cluster/membership.hpp>
#include <nnclust/graph/support.hpp>
#include <vector>

namespace nnclust {
namespace detail {

/// A row with a lower membership is noise. A row has this much if it is a quarter as dense as its
/// cluster, or half as dense with half its neighbours outside.
inline constexpr double kLeastMembership = 0.25;

/// All that is needed to test new rows for noise as the fitted ones were.
struct NoiseTest {
  Labels clusters;                   ///< Each row's label, had it passed.
  std::vector<Index> stack_weights;  ///< For each row, the weight of its vertex.
  ClusterDensities densities;
  Index k = 0;
  bool are_squared = false;
};

inline NoiseTest noise_test_of(const NeighborGraph& graph, Labels clusters,
                               ClusterDensities densities, Run& run) {
  std::vector<Index> weights = by_row(graph, sizes_of(graph), run);
  for (Index& weight : weights) weight = std::max(weight, 0);
  return {std::move(clusters), std::move(weights), std::move(densities),
          static_cast<Index>(graph.k), graph.are_squared};
}

/// Sizes are judged with the fringe, which is part of what makes a cluster. A count is kept: a
/// cluster that would shrink below the least size keeps all its rows.
inline Labels without_noise(const NeighborGraph& graph, const Labels& clusters, bool has_count,
                            const AutoClusterOptions& options, NoiseTest* test, Run& run) {
  const Memberships found = memberships_in(graph, clusters, options.sample_weight, run);
  std::vector<double> sizes(found.densities.median_radii.size()), firm_sizes(sizes.size());
  for (std::size_t row = 0; row < clusters.size(); ++row) {
    if (clusters[row] == kNone) continue;
    const double weight = options.sample_weight.empty() ? 1 : options.sample_weight[row];
    sizes[clusters[row]] += weight;
    if (found.of_rows[row] >= kLeastMembership) firm_sizes[clusters[row]] += weight;
  }
  Labels labels(clusters.size(), kNone), label_of(sizes.size(), kNone);
  std::vector<double> median_radii;
  for (std::size_t row = 0; row < clusters.size(); ++row) {
    const Index cluster = clusters[row];
    if (cluster == kNone) continue;
    const bool is_firm = found.of_rows[row] >= kLeastMembership;
    if (has_count ? !is_firm && firm_sizes[cluster] >= options.min_cluster_size
                  : !is_firm || sizes[cluster] < options.min_cluster_size)
      continue;
    if (label_of[cluster] == kNone) {
      label_of[cluster] = static_cast<Index>(median_radii.size());
      median_radii.push_back(found.densities.median_radii[cluster]);
    }
    labels[row] = label_of[cluster];
  }
  if (test == nullptr) return labels;
  Labels numbered = clusters;
  for (Index& cluster : numbered) cluster = cluster == kNone ? kNone : label_of[cluster];
  *test = noise_test_of(graph, std::move(numbered), {found.densities.dimension, median_radii}, run);
  return labels;
}

/// One tree of a `weighted_graph`, for any of the answers.
class AutoClustering {
 public:
  /// Without `wants_levels`, `add_levels` must not be called, and `graph()` may lack distances.
  AutoClustering(NeighborGraph graph, std::optional<Index> n_clusters, bool wants_levels,
                 const AutoClusterOptions& options, Run& run)
      : graph_(std::move(graph)),
        n_clusters_(n_clusters),
        options_(options),
        run_(run),
        tree_(build_tree(wants_levels)) {
    run_.begin_stage("refining");
    cut_ = cut_tree();
    run_.end_stage();
  }

  /// With `noise`, it fills in `test`, unless that is null.
  Labels labels(NoiseTest* test = nullptr) {
    Labels result = relabel(by_row(graph_, cut_.clusters.of, run_));
    return options_.noise
               ? without_noise(graph_, result, n_clusters_.has_value(), options_, test, run_)
               : result;
  }

  /// Of what `labels` returned.
  SupportedClusters with_support(Labels labels) {
    cut_.clusters = numbered_as(labels, std::move(cut_.clusters), graph_);
    std::vector<double> support = support_of(tree_.graph, cut_.clusters, tree_.dimension, run_);
    support.resize(*std::max_element(labels.begin(), labels.end()) + 1);
    return {std::move(labels), std::move(support)};
  }

  /// After `with_support`, whose numbers the cut's own level keeps.
  void add_levels(ClusterLevels& result) {
    Grouping above;
    for (Grouping& level : LevelMaker(tree_, graph_, run_).around(cut_)) {
      if (level.count != cut_.clusters.count) level = numbered_as({}, std::move(level), graph_);
      add_nodes(level, above, static_cast<Index>(result.levels.size()), result.tree);
      result.levels.push_back(by_row(graph_, level.of, run_));
      above = std::move(level);
    }
  }

  const NeighborGraph& graph() const { return graph_; }

 private:
  ClusterTree build_tree(bool wants_levels) {
    check_count(n_clusters_.value_or(1), graph_.size);
    TreeBuilder builder(graph_, run_);
    // The plain cut needs neither the distances nor the cuts, and they are half of the memory.
    const bool is_plain =
        !wants_levels && !n_clusters_ && !options_.noise && options_.min_cluster_size == 1;
    if (is_plain) graph_.distances = nullptr;
    ClusterTree tree = std::move(builder).build(n_clusters_.value_or(1));
    if (is_plain) tree.cuts = {};
    return tree;
  }

  void add_nodes(const Grouping& level, const Grouping& above, Index number,
                 std::vector<LevelCluster>& nodes) {
    const std::size_t first = nodes.size();
    for (const double support : support_of(tree_.graph, level, tree_.dimension, run_))
      nodes.push_back({number, static_cast<Index>(nodes.size() - first), kNone, 0, support});
    const std::vector<double>& weights = options_.sample_weight;
    for (std::size_t row = 0; row < graph_.rows; ++row) {
      const Index vertex = graph_.vertex(row);
      if (vertex == kNone) continue;
      LevelCluster& node = nodes[first + level.of[vertex]];
      node.size += weights.empty() ? 1 : static_cast<Index>(weights[row]);
      node.parent = number > 0 ? above.of[vertex] : kNone;
    }
  }

  TreeCut cut_tree() const {
    const TreeCutter cutter(tree_, graph_, run_);
    if (!n_clusters_) return cutter.unaided(options_.noise ? 1 : options_.min_cluster_size);
    std::optional<TreeCut> found = cutter.to_count(*n_clusters_, options_.min_cluster_size);
    if (!found) {
      reject("there are no ", *n_clusters_, " clusters of ", options_.min_cluster_size,
             " or more rows; lower n_clusters or min_cluster_size");
    }
    return std::move(*found);
  }

  NeighborGraph graph_;
  std::optional<Index> n_clusters_;
  const AutoClusterOptions& options_;
  Run& run_;
  ClusterTree tree_;
  TreeCut cut_;
};

template <class Input>
AutoClustering auto_clustering(const Input& input, std::optional<Index> n_clusters,
                               bool wants_levels, const AutoClusterOptions& options, Run& run) {
  require_at_least("n_clusters", n_clusters.value_or(1), 1);
  require_at_least("min_cluster_size", options.min_cluster_size, 1);
  return {weighted_graph_of(input, {}, approximate_by_default(options), run), n_clusters,
          wants_levels, options, run};
}

}  // namespace detail

template <class Input>
Labels auto_cluster(const Input& input, std::optional<Index> n_clusters,
                    const AutoClusterOptions& options) {
  detail::Run run(options);
  return detail::auto_clustering(input, n_clusters, false, options, run).labels();
}

template <class Input>
ClusterLevels auto_cluster_tree(const Input& input, std::optional<Index> n_clusters,
                                const AutoClusterOptions& options) {
  detail::Run run(options);
  detail::AutoClustering clustering =
      detail::auto_clustering(input, n_clusters, true, options, run);
  ClusterLevels result{clustering.with_support(clustering.labels()), {}, {}};
  clustering.add_levels(result);
  return result;
}

template <class Input>
std::vector<Labels> auto_levels(const Input& input, const SearchOptions& options) {
  return auto_cluster_tree(input, {}, options).levels;
}

}  // namespace nnclust
