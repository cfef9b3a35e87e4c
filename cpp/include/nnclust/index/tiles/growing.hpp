// A growing index for many dimensions: the members pass by each batch of queries, in tiles.
#pragma once

#include <nnclust/index/growing.hpp>
#include <nnclust/index/tiles/fixed_frame.hpp>
#include <vector>

namespace nnclust::detail {

class GrowingTiles final : public BatchedGrowingIndex {
 public:
  GrowingTiles(const Space& space, double reach, Run& run)
      : space_(space),
        run_(run),
        numbers_(counting(space.size())),
        frame_(FixedFrame::around(space, numbers_.data(), space.size(), run)),
        limit_(float_above(as_bound(reach, space, frame_.scale))) {}

 private:
  void screen(const Index* queries, std::size_t count) override {
    run_.share(rows_.size(), 16 * TileScorer::kPassing, [&](Run::Ranges& ranges) {
      TileScorer scorer = frame_.scorer();
      const Coordinates& values = space_.coordinates();
      scorer.hold({values, queries}, numbers_.data(), count);
      std::fill_n(scorer.held_limits.data(), count, limit_);
      std::vector<Match> matches;
      while (const Range range = ranges.next()) {
        scorer.pass({values, rows_.data()}, numbers_.data(), range, [&](std::size_t /*first*/) {
          const auto [first, last] = scorer.find_hits();
          for (const TileHit* hit = first; hit != last; ++hit)
            matches.push_back({hit->held, scorer.passing.points[hit->passing]});
        });
      }
      record(matches);
    });
  }

  const Space& space_;
  Run& run_;
  Buffer<Index> numbers_;  ///< 0, 1, 2, ...
  FixedFrame frame_;
  float limit_;
};

}  // namespace nnclust::detail
