// The steps of a search over blocks that never meet in one process.
//
// The whole is sorted lexicographically and then cut into blocks, so a row's position in it is its
// place in the tie order, and merging lists needs no values.
#pragma once

#include <nnclust/neighbors/searcher.hpp>

namespace nnclust::detail {

/// For the rows below `split`, lists of those from it on, and the reverse. The first part sorts
/// before the second.
inline Neighbors search_across(const Searcher& searcher, std::size_t k, std::size_t split,
                               const double* reaches, Run& run) {
  const Space& space = *searcher.space;
  const Buffer<Keyed> order = sort_rows(space, run);
  const IndexPlan plan{searcher.options.method, k};
  const auto first = searcher.build(Points(space, order.data(), split, run), plan, run);
  const auto second =
      searcher.build(Points(space, order.data() + split, order.size() - split, run), plan, run);

  Neighbors out = empty_lists(space.size(), k, searcher.options.metric);
  const CopyNumbers in_first(first->points(), Duplicates::keep, run),
      in_second(second->points(), Duplicates::keep, run);
  RowLists of_first(out, in_first, false), of_second(out, in_second, false);
  const Reach reach{max_distance_of(searcher.options), reaches};
  search_each_other(*first, *second, first->search_by(*second, k, reach, of_first, run),
                    second->search_by(*first, k, reach, of_second, run));
  copy_lists_to_stacks(first->points(), out, run);
  copy_lists_to_stacks(second->points(), out, run);
  return out;
}

/// Lists that name `positions`, one for each row of the space, in place of rows. If `split` is 0
/// the block is searched against itself.
inline Neighbors search_block(const Searcher& searcher, const Index* positions, std::size_t k,
                              std::size_t split, const double* reaches, Run& run) {
  Neighbors found =
      split == 0 ? searcher.neighbors(k, run) : search_across(searcher, k, split, reaches, run);
  run.for_each(found.indices.size(), kLightGrain, [&](std::size_t at) {
    if (found.indices[at] != kNone) found.indices[at] = positions[found.indices[at]];
  });
  return found;
}

/// Merges list i of `offers` into list `rows[i]` of the two arrays.
inline void merge_lists(Index* indices, double* distances, const Index* rows,
                        const NeighborsView& offers) {
  const std::size_t k = offers.k;
  std::vector<Ranker::Scored> own(k), offered(k), merged(2 * k);
  for (std::size_t i = 0; i < offers.rows; ++i) {
    const std::size_t first = rows[i] * k;
    for (std::size_t at = 0; at < k; ++at) {
      own[at] = {distances[first + at], indices[first + at], indices[first + at]};
      offered[at] = {offers.distances[i * k + at], offers.indices[i * k + at],
                     offers.indices[i * k + at]};
    }
    std::merge(own.begin(), own.end(), offered.begin(), offered.end(), merged.begin());
    for (std::size_t at = 0; at < k; ++at) {
      indices[first + at] = merged[at].point;
      distances[first + at] = merged[at].distance;
    }
  }
}

}  // namespace nnclust::detail
