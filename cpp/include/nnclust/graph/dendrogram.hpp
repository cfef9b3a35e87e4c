// The merges of an agglomeration, and the clusters at each step of it.
#pragma once

#include <nnclust/graph/agglomeration.hpp>
#include <nnclust/graph/contraction.hpp>
#include <vector>

namespace nnclust::detail {

struct Dendrogram {
  std::size_t leaves = 0;
  std::vector<Merge> merges;  ///< Each names its clusters by their lowest leaves.

  /// The clusters after some merges, numbered in the order of their lowest leaves.
  Grouping after(std::size_t steps) const {
    Grouping clusters = singletons(leaves);
    for (std::size_t step = steps; step-- > 0;)
      clusters.of[merges[step].b] = clusters.of[merges[step].a];
    return number_by_appearance(std::move(clusters.of));
  }

  /// Appends merges among the clusters that are left, as `after` numbers them.
  void extend(const std::vector<Merge>& later) {
    const Grouping clusters = after(merges.size());
    Buffer<Index> lowest(clusters.count);
    for (std::size_t leaf = leaves; leaf-- > 0;)
      lowest[clusters.of[leaf]] = static_cast<Index>(leaf);
    for (const Merge& merge : later) merges.push_back({lowest[merge.a], lowest[merge.b]});
  }
};

inline Graph<Cut> contract_cuts(const Graph<Cut>& cuts, const Grouping& groups, Run& run) {
  const auto edges_of = [&](Index vertex, auto add) {
    for (auto at = cuts.starts[vertex]; at < cuts.starts[vertex + 1]; ++at)
      add(cuts.indices[at], cuts.weights[at]);
  };
  return contract<Cut>(groups, edges_of, run, EdgeOrder::any);
}

/// The merges among the groups until no pair may.
template <class Score>
std::vector<Merge> merge_groups(const Graph<Cut>& cuts, const Grouping& groups, Score& score,
                                Run& run) {
  Graph<Cut> between = contract_cuts(cuts, groups, run);
  return Agglomeration(between, score, MergeOrder::nearly_strict, run).finish();
}

inline Grouping components_of(const Graph<Cut>& cuts, Run& run) {
  DisjointSets sets(cuts.size(), run);
  for (Index vertex = 0; vertex < static_cast<Index>(cuts.size()); ++vertex) {
    for (auto at = cuts.starts[vertex]; at < cuts.starts[vertex + 1]; ++at)
      sets.unite(vertex, cuts.indices[at]);
  }
  return number_by_appearance(sets.names(run));
}

}  // namespace nnclust::detail
