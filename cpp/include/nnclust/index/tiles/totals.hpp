// Bounds on each row's total and largest distance to a set of rows, from register tiles.
#pragma once

#include <algorithm>
#include <nnclust/index/tiles/fixed_coding.hpp>
#include <nnclust/index/totals.hpp>
#include <vector>

namespace nnclust::detail {

inline std::vector<DistanceBounds> totals_in_tiles(const Space& space, CountedRows set, Run& run) {
  constexpr std::size_t kDatabase = 512;
  const std::size_t size = set.size;
  const Buffer<Index> points = counting(size);
  const FixedCoding coding = FixedCoding::around(space, set.rows, size, run);
  const bool squares = space.traits().squares_lengths;
  const double unit = distance_at(1 / coding.scale, space);
  constexpr double kRounding = 1 + 3e-4;

  std::vector<DistanceBounds> bounds(size);
  const std::size_t grain = TileScorer::kQueryBatch * std::clamp<std::size_t>(size / 1000, 4, 64);
  run.share(size, grain, [&](Run::Ranges& ranges) {
    TileScorer scorer = coding.scorer();
    while (const Range range = ranges.next()) {
      std::vector<RowTotal> totals(range.size(), RowTotal{0, 0, !squares});
      for (std::size_t first = 0; first < size; first += kDatabase) {
        run.poll();
        const std::size_t count = std::min(kDatabase, size - first);
        const RowsOf source{space.coordinates(), set.rows};
        scorer.set_database(source, &points[first], count);
        std::array<float, kDatabase> weights{};
        std::copy_n(set.counts + first, count, weights.data());
        scorer.stream_queries(source, points.data(), range, [&](std::size_t at) {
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
