// Sums over columns that come out the same, bit for bit, on every instruction set.
#pragma once

#include <cmath>
#include <nnclust/core/matrix.hpp>
#include <nnclust/core/simd/vectors.hpp>

namespace nnclust::detail {

/// Column c goes into running sum c % 8; the columns past the last full eight are added at the end.
inline constexpr std::size_t kRunningSums = 8;

inline double total_of(const double* sums) {
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

/// Whether a sum of powers has lost nothing to overflow or underflow.
inline bool is_safe_sum(double sum) { return sum > 1e-270 && sum < 1e300; }

/// The power of two that brings `magnitude` near 1. Multiplying by it is exact.
inline double unit_scale(double magnitude) {
  return magnitude > 0 ? std::ldexp(1.0, std::clamp(-std::ilogb(magnitude), -1020, 1020)) : 1;
}

inline double cosine_distance(double dot, double squares_a, double squares_b) {
  if (squares_a == 0 || squares_b == 0) return squares_a == squares_b ? 0 : 1;
  return std::clamp(1 - dot / std::sqrt(squares_a * squares_b), 0.0, 2.0);
}

/// The straight line between unit vectors at a cosine distance.
inline double cosine_chord(double distance) { return std::sqrt(2 * distance); }

/// The error in that line: a sum of `terms` products is rounded, and the root magnifies it near 0.
/// See docs/error-bounds.md#exact-distances.
inline double cosine_slack(std::size_t terms) {
  return std::sqrt(static_cast<double>(std::min(4 * terms + 8, terms + 64)) * 0x1p-53);
}

/// Rounding the ratio once puts 7 bits of 10 at exactly 0.3.
inline double tanimoto_distance(std::size_t both, std::size_t ones_a, std::size_t ones_b) {
  const std::size_t either = ones_a + ones_b - both;
  return either == 0 ? 0 : static_cast<double>(either - both) / static_cast<double>(either);
}

/// How a row is scaled and centred before products are taken, and its sum of squares after.
struct RowScaling {
  double scale = 1;
  double mean = 0;
  double squares = 0;
  double shrink = 1;  ///< What then brings it to unit length.
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/spaces/sums.inl"
#include <nnclust/core/simd/each_path.inl>
