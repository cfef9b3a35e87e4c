// Samples that the order of the rows cannot change.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/bits.hpp>
#include <nnclust/core/sort.hpp>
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

/// Samples that lists from elsewhere, which know no tie order and may have no distances, share with
/// the data: a vertex is drawn by how often it and its nearest neighbours are listed.
class SamplesByStructure {
 public:
  SamplesByStructure(const Lists& lists, Run& run) : lists_(lists), marks_(lists.size) {
    const std::size_t columns = std::min<std::size_t>(lists.k, 8);
    Buffer<std::uint8_t> counts(lists.size + 1, 0);
    std::uint8_t* listings = counts.data() + 1;  // kNone may index it
    for (std::size_t vertex = 0; vertex < lists.size; ++vertex) {
      const Index* list = lists[vertex];
      for (std::size_t at = 0; at < columns; ++at) ++listings[list[at]];
    }
    listings[kNone] = 0;
    run.for_each(lists.size, row_grain(columns), [&](std::size_t vertex) {
      std::uint64_t mark = listings[vertex];
      for (std::size_t at = 0; at < columns; ++at) mark = 67 * mark + listings[lists[vertex][at]];
      marks_[vertex] = static_cast<std::uint32_t>(scramble(mark));
    });
  }

  /// About `draws` vertices. Where many look alike, as on a lattice, tie order draws them.
  std::vector<Index> draw(std::size_t draws) const {
    std::vector<Index> drawn = vertices_where(lists_, [&](Index vertex) {
      return std::uint64_t{marks_[vertex]} * lists_.size >> 32 < draws;
    });
    const bool is_fair = 4 * drawn.size() > 3 * draws && 4 * drawn.size() < 5 * draws;
    return is_fair ? drawn : sample_vertices(lists_, draws);
  }

 private:
  const Lists& lists_;
  Buffer<std::uint32_t> marks_;
};

/// Each vertex's key comes from the ratios of its first three distances, which neither the data's
/// scale nor a change to rows farther away can alter.
inline Buffer<std::uint64_t> vertex_keys(const Lists& lists, Run& run) {
  constexpr double kSteps = 1 << 14;
  Buffer<std::uint64_t> marks(lists.size);
  run.for_each(lists.size, kLightGrain, [&](std::size_t vertex) {
    std::uint64_t mark = 0;
    for (std::size_t at = 1; at < std::min<std::size_t>(lists.count(vertex), 3); ++at) {
      const double ratio = lists.distance(vertex, at - 1) / lists.distance(vertex, at);
      mark = scramble(mark + static_cast<std::uint64_t>(std::round(kSteps * std::min(1.0, ratio))));
    }
    marks[vertex] = mark;
  });
  return distinct_keys(std::move(marks), [&](Index vertex) { return lists.rank(vertex); }, run);
}

}  // namespace nnclust::detail
