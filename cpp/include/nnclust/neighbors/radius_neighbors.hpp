// Every neighbour within a distance.
#pragma once

#include <nnclust/neighbors/search_index.hpp>

namespace nnclust {

template <class Input>
Graph<double> radius_neighbors(const Input& input, double max_distance,
                               const SearchOptions& options) {
  using namespace detail;
  const double radius = distance_limit("max_distance", max_distance, options.metric);
  Run run(options);
  const Searcher searcher = searcher_over(input, options, run);
  const Space& space = *searcher.space;
  const RadiusJoin join(searcher, Points(space, run), radius, run);
  const bool may_be_asymmetric = space.traits().is_stored && !space.traits().is_partial;
  if (may_be_asymmetric) return radius_lists_of(space, join.index(), join.stacks(), radius, run);
  RadiusLists lists(space, join.points(), join.stacks(), radius, true, run);
  join.find(lists);
  return lists.lay_out();
}

template <class Input, class Queries, class>
Graph<double> radius_neighbors(const Input& data, double max_distance, const Queries& queries,
                               const SearchOptions& options) {
  using namespace detail;
  Run run(options);
  constexpr std::size_t kTooFewToApproximate = 1;
  return QuerySearcher(data, options, {}, kTooFewToApproximate, run)
      .search_within(queries, max_distance, run);
}

}  // namespace nnclust
