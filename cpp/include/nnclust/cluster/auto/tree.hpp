// The one tree that auto_cluster's answers are cut from.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/cluster/auto/basins.hpp>
#include <nnclust/cluster/auto/merges.hpp>
#include <nnclust/cluster/auto/vote.hpp>
#include <nnclust/graph/density.hpp>
#include <optional>
#include <vector>

namespace nnclust::detail {

/// Small seeds, the merges among them that nothing speaks against, and then the others.
struct ClusterTree {
  double dimension;
  AffinityGraph graph;
  Grouping seeds{};
  Graph<Cut> cuts{};  ///< Between seeds, each edge in one direction or the other, as voted.
  std::vector<double> volumes{};  ///< Of the seeds, before any vote.
  Dendrogram dendrogram{};        ///< Ends in the graph's components.
  std::size_t unaided = 0;        ///< The merges that nothing speaks against.
};

class TreeBuilder {
 public:
  /// Once it is made, the lists' distances are no longer needed.
  TreeBuilder(const NeighborGraph& lists, Run& run) : lists_(lists), run_(run), tree_(weigh()) {}

  /// If there would be fewer than `least_seeds`, each vertex is one.
  ClusterTree build(std::size_t least_seeds) && {
    plant_seeds(least_seeds);
    return_freed_memory(tree_.cuts.weights.size() * sizeof(Cut));
    run_.begin_stage("merging");
    Dendrogram& dendrogram = tree_.dendrogram = {tree_.seeds.count, {}};
    const double caution = caution_for(lists_.size);
    if (!are_few_stacks()) {
      dendrogram.merges =
          is_wide() ? merge_heavy_cuts(tree_.cuts, std::move(regions_), leak_, caution, run_)
                    : merge_up_to_borders(tree_.cuts, std::move(regions_), caution, run_);
    }
    return_freed_memory(tree_.cuts.weights.size() * sizeof(Cut));
    tree_.unaided = dendrogram.merges.size();
    const Grouping clusters = dendrogram.after(tree_.unaided);
    SmallFirstLinkage linkage{sum_by_group(tree_.volumes, clusters)};
    dendrogram.extend(merge_groups(tree_.cuts, clusters, linkage, run_));
    tree_.graph.link_listers(run_);
    run_.end_stage();
    return std::move(tree_);
  }

 private:
  bool is_wide() const { return tree_.dimension > kDensityDimensions; }

  /// Too few values to have a shape, each with rows enough to be a cluster.
  bool are_few_stacks() const {
    const auto rows =
        std::accumulate(tree_.graph.rows.begin(), tree_.graph.rows.end(), std::size_t{0});
    return lists_.size <= static_cast<std::size_t>(affinity_k(rows)) &&
           rows >= kSmallestGroup * lists_.size;
  }

  ClusterTree weigh() {
    Buffer<double> spreads = spreads_of(lists_, run_);
    spreads_ = in_log_units(spreads, [](double spread) { return spread; });
    const double dimension = local_dimension(std::move(spreads));
    radii_ = radii_of(lists_, lists_.k, dimension, run_);
    return {dimension, AffinityGraph(lists_, radii_.data(), run_)};
  }

  void plant_seeds(std::size_t least_seeds) {
    tree_.graph.link_listers(run_);
    const Affinities& affinities = tree_.graph;
    std::optional<Ensemble> ensemble;
    const Grouping seeds = is_wide()
                               ? seeds_to_vote_on(ensemble)
                               : find_basins(lists_, affinities, radii_, tree_.graph.keys, run_);
    tree_.seeds = number_by_keys(
        seeds.count < least_seeds || are_few_stacks() ? singletons(lists_.size) : seeds);

    tree_.graph.unlink_listers();  // the cuts and the merges need the memory
    const double least = *std::min_element(radii_.begin(), radii_.end());
    const Buffer<float> log_radii = in_log_units(std::exchange(radii_, {}), [&](double radius) {
      return radius < kInfinity ? std::log(std::min(radius / least, 1e300)) : 0;
    });
    tree_.cuts = cuts_between_seeds(affinities, log_radii);
    regions_ = regions_of_seeds(affinities, log_radii, std::exchange(spreads_, {}));
    for (const Region& seed : regions_) tree_.volumes.push_back(seed.volume);
    if (!ensemble) return;
    Buffer<Index> voters(tree_.seeds.count);
    for (std::size_t vertex = 0; vertex < lists_.size; ++vertex)
      voters[tree_.seeds.of[vertex]] = seeds.of[vertex];
    leak_ = weigh_by_vote(*ensemble, voters, tree_.cuts, regions_, run_);
  }

