// Seeds for few dimensions: the small basins that points form by climbing towards denser ones.
#pragma once

#include <nnclust/graph/affinity.hpp>

namespace nnclust::detail {

/// Each vertex follows a heavy, near edge to a denser vertex, so the basins' borders lie where
/// the density is low.
inline Grouping find_basins(const Lists& lists, const Affinities& affinities,
                            const Buffer<double>& radii, const Buffer<std::uint64_t>& keys,
                            Run& run) {
  // Equal radii, as on a lattice, go by a hash: going by order would make basins of whole lines.
  const auto is_denser = [&](Index a, Index b) {
    return radii[a] != radii[b] ? radii[a] < radii[b] : keys[a] < keys[b];
  };
  const std::vector<double> by_position = position_weights(lists.k);
  DisjointSets sets(lists.size, run);
  run.for_each(lists.size, row_grain(2 * lists.k), [&](std::size_t at) {
    const auto vertex = static_cast<Index>(at);
    Index uphill = vertex;
    double heaviest = 0;
    const double* nearness = by_position.data();  // positions count only the edges that are kept
    affinities.for_each_listed(vertex, [&](Index other, Affinity affinity) {
      const bool may_follow = affinity.is_close && is_denser(other, vertex);
      const double weight =
          may_follow ? *nearness * affinities.normalised(vertex, other, affinity) : 0;
      uphill = weight > heaviest ? other : uphill;
      heaviest = std::max(heaviest, weight);
      ++nearness;
    });
    sets.unite(vertex, uphill);
  });
  return number_by_appearance(sets.names(run));
}

}  // namespace nnclust::detail
