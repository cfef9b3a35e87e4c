// The p-norms in single precision, for the searches that screen coordinates.
#pragma once

#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/core/types.hpp>
#include <nnclust/spaces/sums.hpp>

namespace nnclust::detail {

/// Past this, powers of ordinary gaps leave the range of a float.
inline bool can_screen(double p) { return p <= 32 || p == kInfinity; }

/// Searches compare sums of powers and skip the root. This is the power; a maximum has none.
inline double power_of(double p) { return p == kInfinity ? 1 : p; }

/// The p-norm distance between two points, in double precision.
inline double point_distance(const double* a, const double* b, std::size_t dimensions, double p) {
  const Index first = 0;
  double result = 0;
  const MatrixView<double> one_row(b, 1, dimensions);
  with_simd([&](auto path) { norm_distances(path, one_row, p, a, &first, 1, &result); });
  return result;
}

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/norms.inl"
#include <nnclust/core/simd/each_path.inl>
