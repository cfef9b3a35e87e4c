// The neighbour graph, which every algorithm that works by k is a function of.
#pragma once

#include <functional>
#include <nnclust/core/labels.hpp>
#include <nnclust/neighbors/lists.hpp>
#include <nnclust/neighbors/options.hpp>

namespace nnclust {

/// Lists over vertices, and the rows that each vertex stands for. A search gives a vertex to each
/// distinct row; lists from elsewhere have one for each row, and show copies at distance 0.
struct NeighborGraph : detail::Lists {
  std::size_t rows = 0;
  Shared<Index> vertex_of_row;  ///< Null if vertex i is row i. A row of weight 0 has kNone.
  /// How many rows each vertex counts as; null if 1 each. A row with nothing in it, which is a
  /// stranger even to its copies, counts as 0.
  Shared<Index> weights;
  bool is_distinct = false;  ///< No two vertices are identical rows.
  /// Whether copies fill a list spelled out by row, or only the first is named.
  Duplicates duplicates = Duplicates::keep;

  std::optional<Metric> metric;  ///< Unset for lists from elsewhere.
  double recall = 1;             ///< The search's estimate; 1 if it was exact, or was not ours.
  bool is_rounded = false;       ///< Rounding hides the data's shape from these lists.
  bool are_squared = false;      ///< `weighted_graph` sets it if distances grow as squared lengths.

  /// While the data is at hand: the graph of some rows, which are distinct and in tie order.
  std::function<NeighborGraph(const Buffer<Index>& some_rows, std::size_t k, detail::Run& run)>
      search_among;

  Index vertex(std::size_t row) const {
    return vertex_of_row != nullptr ? vertex_of_row[row] : static_cast<Index>(row);
  }
  Index weight(std::size_t vertex) const { return weights != nullptr ? weights[vertex] : 1; }

  /// The distance as a length, which grows in step with the data's scale.
  double length(std::size_t vertex, std::size_t at) const {
    return are_squared ? std::sqrt(distance(vertex, at)) : distance(vertex, at);
  }
};

namespace detail {

/// Gives each row its vertex's value.
inline Labels by_row(const NeighborGraph& graph, const Buffer<Index>& values, Run& run) {
  Labels result(graph.rows);
  run.for_each(graph.rows, 4 * kLightGrain, [&](std::size_t row) {
    const Index vertex = graph.vertex(row);
    result[row] = vertex == kNone ? kNone : values[vertex];
  });
  return result;
}

/// The first row of each vertex.
inline Buffer<Index> first_rows(const NeighborGraph& graph) {
  Buffer<Index> rows(graph.size, 0);
  for (std::size_t row = graph.rows; row-- > 0;) {
    if (graph.vertex(row) != kNone) rows[graph.vertex(row)] = static_cast<Index>(row);
  }
  return rows;
}

inline Buffer<Index> rows_per_vertex(const NeighborGraph& graph) {
  Buffer<Index> rows(graph.size, 0);
  for (std::size_t row = 0; row < graph.rows; ++row) ++rows[graph.vertex(row)];
  return rows;
}

/// The weights as cluster sizes, in which a vertex counts as one row at least.
inline Buffer<Index> sizes_of(const NeighborGraph& graph) {
  Buffer<Index> sizes(graph.size);
  for (std::size_t vertex = 0; vertex < graph.size; ++vertex)
    sizes[vertex] = std::max(graph.weight(vertex), 1);
  return sizes;
}

/// The first k columns, side by side, in which entries beyond `max_distance` become padding.
inline NeighborGraph trimmed(NeighborGraph graph, std::size_t k, double max_distance, Run& run) {
  const bool has_distances = graph.distances != nullptr;
  if (max_distance < kInfinity && !has_distances)
    reject("max_distance needs distances, and these Neighbors have none");
  Buffer<Index> indices(graph.size * k);
  Buffer<double> distances(has_distances ? graph.size * k : 0);
  run.for_each(graph.size, row_grain(k), [&](std::size_t vertex) {
    for (std::size_t at = 0; at < k; ++at) {
      const bool is_far = graph.distance(vertex, at) > max_distance;
      indices[vertex * k + at] = is_far ? kNone : graph[vertex][at];
      if (has_distances)
        distances[vertex * k + at] = is_far ? kInfinity : graph.distance(vertex, at);
    }
  });
  graph.set_lists(graph.size, k, share(std::move(indices)), share(std::move(distances)));
  return graph;
}

}  // namespace detail
}  // namespace nnclust
