// Lists with one vertex for each stack of copies, for the algorithms that weigh a graph.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/knn.hpp>
#include <nnclust/neighbors/near_copies.hpp>
#include <nnclust/neighbors/rounded_columns.hpp>

namespace nnclust::detail {

/// A search among the heads alone, whose vertices stand for their stacks.
inline Lists search_stacks(const Lists& lists, const Buffer<Index>& heads,
                           const Buffer<Index>& rows, const Searcher& searcher, Run& run) {
  Buffer<Index> head_rows;
  for (const Index head :
       vertices_where(lists, [&](Index vertex) { return heads[vertex] == vertex; }))
    head_rows.push_back(rows[head]);
  Lists found = searcher.lists_among(head_rows, lists.k, run);
  for (std::size_t row = 0; row < lists.rows; ++row)
    found.vertex_of_row[row] = found.vertex_of_row[rows[heads[lists.vertex(row)]]];
  return found;
}

/// Also sees through near-copies and rounded columns; the searcher then has the rows as searched.
inline Lists search_distinct(Searcher& searcher, ListLength length, Run& run) {
  searcher = searcher.merging_duplicates();
  Lists lists = searcher.lists(length, Output::lists_with_distances, run);
  Buffer<Index> rows = row_of_each_vertex(lists);
  const double tolerance = near_copy_distance(lists, *searcher.space, rows, run);
  const Buffer<Index> heads = stack_heads(lists, tolerance, run);
  if (count_stacks(heads) < lists.size) {
    if (!are_crowded(lists, heads)) return merge_stacks(lists, heads, lists.k, run);
    lists = search_stacks(lists, heads, rows, searcher, run);
    // Rounding can put two heads at distance 0 that no list had shown to be so.
    return merge_stacks(lists, stack_heads(lists, 0, run), lists.k, run);
  }
  if (SpacePtr smooth = dithered(lists, *searcher.space, searcher.options.metric, rows, run)) {
    searcher.space = std::move(smooth);
    lists = {};
    lists = searcher.lists(length, Output::lists_with_distances, run);
  }
  return lists;
}

inline Lists ready_distinct(const NeighborsView& view, ListLength length, SearchOptions options,
                            Run& run) {
  const std::size_t k = usable_k(view, length, options);
  Lists lists = lists_from(view, std::optional<Index>(), options, run);
  if (view.distinct) {
    options.duplicates = Duplicates::keep;
    lists = lists_from(*view.distinct, std::optional<Index>(), options, run);
    lists.rows = view.rows;
    lists.vertex_of_row.assign(view.distinct_of_row, view.distinct_of_row + view.rows);
  }
  return merge_stacks(lists, stack_heads(lists, 0, run), k, run);
}

/// Orders the vertices by their listed distances, and only then by their old ranks. Lists from
/// elsewhere have only the index for a tie order, and so get the order that the data would give.
inline void rank_by_distances(Lists& lists, Run& run) {
  const auto key = [&](Index vertex, std::size_t level) {
    if (level == 1) return static_cast<std::uint64_t>(lists.rank(vertex));
    double sum = 0;
    for (std::size_t at = 0, count = lists.count(vertex); at < count; ++at)
      sum += lists.distance(vertex, at);
    return ordered_bits(sum);
  };
  const Buffer<Index> ranks = places_in(sort_by_keys(lists.size, 2, key, run), run);
  std::copy(ranks.begin(), ranks.end(), lists.storage.ranks.begin());
}

/// No listed distance is 0. A rule for the length is applied to the number of stacks.
template <class Input>
Lists distinct_lists(const Input& input, Searcher& searcher, ListLength length,
                     const SearchOptions& options, Run& run) {
  Lists lists = searcher
                    ? search_distinct(searcher, length, run)
                    : ready_distinct(ready_made(input, length, options).view, length, options, run);
  if (length.rule != nullptr) lists.k = std::min<std::size_t>(lists.k, length.rule(lists.size));
  rank_by_distances(lists, run);
  return lists;
}

}  // namespace nnclust::detail
