// Which of auto_cluster's clusters merge, and in what order.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/cluster/auto/borders.hpp>
#include <nnclust/graph/affinity.hpp>
#include <nnclust/graph/dendrogram.hpp>
#include <vector>

namespace nnclust::detail {

/// Merges by `rating(region, region, cut)`, and keeps the borders that it removes.
template <class Rating>
struct RegionLinkage {
  std::vector<Region> regions;
  Rating rating;
  std::vector<Border> borders{};

  double rate(Index a, Index b, const Cut& cut) const {
    return rating(regions[a], regions[b], cut);
  }
  void merge(Index a, Index b, const Cut& cut) {
    borders.emplace_back(regions[a], regions[b], cut);
    regions[a].absorb(regions[b], cut);
  }
};

/// For merges that only a count calls for. Among clusters that are all apart, a small one goes
/// first: left to the end, it would cost two large ones their places.
struct SmallFirstLinkage {
  std::vector<double> volumes;

  double rate(Index a, Index b, const Cut& cut) const {
    const double product = volumes[a] * volumes[b];
    return cut.contact / product * (volumes[a] + volumes[b]) / product;
  }
  void merge(Index a, Index b, const Cut& /*cut*/) { volumes[a] += volumes[b]; }
};

/// In few dimensions, seeds merge by average linkage unless a real border parts them.
inline std::vector<Merge> merge_up_to_borders(const Graph<Cut>& cuts, std::vector<Region> seeds,
                                              double caution, Run& run) {
  const auto rating = [&](const Region& x, const Region& y, const Cut& cut) {
    return has_neck_or_valley(Border(x, y, cut), caution) ? kNever
                                                          : cut.weight / (x.volume * y.volume);
  };
  RegionLinkage<decltype(rating)> linkage{std::move(seeds), rating};
  std::vector<Merge> merges = Agglomeration(cuts, linkage, run).finish();
  merges.resize(merges.size() - count_real_borders(linkage.borders, caution));
  return merges;
}

/// Wide data has real borders at every scale, so seeds merge, by conductance, while their cuts are
/// heavy. The borders that are left stay if they are real together.
inline std::vector<Merge> merge_heavy_cuts(const Graph<Cut>& cuts, std::vector<Region> seeds,
                                           double leak, double caution, Run& run) {
  // In a cloud of two dimensions or more, a part's border grows at least as the root of its size.
  double least_cut = kLeastCut * std::exp(-kLeakEasing * leak);
  // That bar alone would let the largest cluster take in one small one after another.
  double least_conductance = caution * kLeastConductance * leak / (1 - leak);
  const auto rating = [&](const Region& x, const Region& y, const Cut& cut) {
    // Clusters of unlike density are less tied, as their rows are.
    const double log_ratio = std::abs(x.log_radii / x.vertices - y.log_radii / y.vertices);
    const double weight = cut.weight * std::exp(-2 * log_ratio / kLogUnit);
    const double conductance = weight / std::sqrt(x.volume * y.volume);
    const bool is_heavy =
        conductance >= least_conductance &&
        weight >= least_cut * std::sqrt(kRowVolume * std::min(x.volume, y.volume));
    return is_heavy || is_too_small(x) || is_too_small(y) ? conductance : kNever;
  };
  RegionLinkage<decltype(rating)> linkage{std::move(seeds), rating};
  Agglomeration agglomeration(cuts, linkage, run);
  std::vector<Merge> merges = agglomeration.finish();

  // The rest of the merges put the borders that are left in order.
  least_cut = least_conductance = 0;
  linkage.borders.clear();
  agglomeration.rate_again();
  for (const Merge& merge : agglomeration.finish()) merges.push_back(merge);
  merges.resize(merges.size() - count_real_borders(linkage.borders, caution));
  return merges;
}

}  // namespace nnclust::detail
