// The clusterings that need no tuning, as callers see them.
#pragma once

#include <nnclust/graph/api.hpp>
#include <optional>
#include <vector>

namespace nnclust {

struct AutoClusterOptions : WeightedOptions {
  AutoClusterOptions(const SearchOptions& common = {}) : WeightedOptions(common) {}

  bool noise = false;  ///< Label -1 the rows that are too weakly tied to any cluster.
  /// Smaller clusters join a neighbour or, with `noise` and no count, become noise.
  Index min_cluster_size = 1;
};

/// A cluster of one level.
struct LevelCluster {
  Index level = 0;
  Index cluster = 0;
  Index parent = kNone;  ///< The cluster that holds it in the level before.
  Index size = 0;        ///< In rows, by their weights, with any that are noise.
  double support = 0;
};

/// The labels are those of one of the levels, apart from any noise.
struct ClusterLevels : SupportedClusters {
  std::vector<Labels> levels;      ///< Up to eight, coarse to fine. Each splits the one before it.
  std::vector<LevelCluster> tree;  ///< By level, then cluster.
};

/// Finds the clusters, or exactly `n_clusters` of them.
template <class Input>
Labels auto_cluster(const Input& input, std::optional<Index> n_clusters = {},
                    const AutoClusterOptions& options = {});

/// `auto_cluster`, with the support of each cluster, and coarser and finer clusters around them.
template <class Input>
ClusterLevels auto_cluster_tree(const Input& input, std::optional<Index> n_clusters = {},
                                const AutoClusterOptions& options = {});

/// Up to eight clusterings, coarse to fine. Each splits the clusters of the one before it, and
/// `auto_cluster(input)` is one of them.
template <class Input>
std::vector<Labels> auto_levels(const Input& input, const SearchOptions& options = {});

/// `leiden` at each of the resolutions, from one search and one graph, with each community's
/// support.
template <class Input>
std::vector<SupportedClusters> leiden_with_support(const Input& input, std::optional<Index> k,
                                                   const std::vector<double>& resolutions,
                                                   const WeightedOptions& options = {});

/// Likewise, the labels alone.
template <class Input>
std::vector<Labels> leiden_at_each(const Input& input, std::optional<Index> k,
                                   const std::vector<double>& resolutions,
                                   const WeightedOptions& options = {});

/// Communities of the rows' shared-neighbour graph, each of them connected. `input` is anything
/// that `knn` takes. By default k is 20, or less for under 500 rows, and the recall automatic.
template <class Input>
Labels leiden(const Input& input, std::optional<Index> k = {}, double resolution = 0.5,
              const WeightedOptions& options = {});

/// Communities of a symmetric graph, each of them connected. A higher resolution gives more.
template <class T>
Labels leiden_graph(GraphView<T> graph, double resolution = 1, const RunOptions& options = {});

/// Such as `snn_graph` returns.
template <class T>
Labels leiden_graph(const Graph<T>& graph, double resolution = 1, const RunOptions& options = {});

/// From 0 to 1 for each row: high deep inside its cluster, low on a border or far from everything,
/// and 0 for noise, which is any negative label.
template <class Input>
std::vector<double> membership(const Input& input, Labels labels,
                               const SearchOptions& options = {});

}  // namespace nnclust
