// What Chameleon does about copies and about the order of the rows.
#pragma once

#include <nnclust/graph/contraction.hpp>
#include <nnclust/neighbors/knn.hpp>

namespace nnclust::detail {

/// Each vertex's mean distance to its neighbours; 0 if it has none.
inline Buffer<double> mean_distances(const Lists& lists, Run& run) {
  Buffer<double> means(lists.size);
  run.for_each(lists.size, row_grain(lists.k), [&](std::size_t vertex) {
    const std::size_t count = lists.count(vertex);
    double sum = 0;
    for (std::size_t at = 0; at < count; ++at) sum += lists.distance(vertex, at);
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

struct StackedLists {
  Lists lists;
  Buffer<Index> heads;  ///< See `stack_heads`.
};

/// Where copies crowd the lists, the search is made again over the distinct rows; ready-made lists
/// have to do as they are.
template <class Input>
StackedLists stacked_lists(const Input& input, const Searcher& searcher, ListLength length,
                           const SearchOptions& options, Run& run) {
  StackedLists result{
      lists_for(input, searcher, length, Output::lists_with_distances, options, run), {}};
  result.heads = stack_heads(result.lists, 0, run);
  const std::size_t stacks = count_stacks(result.heads);
  if (searcher && stacks < result.lists.size && stacks > result.lists.k &&
      are_crowded(result.lists, result.heads)) {
    result = {};
    result.lists = searcher.merging_duplicates().lists(length, Output::lists_with_distances, run);
    result.heads = stack_heads(result.lists, 0, run);
  }
  return result;
}

}  // namespace nnclust::detail
