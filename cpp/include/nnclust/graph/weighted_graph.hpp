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
  Buffer<Index> keys;            ///< Distinct; from the tie order.
  Buffer<Index> rows;            ///< How many each vertex stands for.

  template <class Visit>
  void for_each_edge(Index vertex, Visit visit) const {
    const Index* others = this->indices.data();
    const W* weights = this->weights.data();
    for (auto at = this->starts[vertex], end = this->starts[vertex + 1]; at < end; ++at)
      visit(others[at], std::int64_t{weights[at]});
  }
};

using FineGraph = WeightedGraph<std::uint32_t>;
using CoarseGraph = WeightedGraph<std::int64_t>;

template <class W>
CoarseGraph coarsen(const WeightedGraph<W>& graph, const Grouping& groups, Run& run) {
  const auto edges_of = [&](Index vertex, auto add) { graph.for_each_edge(vertex, add); };
  CoarseGraph coarse{contract<std::int64_t>(groups, edges_of, run, EdgeOrder::any),
                     Buffer<std::int64_t>(groups.count, 0), Buffer<Index>(groups.count, INT32_MAX),
                     Buffer<Index>(groups.count, 0)};
  for (std::size_t vertex = 0; vertex < graph.size(); ++vertex) {
    const Index group = groups.of[vertex];
    coarse.volumes[group] += graph.volumes[vertex];
    coarse.keys[group] = std::min(coarse.keys[group], graph.keys[vertex]);
    coarse.rows[group] += graph.rows[vertex];
  }
  return coarse;
}

/// The connected pieces of each group.
template <class W>
Grouping connected_pieces(const WeightedGraph<W>& graph, const Grouping& groups, Run& run) {
  DisjointSets sets(graph.size(), run);
  run.for_each(graph.size(), row_grain(graph.indices.size() / graph.size()), [&](std::size_t at) {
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
