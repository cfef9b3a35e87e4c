// The recall of a search, as a sample of queries shows it.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/types.hpp>
#include <vector>

namespace nnclust::detail {

/// The `usual` number of queries, or enough to see some forty misses.
inline std::size_t recall_sample_size(double recall, std::size_t k, std::size_t usual,
                                      std::size_t rows) {
  const double wanted = 40 / ((1 - recall) * static_cast<double>(k));
  return std::max(usual, static_cast<std::size_t>(std::min(wanted, static_cast<double>(rows))));
}

class RecallEstimate {
 public:
  /// One query's.
  void add(std::size_t found, std::size_t k) {
    const double share = static_cast<double>(found) / static_cast<double>(k);
    ++count_;
    sum_ += share;
    squares_ += share * share;
  }

  double mean() const { return sum_ / count_; }
  double standard_error() const {
    return std::sqrt(std::max(squares_ / count_ - mean() * mean(), 0.0) / count_);
  }

 private:
  double count_ = 0, sum_ = 0, squares_ = 0;
};

/// Recall by the threshold of a search, from the threshold above which each of a sample's true
/// neighbours is found: k values for each query in turn.
class RecallCurve {
 public:
  static constexpr double kUsualMargin = 3;  ///< In standard errors.

  RecallCurve(const double* needed, std::size_t queries, std::size_t k)
      : needed_(needed), queries_(queries), k_(k) {}

  RecallEstimate at(double threshold) const {
    RecallEstimate recall;
    for (const double* own = needed_; own != needed_ + queries_ * k_; own += k_)
      recall.add(std::count_if(own, own + k_, [&](double least) { return least < threshold; }), k_);
    return recall;
  }

  /// Above 0.
  double threshold_for(double recall, double standard_errors) const {
    std::vector<double> sorted(needed_, needed_ + queries_ * k_);
    std::sort(sorted.begin(), sorted.end());
    const auto to_find = [&](double share) {
      const auto place = static_cast<std::size_t>(share * static_cast<double>(sorted.size()));
      return std::nextafter(std::max(sorted[std::min(place, sorted.size() - 1)], 1e-9), kInfinity);
    };
    return to_find(recall + standard_errors * at(to_find(recall)).standard_error());
  }

 private:
  const double* needed_;
  std::size_t queries_, k_;
};

}  // namespace nnclust::detail
