// The first levels of a kd-tree, chosen from a sample.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <nnclust/core/bits.hpp>
#include <nnclust/core/matrix.hpp>
#include <nnclust/core/memory.hpp>
#include <nnclust/core/simd/hints.hpp>
#include <vector>

namespace nnclust::detail {

/// The top of a tree, which sorts points into buckets that fit the cache. Cuts halve a sample's
/// range, which keeps long tails apart from the core, but leave a tenth of it on each side.
class SampleCuts {
 public:
  SampleCuts(MatrixView<double> points, int levels) : levels_(levels), cuts_(buckets()) {
    std::vector<const double*> sample(12 * buckets());
    for (std::size_t draw = 0; draw < sample.size(); ++draw) {
      sample[draw] = points[spread_sample(draw, sample.size(), points.rows)];
    }
    cut(1, sample.data(), sample.data() + sample.size(), points.columns);
  }

  std::size_t buckets() const { return std::size_t{1} << levels_; }

  Buffer<std::uint16_t> buckets_of(MatrixView<double> points, Run& run) const {
    // Several descents in step hide each other's latency.
    constexpr std::size_t kAbreast = 8;
    Buffer<std::uint16_t> result(round_up(points.rows, kAbreast));
    run.for_each(result.size() / kAbreast, kLightGrain / kAbreast, [&](std::size_t batch) {
      std::array<const double*, kAbreast> point{};
      std::array<std::size_t, kAbreast> node{};
      for (std::size_t i = 0; i < kAbreast; ++i) {
        point[i] = points[std::min(batch * kAbreast + i, points.rows - 1)];
        node[i] = 1;
      }
      for (int level = 0; level < levels_; ++level) {
        NNCLUST_UNROLL
        for (std::size_t i = 0; i < kAbreast; ++i) {
          const Cut& at = cuts_[node[i]];
          node[i] = 2 * node[i] + static_cast<std::size_t>(point[i][at.axis] > at.value);
        }
      }
      for (std::size_t i = 0; i < kAbreast; ++i) {
        result[batch * kAbreast + i] = static_cast<std::uint16_t>(node[i] - buckets());
      }
    });
    return result;
  }

 private:
  struct Cut {
    double value = kInfinity;
    std::size_t axis = 0;
  };

  void cut(std::size_t node, const double** first, const double** last, std::size_t dimensions) {
    if (node >= buckets() || last - first < 2) return;
    const std::size_t axis = widest_axis(first, last, dimensions);
    const auto below = [axis](const double* a, const double* b) { return a[axis] < b[axis]; };
    const auto [lowest, highest] = std::minmax_element(first, last, below);
    double value = ((*lowest)[axis] + (*highest)[axis]) / 2;
    const auto is_left = [&](const double* point) { return point[axis] <= value; };
    const std::ptrdiff_t left = std::count_if(first, last, is_left);
    const std::ptrdiff_t fewest = 1 + (last - first) / 10;
    const double** middle = first + std::clamp(left, fewest, last - first - fewest) - 1;
    std::nth_element(first, middle, last, below);
    if (middle + 1 != first + left) value = (*middle)[axis];
    if (value == (*std::max_element(middle, last, below))[axis])
      value = std::nextafter(value, -kInfinity);
    cuts_[node] = {value, axis};
    middle = std::partition(first, last, is_left);
    cut(2 * node, first, middle, dimensions);
    cut(2 * node + 1, middle, last, dimensions);
  }

  /// By the roots of the gaps between pairs of points, which a few far ones sway little.
  static std::size_t widest_axis(const double** first, const double** last,
                                 std::size_t dimensions) {
    const std::size_t pairs = std::min<std::size_t>((last - first) / 2, 32);
    std::vector<double> spreads(dimensions);
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const std::size_t at = spread_sample(pair, pairs, (last - first) / 2);
      const double* a = first[at];
      const double* b = first[(last - first) / 2 + scramble(at) % ((last - first) / 2)];
      for (std::size_t axis = 0; axis < dimensions; ++axis)
        spreads[axis] += std::sqrt(std::abs(a[axis] - b[axis]));
    }
    return std::max_element(spreads.begin(), spreads.end()) - spreads.begin();
  }

  int levels_;
  std::vector<Cut> cuts_;  ///< Node i has children 2i and 2i + 1.
};

}  // namespace nnclust::detail
