// The twenty constants that shape the clusters of auto_cluster and leiden. docs/auto-cluster.md
// shows what each one buys.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/types.hpp>

namespace nnclust::detail {

// The graph.

/// Longer lists blur small clusters.
inline constexpr double kMostNeighbors = 20;
/// The fewest rows that can show a density of their own, and so be a cluster.
inline constexpr std::size_t kSmallestGroup = 6;
/// A pair that keeps less of its connectivity across a gap, at some 40 radii, has no edge.
inline constexpr double kWidestGap = 1e-4;
/// A stack has no edges inside it to hold it together, so a gap of this many radii cuts it off.
inline constexpr double kStackGap = 4;
/// Past this many dimensions data is wide: radii vary more with the hubs than with the density.
inline constexpr double kDensityDimensions = 4;

// Seeds and the vote.

/// A row climbs to a denser one only if each has the other in this first share of its list.
inline constexpr double kCloseShare = 0.6;
/// The highest resolution of the seeds. It bounds their number, and so the cost of the vote.
inline constexpr double kSeedResolution = 8192;
inline constexpr std::size_t kRuns = 16;
/// The runs vote at each power of two from this resolution down to its reciprocal.
inline constexpr double kHighestResolution = 8;
/// With fewer rows the resolutions fall in proportion, and with more the bars below rise.
inline constexpr double kUsualRows = 1000;
/// More rows give chance more tries, so bars rise by this share for each factor of e in rows.
inline constexpr double kCaution = 0.07;

// Merges in wide data. The leak is the share of all weight that most runs cut.

/// Clusters merge only across a cut of this many rows' weight, times the root of the smaller size.
inline constexpr double kLeastCut = 0.15;
/// In leaky data, tight knots are parts of broad clusters, so that bar falls as exp(-this * leak).
inline constexpr double kLeakEasing = 8;
/// And they merge only if their conductance is this share of the leak, taken as odds.
inline constexpr double kLeastConductance = 0.045;

// Evidence that a border is real.

/// In many dimensions, the logarithm of the factor by which overlap or connectivity must drop
/// across it.
inline constexpr double kLeastDrop = 0.75;
/// Chance narrows a line the most, so for connectivity that bar grows by this over the dimension.
inline constexpr double kChanceNecks = 3;
/// For overlap it grows by this over the root of the smaller cluster's size.
inline constexpr double kOverlapError = 1.5;
/// Or else the density must dip by this many standard errors.
inline constexpr double kValleyErrors = 2;
/// Many borders together need only this many each.
inline constexpr double kPooledValleyErrors = 1.2;

// A given count.

/// If more clusters were found, those under this share of the mean size give way first.
inline constexpr double kLeastShare = 0.25;

/// 3 ln n + 1, but no more than a third of the rows, or than kMostNeighbors.
inline Index affinity_k(std::size_t rows) {
  const auto n = static_cast<double>(std::max<std::size_t>(rows, 2));
  return static_cast<Index>(
      std::min({std::round(3 * std::log(n)) + 1, std::ceil(n / 3), kMostNeighbors}));
}

}  // namespace nnclust::detail
