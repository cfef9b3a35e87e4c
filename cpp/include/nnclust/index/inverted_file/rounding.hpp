// How far rounding to bytes can have put a list of candidates out of order.
#pragma once

#include <nnclust/index/inverted_file/cell.hpp>

namespace nnclust::detail {

class Rounding {
 public:
  Rounding(const RowSteps& steps, double recall)
      : steps_(steps), spare_deviations_(recall > 0.99 ? 1 : 0) {}

  /// Wide enough for a sample to show what width a search for k needs.
  static std::size_t width_to_sample(std::size_t k) { return 2 * k + 16; }

  /// How many of the list could be among its k nearest, and so must be measured.
  std::size_t contenders(CandidateList list, std::size_t k) const {
    const double farthest = list.has(k - 1) ? reach(list, k, kContending) : kInfinity;
    std::size_t count = list.has(k - 1) ? k : 0;
    while (count < list.width && list.has(count) && list.length(count) <= farthest) ++count;
    return count;
  }

  /// Writes their rows, and returns how many.
  std::size_t write_contenders(CandidateList list, std::size_t k, Index* rows) const {
    const std::size_t count = contenders(list, k);
    for (std::size_t at = 0; at < count; ++at) rows[at] = list.row(at);
    return count;
  }

  /// Whether the bytes can be trusted with a list. They cannot where rows lie so far out that they
  /// were clipped, or so close together that rounding decides who is listed.
  bool is_resolved(CandidateList list, std::size_t k) const {
    if (!list.has(k - 1) || list.length(list.width - 1) <= reach(list, k, kResolving)) return false;
    for (std::size_t at = 0; steps_.has_clipped && at < k; ++at) {
      if (steps_.is_clipped(list.row(at))) return false;
    }
    return true;
  }

  struct Fit {
    std::size_t width;        ///< That holds the contenders of nearly every list.
    double share_unresolved;  ///< At any width.
  };

  /// From lists of the `width_to_sample`.
  Fit fit(const std::vector<CandidateList>& lists, std::size_t k) const {
    std::vector<std::size_t> counts{k};
    for (const CandidateList list : lists) {
      if (is_resolved(list, k)) counts.push_back(contenders(list, k));
    }
    std::sort(counts.begin(), counts.end());
    return {counts[counts.size() * 95 / 100] + 1,
            1 - static_cast<double>(counts.size() - 1) / static_cast<double>(lists.size())};
  }

 private:
  static constexpr double kContending = 2.5, kResolving = 1;  ///< In standard deviations.

  /// The k-th length, and some of its standard deviations.
  double reach(CandidateList list, std::size_t k, double deviations) const {
    constexpr double kStepsInALength = 200;  // the query's own step grows with its distance
    const double length = list.length(k - 1);
    const double deviation = steps_.deviation * std::max<double>(steps_.of_rows[list.row(k - 1)],
                                                                 length / kStepsInALength);
    // Rounding alone puts equal rows half this far apart, so shorter lengths say nothing.
    const double shortest = 2 * deviation * std::sqrt(static_cast<double>(steps_.dimensions));
    return std::max(length, shortest) + (deviations + spare_deviations_) * deviation;
  }

  const RowSteps& steps_;
  double spare_deviations_;
};

}  // namespace nnclust::detail
