// What the merging algorithms do about copies and about the order of the rows.
#pragma once

#include <algorithm>
#include <nnclust/cluster/linking.hpp>
#include <nnclust/graph/contraction.hpp>
#include <nnclust/neighbors/knn.hpp>
#include <vector>

namespace nnclust::detail {

/// Lists without distances are taken to space their neighbours evenly.
inline double listed_distance(const Lists& lists, std::size_t vertex, std::size_t at) {
  return lists.distances != nullptr ? lists.distances_of(vertex)[at] : static_cast<double>(at + 1);
}

inline std::size_t listed_count(const Lists& lists, std::size_t vertex) {
  std::size_t count = lists.k;
  while (count > 0 && lists[vertex][count - 1] == kNone) --count;
  return count;
}

/// Each vertex's mean distance to its neighbours; 0 if it has none.
inline Buffer<double> mean_distances(const Lists& lists, Run& run) {
  Buffer<double> means(lists.size);
  run.for_each(lists.size, row_grain(lists.k), [&](std::size_t vertex) {
    const std::size_t count = listed_count(lists, vertex);
    double sum = 0;
    for (std::size_t at = 0; at < count; ++at) sum += listed_distance(lists, vertex, at);
    means[vertex] = sum / static_cast<double>(std::max<std::size_t>(count, 1));
  });
  return means;
}

/// Numbers groups by their heads' distances, so that neither row order nor search order can matter.
inline Grouping number_by_distances(Buffer<Index> heads, const Lists& lists,
                                    const Buffer<double>& means, Run& run) {
  const auto key = [&](Index head, std::size_t level) {
    return level == 0 ? ordered_bits(means[head]) : static_cast<std::uint64_t>(lists.rank(head));
  };
  return number_groups(std::move(heads), 2, key, run);
}

/// For each vertex, the first in tie order of those that it is joined to at distance 0.
inline Buffer<Index> stack_heads(const Lists& lists, Run& run) {
  DisjointSets sets(lists.size, run);
  run.for_each(lists.size, row_grain(lists.k),
               [&](std::size_t vertex) { unite_copies(lists, static_cast<Index>(vertex), sets); });
  Buffer<Index> heads = sets.names(run);
  Buffer<Index> firsts = heads;
  for (Index vertex = 0; vertex < static_cast<Index>(lists.size); ++vertex) {
    if (lists.rank(vertex) < lists.rank(firsts[heads[vertex]])) firsts[heads[vertex]] = vertex;
  }
  for (Index& head : heads) head = firsts[head];
  return heads;
}

struct StackedLists {
  Lists lists;
  Buffer<Index> heads;  ///< See `stack_heads`.
  std::size_t stacks = 0;
  bool were_merged = false;  ///< Without the caller having asked for it.
};

/// Where copies fill the lists, as in coarsely rounded data, the graph falls apart into stacks. The
/// search is then made again over the distinct rows; ready-made lists have to do as they are.
template <class Input>
StackedLists stacked_lists(const Input& input, ListLength length, SearchOptions options,
                           Index n_clusters, Run& run) {
  StackedLists result;
  for (const bool is_retry : {false, true}) {
    result = {};
    result.lists = lists_for(input, length, Output::lists_with_distances, options, run);
    const Lists& lists = result.lists;
    const Buffer<Index>& heads = result.heads = stack_heads(lists, run);
    result.were_merged = is_retry;
    for (std::size_t vertex = 0; vertex < lists.size; ++vertex)
      result.stacks += heads[vertex] == static_cast<Index>(vertex) ? 1 : 0;
    const bool was_searched = !lists.vertex_of_row.empty() && lists.size == lists.rows;
    if (!was_searched || result.stacks == lists.size || result.stacks <= lists.k) break;

    std::size_t wasted = 0;
    for (Index vertex = 0; vertex < static_cast<Index>(lists.size); ++vertex) {
      const std::size_t count = heads[vertex] == vertex ? listed_count(lists, vertex) : 0;
      for (std::size_t at = 0; at < count; ++at)
        wasted += heads[lists[vertex][at]] != lists[vertex][at] ? 1 : 0;
    }
    if (3 * wasted <= result.stacks * lists.k) break;
    options.duplicates = Duplicates::merge;
  }
  if (static_cast<std::size_t>(n_clusters) > result.stacks) {
    reject("n_clusters=", n_clusters, " is more than the ", result.stacks,
           " distinct rows; ask for fewer");
  }
  return result;
}

inline std::vector<double> rows_in_groups(const Lists& lists, const Grouping& groups) {
  std::vector<double> rows(groups.count);
  for (std::size_t row = 0; row < lists.rows; ++row) ++rows[groups.of[lists.vertex(row)]];
  return rows;
}

}  // namespace nnclust::detail
