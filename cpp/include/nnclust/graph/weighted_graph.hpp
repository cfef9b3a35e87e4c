// The graph that communities are found in, at any level of coarsening.
#pragma once

#include <algorithm>
#include <nnclust/graph/contraction.hpp>

namespace nnclust::detail {

/// Symmetric, with no loops. Weights are whole numbers, so that no order of summation can change a
/// result; and choices go by keys, so that the order of the vertices in memory cannot either.
template <class W>
struct WeightedGraph : Graph<W> {
  Buffer<std::int64_t> volumes;  ///< The weight at each vertex, with what lies inside it.
  Buffer<std::uint64_t> keys;    ///< As `distinct_keys` gives them.
  Buffer<Index> rows;            ///< How many each vertex stands for.
};

using FineGraph = WeightedGraph<std::uint32_t>;
using CoarseGraph = WeightedGraph<std::int64_t>;

/// Here and in `LocalMoves`, G is a `WeightedGraph` or an `AffinityGraph`.
template <class Sum, class G>
WeightedGraph<Sum> coarsen(const G& graph, const Grouping& groups, Run& run) {
  const auto edges_of = [&](Index vertex, auto add) {
    graph.for_each_edge(
        vertex, [&](Index other, std::int64_t weight) { add(other, static_cast<Sum>(weight)); });
  };
  WeightedGraph<Sum> coarse{
      contract<Sum>(groups, edges_of, run, EdgeOrder::any), Buffer<std::int64_t>(groups.count, 0),
      Buffer<std::uint64_t>(groups.count, UINT64_MAX), Buffer<Index>(groups.count, 0)};
  for (std::size_t vertex = 0; vertex < graph.size(); ++vertex) {
    const Index group = groups.of[vertex];
    coarse.volumes[group] += graph.volumes[vertex];
    coarse.keys[group] = std::min(coarse.keys[group], graph.keys[vertex]);
    coarse.rows[group] += graph.rows[vertex];
  }
  return coarse;
}

/// Returns `use(coarse graph)`. Weights stay at 32 bits for as long as no group's volume is more.
template <class G, class Use>
Grouping with_coarsened(const G& graph, const Grouping& groups, Run& run, Use use) {
  if constexpr (std::is_same_v<typename G::Weight, std::uint32_t>) {
    const std::vector<double> volumes = sum_by_group(graph.volumes, groups);
    if (*std::max_element(volumes.begin(), volumes.end()) <= UINT32_MAX)
      return use(coarsen<std::uint32_t>(graph, groups, run));
  }
  return use(coarsen<std::int64_t>(graph, groups, run));
}

/// The connected pieces of each group.
template <class G>
Grouping connected_pieces(const G& graph, const Grouping& groups, Run& run) {
  DisjointSets sets(graph.size(), run);
  run.for_each(graph.size(), row_grain(graph.mean_degree()), [&](std::size_t at) {
    const auto vertex = static_cast<Index>(at);
    Index own = sets.find(vertex);
    graph.for_each_edge(vertex, [&](Index other, std::int64_t /*weight*/) {
      if (sets.parent(other) != own && groups.of[other] == groups.of[vertex])
        own = sets.unite(own, other);
    });
  });
  return number_by_appearance(sets.names(run));
}

}  // namespace nnclust::detail
