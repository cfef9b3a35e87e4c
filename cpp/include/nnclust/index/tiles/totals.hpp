// Bounds on each row's total and largest distance to a set of rows, from register tiles.
#pragma once

#include <algorithm>
#include <nnclust/index/tiles/cells.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

struct DistanceBounds {
  double least_total = 0;
  double farthest = kInfinity;  ///< At most.
};

/// Tiles score every pair, so they pay only where the triangle inequality would rule out few.
inline bool tiles_bound_totals(const Space& space, std::size_t size) {
  const std::optional<Coordinates>& coordinates = space.traits().coordinates;
  if (!coordinates || !can_screen(coordinates->p) || size < 200) return false;
  return space.traits().squares_lengths || coordinates->dimensions() > 4;
}

/// Row i counts `counts[i]` times in a total.
inline std::vector<DistanceBounds> bound_totals(const Space& space, const Index* rows,
                                                const Index* counts, std::size_t size, Run& run) {
  constexpr std::size_t kHeld = 512;
  Buffer<Index> points(size);
  std::iota(points.begin(), points.end(), 0);
  const CellMaker maker(space, rows, size, run);
  std::vector<double> centre(space.coordinates().dimensions());
  maker.find_centre(points.data(), size, centre.data());

  // Distances are either lengths, or the squares of Euclidean ones in a unit of their own.
  const bool squares = space.traits().squares_lengths;
  const double unit = squares ? std::pow(space.length(1) * maker.scale(), -2) : 1 / maker.scale();
  constexpr double kRounding = 1 + 3e-4;

  std::vector<DistanceBounds> bounds(size);
  const std::size_t grain = TileScorer::kPassing * std::clamp<std::size_t>(size / 1000, 4, 64);
  run.share(size, grain, [&](Run::Ranges& ranges) {
    TileScorer scorer(space, maker.scale());
    scorer.set_centre(centre.data());
    while (const Range range = ranges.next()) {
      std::vector<RowTotal> totals(range.size(), RowTotal{0, 0, !squares});
      for (std::size_t first = 0; first < size; first += kHeld) {
        run.poll();
        const std::size_t count = std::min(kHeld, size - first);
        scorer.hold(rows, &points[first], count);
        scorer.held.weights.assign(counts + first, counts + first + count);
        scorer.held.weights.resize(kHeld, 0);
        for (std::size_t at = range.begin; at < range.end; at += TileScorer::kPassing) {
          scorer.passing.count = 0;
          scorer.admit(rows, &points[at], std::min(TileScorer::kPassing, range.end - at));
          scorer.add_totals(&totals[at - range.begin]);
        }
      }
      for (std::size_t i = 0; i < range.size(); ++i) {
        const double total = totals[i].least_sum * unit / kRounding;
        bounds[range.begin + i] = {total < kInfinity ? total : 0,
                                   totals[i].most * unit * kRounding};
      }
    }
  });
  return bounds;
}

}  // namespace nnclust::detail
