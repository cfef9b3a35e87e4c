// Which of auto_cluster's clusters merge, and in what order.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/cluster/auto/borders.hpp>
#include <nnclust/graph/affinity.hpp>
#include <nnclust/graph/dendrogram.hpp>
#include <vector>

namespace nnclust::detail {

/// The regions as they merge, and the borders that the merges remove.
struct MergingRegions {
  std::vector<Region> regions;
  std::vector<Border> borders{};

  void merge(Index a, Index b, const Cut& cut) {
    borders.emplace_back(regions[a], regions[b], cut);
    regions[a].absorb(regions[b], cut);
  }
};

/// Average linkage, unless a real border parts the pair.
struct BorderLinkage : MergingRegions {
  double caution;

  double rate(Index a, Index b, const Cut& cut) const {
    const Region &x = regions[a], &y = regions[b];
    return has_neck_or_valley(Border(x, y, cut), caution) ? kNever
                                                          : cut.weight / (x.volume * y.volume);
  }
};

/// By conductance, while the cut is heavy.
class ConductanceLinkage : public MergingRegions {
 public:
  double least_cut = 0, least_conductance = 0;

  explicit ConductanceLinkage(std::vector<Region> seeds) : MergingRegions{std::move(seeds)} {
    sides_.reserve(regions.size());
    for (const Region& region : regions) sides_.push_back(side_of(region));
  }

  double rate(Index a, Index b, const Cut& cut) const {
    const Side x = sides_[a], y = sides_[b];
    // Clusters of unlike density are less tied, as their rows are.
    const double ratio = std::min(x.radius, y.radius) / std::max(x.radius, y.radius);
    const double weight = cut.weight * ratio * ratio;
    const double conductance = weight / (x.root_volume * y.root_volume);
    const bool is_heavy =
        (conductance >= least_conductance) &
        (weight >= least_cut * std::sqrt(kRowVolume) * std::min(x.root_volume, y.root_volume));
    return (is_heavy | x.is_too_small | y.is_too_small) ? conductance : kNever;
  }

  void merge(Index a, Index b, const Cut& cut) {
    MergingRegions::merge(a, b, cut);
    sides_[a] = side_of(regions[a]);
  }

 private:
  /// What a rating needs of a region. Each is rated hundreds of times for each time that it
  /// changes.
  struct Side {
    double radius, root_volume;
    bool is_too_small;
  };

  static Side side_of(const Region& region) {
    return {std::exp(region.log_radii / region.vertices / kLogUnit), std::sqrt(region.volume),
            is_too_small(region)};
  }

  std::vector<Side> sides_;
};

/// For merges that only a count calls for. Among clusters that are all apart, a small one goes
/// first: left to the end, it would cost two large ones their places.
struct SmallFirstLinkage {
  std::vector<double> volumes;

  double rate(Index a, Index b, const Cut& cut) const {
    const double product = volumes[a] * volumes[b];
    return cut.connectivity / product * (volumes[a] + volumes[b]) / product;
  }
  void merge(Index a, Index b, const Cut& /*cut*/) { volumes[a] += volumes[b]; }
};

/// In few dimensions, seeds merge by average linkage unless a real border parts them.
inline std::vector<Merge> merge_up_to_borders(Graph<Cut>& cuts, std::vector<Region> seeds,
                                              double caution, Run& run) {
  BorderLinkage linkage{{std::move(seeds)}, caution};
  std::vector<Merge> merges = Agglomeration(cuts, linkage, MergeOrder::nearly_strict, run).finish();
  merges.resize(merges.size() - count_real_borders(linkage.borders, caution));
  return merges;
}

/// Wide data has real borders at every scale, so seeds merge, by conductance, while their cuts are
/// heavy. The borders that are left stay if they are real together.
inline std::vector<Merge> merge_heavy_cuts(Graph<Cut>& cuts, std::vector<Region> seeds, double leak,
                                           double caution, Run& run) {
  ConductanceLinkage linkage(std::move(seeds));
  // In a cloud of two dimensions or more, a part's border grows at least as the root of its size.
  linkage.least_cut = kLeastCut * std::exp(-kLeakEasing * leak);
  // That bar alone would let the largest cluster take in one small one after another.
  linkage.least_conductance = caution * kLeastConductance * leak / (1 - leak);
  Agglomeration agglomeration(cuts, linkage, MergeOrder::nearly_strict, run);
  std::vector<Merge> merges = agglomeration.finish();

  // The rest of the merges put the borders that are left in order.
  linkage.least_cut = linkage.least_conductance = 0;
  linkage.borders.clear();
  agglomeration.rate_again();
  for (const Merge& merge : agglomeration.finish()) merges.push_back(merge);
  merges.resize(merges.size() - count_real_borders(linkage.borders, caution));
  return merges;
}

}  // namespace nnclust::detail
