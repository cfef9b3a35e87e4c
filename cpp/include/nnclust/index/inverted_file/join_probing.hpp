// Which cells each row of a self-join probes. A pair is found if either row probes the other's
// cell, so the true neighbours of a sample give the recall of any threshold before the search.
#pragma once

#include <nnclust/index/inverted_file/quantiser.hpp>
#include <nnclust/index/inverted_file/recall.hpp>
#include <optional>

namespace nnclust::detail {

struct JoinProbing {
  /// With fewer, rows in tiny cells would be left with short lists.
  static constexpr std::size_t kFewestProbes = 3;

  std::size_t width;  ///< Of the `NearestCells` that it was chosen for.
  double threshold;
  double recall;

  /// How little a row can expect of its cell of some rank. One that lies between many cells probes
  /// more of them. Later cells yield less at the same score, hence the root of the rank.
  static float remoteness(const NearestCells& nearest, std::size_t row, std::size_t rank) {
    if (rank < kFewestProbes) return 0;
    return (nearest.score(row, rank) - nearest.score(row, 0)) /
           std::max(nearest.score(row, 1), 1.0F) * std::sqrt(static_cast<float>(rank));
  }

  std::size_t probes(const NearestCells& nearest, std::size_t row) const {
    std::size_t count = 1;
    while (count < nearest.width && remoteness(nearest, row, count) < threshold) ++count;
    return count;
  }

  /// The least that reaches the recall, if any does. `nearest` is of a sample, in which each row
  /// is followed by its k true neighbours.
  static std::optional<JoinProbing> for_recall(const NearestCells& nearest, std::size_t k,
                                               double recall, double standard_errors) {
    const auto needed_from = [&](std::size_t from, std::size_t to) {
      for (std::size_t rank = 0; rank < nearest.width; ++rank) {
        if (nearest.cell(from, rank) == nearest.cell(to, 0)) return remoteness(nearest, from, rank);
      }
      return kNoLimit;
    };
    std::vector<double> needed;  // the threshold above which each neighbour is found
    for (std::size_t row = 0; row < nearest.size(); row += k + 1) {
      for (std::size_t other = row + 1; other <= row + k; ++other)
        needed.push_back(std::min(needed_from(row, other), needed_from(other, row)));
    }
    const RecallCurve curve(needed.data(), needed.size() / k, k);
    const double threshold = curve.threshold_for(recall, standard_errors);
    if (threshold == kInfinity) return std::nullopt;
    return JoinProbing{nearest.width, threshold, curve.at(threshold).mean()};
  }
};

}  // namespace nnclust::detail
