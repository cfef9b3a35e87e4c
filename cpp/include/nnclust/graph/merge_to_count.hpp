// Drives the merge loop to an exact number of clusters.
#pragma once

#include <algorithm>
#include <nnclust/graph/agglomeration.hpp>
#include <nnclust/graph/contraction.hpp>
#include <queue>
#include <vector>

namespace nnclust::detail {

/// Crumbs are clusters too small to count. Without this, a few outliers that no score cares to
/// merge would use up the count, and real clusters would be merged to make room for them.
struct CountRule {
  std::size_t n_clusters;
  double least_linked;    ///< The fewest rows that count, for a cluster with links to others.
  double least_unlinked;  ///< And for one without.
};

/// Joins each crumb to the cluster that it is most strongly tied to.
struct CrumbScore {
  std::vector<double> rows;
  std::vector<bool> counts;

  double rate(Index a, Index b, const Cut& cut) const {
    return counts[a] && counts[b] ? kNever : cut.weight / std::min(rows[a], rows[b]);
  }
  void merge(Index a, Index b, const Cut& /*cut*/) {
    rows[a] += std::exchange(rows[b], 0);
    counts[a] = counts[a] || counts[b];
  }
};

/// The merges up to the last step at which enough clusters count, and which of them do. If there is
/// no such step, all the merges, and every cluster counts.
template <class Score>
std::vector<std::pair<Index, Index>> choose_merges(const Graph<Cut>& graph, Score& score,
                                                   std::vector<double> rows, CountRule rule,
                                                   std::vector<bool>& counts, Run& run) {
  Agglomeration<Score> loop(graph, score, run);
  const auto is_large = [&](Index cluster) {
    return rows[cluster] >= (loop.has_links(cluster) ? rule.least_linked : rule.least_unlinked);
  };
  std::vector<bool> counts_now(graph.size());
  std::size_t counted = 0;
  for (std::size_t cluster = 0; cluster < graph.size(); ++cluster) {
    counts_now[cluster] = is_large(static_cast<Index>(cluster));
    counted += counts_now[cluster] ? 1 : 0;
  }
  counts = counts_now;

  std::vector<std::pair<Index, Index>> merges;
  std::vector<bool> merged_counts;
  std::optional<std::size_t> chosen;
  while (true) {
    if (counted >= rule.n_clusters) chosen = merges.size();
    if (graph.size() - merges.size() == rule.n_clusters) break;
    const auto pair = loop.step();
    if (!pair) break;
    const auto [a, b] = *pair;
    rows[a] += rows[b];
    counted -= static_cast<std::size_t>(counts_now[a]) + static_cast<std::size_t>(counts_now[b]);
    counts_now[a] = counts_now[a] || counts_now[b] || is_large(a);
    counted += counts_now[a] ? 1 : 0;
    merges.push_back(*pair);
    merged_counts.push_back(counts_now[a]);
    run.set_done(merges.size(), graph.size());
  }
  merges.resize(chosen.value_or(merges.size()));
  for (std::size_t i = 0; i < merges.size(); ++i) counts[merges[i].first] = merged_counts[i];
  if (!chosen) counts.assign(graph.size(), true);
  return merges;
}

/// With no link left to go by, merges the smallest clusters, and gives the smallest the crumbs.
inline void merge_unlinked(Buffer<Index>& names, const CrumbScore& clusters, std::size_t n_clusters,
                           Run& run) {
  using Entry = std::pair<double, Index>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> smallest;
  std::vector<Index> crumbs;
  for (Index cluster = 0; cluster < static_cast<Index>(clusters.rows.size()); ++cluster) {
    if (names[cluster] != cluster) continue;
    if (clusters.counts[cluster]) {
      smallest.emplace(clusters.rows[cluster], cluster);
    } else {
      crumbs.push_back(cluster);
    }
  }
  DisjointSets sets(names.size(), run);
  while (smallest.size() > n_clusters) {
    const Entry first = smallest.top();
    smallest.pop();
    const Entry second = smallest.top();
    smallest.pop();
    smallest.emplace(first.first + second.first, sets.unite(first.second, second.second));
  }
  for (const Index crumb : crumbs) sets.unite(smallest.top().second, crumb);
  for (Index& name : names) name = sets.find(name);
}

/// Names each vertex's cluster. The graph has `rule.n_clusters` vertices or more, of the given
/// rows.
template <class Score>
Buffer<Index> merge_to_count(const Graph<Cut>& graph, Score& score, const std::vector<double>& rows,
                             CountRule rule, Run& run) {
  run.begin_stage("merging");
  std::vector<bool> counts;
  DisjointSets sets(graph.size(), run);
  for (const auto& [a, b] : choose_merges(graph, score, rows, rule, counts, run)) sets.unite(a, b);
  const Buffer<Index> heads = sets.names(run);
  Grouping clusters = number_groups(
      heads, 1, [](Index head, std::size_t /*level*/) { return static_cast<std::uint64_t>(head); },
      run);

  CrumbScore crumbs{std::vector<double>(clusters.count), std::vector<bool>(clusters.count)};
  for (std::size_t vertex = 0; vertex < graph.size(); ++vertex) {
    crumbs.rows[clusters.of[vertex]] += rows[vertex];
    crumbs.counts[clusters.of[vertex]] = counts[heads[vertex]];
  }
  const auto edges_of = [&](Index vertex, auto add) {
    for (auto at = graph.starts[vertex]; at < graph.starts[vertex + 1]; ++at)
      add(graph.indices[at], graph.weights[at]);
  };
  Buffer<Index> names =
      Agglomeration<CrumbScore>(contract<Cut>(clusters, edges_of, run), crumbs, run).finish();
  merge_unlinked(names, crumbs, rule.n_clusters, run);
  for (Index& cluster : clusters.of) cluster = names[cluster];
  run.end_stage();
  return std::move(clusters.of);
}

}  // namespace nnclust::detail
