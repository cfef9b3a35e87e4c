// A growing index for many dimensions: the members pass by each batch of queries, in tiles.
#pragma once

#include <nnclust/index/growing.hpp>
#include <nnclust/index/tiles/fixed_coding.hpp>
#include <vector>

namespace nnclust::detail {

class GrowingTiles final : public BatchedGrowingIndex {
 public:
  GrowingTiles(const Space& space, double reach, Run& run)
      : space_(space),
        run_(run),
        numbers_(counting(space.size())),
        coding_(FixedCoding::around(space, numbers_.data(), space.size(), run)),
        limit_(float_above(as_bound(reach, space, coding_.scale))) {}

 private:
  void screen(const Index* queries, std::size_t count) override {
    run_.share(rows_.size(), 16 * TileScorer::kQueryBatch, [&](Run::Ranges& ranges) {
      TileScorer scorer = coding_.scorer();
      const Coordinates& values = space_.coordinates();
      scorer.set_database({values, queries}, numbers_.data(), count);
      std::fill_n(scorer.database_limits.data(), count, limit_);
      std::vector<Match> matches;
      while (const Range range = ranges.next()) {
        scorer.stream_queries(
            {values, rows_.data()}, numbers_.data(), range, [&](std::size_t /*first*/) {
              const auto [first, last] = scorer.find_hits();
              for (const TileHit* hit = first; hit != last; ++hit)
                matches.push_back({hit->database, scorer.query.points[hit->query]});
            });
      }
      record(matches);
    });
  }

  const Space& space_;
  Run& run_;
  Buffer<Index> numbers_;  ///< 0, 1, 2, ...
  FixedCoding coding_;
  float limit_;
};

}  // namespace nnclust::detail
