// Clustering with nothing to tune. docs/auto-cluster.md explains the method.
#pragma once

#include <nnclust/cluster/auto/cuts.hpp>
#include <nnclust/cluster/membership.hpp>
#include <vector>

namespace nnclust {

struct AutoClusterOptions : WeightedOptions {
  AutoClusterOptions(const SearchOptions& common = {}) : WeightedOptions(common) {}

  bool noise = false;  ///< Label -1 the rows that are too weakly tied to any cluster.
  /// Smaller clusters join a neighbour or, with `noise` and no count, become noise.
  Index min_cluster_size = 1;
};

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

/// One tree of a `weighted_graph`, for any of the answers.
class AutoClustering {
 public:
  AutoClustering(NeighborGraph graph, std::optional<Index> n_clusters,
                 const AutoClusterOptions& options, Run& run)
      : graph_(std::move(graph)), n_clusters_(n_clusters), options_(options), run_(run) {
    check_count(n_clusters.value_or(1), graph_.size);
    tree_ = TreeBuilder(graph_, run_).build(n_clusters.value_or(1));
  }

  /// With `noise`, it fills in `test`, unless that is null.
  Labels labels(NoiseTest* test = nullptr) {
    const Index least = options_.min_cluster_size;
    run_.begin_stage("refining");
    Labels result = labels_of(n_clusters_                    ? to_count(*n_clusters_)
                              : least == 1 || options_.noise ? unaided()
                                                             : cutter().unaided(least));
    run_.end_stage();
    return options_.noise ? without_noise(result, test) : result;
  }

  std::vector<Labels> levels() {
    std::vector<Labels> result;
    for (const Grouping& level : cutter().levels(unaided())) result.push_back(labels_of(level));
    return result;
  }

  Memberships memberships(const Labels& labels) {
    return memberships_in(graph_, labels, options_.sample_weight, run_);
  }

 private:
  TreeCutter cutter() { return {tree_, graph_, run_}; }
  Labels labels_of(const Grouping& clusters) { return relabel(by_row(graph_, clusters.of, run_)); }

  const Grouping& unaided() {
    if (!unaided_) unaided_ = cutter().unaided(1);
    return *unaided_;
  }

  Grouping to_count(Index n_clusters) {
    std::optional<Grouping> found = cutter().to_count(n_clusters, options_.min_cluster_size);
    if (!found) {
      reject("there are no ", n_clusters, " clusters of ", options_.min_cluster_size,
             " or more rows; lower n_clusters or min_cluster_size");
    }
    return std::move(*found);
  }

  /// Sizes are judged with the fringe, which is part of what makes a cluster. A count is kept: a
  /// cluster that would shrink below the least size keeps all its rows.
  Labels without_noise(const Labels& clusters, NoiseTest* test) {
    const Memberships found = memberships(clusters);
    std::vector<double> sizes(found.densities.median_radii.size()), firm_sizes(sizes.size());
    for (std::size_t row = 0; row < clusters.size(); ++row) {
      if (clusters[row] == kNone) continue;
      const double weight = options_.sample_weight.empty() ? 1 : options_.sample_weight[row];
      sizes[clusters[row]] += weight;
      if (found.of_rows[row] >= kLeastMembership) firm_sizes[clusters[row]] += weight;
    }
    Labels labels(clusters.size(), kNone), label_of(sizes.size(), kNone);
    std::vector<double> median_radii;
    for (std::size_t row = 0; row < clusters.size(); ++row) {
      const Index cluster = clusters[row];
      if (cluster == kNone) continue;
      const bool is_firm = found.of_rows[row] >= kLeastMembership;
      if (n_clusters_ ? !is_firm && firm_sizes[cluster] >= options_.min_cluster_size
                      : !is_firm || sizes[cluster] < options_.min_cluster_size)
        continue;
      if (label_of[cluster] == kNone) {
        label_of[cluster] = static_cast<Index>(median_radii.size());
        median_radii.push_back(found.densities.median_radii[cluster]);
      }
      labels[row] = label_of[cluster];
    }
    if (test == nullptr) return labels;
    *test = {clusters,
             by_row(graph_, sizes_of(graph_), run_),
             {found.densities.dimension, median_radii},
             static_cast<Index>(graph_.k),
             graph_.are_squared};
    for (Index& cluster : test->clusters) cluster = cluster == kNone ? kNone : label_of[cluster];
    for (Index& weight : test->stack_weights) weight = std::max(weight, 0);
    return labels;
  }

  NeighborGraph graph_;
  std::optional<Index> n_clusters_;
  const AutoClusterOptions& options_;
  Run& run_;
  ClusterTree tree_;
  std::optional<Grouping> unaided_;
};

template <class Input>
AutoClustering auto_clustering(const Input& input, std::optional<Index> n_clusters,
                               const AutoClusterOptions& options, Run& run) {
  require_at_least("n_clusters", n_clusters.value_or(1), 1);
  require_at_least("min_cluster_size", options.min_cluster_size, 1);
  return {weighted_graph_of(input, {}, approximate_by_default(options), run), n_clusters, options,
          run};
}

}  // namespace detail

/// Finds the clusters, or exactly `n_clusters` of them.
template <class Input>
Labels auto_cluster(const Input& input, std::optional<Index> n_clusters = {},
                    const AutoClusterOptions& options = {}) {
  detail::Run run(options);
  return detail::auto_clustering(input, n_clusters, options, run).labels();
}

/// Up to eight clusterings, coarse to fine. Each splits the clusters of the one before it, and
/// `auto_cluster(input)` is one of them.
template <class Input>
std::vector<Labels> auto_levels(const Input& input, const SearchOptions& options = {}) {
  detail::Run run(options);
  return detail::auto_clustering(input, {}, options, run).levels();
}

}  // namespace nnclust
