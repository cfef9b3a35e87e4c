// Stacks of copies in neighbour lists.
#pragma once

#include <algorithm>
#include <nnclust/core/disjoint_sets.hpp>
#include <nnclust/neighbors/lists.hpp>

namespace nnclust::detail {

/// For each vertex, the first in tie order of those that it is joined to within `tolerance`.
inline Buffer<Index> stack_heads(const Lists& lists, double tolerance, Run& run) {
  DisjointSets sets(lists.size, run);
  run.for_each(lists.distances != nullptr ? lists.size : 0, kLightGrain, [&](std::size_t vertex) {
    for (std::size_t at = 0; at < lists.k && lists.distance(vertex, at) <= tolerance; ++at) {
      if (lists[vertex][at] != kNone) sets.unite(static_cast<Index>(vertex), lists[vertex][at]);
    }
  });
  Buffer<Index> heads = sets.names(run);
  Buffer<Index> firsts = heads;
  for (Index vertex = 0; vertex < static_cast<Index>(lists.size); ++vertex) {
    if (lists.rank(vertex) < lists.rank(firsts[heads[vertex]])) firsts[heads[vertex]] = vertex;
  }
  for (Index& head : heads) head = firsts[head];
  return heads;
}

inline std::size_t count_stacks(const Buffer<Index>& heads) {
  std::size_t stacks = 0;
  for (std::size_t vertex = 0; vertex < heads.size(); ++vertex)
    stacks += heads[vertex] == static_cast<Index>(vertex) ? 1 : 0;
  return stacks;
}

/// Whether copies take up over a third of the stacks' lists, as in coarsely rounded data. The graph
/// then falls apart into stacks.
inline bool are_crowded(const Lists& lists, const Buffer<Index>& heads) {
  std::size_t wasted = 0;
  for (Index vertex = 0; vertex < static_cast<Index>(lists.size); ++vertex) {
    const std::size_t count = heads[vertex] == vertex ? lists.count(vertex) : 0;
    for (std::size_t at = 0; at < count; ++at)
      wasted += heads[lists[vertex][at]] != lists[vertex][at] ? 1 : 0;
  }
  return 3 * wasted > count_stacks(heads) * lists.k;
}

/// Lists of up to k with a vertex for each stack, from those of the stacks' heads.
inline Lists merge_stacks(const Lists& lists, const Buffer<Index>& heads, std::size_t k, Run& run) {
  Buffer<Index> numbers(lists.size);
  Buffer<Index> kept;
  for (Index vertex = 0; vertex < static_cast<Index>(lists.size); ++vertex) {
    numbers[vertex] = static_cast<Index>(kept.size());
    if (heads[vertex] == vertex) kept.push_back(vertex);
  }
  Lists merged;
  Neighbors& out = merged.storage;
  out = {kept.size(),      k, Buffer<Index>(kept.size() * k), {}, Buffer<Index>(kept.size()), {},
         lists.are_squared};
  if (lists.distances != nullptr) out.distances.resize(kept.size() * k);
  run.for_each(kept.size(), row_grain(4 * k), [&](std::size_t number) {
    const Index head = kept[number];
    Index* const list = &out.indices[number * k];
    std::size_t size = 0;
    for (std::size_t at = 0, count = lists.count(head); at < count && size < k; ++at) {
      const Index other = heads[lists[head][at]];
      const bool may_repeat = kept.size() < lists.size;
      if (other == head || (may_repeat && std::count(list, list + size, numbers[other]) != 0))
        continue;
      if (lists.distances != nullptr) out.distances[number * k + size] = lists.distance(head, at);
      list[size++] = numbers[other];
    }
    std::fill(list + size, list + k, kNone);
    if (lists.distances != nullptr)
      std::fill_n(out.distances.data() + number * k + size, k - size, kInfinity);
    out.ranks[number] = lists.rank(head);
  });
  merged.point_at(out.view());
  merged.rows = lists.rows;
  merged.vertex_of_row.resize(lists.rows);
  run.for_each(lists.rows, kLightGrain, [&](std::size_t row) {
    merged.vertex_of_row[row] = numbers[heads[lists.vertex(row)]];
  });
  return merged;
}

/// How many rows each vertex stands for.
inline Buffer<Index> rows_per_vertex(const Lists& lists) {
  Buffer<Index> rows(lists.size, lists.size == lists.rows ? 1 : 0);
  for (std::size_t row = 0; lists.size != lists.rows && row < lists.rows; ++row)
    ++rows[lists.vertex(row)];
  return rows;
}

/// The first row of each vertex.
inline Buffer<Index> row_of_each_vertex(const Lists& lists) {
  Buffer<Index> rows(lists.size, 0);
  for (std::size_t row = lists.rows; row-- > 0;) rows[lists.vertex(row)] = static_cast<Index>(row);
  return rows;
}

}  // namespace nnclust::detail
