// Distances that users give as limits.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/spaces/metric.hpp>
#include <optional>

namespace nnclust::detail {

inline constexpr double kPi = 3.141592653589793;

/// 1 - 0.8 falls just short of 0.2, and would part rows of similarity 0.8. A limit that equals
/// 1 - f, for a simple fraction f or a decimal of up to six places, is raised to what was meant.
inline double as_meant(double limit) {
  constexpr int kLargestSimpleDenominator = 100;
  const auto meant_in = [&](double denominator) -> std::optional<double> {
    const double numerator = std::round((1 - limit) * denominator);
    if (1 - numerator / denominator != limit) return std::nullopt;
    return std::max(limit, (denominator - numerator) / denominator);
  };
  if (limit >= 1) return limit;
  std::optional<double> meant = meant_in(1e6);
  for (int denominator = 3; !meant && denominator <= kLargestSimpleDenominator; ++denominator)
    meant = meant_in(denominator);
  return meant.value_or(limit);
}

/// Checks an inclusive limit, and returns the value to compare distances with.
inline double distance_limit(const char* name, double limit, Metric metric) {
  if (!(limit >= 0)) reject_option(name, limit, " is not a distance; use 0 or more");
  if (metric == Metric::haversine && limit > static_cast<float>(kPi) && limit < kInfinity) {
    reject_option(
        name, limit, " is above pi, so it is not in radians, which haversine distances are; ",
        "divide kilometres by 6371, or use metric='earth', which takes degrees and gives metres");
  }
  return as_meant(limit);
}

}  // namespace nnclust::detail
