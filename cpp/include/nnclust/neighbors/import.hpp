// Neighbour lists from other libraries.
#pragma once

#include <algorithm>
#include <functional>
#include <nnclust/core/matrix.hpp>
#include <nnclust/neighbors/neighbors.hpp>
#include <nnclust/neighbors/outside_lists.hpp>
#include <vector>

namespace nnclust {
namespace detail {

/// Lists that were made with `Duplicates::merge` give a later copy the list of the first, and never
/// name it. They are known by a copy that its nearest neighbour would otherwise have had to name.
inline NeighborGraph with_merged_copies(NeighborGraph graph, Run& run) {
  if (graph.distances == nullptr || graph.targets != 0) return graph;
  Buffer<std::uint8_t> is_named(graph.size + 1, 0);
  std::for_each(graph[0], graph[0] + graph.size * graph.k, [named = &is_named[1]](Index row) {
    if (named[row] == 0) named[row] = 1;  // kNone may index it
  });
  const auto is_passed_over = [&](Index row) {
    const Index nearest = graph[row][0];
    return is_named[row + 1] == 0 && nearest != kNone &&
           graph.distance(row, 0) < graph.distance(nearest, graph.k - 1);
  };
  const Buffer<Index> rows = counting(graph.size);
  if (std::none_of(rows.begin(), rows.end(), is_passed_over)) return graph;
  const auto key = [&](Index row, std::size_t level) {
    return level % 2 == 0 ? ordered_bits(graph.distance(row, level / 2))
                          : static_cast<std::uint64_t>(graph[row][level / 2]);
  };
  CopyGroups groups{rows, graph.size};
  bool is_proven = false;
  Index first = kNone;
  for (const Keyed& entry : sort_by_keys(graph.size, 2 * graph.k, key, run)) {
    if (!entry.repeats) first = entry.item;
    if (!entry.repeats || is_named[entry.item + 1] != 0 || graph[first][0] == kNone ||
        graph.copies(first) > 0)
      continue;
    groups.first_of[entry.item] = first;
    --groups.count;
    is_proven = is_proven || is_passed_over(entry.item);
  }
  if (!is_proven) return graph;
  NeighborGraph merged = merge_copies(graph, groups, graph.k, run).graph;
  merged.ranks = nullptr;
  merged.duplicates = Duplicates::merge;
  return merged;
}

/// As the graph of a radius is, and that of the k nearest hardly ever.
template <class T>
bool has_symmetric_pattern(SparseView<T> graph) {
  std::uint64_t imbalance = 0;
  for (std::uint64_t row = 0; row < graph.rows; ++row) {
    for (auto at = graph.starts[row]; at < graph.starts[row + 1]; ++at) {
      const auto column = static_cast<std::uint64_t>(graph.indices[at]);
      imbalance += scramble(row << 32 | column) - scramble(column << 32 | row);
    }
  }
  return imbalance == 0;
}

/// Whether some rows fall from first to last, and none rises.
template <class Real>
bool rows_fall(MatrixView<Real> values) {
  bool any_falls = false;
  for (std::size_t row = 0; row < values.rows && values.columns > 0; ++row) {
    if (!std::is_sorted(values[row], values[row] + values.columns, std::greater<>())) return false;
    any_falls = any_falls || values[row][0] > values[row][values.columns - 1];
  }
  return any_falls;
}

template <class Integer, class Real>
NeighborGraph graph_from_arrays(MatrixView<Integer> indices, MatrixView<Real> distances,
                                std::optional<std::size_t> targets, Run& run) {
  if (targets && (*targets < 1 || *targets > kMaxRows))
    reject("the lists must name from 1 to ", kMaxRows, " rows");
  if (targets && distances.values != nullptr && rows_fall(distances))
    reject(
        "the values fall along every list, so they look like similarities; pass distances, such as "
        "1 - similarity");
  check_shape(indices.values, indices.rows, indices.columns);
  const bool has_distances = distances.values != nullptr;
  if (has_distances && (distances.rows != indices.rows || distances.columns != indices.columns)) {
    reject("indices are ", indices.rows, " x ", indices.columns, " but distances are ",
           distances.rows, " x ", distances.columns);
  }
  const auto read = [&](std::size_t row, std::vector<OutsideEntry>& list) {
    list.resize(indices.columns);
    for (std::size_t at = 0; at < list.size(); ++at)
      list[at] = {static_cast<std::int64_t>(indices[row][at]),
                  has_distances ? distances[row][at] : 0.0};
  };
  const OutsideLists lists(indices.rows, targets.value_or(0), has_distances, read, run);
  return with_merged_copies(lists.nearest(indices.columns - (lists.lists_own_rows() ? 1 : 0)), run);
}

template <class T>
OutsideLists import_sparse(SparseView<T> graph, std::size_t targets, Run& run) {
  check_cells(
      graph, [](T value) { return !std::isnan(value); }, kDistanceRule, Columns::in_any_order);
  const auto read = [graph](std::size_t row, std::vector<OutsideEntry>& list) {
    auto at = graph.starts[row];
    list.resize(graph.starts[row + 1] - at);
    for (OutsideEntry& entry : list) {
      entry = {graph.indices[at], graph.values[at]};
      ++at;
    }
  };
  return OutsideLists(graph.rows, targets, true, read, run);
}

template <class T>
NeighborGraph graph_from_sparse(SparseView<T> graph, std::optional<Index> k,
                                const RunOptions& options) {
  if (graph.rows != graph.columns)
    reject("a graph of distances is square, but this one is ", graph.rows, " x ", graph.columns);
  Run run(options);
  const auto lists = import_sparse(graph, 0, run);
  if (k) check_k(*k, graph.rows);

  std::size_t longest = 0;
  bool are_all_alike = true;
  for (std::size_t row = 0; row < graph.rows; ++row) {
    const auto stored = graph.starts[row + 1] - graph.starts[row];
    are_all_alike = are_all_alike && stored == graph.starts[1];
    longest =
        std::max<std::size_t>(longest, stored - std::count(graph.indices + graph.starts[row],
                                                           graph.indices + graph.starts[row + 1],
                                                           static_cast<std::int64_t>(row)));
  }
  // A k-nearest search says nothing of farther neighbours.
  const bool is_k_nearest = are_all_alike && !has_symmetric_pattern(graph);
  if (is_k_nearest) longest = graph.starts[1] - (lists.lists_own_rows() ? 1 : 0);
  const std::size_t columns = k ? *k : std::max<std::size_t>(longest, 1);
  if (is_k_nearest && k && columns > longest) {
    reject_option("k", columns, ", but the graph holds only ", longest,
                  " neighbours for each row; lower k, or build the graph with more");
  }
  // On a lattice the nearest few can all be at 1, so short or whole symmetric rows are believed.
  const bool are_all_ones = std::all_of(graph.values, graph.values + graph.starts[graph.rows],
                                        [](T value) { return value == 1; });
  if (are_all_ones && longest > 2 && (is_k_nearest || columns < longest)) {
    reject(
        "every stored value is 1, so the graph says who are neighbours but not who are nearest; "
        "pass distances, as kneighbors_graph(X, k, mode='distance') gives");
  }
  return with_merged_copies(lists.nearest(columns), run);
}

}  // namespace detail

template <class Integer, class Real>
Neighbors neighbors_from_arrays(MatrixView<Integer> indices, MatrixView<Real> distances,
                                const RunOptions& options) {
  detail::Run run(options);
  return detail::to_neighbors(detail::graph_from_arrays(indices, distances, {}, run), run);
}

template <class Integer, class Real>
Neighbors query_neighbors_from_arrays(std::size_t targets, MatrixView<Integer> indices,
                                      MatrixView<Real> distances, const RunOptions& options) {
  detail::Run run(options);
  return detail::to_neighbors(detail::graph_from_arrays(indices, distances, targets, run), run);
}

template <class T>
Neighbors neighbors_from_sparse(SparseView<T> graph, std::optional<Index> k,
                                const RunOptions& options) {
  detail::Run run(options);
  return detail::to_neighbors(detail::graph_from_sparse(graph, k, options), run);
}

}  // namespace nnclust
