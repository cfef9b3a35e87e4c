// The one tree that auto_cluster's answers are cut from.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/cluster/auto/basins.hpp>
#include <nnclust/cluster/auto/scores.hpp>
#include <nnclust/graph/leiden.hpp>
#include <nnclust/graph/map_equation.hpp>
#include <nnclust/neighbors/weighted.hpp>
#include <vector>

namespace nnclust::detail {

/// Small seeds, the merges among them that nothing speaks against, and then the others.
struct ClusterTree {
  double dimension = 0;
  /// Whether a short walk crosses the data. Every row is then near some border, so densities say
  /// little, and flows say much.
  bool is_wide = false;
  FineGraph graph;
  Grouping seeds;
  Graph<Cut> cuts;              ///< Between seeds, each edge in one direction or the other.
  std::vector<double> volumes;  ///< Of the seeds.
  Dendrogram dendrogram;        ///< Ends in the graph's components.
  std::size_t unaided = 0;      ///< The merges that nothing speaks against.
};

class TreeBuilder {
 public:
  TreeBuilder(const NeighborGraph& lists, Run& run) : lists_(lists), run_(run) {}

  /// If there would be fewer than `least_seeds`, each vertex is one.
  ClusterTree build(std::size_t least_seeds) && {
    tree_.dimension = local_dimension(spreads_of(lists_, run_));
    tree_.is_wide = crossing_time() <= kMarkovTime;
    plant_seeds(least_seeds);
    tree_.dendrogram.leaves = tree_.seeds.count;
    if (!are_few_stacks()) merge_unaided();
    return_freed_memory(2 * tree_.cuts.weights.size() * sizeof(Cut));
    tree_.unaided = tree_.dendrogram.merges.size();
    const Grouping clusters = tree_.dendrogram.after(tree_.unaided);
    ForcedScore score{{sum_by_group(tree_.volumes, clusters)}};
    tree_.dendrogram.extend(
        Agglomeration(contract_cuts(tree_.cuts, clusters, run_), score, run_).finish());
    run_.end_stage();
    return std::move(tree_);
  }

 private:
  /// A cluster is what holds a walk for this many steps.
  static constexpr double kMarkovTime = 5;
  /// Where every cluster leaks, that would leave none, so the time shrinks until about this share
  /// of the walks leave theirs; but not below kShortestTime.
  static constexpr double kLeavingShare = 0.5;
  static constexpr double kShortestTime = 3;
  /// More rows draw the same clusters finer, so that a walk takes longer to cross them. The times
  /// above are for kUsualRows. The longest scales as this power of the rows; so does the shortest,
  /// but only downwards.
  static constexpr double kTimeGrowth = 0.1;
  static constexpr double kUsualRows = 5000;
  /// A lone blob of any shape holds no walk for this long in a part of itself.
  static constexpr double kStructureTime = 4;
  /// Small samples of even data stray this far above `crossing_time`.
  static constexpr double kCrossingMargin = 1.6;
  /// Past this, the map equation keeps apart only what has a neck anyway.
  static constexpr double kLongestTime = 100;
  static constexpr double kSeedRows = 16;
  /// In wide data a seed touches a large share of the others, so their graph grows fast.
  static constexpr double kMostSeeds = 16384;

  /// The Markov time below which the map equation would cut up even data of this size and
  /// dimension. On Gaussian and uniform data from 3 to 384 columns it follows this law.
  double crossing_time() const {
    const double neighbourhoods = std::max(1.0, static_cast<double>(lists_.size) / 20);
    return tree_.dimension > 1.5 ? std::pow(neighbourhoods, 1 / (tree_.dimension - 1.5))
                                 : kInfinity;
  }

  /// Too few values to have a shape, each with rows enough to be a cluster.
  bool are_few_stacks() const {
    const auto rows =
        std::accumulate(tree_.graph.rows.begin(), tree_.graph.rows.end(), std::size_t{0});
    return lists_.size <= static_cast<std::size_t>(affinity_k(rows)) &&
           rows >= kSmallestGroup * lists_.size;
  }

  /// The affinities are gone when it returns, since merging needs their memory.
  void plant_seeds(std::size_t least_seeds) {
    if (!tree_.is_wide) radii_ = radii_of(lists_, lists_.k, tree_.dimension, run_);
    Affinities affinities(lists_, tree_.is_wide ? nullptr : radii_.data(), run_);
    tree_.graph = affinities.take_graph();

    run_.begin_stage("merging");
    Grouping seeds = tree_.is_wide
                         ? small_communities()
                         : find_basins(lists_, affinities, radii_, tree_.graph.keys, run_);
    if (seeds.count < least_seeds || are_few_stacks()) seeds = singletons(lists_.size);
    tree_.seeds = number_by_keys(std::move(seeds));
    tree_.volumes = sum_by_group(tree_.graph.volumes, tree_.seeds);
    if (!tree_.is_wide) heights_ = heights_of(std::exchange(radii_, {}), run_);
    tree_.cuts = cuts_between_seeds(affinities);
    if (!tree_.is_wide) regions_ = regions_of_seeds(affinities);
  }

