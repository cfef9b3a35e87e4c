// How auto_cluster rates a merge. docs/auto-cluster.md explains the quantities.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/graph/affinity.hpp>
#include <nnclust/graph/agglomeration.hpp>
#include <nnclust/graph/density.hpp>
#include <vector>

namespace nnclust::detail {

/// The cut over both volumes: in proportion, the resolution at which modularity would merge them.
struct CutScore {
  std::vector<double> volumes;

  double rate(Index a, Index b, const Cut& cut) const {
    return cut.weight / (volumes[a] * volumes[b]);
  }
  void merge(Index a, Index b, const Cut& /*cut*/) { volumes[a] += volumes[b]; }
};

/// For merges that only a count calls for. Among clusters that are all apart, a small one goes
/// first: left to the end, it would cost two large ones their places.
struct ForcedScore : CutScore {
  double rate(Index a, Index b, const Cut& cut) const {
    return CutScore::rate(a, b, cut) * (volumes[a] + volumes[b]) / (volumes[a] * volumes[b]);
  }
};

/// Logarithms are rounded to whole units before they are summed, so that no order can change a sum.
inline constexpr double kLogUnit = 1024;

/// The log of each radius over the least.
inline Buffer<float> heights_of(const Buffer<double>& radii, Run& run) {
  const double least = *std::min_element(radii.begin(), radii.end());
  Buffer<float> heights(radii.size());
  run.for_each(radii.size(), kLightGrain, [&](std::size_t vertex) {
    const double ratio = radii[vertex] < kInfinity ? std::min(radii[vertex] / least, 1e300) : 1;
    heights[vertex] = static_cast<float>(std::round(kLogUnit * std::log(ratio)));
  });
  return heights;
}

/// As `CutScore`, but refuses a pair with a valley or a neck between them, or rated below `floor`.
class ValleyScore {
 public:
  struct Region {
    double size = 0;
    double heights = 0;
    double spreads = 0;
    double volume = 0;
    double contact = 0;  ///< Of the edges at its vertices.
    double shared = 0;   ///< Likewise.
    double inner_breadth =
        0;  ///< A running mean of the cuts that built it, each by the share it added.
  };

  ValleyScore(std::vector<Region> seeds, double floor, double vertices)
      : regions_(std::move(seeds)),
        floor_(floor),
        caution_(1 + baseline::rounded(kCautionGrowth *
                                       std::log(std::max(1.0, vertices / kUsualVertices)))) {
    // A cut through a flat patch of s vertices takes about 1 / sqrt(s) of its contact.
    for (Region& seed : regions_) seed.inner_breadth = seed.contact / std::sqrt(seed.size);
  }

  double rate(Index a, Index b, const Cut& cut) const {
    const double rating = cut.weight / (regions_[a].volume * regions_[b].volume);
    return rating < floor_ || are_apart(regions_[a], regions_[b], cut) ? kNever : rating;
  }

  void merge(Index a, Index b, const Cut& cut) {
    Region& x = regions_[a];
    const Region& y = regions_[b];
    const double share = std::min(x.size, y.size) / (x.size + y.size);
    const double inner_breadth =
        baseline::rounded((x.size > y.size ? x : y).inner_breadth * (1 - share)) +
        baseline::rounded(cut.breadth * share);
    x = {x.size + y.size,       x.heights + y.heights, x.spreads + y.spreads, x.volume + y.volume,
         x.contact + y.contact, x.shared + y.shared,   inner_breadth};
  }

 private:
  /// Past this many dimensions, radii vary more with the hubs than with the density.
  static constexpr double kDensityDimensions = 4;
  /// How many standard errors deep a valley must be.
  static constexpr double kValleyErrors = 2;
  /// Large regions have had many chances to find a shallow valley by luck. The depth that luck
  /// reaches grows by this for each factor of e in size, from nothing at kSmallRegion.
  static constexpr double kLuckyDepth = 0.07;
  static constexpr double kSmallRegion = 50;
  /// A neck must pass kNeck + kLineNeck / dimension, since chance gaps narrow a line the most.
  static constexpr double kNeck = 0.85;
  static constexpr double kLineNeck = 2.2;

  /// Larger data has more borders at which chance can pass a test. Past kUsualVertices the bars
  /// rise by this share for each factor of e.
  static constexpr double kCautionGrowth = 0.1;
  static constexpr double kUsualVertices = 3000;

  bool are_apart(const Region& x, const Region& y, const Cut& cut) const {
    const double dimension = kLogUnit * (x.size + y.size) / (x.spreads + y.spreads + 1);
    const double rise =
        cut.moment / (2 * cut.breadth) - std::max(x.heights / x.size, y.heights / y.size);
    const double valley = std::min(dimension, kDensityDimensions) * rise / kLogUnit;
    const double neck = std::log(std::min(x.inner_breadth, y.inner_breadth) / cut.breadth);
    const double rift =
        std::log(std::min(x.shared / x.contact, y.shared / y.contact) * cut.breadth / cut.shared);
    if (neck + (valley + rift) / 2 > caution_ * (kNeck + kLineNeck / dimension)) return true;

    const Region& smaller = x.size < y.size ? x : y;
    const double error = std::sqrt(smaller.contact / smaller.size / cut.breadth);
    return valley + (neck + rift) / 2 > caution_ * kValleyErrors * error &&
           valley > kLuckyDepth * std::log(smaller.size / kSmallRegion);
  }

  std::vector<Region> regions_;
  double floor_, caution_;
};

}  // namespace nnclust::detail
