// Bounds on the distance from each of some queries to the farthest row of each of some sets.
#pragma once

#include <algorithm>
#include <nnclust/index/tiles/fixed_coding.hpp>
#include <nnclust/index/totals.hpp>
#include <vector>

namespace nnclust::detail {

/// One for each thread. The queries are the tile's database here, as they serve one set of rows
/// after another.
class FarthestInTiles {
 public:
  /// A query that is surely beyond `distance` from some row gets infinite bounds.
  FarthestInTiles(const Space& space, const Index* queries, std::size_t count, double distance,
                  Run& run)
      : space_(space),
        queries_{space.coordinates(), queries},
        all_(counting(count)),
        run_(run),
        scorer_(FixedCoding::around(space, queries, count, run).scorer()),
        beyond_(float_above(as_bound(space.length(distance) * (1 + 1e-5) + 4 * space.traits().slack,
                                     space, scorer_.coding().scale))) {
    scorer_.set_database(queries_, all_.data(), count);
    all_queries_ = scorer_.keep_database();
  }

  void bound(const std::vector<Index>& rows, std::vector<DistanceRange>& ranges) {
    ranges.resize(all_.size());
    open_.assign(all_.begin(), all_.end());
    lowers_.assign(round_up(all_.size(), 2 * kPanelStride), 0);
    uppers_ = lowers_;
    scorer_.set_database(all_queries_);
    const Buffer<Index> numbers = counting(rows.size());
    for (std::size_t first = 0, end = 0; first < rows.size() && !open_.empty(); first = end) {
      end = std::min(rows.size(), 2 * first + TileScorer::kQueryBatch);
      scorer_.stream_queries({space_.coordinates(), rows.data()}, numbers.data(), {first, end},
                             [&](std::size_t /*first*/) {
                               run_.poll();
                               scorer_.raise_farthest({lowers_.data(), uppers_.data()});
                             });
      if (rows.size() - end >= 2 * TileScorer::kQueryBatch) drop_those_beyond(ranges);
    }
    for (std::size_t i = 0; i < open_.size(); ++i)
      ranges[open_[i]] = range_of(lowers_[i], uppers_[i]);
  }

 private:
  void drop_those_beyond(std::vector<DistanceRange>& ranges) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < open_.size(); ++i) {
      if (lowers_[i] > beyond_) {
        ranges[open_[i]] = {kInfinity, kInfinity};
        continue;
      }
      open_[kept] = open_[i];
      lowers_[kept] = lowers_[i];
      uppers_[kept++] = uppers_[i];
    }
    if (kept == open_.size()) return;
    open_.resize(kept);
    scorer_.set_database(queries_, open_.data(), kept);
  }

  DistanceRange range_of(float lower, float upper) const {
    if (lower > beyond_) return {kInfinity, kInfinity};
    return {distance_of(lower) * (1 - 1e-9) - DBL_MIN, distance_of(upper) * (1 + 1e-9) + DBL_MIN};
  }

  double distance_of(double bound) const {
    const TileCoding& coding = scorer_.coding();
    return distance_at(root_of(bound, coding.p) / coding.scale, space_);
  }

  const Space& space_;
  RowsOf queries_;
  Buffer<Index> all_, open_;
  Run& run_;
  TileScorer scorer_;
  DatabaseRows all_queries_;
  float beyond_;
  Buffer<float> lowers_, uppers_;  ///< For each open query.
};

}  // namespace nnclust::detail
