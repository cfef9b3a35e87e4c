// Samples that the order of the rows cannot change.
#pragma once

#include <algorithm>
#include <nnclust/core/bits.hpp>
#include <nnclust/neighbors/lists.hpp>
#include <vector>

namespace nnclust::detail {

/// The vertices that `is_drawn`, in tie order.
template <class IsDrawn>
std::vector<Index> vertices_where(const Lists& lists, IsDrawn is_drawn) {
  std::vector<Index> drawn;
  for (Index vertex = 0; vertex < static_cast<Index>(lists.size); ++vertex) {
    if (is_drawn(vertex)) drawn.push_back(vertex);
  }
  std::sort(drawn.begin(), drawn.end(),
            [&](Index a, Index b) { return lists.rank(a) < lists.rank(b); });
  return drawn;
}

/// Whether a vertex is among about `draws` of `count`.
inline bool is_sampled(const Lists& lists, Index vertex, std::size_t draws, std::size_t count) {
  return (scramble(lists.rank(vertex)) >> 32) * count >> 32 < draws;
}

inline std::vector<Index> sample_vertices(const Lists& lists, std::size_t draws) {
  return vertices_where(lists,
                        [&](Index vertex) { return is_sampled(lists, vertex, draws, lists.size); });
}

/// The value with `share` of the values below it. There is at least one.
template <class Values>
double quantile(Values values, double share) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace nnclust::detail
