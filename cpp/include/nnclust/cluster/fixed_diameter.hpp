// Greedy clustering under a guarantee: no two members are more than a given distance apart.
#pragma once

#include <algorithm>
#include <nnclust/cluster/diameter/proximity.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/index/choice.hpp>
#include <nnclust/neighbors/neighbors.hpp>
#include <nnclust/spaces/make_space.hpp>
#include <optional>
#include <vector>

namespace nnclust {

struct FixedDiameterOptions : DistanceOptions {
  std::optional<std::uint64_t>
      random_state;  ///< Visit the rows in this seed's order, not their own.
};

namespace detail {

/// An index of the founders, which grows with them, suggests the clusters that could take a row.
inline Labels place_rows(const Space& space, double diameter, const Buffer<Index>& order,
                         Run& run) {
  const std::unique_ptr<GrowingIndex> founders = build_growing_index(space, diameter, run);
  std::optional<ClusterScreens> screens;
  if (can_bound_farthest(space)) screens.emplace(space, order, diameter, run);
  ProximitySearch clusters(space, diameter, screens ? &*screens : nullptr);
  Labels names(order.size());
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
  return relabel(std::move(names));
}

inline Buffer<Index> visiting_order(std::size_t rows, std::optional<std::uint64_t> seed) {
  return seed ? shuffled(counting(rows), scramble(*seed)) : counting(rows);
}

}  // namespace detail

/// Each row in turn joins the cluster whose farthest member is nearest, the older on a tie, if that
/// is within `diameter`, and otherwise starts a new one. `input` must give any pair's distance.
template <class Input>
Labels fixed_diameter(const Input& input, double diameter,
                      const FixedDiameterOptions& options = {}) {
  using namespace detail;
  diameter = distance_limit("diameter", diameter, options.metric);
  Run run(options);
  const SpacePtr space = make_space(input, options, run);
  require_every_pair(*space);
  space->require_symmetry(run);
  if (diameter >= space->traits().largest_distance) return Labels(space->size(), 0);
  return place_rows(*space, diameter, visiting_order(space->size(), options.random_state), run);
}

}  // namespace nnclust
