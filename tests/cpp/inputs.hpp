// Seeded inputs that are the same on every platform.
#pragma once

#include <doctest/doctest.h>

#include <nnclust/nnclust.hpp>
#include <vector>

class Random {
 public:
  std::size_t below(std::size_t bound) { return nnclust::detail::scramble(step_++) % bound; }

 private:
  std::uint64_t step_ = 0;
};

struct Points {
  /// Three clumps of values from `levels` steps each; few levels give ties and copies.
  Points(std::size_t n, std::size_t dimensions, std::size_t levels) : rows(n), columns(dimensions) {
    Random random;
    for (std::size_t i = 0; i < n * dimensions; ++i) {
      const std::size_t steps =
          random.below(levels) + random.below(levels) + i / dimensions % 3 * 2 * levels;
      values.push_back(static_cast<double>(steps) / static_cast<double>(7 * levels));
    }
  }

  nnclust::MatrixView<double> view() const { return {values.data(), rows, columns}; }

  std::size_t rows, columns;
  std::vector<double> values;
};

/// More threads than cores, so that they interleave.
template <class Options = nnclust::SearchOptions>
Options threaded() {
  Options options;
  options.n_jobs = 7;
  return options;
}
