// What the algorithms rely on in ready-made lists, which the caller could have changed.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/graph.hpp>

namespace nnclust::detail {

/// One for each thread.
class ListChecker {
 public:
  explicit ListChecker(const Lists& lists)
      : lists_(lists), targets_(lists.targets != 0 ? lists.targets : lists.size) {}

  /// What is wrong with a row's list, or null.
  const char* fault_of(Index row) {
    const Index* list = lists_[row];
    std::size_t size = lists_.k;
    while (size > 0 && list[size - 1] == kNone) --size;
    const auto is_foreign = [&](Index other) { return !is_row(other); };
    if (count_where(list, size, is_foreign) != 0) {
      return *std::find_if(list, list + size, is_foreign) == kNone
                 ? "goes on after the padding, -1"
                 : "names a row that does not exist";
    }
    if (lists_.targets == 0 &&
        count_where(list, size, [&](Index other) { return other == row; }) != 0)
      return "names itself";
    if (has_repeats(row, list, size)) return "names a row twice";
    if (lists_.distances != nullptr && !ascend(lists_.distances_of(row), size))
      return "has distances that are not finite, are negative, or are not nearest first";
    return nullptr;
  }

 private:
  bool is_row(Index index) const { return static_cast<std::uint32_t>(index) < targets_; }

  /// Without an early exit, the loop vectorises.
  template <class Holds>
  static unsigned count_where(const Index* list, std::size_t size, Holds holds) {
    unsigned count = 0;
    for (std::size_t at = 0; at < size; ++at) count += holds(list[at]) ? 1 : 0;
    return count;
  }

  bool has_repeats(Index row, const Index* list, std::size_t size) {
    if (last_lister_.empty()) last_lister_.assign(targets_, kNone);
    bool repeats = false;
    for (std::size_t at = 0; at < size; ++at)
      repeats |= std::exchange(last_lister_[list[at]], row) == row;
    return repeats;
  }

  static bool ascend(const double* distances, std::size_t size) {
    if (size == 0) return true;
    bool in_order = distances[0] >= 0 && distances[size - 1] < kInfinity;
    for (std::size_t at = 1; at < size; ++at) in_order &= distances[at] >= distances[at - 1];
    return in_order;
  }

  const Lists& lists_;
  std::size_t targets_;
  Buffer<Index> last_lister_;
};

/// Every vertex has a row, a weight that counts its rows, and a place in tie order.
inline bool are_vertices_sound(const NeighborGraph& graph) {
  const auto is_vertex = [&](Index number) { return graph.has_list(number); };
  const Index* ranks = graph.ranks.get();
  if (ranks != nullptr && !std::all_of(ranks, ranks + graph.size, is_vertex)) return false;
  const Index* vertices = graph.vertex_of_row.get();
  if (vertices == nullptr && graph.rows != graph.size) return false;
  if (vertices == nullptr && graph.weights == nullptr) return true;
  if (graph.distances == nullptr || graph.targets != 0 ||
      (vertices != nullptr && !std::all_of(vertices, vertices + graph.rows, is_vertex)))
    return false;
  const Buffer<Index> rows = rows_per_vertex(graph);
  for (std::size_t vertex = 0; vertex < graph.size; ++vertex) {
    if (rows[vertex] == 0 || (graph.weight(vertex) != 0 && graph.weight(vertex) != rows[vertex]))
      return false;
  }
  return true;
}

/// Rejects the first faulty list.
inline void check_graph(const NeighborGraph& graph, Run& run) {
  if (std::max(graph.rows, graph.targets) > kMaxRows)
    reject("the lists are among more rows than the limit, ", kMaxRows);
  if (!are_vertices_sound(graph))
    reject("the vertices, weights and tie order of these Neighbors do not fit together");
  std::atomic<bool> are_sound{true};
  run.for_each_with(
      graph.size, row_grain(graph.k), [&] { return ListChecker(graph); },
      [&](std::size_t row, ListChecker& checker) {
        if (checker.fault_of(static_cast<Index>(row)) != nullptr) are_sound = false;
      });
  ListChecker checker(graph);
  for (Index row = 0; !are_sound && row < static_cast<Index>(graph.size); ++row) {
    if (const char* fault = checker.fault_of(row))
      reject("the list of row ", first_rows(graph)[row], ' ', fault);
  }
}

}  // namespace nnclust::detail
