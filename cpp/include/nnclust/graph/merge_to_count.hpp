// Turns a run of merges into an exact number of clusters.
#pragma once

#include <algorithm>
#include <nnclust/graph/dendrogram.hpp>
#include <vector>

namespace nnclust::detail {

/// Small clusters do not count. Otherwise a few outliers that no score cares to merge would use up
/// the count, and real clusters would be merged to make room for them.
struct CountRule {
  std::size_t n_clusters;
  double least_linked;    ///< The fewest rows that count, for a cluster with links to others.
  double least_unlinked;  ///< And for one without.
};

inline void check_count(Index n_clusters, std::size_t distinct_rows) {
  if (static_cast<std::size_t>(n_clusters) > distinct_rows) {
    reject_option("n_clusters", n_clusters, " is more than the ", distinct_rows,
                  " distinct rows; ask for fewer");
  }
}

/// Clusters of a graph's vertices, and which of them count.
struct CountedClusters {
  Grouping clusters;
  std::vector<bool> counts;
  std::size_t steps = 0;   ///< The merges that made them.
  bool are_enough = true;  ///< If not, every cluster is taken to count.

  std::size_t counted() const { return std::count(counts.begin(), counts.end(), true); }
};

/// The last step of `next_merge()` at which enough clusters count. If there is none, the last of
/// all, where every cluster counts.
template <class NextMerge>
CountedClusters merge_while_enough_count(const Graph<Cut>& graph, NextMerge next_merge,
                                         std::vector<double> rows, CountRule rule, Run& run) {
  const Grouping parts = components_of(graph, run);
  const std::vector<double> part_rows = sum_by_group(rows, parts);
  const auto is_large = [&](std::size_t cluster) {
    const bool is_linked = rows[cluster] < part_rows[parts.of[cluster]];
    return rows[cluster] >= (is_linked ? rule.least_linked : rule.least_unlinked);
  };
  // The step from which each cluster counts.
  std::vector<std::size_t> counts_from(graph.size(), SIZE_MAX);
  std::size_t counted = 0;
  for (std::size_t cluster = 0; cluster < graph.size(); ++cluster) {
    if (is_large(cluster)) counts_from[cluster] = 0;
    counted += is_large(cluster) ? 1 : 0;
  }

  Dendrogram tree{graph.size(), {}};
  std::optional<std::size_t> chosen;
  while (true) {
    if (counted >= rule.n_clusters) chosen = tree.merges.size();
    if (graph.size() - tree.merges.size() == rule.n_clusters) break;
    const std::optional<Merge> merge = next_merge();
    if (!merge) break;
    tree.merges.push_back(*merge);
    rows[merge->a] += rows[merge->b];
    const int before = static_cast<int>(counts_from[merge->a] != SIZE_MAX) +
                       static_cast<int>(counts_from[merge->b] != SIZE_MAX);
    if (before > 0 || is_large(merge->a)) {
      counts_from[merge->a] = std::min(counts_from[merge->a], tree.merges.size());
      counted = counted + 1 - before;
    }
    run.set_done(tree.merges.size(), graph.size());
  }

  CountedClusters result{
      tree.after(chosen.value_or(tree.merges.size())), {}, chosen.value_or(tree.merges.size())};
  result.are_enough = chosen.has_value();
  result.counts.assign(result.clusters.count, !chosen);
  for (std::size_t vertex = 0; vertex < graph.size(); ++vertex) {
    if (counts_from[vertex] <= result.steps) result.counts[result.clusters.of[vertex]] = true;
  }
  return result;
}

}  // namespace nnclust::detail
