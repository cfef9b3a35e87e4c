// The steps of a search over blocks that never meet in one process.
//
// The whole is sorted lexicographically and then cut into blocks, so a row's position in it is its
// place in the tie order, and merging lists needs no values.
#pragma once

#include <nnclust/neighbors/searcher.hpp>
#include <tuple>

namespace nnclust::detail {

/// An index over a stretch of a block's sorted rows.
struct BlockPart {
  std::unique_ptr<RowIndex> index;
  Stacks stacks;

  BlockPart(const Searcher& searcher, const Keyed* order, std::size_t count, std::size_t k,
            Run& run)
      : index(searcher.build(Points(*searcher.space, order, count, run),
                             {searcher.options.method, k + 1}, run)),
        stacks(index->points(), Duplicates::keep, run) {}
};

/// Writes into the same lists what queries find in another index.
struct OtherTargets final : Collector {
  ListCollector& lists;
  Naming naming;

  OtherTargets(ListCollector& own_lists, Naming own_naming)
      : lists(own_lists), naming(own_naming) {}
  void collect(Query query, const Index* points, const double* distances,
               std::size_t count) override {
    lists.write(query.row, kNone, naming, points, distances, count);
  }
};

/// A list for each row of the space, which names `positions` in place of rows. If `split` is 0 the
/// block is searched against itself. Otherwise the rows below `split`, which sort before the
/// others, get lists of those from it on, and the reverse.
inline Lists search_block(const Searcher& searcher, const Index* positions, std::size_t k,
                          std::size_t split, const double* reaches, Run& run) {
  using Owners = ListCollector::Owners;
  const Buffer<Keyed> order = sort_rows(*searcher.space, run);
  const Reach reach{max_distance_of(searcher.options), reaches};
  const BlockPart second(searcher, order.data() + split, order.size() - split, k, run);
  ListCollector lists(order.size(), k, Output::lists_with_distances, second.stacks.naming(),
                      split == 0 ? Owners::copies : Owners::queries);
  if (split == 0) {
    second.index->join(second.index->search_by(*second.index, k + 1, reach, lists, run));
  } else {
    const BlockPart first(searcher, order.data(), split, k, run);
    OtherTargets in_first(lists, first.stacks.naming());
    search_each_other(*first.index, *second.index,
                      first.index->search_by(*second.index, k, reach, in_first, run),
                      second.index->search_by(*first.index, k, reach, lists, run));
    for (const Points* points : {&first.index->points(), &second.index->points()}) {
      points->for_each_row(run, [&](Index row, std::size_t point, Index nth) {
        if (nth > 0) lists.repeat_list(points->row(point), row);
      });
    }
  }
  Lists found = lists.into({});
  Buffer<Index> indices = unshare(std::move(found.indices), found.size * k);
  run.for_each(indices.size(), kLightGrain, [&](std::size_t at) {
    if (indices[at] != kNone) indices[at] = positions[indices[at]];
  });
  found.indices = share(std::move(indices));
  return found;
}

/// Merges list i of `offers` into list `rows[i]` of the two arrays. A neighbour may be in both.
inline void merge_lists(Index* indices, double* distances, const Index* rows, const Lists& offers) {
  const std::size_t k = offers.k;
  std::vector<std::pair<double, Index>> own(k), offered(k), merged(2 * k);
  for (std::size_t i = 0; i < offers.size; ++i) {
    const std::size_t first = rows[i] * k;
    if (offers.distance(i, 0) > distances[first + k - 1]) continue;
    for (std::size_t at = 0; at < k; ++at) {
      own[at] = {distances[first + at], indices[first + at]};
      offered[at] = {offers.distance(i, at), offers[i][at]};
    }
    // The positions of an approximate search are not in the order in which a block broke its ties.
    insertion_sort(offered.data(), offered.data() + k, std::less<>());
    std::set_union(own.begin(), own.end(), offered.begin(), offered.end(), merged.begin());
    for (std::size_t at = 0; at < k; ++at)
      std::tie(distances[first + at], indices[first + at]) = merged[at];
  }
}

}  // namespace nnclust::detail
