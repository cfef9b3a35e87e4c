// Greedy clustering under a guarantee: no two members are more than a given distance apart.
#pragma once

#include <algorithm>
#include <nnclust/cluster/api/by_distance.hpp>
#include <nnclust/cluster/diameter/proximity.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/index/choice.hpp>
#include <nnclust/neighbors/options.hpp>
#include <nnclust/spaces/make_space.hpp>
#include <optional>
#include <vector>

namespace nnclust {
namespace detail {

/// An index of the founders, which grows with them, suggests the clusters that could take a row.
inline Labels place_rows(const Space& space, double diameter, const Buffer<Index>& order,
                         Run& run) {
  const std::unique_ptr<GrowingIndex> founders = build_growing_index(space, diameter, run);
  std::optional<ClusterScreens> screens;
  if (can_bound_farthest(space)) screens.emplace(space, order, diameter, run);
  ProximitySearch clusters(space, diameter, screens ? &*screens : nullptr);
  Labels names(space.size());
  founders->suggest_for_each(
      order, "placing rows", run, [&](std::size_t at, std::vector<Index>& suggested) {
        const Index row = order[at];
        if (const auto choice = clusters.nearest(space, row, suggested, run)) {
          clusters.join(*choice, row);
          names[row] = choice->cluster;
        } else {
          founders->add(row);
          names[row] = clusters.found(row);
        }
        if (screens) screens->add(names[row]);
      });
  return names;
}

/// For each row, the first that is identical to it. Stored distances must agree throughout.
inline Buffer<Index> first_copies(const Space& space, Run& run) {
  Buffer<Index> firsts = counting(space.size());
  if (!space.traits().is_stored) {
    Index first = kNone;
    for (const Keyed& entry : sort_rows(space, run))
      firsts[entry.item] = first = entry.repeats ? first : entry.item;
    return firsts;
  }
  const Buffer<Index> all = firsts;
  const auto match = [&](std::size_t row, Buffer<double>& distances) {
    double *const own = distances.data(), *const other = own + all.size();
    space.distances(all[row], all.data(), row + 1, own);
    const auto first = static_cast<Index>(std::find(own, own + row, 0.0) - own);
    if (first == all[row]) return;
    space.distances(all[row], all.data(), all.size(), own);
    space.distances(first, all.data(), all.size(), other);
    if (std::equal(own, other, other)) firsts[row] = first;
  };
  run.for_each_with(
      all.size(), row_grain(all.size()), [&] { return Buffer<double>(2 * all.size()); }, match);
  return firsts;
}

/// Copies go wherever the first of them to be visited went.
inline Labels cluster_within(const Space& space, double diameter, std::optional<std::uint64_t> seed,
                             Run& run) {
  const Buffer<Index> firsts = first_copies(space, run);
  Buffer<Index> order, visited_copy(space.size(), kNone);
  order.reserve(space.size());
  for (const Index row :
       seed ? shuffled(counting(space.size()), scramble(*seed)) : counting(space.size())) {
    if (visited_copy[firsts[row]] == kNone) order.push_back(visited_copy[firsts[row]] = row);
  }
  Labels names = place_rows(space, diameter, order, run);
  for (std::size_t row = 0; row < names.size(); ++row)
    names[row] = names[visited_copy[firsts[row]]];
  return relabel(std::move(names));
}

}  // namespace detail

template <class Input>
Labels fixed_diameter(const Input& input, double diameter, const FixedDiameterOptions& options) {
  using namespace detail;
  diameter = distance_limit("diameter", diameter, options.metric);
  Run run(options);
  const SpacePtr space = make_space(input, options, run);
  require_every_pair(*space);
  space->require_symmetry(run);
  if (diameter >= space->traits().largest_distance) return Labels(space->size(), 0);
  return cluster_within(*space, diameter, options.random_state, run);
}

}  // namespace nnclust
