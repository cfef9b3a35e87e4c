// The steps of a search over blocks that never meet in one process.
//
// The whole is sorted lexicographically and then cut into blocks, so a row's position in it is its
// place in the tie order, and merging lists needs no values.
#pragma once

#include <nnclust/neighbors/searcher.hpp>

namespace nnclust::detail {

/// Lists that name `positions`, one for each row of the space, in place of rows.
inline Neighbors search_block(const Searcher& searcher, const Index* positions, Request request,
                              Run& run) {
  request.output = Output::neighbors;
  Neighbors found =
      std::move(searcher.search(*searcher.space, request, searcher.options, run).storage);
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
