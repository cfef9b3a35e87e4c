// Bounds on each row's total and largest distance to a set of rows, from register tiles.
#pragma once

#include <algorithm>
#include <nnclust/index/points.hpp>
#include <nnclust/index/tiles/cells.hpp>
#include <nnclust/index/totals.hpp>
#include <vector>

namespace nnclust::detail {

inline std::vector<DistanceBounds> totals_in_tiles(const Space& space, CountedRows set, Run& run) {
  constexpr std::size_t kHeld = 512;
  const std::size_t size = set.size;
  const Buffer<Index> points = counting(size);
  const CellMaker maker(space, set.rows, size, run);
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
        const RowsOf source{space.coordinates(), set.rows};
        scorer.hold(source, &points[first], count);
        std::array<float, kHeld> weights{};
        std::copy_n(set.counts + first, count, weights.data());
        scorer.pass(source, points.data(), range, [&](std::size_t at) {
          scorer.add_totals(weights.data(), &totals[at - range.begin]);
        });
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
