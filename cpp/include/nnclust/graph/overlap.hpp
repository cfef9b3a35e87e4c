// What two neighbour lists have in common. Every weight and every algorithm starts here.
#pragma once

#include <algorithm>
#include <nnclust/core/names.hpp>
#include <nnclust/core/run.hpp>
#include <nnclust/core/simd/hints.hpp>
#include <nnclust/graph/api.hpp>
#include <nnclust/neighbors/lists.hpp>
#include <type_traits>

namespace nnclust::detail {

/// Each point is its own neighbour at position 0.
struct Overlap {
  std::uint16_t common = 0;
  std::uint16_t ends = 0;  ///< How many of the pair are among the common points.

  /// Counts, if `is_common`, a point at position m in one list and n in the other.
  void add(bool is_common, unsigned m, unsigned n, unsigned /*k*/) {
    common += static_cast<std::uint16_t>(is_common);
    ends += static_cast<std::uint16_t>(static_cast<unsigned>(is_common) &
                                       static_cast<unsigned>(m == 0 || n == 0));
  }
  bool is_mutual() const { return ends == 2; }
  Index strength() const { return common - 1; }
};

/// For the weights that depend on positions.
struct RankedOverlap : Overlap {
  std::uint32_t least_rank_sum = UINT32_MAX;
  std::uint64_t rank_products = 0;

  void add(bool is_common, unsigned m, unsigned n, unsigned k) {
    Overlap::add(is_common, m, n, k);
    least_rank_sum = std::min(least_rank_sum, is_common ? m + n : UINT32_MAX);
    rank_products += static_cast<std::uint64_t>(is_common) * (k + 1 - m) * (k + 1 - n);
  }
};

/// Intersects one list with others. The held list is marked in a table, so each intersection is one
/// pass with no sorting and no branches. One for each thread.
template <class Result = Overlap>
class ListMatcher {
 public:
  explicit ListMatcher(const Lists& lists) : lists_(lists), places_(lists.k) {
    if (lists.k > kLongest)
      reject_option("k", lists.k, " is above the limit of ", kLongest, " for shared neighbours");
    table_.assign(lists.size + lists.outsiders + 1, 0);
  }

  /// Whether `other` is the vertex or in its list.
  bool lists(Index vertex, Index other) { return hold(vertex)[other] != 0; }

  Result overlap(Index vertex, Index other) {
    const std::uint16_t* marks = hold(vertex);
    const auto k = static_cast<unsigned>(lists_.k);
    const Index* list = lists_[other];
    Result result;
    if constexpr (kNeedsPositions) {
      result.add(marks[other] != 0, marks[other] - 1U, 0, k);
      for (unsigned at = 0; at < k; ++at)
        result.add(marks[list[at]] != 0, marks[list[at]] - 1U, at + 1, k);
    } else {
      unsigned sum = 0;
      NNCLUST_UNROLL_BY(4)
      for (const Index* end = list + k; list != end; ++list) sum += marks[*list];
      result.ends = static_cast<std::uint16_t>(sum / kSelf + marks[other]);
      result.common = static_cast<std::uint16_t>(sum % kSelf + result.ends);
    }
    return result;
  }

  /// Calls `visit(at, other)` for the entries from `first` on that name an earlier vertex. They are
  /// picked out first, since a branch on each would be a coin toss.
  template <class Visit>
  void for_each_earlier(Index vertex, std::size_t first, Visit visit) {
    const Index* list = lists_[vertex];
    std::uint32_t* places = places_.data();
    std::size_t count = 0;
    for (std::size_t at = first, k = lists_.k; at < k; ++at) {
      places[count] = static_cast<std::uint32_t>(at);
      count += static_cast<std::uint32_t>(list[at]) < static_cast<std::uint32_t>(vertex) ? 1 : 0;
    }
    for (std::size_t i = 0; i < count; ++i) visit(places[i], list[places[i]]);
  }

 private:
  static constexpr bool kNeedsPositions = std::is_same_v<Result, RankedOverlap>;
  static constexpr std::size_t kLongest = 32'000;
  static constexpr std::uint16_t kSelf = 0x8000;

  /// A mark is the position plus 1 or, where positions are not needed, a value that can just be
  /// summed. Padding reads the unmarked entry at -1.
  const std::uint16_t* hold(Index vertex) {
    std::uint16_t* marks = table_.data() + 1;
    if (vertex == held_) return marks;
    const std::size_t k = lists_.k;
    if (held_ != kNone) {
      const Index* before = lists_[held_];
      NNCLUST_UNROLL_BY(4)
      for (std::size_t at = 0; at < k; ++at) marks[before[at]] = 0;
      marks[held_] = 0;
    }
    const Index* list = lists_[vertex];
    NNCLUST_UNROLL_BY(4)
    for (std::size_t at = 0; at < k; ++at)
      marks[list[at]] = static_cast<std::uint16_t>(kNeedsPositions ? at + 2 : 1);
    marks[vertex] = kNeedsPositions ? 1 : kSelf;
    marks[kNone] = 0;
    held_ = vertex;
    return marks;
  }

  const Lists& lists_;
  Buffer<std::uint16_t> table_;
  Buffer<std::uint32_t> places_;
  Index held_ = kNone;
};

/// Calls `visit(vertex, matcher)` for every vertex, in parallel.
template <class Result = Overlap, class Visit>
void for_each_vertex(const Lists& lists, Run& run, const char* stage, Visit visit) {
  run.for_each_with(
      lists.size, row_grain(lists.k * lists.k / 16), [&] { return ListMatcher<Result>(lists); },
      [&](std::size_t vertex, ListMatcher<Result>& matcher) {
        visit(static_cast<Index>(vertex), matcher);
      },
      stage);
}

}  // namespace nnclust::detail
