// Which of a set of wide rows can be the farthest from each query.
#pragma once

#include <algorithm>
#include <nnclust/index/points.hpp>
#include <nnclust/index/tiles/cells.hpp>
#include <nnclust/index/tiles/hits.hpp>
#include <vector>

namespace nnclust::detail {

/// For each query, rows that include the farthest of `rows`, or else one beyond `distance`.
inline std::vector<std::vector<Index>> farthest_in_tiles(const Space& space,
                                                         const std::vector<Index>& rows,
                                                         const Index* queries, std::size_t count,
                                                         double distance, Run& run) {
  constexpr std::size_t kFirstHeld = 32, kMostHeld = 512;
  const Coordinates& values = space.coordinates();
  const Buffer<Index> numbers = counting(std::max(rows.size(), count));
  const CellMaker maker(space, rows.data(), rows.size(), run);
  std::vector<double> centre(values.dimensions());
  maker.find_centre(numbers.data(), rows.size(), centre.data());
  const float beyond = float_above(as_bound(
      space.length(distance) * (1 + 1e-9) + 2 * space.traits().slack, space, maker.scale()));

  struct Contest {
    float least = -kNoLimit;  ///< Of the farthest.
    std::vector<std::pair<float, Index>> uppers;
  };
  std::vector<Contest> contests(count);
  run.share(count, divide_up(count, run.threads()), [&](Run::Ranges& ranges) {
    TileScorer scorer(space, maker.scale());
    scorer.set_centre(centre.data());
    const auto take_hits = [&](std::size_t /*first*/) {
      const auto [first, last] = scorer.find_hits();
      for (const TileHit* hit = first; hit != last; ++hit) {
        Contest& contest = contests[scorer.passing.points[hit->passing]];
        const float upper = scorer.upper(*hit);
        if (upper < contest.least) continue;
        contest.least = std::max(contest.least, hit->lower);
        contest.uppers.emplace_back(upper, rows[scorer.held().points[hit->held]]);
      }
    };
    while (const Range range = ranges.next()) {
      // Most queries are soon shown to be too far, so the first rows go a few at a time.
      std::vector<Index> open(numbers.data() + range.begin, numbers.data() + range.end);
      for (std::size_t first = 0, held = 0; first < rows.size() && !open.empty(); first += held) {
        run.poll();
        held = std::min(std::clamp(2 * first, kFirstHeld, kMostHeld), rows.size() - first);
        scorer.hold({values, rows.data()}, &numbers[first], held);
        std::fill_n(scorer.held_limits.data(), held, kNoLimit);
        scorer.pass({values, queries}, open.data(), {0, open.size()}, take_hits);
        const auto is_too_far = [&](Index query) { return contests[query].least > beyond; };
        open.erase(std::remove_if(open.begin(), open.end(), is_too_far), open.end());
      }
    }
  });

  std::vector<std::vector<Index>> farthest(count);
  for (std::size_t query = 0; query < count; ++query) {
    for (const auto& [upper, row] : contests[query].uppers) {
      if (upper >= contests[query].least) farthest[query].push_back(row);
    }
  }
  return farthest;
}

}  // namespace nnclust::detail
