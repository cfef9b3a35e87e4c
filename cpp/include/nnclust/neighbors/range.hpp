// The choice among the range indexes.
#pragma once

#include <memory>
#include <nnclust/index/bits/growing.hpp>
#include <nnclust/index/grid/growing.hpp>
#include <nnclust/index/postings/growing.hpp>
#include <nnclust/index/tiles/growing.hpp>

namespace nnclust::detail {

inline std::unique_ptr<RangeIndex> make_range_index(const Space& space, double distance, Run& run) {
  if (const std::optional<Coordinates>& coordinates = space.traits().coordinates) {
    const double reach = space.length(distance) * (1 + 1e-9) + 2 * space.traits().slack;
    GridAxes axes(space, reach);
    if (!axes.are_selective() && can_screen(coordinates->p))
      return std::make_unique<TileIndex>(space, reach, run);
    return std::make_unique<GridIndex>(std::move(axes), space.size(), reach, run);
  }
  const bool reaches_strangers = space.traits().has_strangers && distance >= 1;
  if (const auto* bits = dynamic_cast<const FingerprintSpace*>(&space);
      bits != nullptr && !reaches_strangers) {
    return std::make_unique<FingerprintIndex>(*bits, distance, run);
  }
  if (const auto* sparse = dynamic_cast<const SparseSpace*>(&space);
      sparse != nullptr && !reaches_strangers) {
    return std::make_unique<SparseIndex>(*sparse, distance);
  }
  return std::make_unique<RangeIndex>();
}

}  // namespace nnclust::detail
