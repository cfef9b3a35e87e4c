// What share of the true neighbours a search would find, from a sample.
#pragma once

#include <nnclust/index/approximate/centroids.hpp>

namespace nnclust::detail {

/// Rounding moves a length between codes by about 0.4, as one standard deviation, so lengths this
/// far apart are nearly always in their true order.
inline constexpr double kCodeBlur = 1.5;

/// Lists of codes are at least this much longer than the lists wanted, to leave room for the blur.
inline constexpr std::size_t kSpareCandidates = 3;

/// The true neighbours of some rows. A pair is found if either row probes the other's cell, so the
/// recall of any number of probes is known before the search.
class RecallSample {
 public:
  /// Enough rows to see some forty misses; more where they cost little, for a narrower margin.
  static double size_for(double recall, std::size_t k, double rows) {
    return std::max(std::clamp(rows / 128, 512.0, 1024.0),
                    40 / ((1 - recall) * static_cast<double>(k)));
  }

  struct Estimate {
    double recall;
    double least_recall;  ///< Three standard errors below.
    double share_met;     ///< Of all rows, by a row's probes.
  };

  /// `rows` must not be chosen as the centroids' were, or the estimates would be too high.
  RecallSample(const Codes& codes, const Buffer<std::uint8_t>& is_clipped, Buffer<Index> rows,
               std::size_t k, Run& run)
      : k_(k), rows_(std::move(rows)) {
    const CodeLists lists =
        nearest_of_few(Codes(codes, rows_), codes, k + 1 + kSpareCandidates, run);
    size_ = rows_.size();
    is_sure_.resize(size_ * k);
    for (std::size_t i = 0; i < size_; ++i) {
      const double last = lists.length(i, lists.width() - 1);
      for (std::size_t at = 0; at < k; ++at) {
        rows_.push_back(lists.nearest(i, at + 1));
        // A neighbour that the codes cannot tell from those left out counts as missed.
        is_sure_[i * k + at] =
            lists.length(i, at + 1) + kCodeBlur < last && is_clipped[rows_[i]] == 0;
      }
    }
  }

  /// What probing every cell would give.
  Estimate ceiling() const {
    double sum = 0, squares = 0;
    const auto k = static_cast<std::ptrdiff_t>(k_);
    for (auto first = is_sure_.begin(); first != is_sure_.end(); first += k) {
      const auto count = static_cast<double>(std::count(first, first + k, true));
      sum += count;
      squares += count * count;
    }
    return estimate(sum, squares, 1);
  }

  /// For each number of probes from 1 to `most`.
  std::vector<Estimate> estimates(const Codes& codes, const Centroids& centroids, std::size_t most,
                                  Run& run) const {
    Buffer<Index> cells(rows_.size() * most);
    for_each_nearest(Codes(codes, rows_), centroids.codes(), most, run,
                     [&](std::size_t i, const CodeLists& lists) {
                       for (std::size_t at = 0; at < most; ++at)
                         cells[i * most + at] = lists.nearest(i, at);
                     });
    const auto probes_from = [&](std::size_t i, std::size_t j) {
      return std::find(&cells[i * most], &cells[i * most] + most, cells[j * most]) -
             &cells[i * most];
    };
    std::vector<double> sums(most), squares(most), shares(most), found(most + 1);
    for (std::size_t i = 0; i < size_; ++i) {
      std::fill(found.begin(), found.end(), 0);
      for (std::size_t pair = i * k_; pair < (i + 1) * k_; ++pair)
        found[std::min(probes_from(i, size_ + pair), probes_from(size_ + pair, i))] +=
            is_sure_[pair] ? 1 : 0;
      double count = 0, share = 0;
      for (std::size_t probe = 0; probe < most; ++probe) {
        count += found[probe];
        share += centroids.share(cells[i * most + probe]);
        sums[probe] += count;
        squares[probe] += count * count;
        shares[probe] += share;
      }
    }
    std::vector<Estimate> result;
    result.reserve(most);
    for (std::size_t probe = 0; probe < most; ++probe)
      result.push_back(
          estimate(sums[probe], squares[probe], shares[probe] / static_cast<double>(size_)));
    return result;
  }

 private:
  /// From the rows' numbers of neighbours found.
  Estimate estimate(double sum, double squares, double share_met) const {
    const auto n = static_cast<double>(size_), k = static_cast<double>(k_);
    const double error = std::sqrt(n * squares - sum * sum) / std::sqrt(n);
    return {sum / (n * k), (sum - 3 * error) / (n * k), share_met};
  }

  std::size_t k_, size_ = 0;
  Buffer<Index> rows_;  ///< The sample, then the neighbours of each.
  std::vector<bool> is_sure_;
};

}  // namespace nnclust::detail
