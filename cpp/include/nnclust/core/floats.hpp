// Single-precision bounds on double-precision values.
#pragma once

#include <algorithm>
#include <cfloat>
#include <limits>

namespace nnclust::detail {

inline constexpr float kNoLimit = std::numeric_limits<float>::infinity();

/// Floats on either side of a non-negative double.
inline float float_below(double value) {
  return static_cast<float>(std::min<double>(value, FLT_MAX) * (1 - 0x1p-23)) - FLT_MIN;
}
inline float float_above(double value) {
  return value < FLT_MAX / 2 ? static_cast<float>(value * (1 + 0x1p-23)) + FLT_MIN : kNoLimit;
}

}  // namespace nnclust::detail
