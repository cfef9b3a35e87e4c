// What the caller may say about the choice of an index.
#pragma once

#include <nnclust/core/names.hpp>

namespace nnclust {

/// Every method gives the same lists. `tree` and `tiles` apply to dense rows.
enum class SearchMethod : std::uint8_t { automatic, tree, tiles, scan };

inline SearchMethod parse_search_method(std::string_view name) {
  return detail::look_up<SearchMethod>("method", name,
                                       {{"auto", SearchMethod::automatic},
                                        {"tree", SearchMethod::tree},
                                        {"tiles", SearchMethod::tiles},
                                        {"scan", SearchMethod::scan}});
}

namespace detail {

/// For an index that is kept.
inline constexpr std::size_t kEndlessQueries = SIZE_MAX;

struct IndexPlan {
  SearchMethod method;
  std::size_t width;        ///< Of the lists that are expected.
  std::size_t queries = 0;  ///< How many are expected; none for a self-join.
  double recall = 1;      ///< Below 1, the index may be approximate, and then serves only that use.
  double least_gain = 1;  ///< How many times faster that must promise to be.
};

}  // namespace detail
}  // namespace nnclust
