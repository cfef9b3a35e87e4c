// The recall of a search, as a sample of queries shows it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace nnclust::detail {

/// Enough queries to see some forty misses; more where they cost little, for a narrower margin.
inline std::size_t recall_sample_size(double recall, std::size_t k, std::size_t rows) {
  const double wanted = 40 / ((1 - recall) * static_cast<double>(k));
  return std::max(std::clamp<std::size_t>(rows / 128, 512, 1024),
                  static_cast<std::size_t>(std::min(wanted, static_cast<double>(rows))));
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

}  // namespace nnclust::detail
