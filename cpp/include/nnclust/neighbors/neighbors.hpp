// Neighbour lists as users hold them.
#pragma once

#include <nnclust/neighbors/api.hpp>
#include <nnclust/neighbors/copies.hpp>

namespace nnclust::detail {

inline Neighbors to_neighbors(NeighborGraph graph, Run& run) {
  NeighborGraph spelled = graph.size < graph.rows ? lists_by_row(graph, run) : NeighborGraph();
  NeighborGraph& own = graph.size < graph.rows ? spelled : graph;
  const std::size_t entries = own.size * own.k;
  return {own.size,
          own.k,
          unshare(std::move(own.indices), entries),
          unshare(std::move(own.distances), entries),
          own.targets,
          graph.recall,
          std::move(graph)};
}

/// It borrows from `lists`.
inline NeighborGraph graph_in(const Neighbors& lists) {
  NeighborGraph graph = lists.graph;
  if (graph.indices != nullptr) return graph;
  const std::size_t entries = lists.rows * lists.k;
  if (lists.indices.size() != entries ||
      (!lists.distances.empty() && lists.distances.size() != entries) ||
      (graph.rows != 0 && graph.rows != lists.rows))
    reject("the arrays of these Neighbors do not hold ", lists.rows, " lists of ", lists.k);
  graph.set_lists(lists.rows, lists.k, borrow(lists.indices.data()),
                  lists.distances.empty() ? nullptr : borrow(lists.distances.data()));
  graph.rows = lists.rows;
  graph.targets = lists.targets;
  return graph;
}

}  // namespace nnclust::detail
