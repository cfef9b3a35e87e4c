// Neighbour lists as users hold them.
#pragma once

#include <nnclust/neighbors/copies.hpp>

namespace nnclust {

/// Each row's k nearest others, nearest first. Short lists end in index -1 at distance infinity.
struct Neighbors {
  std::size_t rows = 0;
  std::size_t k = 0;
  Buffer<Index> indices{};     ///< rows x k.
  Buffer<double> distances{};  ///< rows x k; empty for lists that came without them.
  /// If not 0, these are lists of queries, and name this many rows of other data.
  std::size_t targets = 0;
  double recall = 1;  ///< The search's estimate; 1 if it was exact, or was not ours.
  /// What the algorithms read. Where no row repeats, its lists are the two arrays above, and it
  /// holds none; otherwise those are spelled out from it.
  NeighborGraph graph{};
};

namespace detail {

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

}  // namespace detail
}  // namespace nnclust