  Grouping small_communities() const {
    const MoveRules rules{std::min(static_cast<double>(lists_.size) / kSeedRows, kMostSeeds) / 2};
    Grouping seeds =
        LocalMoves<std::uint32_t>(tree_.graph, singletons(lists_.size), rules, run_).settle(3);
    if (static_cast<double>(lists_.size) <= kSeedRows * kMostSeeds) return seeds;
    const Grouping larger = with_coarsened(tree_.graph, seeds, run_, [&](const auto& coarse) {
      return LocalMoves(coarse, singletons(coarse.size()), rules, run_).settle(3);
    });
    return compose(std::move(seeds), larger);
  }

  /// Equal ratings go to the lowest numbers, which must therefore not depend on the vertices'
  /// order.
  Grouping number_by_keys(Grouping groups) const {
    Buffer<std::uint64_t> keys(groups.count, UINT64_MAX);
    for (std::size_t vertex = 0; vertex < lists_.size; ++vertex)
      keys[groups.of[vertex]] = std::min(keys[groups.of[vertex]], tree_.graph.keys[vertex]);
    const auto key = [&](Index group, std::size_t /*level*/) { return keys[group]; };
    const Grouping numbers{places_in(sort_by_keys(groups.count, 1, key, run_), run_), groups.count};
    return compose(std::move(groups), numbers);
  }

  Graph<Cut> cuts_between_seeds(const Affinities& affinities) const {
    const Index* seed_of = tree_.seeds.of.data();
    const auto edges_of = [&](Index vertex, auto add) {
      affinities.for_each_listed(vertex, [&](Index other, Affinity affinity) {
        if (seed_of[other] == seed_of[vertex] ||
            (affinity.is_mutual && seed_of[other] > seed_of[vertex]))
          return;
        const double contact = affinity.contact;
        const double heights = tree_.is_wide ? 0 : double{heights_[vertex]} + heights_[other];
        add(other, Cut{static_cast<double>(affinities.normalised(vertex, other, affinity)), contact,
                       contact * heights, static_cast<double>(affinity.weight)});
      });
    };
    return contract<Cut>(tree_.seeds, edges_of, run_, EdgeOrder::any);
  }

  void merge_unaided() {
    Dendrogram& dendrogram = tree_.dendrogram;
    double floor = 0;
    if (crossing_time() <= kLongestTime) {
      CutScore score{tree_.volumes};
      dendrogram.merges = Agglomeration(tree_.cuts, score, run_).finish();
      const MergeFlows flows(dendrogram, tree_.cuts, tree_.volumes);
      const std::size_t steps = steps_by_map_equation(flows);
      const double total = std::accumulate(tree_.volumes.begin(), tree_.volumes.end(), 0.0);
      if (steps < dendrogram.merges.size()) floor = flows.resolution(steps) / total * (1 + 1e-9);
      dendrogram.merges.resize(steps);
    }
    if (tree_.is_wide) return;
    ValleyScore score(std::move(regions_), floor, static_cast<double>(lists_.size));
    dendrogram.merges = Agglomeration(tree_.cuts, score, run_).finish();
  }

  std::size_t steps_by_map_equation(const MergeFlows& flows) const {
    const auto steps_at = [&](double time) {
      return flows.shortest_description(std::max(time, crossing_time()));
    };
    const std::size_t all = tree_.dendrogram.merges.size();
    if (steps_at(std::max(kStructureTime, kCrossingMargin * crossing_time())) == all) return all;
    const double growth = std::pow(static_cast<double>(lists_.size) / kUsualRows, kTimeGrowth);
    return steps_at(std::clamp(kLeavingShare / std::max(flows.leak(), 1e-9),
                               kShortestTime * std::min(growth, 1.0), kMarkovTime * growth));
  }

  std::vector<ValleyScore::Region> regions_of_seeds(const Affinities& affinities) const {
    struct Sums {
      float spread;
      std::uint32_t contact, shared;
    };
    // An edge that only this vertex lists is counted here for both of its ends.
    Buffer<Sums> sums(lists_.size);
    run_.for_each(lists_.size, row_grain(2 * lists_.k), [&](std::size_t vertex) {
      Sums own{static_cast<float>(std::round(kLogUnit * spread_of(lists_, vertex))), 0, 0};
      affinities.for_each_listed(static_cast<Index>(vertex),
                                 [&](Index /*other*/, Affinity affinity) {
                                   own.contact += affinity.contact * (2 - affinity.is_mutual);
                                   own.shared += affinity.weight * (2 - affinity.is_mutual);
                                 });
      sums[vertex] = own;
    });
    std::vector<ValleyScore::Region> regions(tree_.seeds.count);
    for (std::size_t vertex = 0; vertex < lists_.size; ++vertex) {
      ValleyScore::Region& region = regions[tree_.seeds.of[vertex]];
      region = {region.size + 1,
                region.heights + heights_[vertex],
                region.spreads + sums[vertex].spread,
                tree_.volumes[tree_.seeds.of[vertex]],
                region.contact + sums[vertex].contact,
                region.shared + sums[vertex].shared};
    }
    return regions;
  }

  const NeighborGraph& lists_;
  Run& run_;
  ClusterTree tree_;
  Buffer<double> radii_;
  Buffer<float> heights_;
  std::vector<ValleyScore::Region> regions_;
};

}  // namespace nnclust::detail
