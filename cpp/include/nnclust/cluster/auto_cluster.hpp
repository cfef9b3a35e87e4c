// Clustering with nothing to tune: basins merge unless a valley or a neck lies between them.
// docs/auto-cluster.md explains the method and where its constants come from.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/cluster/basins.hpp>
#include <nnclust/graph/merge_to_count.hpp>
#include <vector>

namespace nnclust {
namespace detail {

/// 3 ln n + 1, but no more than a third of the rows, or than 30: longer lists only cost time.
inline Index auto_k(std::size_t rows) {
  const auto n = static_cast<double>(std::max<std::size_t>(rows, 2));
  return static_cast<Index>(std::min({std::round(3 * std::log(n)) + 1, std::ceil(n / 3), 30.0}));
}

/// A cut's breadth is its contact, and its moment sums the log radii of its edges' two ends.
class ValleyScore {
 public:
  ValleyScore(const Landscape& land, const Grouping& basins, const Graph<Cut>& cuts,
              bool may_refuse)
      : regions_(basins.count), may_refuse_(may_refuse) {
    for (Index vertex = 0; vertex < static_cast<Index>(basins.of.size()); ++vertex) {
      Region& region = regions_[basins.of[vertex]];
      region.size += 1;
      region.log_radii += land.log_radius(vertex);
      region.spreads += land.spread(vertex);
      unsigned weight = 0;
      unsigned contact = 0;
      land.for_each_tie(vertex, [&](Index /*other*/, Landscape::Tie tie) {
        weight += tie.weight;
        contact += tie.contact;
      });
      region.weight += 2.0 * weight;
      region.contact += 2.0 * contact;
    }
    // Both ends of every tie went to its own basin; hand over those that lie in another.
    for (std::size_t basin = 0; basin < basins.count; ++basin) {
      for (auto at = cuts.starts[basin]; at < cuts.starts[basin + 1]; ++at) {
        regions_[basin].weight -= cuts.weights[at].weight;
        regions_[basin].contact -= cuts.weights[at].breadth;
        regions_[cuts.indices[at]].weight += cuts.weights[at].weight;
        regions_[cuts.indices[at]].contact += cuts.weights[at].breadth;
      }
    }
    for (Region& region : regions_) region.inner_breadth = region.contact / std::sqrt(region.size);
  }

  double rate(Index a, Index b, const Cut& cut) const {
    const Region& x = regions_[a];
    const Region& y = regions_[b];
    const double dimension = Landscape::kLogUnit * (x.size + y.size) / (x.spreads + y.spreads + 1);
    // The log of how many times denser the sparser region is than the boundary.
    const double rise =
        cut.moment / (2 * cut.breadth) - std::max(x.log_radii / x.size, y.log_radii / y.size);
    const double valley = std::min(dimension, 4.0) * rise / Landscape::kLogUnit;
    if (may_refuse_ && are_apart(x, y, cut, valley, dimension)) return kNever;
    return std::log(cut.weight / (x.weight * y.weight)) - valley;
  }

  void merge(Index a, Index b, const Cut& cut) {
    Region& x = regions_[a];
    const Region& y = regions_[b];
    const double share = std::min(x.size, y.size) / (x.size + y.size);
    const double inner_breadth =
        baseline::rounded((x.size > y.size ? x : y).inner_breadth * (1 - share)) +
        baseline::rounded(cut.breadth * share);
    x = {x.size + y.size,           x.weight + y.weight,   x.contact + y.contact,
         x.log_radii + y.log_radii, x.spreads + y.spreads, inner_breadth};
  }

 private:
  struct Region {
    double size = 0;
    double weight = 0;   ///< Of the ties from its points and to them.
    double contact = 0;  ///< Likewise.
    double log_radii = 0;
    double spreads = 0;
    double inner_breadth =
        0;  ///< A running mean of the cuts that built it, each by the share it added.
  };

  static bool are_apart(const Region& x, const Region& y, const Cut& cut, double valley,
                        double dimension) {
    // The log of how many times narrower the boundary is than the cuts inside.
    const double neck = std::log(std::min(x.inner_breadth, y.inner_breadth) / cut.breadth);
    // The log of how many times fewer neighbours are shared across the boundary than inside.
    const double rift =
        std::log(std::min(x.weight / x.contact, y.weight / y.contact) * cut.breadth / cut.weight);
    // One over the root of the number of points that the boundary is worth.
    const Region& smaller = x.size < y.size ? x : y;
    const double noise = std::sqrt(smaller.contact / smaller.size / cut.breadth);
    // Large regions have had many chances to find a shallow valley by luck.
    const bool has_valley =
        valley > 0.07 * std::log(smaller.size / 50) && valley + (neck + rift) / 2 > 2.2 * noise;
    const bool has_neck = neck + (valley + rift) / 2 > 0.85 + 2.2 / dimension;
    return has_valley || has_neck;
  }

  std::vector<Region> regions_;
  bool may_refuse_;
};

inline Labels auto_labels(const StackedLists& stacked, std::optional<Index> n_clusters, Run& run) {
  const Lists& lists = stacked.lists;
  const Landscape land(stacked, run);
  Grouping basins = land.basins();
  if (basins.count < static_cast<std::size_t>(n_clusters.value_or(1))) basins = land.stacks();
  const auto edges_of = [&](Index vertex, auto add) {
    const double own = land.log_radius(vertex);
    land.for_each_tie(vertex, [&](Index other, Landscape::Tie tie) {
      if (basins.of[other] == basins.of[vertex]) return;
      const double contact = tie.contact;
      add(other,
          Cut{static_cast<double>(tie.weight), contact, contact * (own + land.log_radius(other))});
    });
  };
  const Graph<Cut> cuts = contract<Cut>(basins, edges_of, run);

  ValleyScore score(land, basins, cuts, !n_clusters);
  Buffer<Index> names;
  if (n_clusters) {
    const double quarter_share = static_cast<double>(lists.rows) / *n_clusters / 4;
    const CountRule rule{static_cast<std::size_t>(*n_clusters), 0,
                         std::min(quarter_share, static_cast<double>(lists.k + 1))};
    names = merge_to_count(cuts, score, rows_in_groups(lists, basins), rule, run);
  } else {
    run.begin_stage("merging");
    names = Agglomeration<ValleyScore>(cuts, score, run).finish();
    run.end_stage();
  }
  for (Index& basin : basins.of) basin = names[basin];
  return relabel(lists.by_row(basins.of, run));
}

}  // namespace detail

/// Finds the clusters, or exactly `n_clusters` of them. Every row gets one.
template <class Input>
Labels auto_cluster(const Input& input, std::optional<Index> n_clusters = {},
                    const SearchOptions& options = {}) {
  using namespace detail;
  require_at_least("n_clusters", n_clusters.value_or(1), 1);
  Run run(options);
  return auto_labels(stacked_lists(input, ListLength(auto_k), options, n_clusters.value_or(1), run),
                     n_clusters, run);
}

}  // namespace nnclust
