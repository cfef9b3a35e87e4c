// All of a vertex's scored pairs, including those that its own list does not name.
#pragma once

#include <algorithm>
#include <nnclust/core/bits.hpp>
#include <nnclust/graph/overlap.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

/// For each vertex, who lists it, and where. A vertex lists itself at position 0.
class ReverseLists {
 public:
  struct Entry {
    Index vertex;
    std::uint32_t position;
  };

  ReverseLists() = default;
  ReverseLists(const Lists& lists, Run& run) : starts_(lists.size + lists.outsiders + 1, 0) {
    const std::size_t names = lists.size + lists.outsiders;
    // Each thread reads every list, but writes only for its own share of the vertices.
    const std::size_t shares = std::clamp<std::size_t>(lists.size / kLightGrain, 1,
                                                       std::min<std::size_t>(run.threads(), 4));
    const auto for_each_entry = [&](auto visit) {
      run.for_each(shares, 1, [&](std::size_t share) {
        const std::size_t first = share * names / shares;
        const std::size_t count = (share + 1) * names / shares - first;
        std::vector<Entry> own(lists.k + 1);
        for (std::size_t vertex = lists.size; vertex-- > 0;) {
          if (vertex % 4096 == 0) run.poll();
          std::size_t size = 0;
          for (std::uint32_t position = 0; position <= lists.k; ++position) {
            own[size] = {position == 0 ? static_cast<Index>(vertex) : lists[vertex][position - 1],
                         position};
            size += static_cast<std::size_t>(own[size].vertex) - first < count ? 1 : 0;
          }
          for (std::size_t i = 0; i < size; ++i)
            visit(own[i].vertex, Entry{static_cast<Index>(vertex), own[i].position});
        }
      });
    };
    for_each_entry([&](Index listed, Entry /*entry*/) { ++starts_[listed]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(starts_.back());
    for_each_entry([&](Index listed, Entry entry) { entries_[--starts_[listed]] = entry; });
  }

  const Entry* begin(Index vertex) const { return entries_.data() + starts_[vertex]; }
  const Entry* end(Index vertex) const { return entries_.data() + starts_[vertex + 1]; }

  /// How many times some list meets another at a common point.
  double meetings() const {
    double total = 0;
    for (std::size_t vertex = 0; vertex + 1 < starts_.size(); ++vertex) {
      const auto listers = static_cast<double>(starts_[vertex + 1] - starts_[vertex]);
      total += listers * listers;
    }
    return total;
  }

 private:
  Buffer<std::size_t> starts_;
  Buffer<Entry> entries_;
};

inline constexpr const char* kFewerPairs =
    "drop repeated rows, lower k, or use pairs='mutual' or 'either'";

/// The reverse lists that `pairs` needs. A stack of copies all list the same few rows, which makes
/// the overlapping pairs as many as its square: that is refused here, before the work begins.
inline ReverseLists reverse_lists_for(const Lists& lists, Pairs pairs, Run& run) {
  if (pairs == Pairs::mutual) return {};
  ReverseLists reverse(lists, run);
  if (pairs == Pairs::either) return reverse;
  const auto entries = static_cast<double>(lists.k + 1);
  const double pairs_at_least = reverse.meetings() / entries;
  if (pairs_at_least > 1e9 && pairs_at_least > 500 * entries * static_cast<double>(lists.size)) {
    throw TooLarge(message("pairs='overlap' would score over ",
                           static_cast<std::uint64_t>(pairs_at_least), " pairs, ",
                           static_cast<std::uint64_t>(pairs_at_least * 12 / 1e9),
                           " GB as a graph, because many rows list the same few; ", kFewerPairs));
  }
  return reverse;
}

/// One for each thread. `Result` is `Overlap` or `RankedOverlap`.
template <class Result>
class PartnerFinder {
 public:
  PartnerFinder(const Lists& lists, const ReverseLists& reverse, Pairs pairs)
      : lists_(lists),
        reverse_(reverse),
        pairs_(pairs),
        matcher_(lists),
        overlaps_(pairs == Pairs::overlap ? lists.size : 0),
        met_(overlaps_.size() + 1) {}

  /// Calls `visit(partner, overlap)` once for each partner.
  template <class Visit>
  void for_each(Index vertex, Visit visit) {
    if (pairs_ == Pairs::overlap) return for_each_overlapping(vertex, visit);
    for (std::size_t at = 0; at < lists_.k; ++at) {
      const Index other = lists_[vertex][at];
      if (other == kNone) continue;
      const auto overlap = matcher_.overlap(vertex, other);
      if (overlap.is_mutual() || pairs_ == Pairs::either) visit(other, overlap);
    }
    if (pairs_ == Pairs::mutual) return;
    for (const auto* lister = reverse_.begin(vertex); lister != reverse_.end(vertex); ++lister) {
      if (!matcher_.lists(vertex, lister->vertex))
        visit(lister->vertex, matcher_.overlap(vertex, lister->vertex));
    }
  }

 private:
  template <class Visit>
  void for_each_overlapping(Index vertex, Visit visit) {
    const auto k = static_cast<unsigned>(lists_.k);
    Result* overlaps = overlaps_.data();
    Index* met = met_.data();
    for (unsigned at = 0; at < k; ++at) {
      if (lists_[vertex][at] != kNone) prefetch(reverse_.begin(lists_[vertex][at]));
    }
    for (unsigned position = 0; position <= k; ++position) {
      const Index common = position == 0 ? vertex : lists_[vertex][position - 1];
      if (common == kNone) continue;
      for (const auto *lister = reverse_.begin(common), *end = reverse_.end(common); lister != end;
           ++lister) {
        Result& overlap = overlaps[lister->vertex];
        *met = lister->vertex;
        met += overlap.common == 0 ? 1 : 0;
        overlap.add(true, position, lister->position, k);
      }
    }
    for (const Index* other = met_.data(); other != met; ++other) {
      const Result overlap = std::exchange(overlaps[*other], Result{});
      if (*other != vertex) visit(*other, overlap);
    }
  }

  const Lists& lists_;
  const ReverseLists& reverse_;
  Pairs pairs_;
  ListMatcher<Result> matcher_;
  std::vector<Result> overlaps_;
  Buffer<Index> met_;
};

}  // namespace nnclust::detail
