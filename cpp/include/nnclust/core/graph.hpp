// A weighted graph in compressed sparse rows.
#pragma once

#include <nnclust/core/bits.hpp>
#include <nnclust/core/memory.hpp>

namespace nnclust {

/// Vertex i's edges are the entries from `starts[i]` up to `starts[i + 1]`.
template <class W>
struct Graph {
  using Weight = W;

  Buffer<std::int64_t> starts;
  Buffer<Index> indices;
  Buffer<W> weights;
  std::size_t targets =
      0;  ///< If not 0, the edges lead from queries to this many rows of other data.

  std::size_t size() const { return starts.size() - 1; }

  std::size_t mean_degree() const { return indices.size() / size(); }

  void prefetch_edges(std::size_t vertex) const {
    const auto count = static_cast<std::size_t>(starts[vertex + 1] - starts[vertex]);
    if (count == 0) return;
    detail::prefetch(&indices[starts[vertex]], count * sizeof(Index));
    detail::prefetch(&weights[starts[vertex]], count * sizeof(W));
  }

  /// Calls `visit(other, weight)`.
  template <class Visit>
  void for_each_edge(std::size_t vertex, Visit visit) const {
    const Index* others = indices.data();
    const W* own_weights = weights.data();
    for (auto at = starts[vertex], end = starts[vertex + 1]; at < end; ++at)
      visit(others[at], own_weights[at]);
  }
};

}  // namespace nnclust
