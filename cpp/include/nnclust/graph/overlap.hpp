// What two neighbour lists have in common. Every weight and every algorithm starts here.
#pragma once

#include <algorithm>
#include <nnclust/core/names.hpp>
#include <nnclust/neighbors/lists.hpp>
#include <numeric>
#include <vector>

namespace nnclust {

/// Which pairs are scored: those that list each other, those where one lists the other, or all
/// whose lists overlap.
enum class Pairs : std::uint8_t { mutual, either, overlap };

inline Pairs parse_pairs(std::string_view name) {
  return detail::look_up<Pairs>(
      "pairs", name,
      {{"mutual", Pairs::mutual}, {"either", Pairs::either}, {"overlap", Pairs::overlap}});
}

namespace detail {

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

inline void check_list_length(const Lists& lists) {
  constexpr std::size_t kLongest = 65'000;
  if (lists.k > kLongest)
    reject("k=", lists.k, " is above the limit of ", kLongest, " for shared neighbours");
}

/// Intersects one list with others. The held list is marked in a table, so each intersection is one
/// pass with no sorting and no branches. One for each thread.
class ListMatcher {
 public:
  explicit ListMatcher(const Lists& lists)
      : lists_(lists), table_(lists.size + 1, 0), places_(lists.k) {
    check_list_length(lists);
  }

  /// Whether `other` is the vertex or in its list.
  bool lists(Index vertex, Index other) {
    if (vertex != held_) hold(vertex);
    return marks()[other] != 0;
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

  template <class Result = Overlap>
  Result overlap(Index vertex, Index other) {
    if (vertex != held_) hold(vertex);
    const auto k = static_cast<unsigned>(lists_.k);
    const std::uint16_t* marks = this->marks();
    const Index* list = lists_[other];
    Result result;
    result.add(marks[other] != 0, marks[other] - 1U, 0, k);
    for (unsigned at = 0; at < k; ++at) {
      const unsigned mark = marks[list[at]];
      result.add(mark != 0, mark - 1, at + 1, k);
    }
    return result;
  }

 private:
  /// Position + 1 for each vertex in the held list, otherwise 0; padding reads the entry at -1.
  std::uint16_t* marks() { return table_.data() + 1; }

  void hold(Index vertex) {
    std::uint16_t* marks = this->marks();
    const std::size_t k = lists_.k;
    if (held_ != kNone) {
      const Index* before = lists_[held_];
      for (std::size_t at = 0; at < k; ++at) marks[before[at]] = 0;
      marks[held_] = 0;
    }
    const Index* list = lists_[vertex];
    for (std::size_t at = 0; at < k; ++at) marks[list[at]] = static_cast<std::uint16_t>(at + 2);
    marks[vertex] = 1;
    marks[kNone] = 0;
    held_ = vertex;
  }

  const Lists& lists_;
  Buffer<std::uint16_t> table_;
  Buffer<std::uint32_t> places_;
  Index held_ = kNone;
};

/// Calls `visit(vertex, matcher)` for every vertex, in parallel.
template <class Visit>
void for_each_vertex(const Lists& lists, Run& run, const char* stage, Visit visit) {
  const auto worker = [&](Run::Ranges& ranges) {
    ListMatcher matcher(lists);
    while (const Range range = ranges.next()) {
      for (std::size_t vertex = range.begin; vertex < range.end; ++vertex)
        visit(static_cast<Index>(vertex), matcher);
    }
  };
  run.share(lists.size, row_grain(lists.k * lists.k / 16), worker, stage);
}

}  // namespace detail
}  // namespace nnclust
