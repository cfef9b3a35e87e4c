// Clustering with nothing to tune. docs/auto-cluster.md explains the method.
#pragma once

#include <nnclust/cluster/auto/cuts.hpp>
#include <nnclust/cluster/membership.hpp>
#include <vector>

namespace nnclust {

struct AutoClusterOptions : SearchOptions {
  AutoClusterOptions(const SearchOptions& common = {}) : SearchOptions(common) {}

  bool noise = false;  ///< Label -1 the rows that are too weakly tied to any cluster.
  /// Smaller clusters join a neighbour or, with `noise` and no count, become noise.
  Index min_cluster_size = 1;
};

namespace detail {

/// One search and one tree, for any of the answers.
class AutoClustering {
 public:
  template <class Input>
  AutoClustering(const Input& input, std::optional<Index> n_clusters,
                 const AutoClusterOptions& options)
      : n_clusters_(checked(n_clusters, options)),
        options_(options),
        run_(options),
        searcher_(searcher_for(input, approximate_by_default(options), run_)),
        lists_(distinct_lists(input, searcher_, ListLength(affinity_k), options, run_)) {
    check_count(n_clusters.value_or(1), lists_.size);
    tree_ = TreeBuilder(lists_, run_).build(n_clusters.value_or(1));
  }

  Labels labels() {
    const Index least = options_.min_cluster_size;
    run_.begin_stage("refining");
    Labels result = by_row(n_clusters_                    ? to_count(*n_clusters_)
                           : least == 1 || options_.noise ? unaided()
                                                          : cutter().unaided(least));
    run_.end_stage();
    return options_.noise ? without_noise(std::move(result)) : result;
  }

  std::vector<Labels> levels() {
    std::vector<Labels> result;
    for (const Grouping& level : cutter().levels(unaided())) result.push_back(by_row(level));
    return result;
  }

  std::vector<double> membership(const Labels& labels) {
    return membership_of(lists_, labels, run_);
  }

 private:
  /// That of a row four times less dense than its cluster, or of one twice less dense with half its
  /// neighbours outside.
  static constexpr double kLeastMembership = 0.25;

  static std::optional<Index> checked(std::optional<Index> n_clusters,
                                      const AutoClusterOptions& options) {
    require_at_least("n_clusters", n_clusters.value_or(1), 1);
    require_at_least("min_cluster_size", options.min_cluster_size, 1);
    return n_clusters;
  }

  TreeCutter cutter() { return {tree_, lists_, searcher_, run_}; }
  Labels by_row(const Grouping& clusters) { return relabel(lists_.by_row(clusters.of, run_)); }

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

  /// A count is kept: a cluster that would shrink below the least size keeps all its rows.
  Labels without_noise(Labels labels) {
    const std::vector<double> firmness = membership(labels);
    Labels kept = labels;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (firmness[row] < kLeastMembership) kept[row] = kNone;
    }
    const Buffer<Index> sizes = cluster_sizes(kept);
    for (std::size_t row = 0; n_clusters_ && row < labels.size(); ++row) {
      if (sizes[labels[row]] < options_.min_cluster_size) kept[row] = labels[row];
    }
    return relabel(std::move(kept), options_.min_cluster_size);
  }

  std::optional<Index> n_clusters_;
  AutoClusterOptions options_;
  Run run_;
  Searcher searcher_;
  Lists lists_;
  ClusterTree tree_;
  std::optional<Grouping> unaided_;
};

}  // namespace detail

/// Finds the clusters, or exactly `n_clusters` of them.
template <class Input>
Labels auto_cluster(const Input& input, std::optional<Index> n_clusters = {},
                    const AutoClusterOptions& options = {}) {
  return detail::AutoClustering(input, n_clusters, options).labels();
}

/// Up to eight clusterings, coarse to fine. Each splits the clusters of the one before it, and
/// `auto_cluster(input)` is one of them.
template <class Input>
std::vector<Labels> auto_levels(const Input& input, const SearchOptions& options = {}) {
  return detail::AutoClustering(input, {}, options).levels();
}

}  // namespace nnclust