  Grouping seeds_to_vote_on(std::optional<Ensemble>& ensemble) {
    Louvain seeds = small_communities(tree_.graph, 0, [&] { tree_.graph.unlink_listers(); }, run_);
    return_freed_memory(lists_.size * lists_.k * sizeof(Index));
    ensemble.emplace(seeds.graph, voting_resolutions(lists_.size), run_);
    return std::move(seeds.groups);
  }

  template <class Logarithm>
  Buffer<float> in_log_units(const Buffer<double>& values, Logarithm logarithm) const {
    Buffer<float> units(values.size());
    run_.for_each(values.size(), kLightGrain, [&](std::size_t vertex) {
      units[vertex] = static_cast<float>(std::round(kLogUnit * logarithm(values[vertex])));
    });
    return units;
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

  Graph<Cut> cuts_between_seeds(const Affinities& affinities,
                                const Buffer<float>& log_radii) const {
    const Index* seed_of = tree_.seeds.of.data();
    const auto edges_of = [&](Index vertex, auto add) {
      affinities.for_each_listed(vertex, [&](Index other, Affinity affinity) {
        if (seed_of[other] == seed_of[vertex] ||
            (affinity.is_mutual && seed_of[other] > seed_of[vertex]))
          return;
        const double connectivity = affinity.connectivity;
        add(other, Cut{static_cast<double>(affinities.normalised(vertex, other, affinity)),
                       connectivity, connectivity * (double{log_radii[vertex]} + log_radii[other]),
                       static_cast<double>(affinity.weight)});
      });
    };
    return contract<Cut>(tree_.seeds, edges_of, run_, EdgeOrder::any);
  }

  std::vector<Region> regions_of_seeds(const Affinities& affinities, const Buffer<float>& log_radii,
                                       const Buffer<float>& spreads) const {
    struct Sums {
      std::uint32_t connectivity, overlap;
    };
    // An edge that only this vertex lists is counted here for both of its ends.
    Buffer<Sums> sums(lists_.size);
    run_.for_each(lists_.size, row_grain(2 * lists_.k), [&](std::size_t vertex) {
      Sums own{0, 0};
      affinities.for_each_listed(
          static_cast<Index>(vertex), [&](Index /*other*/, Affinity affinity) {
            own.connectivity += affinity.connectivity * (2 - affinity.is_mutual);
            own.overlap += affinity.weight * (2 - affinity.is_mutual);
          });
      sums[vertex] = own;
    });
    std::vector<Region> regions(tree_.seeds.count);
    for (std::size_t vertex = 0; vertex < lists_.size; ++vertex) {
      Region& seed = regions[tree_.seeds.of[vertex]];
      seed.vertices += 1;
      seed.rows += tree_.graph.rows[vertex];
      seed.volume += static_cast<double>(tree_.graph.volumes[vertex]);
      seed.log_radii += log_radii[vertex];
      seed.spreads += spreads[vertex];
      seed.connectivity += sums[vertex].connectivity;
      seed.overlap += sums[vertex].overlap;
    }
    // A cut through a flat patch of s vertices takes about 1 / sqrt(s) of its connectivity.
    for (Region& seed : regions)
      seed.inner_connectivity = seed.connectivity / std::sqrt(seed.vertices);
    return regions;
  }

  const NeighborGraph& lists_;
  Run& run_;
  Buffer<float> spreads_;  ///< In log units.
  Buffer<double> radii_;
  ClusterTree tree_;
  double leak_ = 0;
  std::vector<Region> regions_;
};

}  // namespace nnclust::detail
