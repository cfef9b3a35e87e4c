// The search for Euclidean queries that lie far outside the data. Their squared lengths to all
// points are nearly equal, so the tiles bound only what those exceed a floor by.
#pragma once

#include <algorithm>
#include <nnclust/index/shortlists.hpp>
#include <nnclust/index/tiles/cells.hpp>
#include <vector>

namespace nnclust::detail {

/// From this many times the extent of the nearest points on, floats blur their order.
inline constexpr double kFarQuery = 1024;

/// Fewer would not repay coding all the points.
inline constexpr std::size_t kFewestFarQueries = 32;

class FarSearch {
 public:
  /// Each of the `cells` is a stretch of points that lie together.
  FarSearch(const Search& search, const std::vector<Range>& cells)
      : search_(search),
        space_(search.points.space()),
        dimensions_(space_.coordinates().dimensions()),
        numbers_(counting(std::max(search.points.size(), search.queries))) {
    const CellMaker maker(space_, search.points.rows(), search.points.size(), search.run);
    scale_ = maker.scale();
    for (const Range points : cells) balls_.push_back({points, std::vector<double>(dimensions_)});
    // In the order of a tree, every cell could beat all those before it.
    std::sort(balls_.begin(), balls_.end(), [](const Ball& a, const Ball& b) {
      return scramble(a.points.begin) < scramble(b.points.begin);
    });
    search.run.for_each(balls_.size(), 1, [&](std::size_t cell) {
      Ball& ball = balls_[cell];
      maker.find_centre(&numbers_[ball.points.begin], ball.points.size(), ball.centre.data());
      for (std::size_t point = ball.points.begin; point < ball.points.end; ++point) {
        const std::vector<double> place = space_.coordinates().point(search.points.row(point));
        ball.radius = std::max(ball.radius, gap(place, ball));
      }
    });
  }

  void find_nearest() const {
    const std::size_t grain = std::clamp(divide_up(search_.queries, search_.run.threads()),
                                         TileScorer::kQueryBatch, kMostAtOnce);
    const auto worker = [&](Run::Ranges& ranges) {
      while (const Range queries = ranges.next()) Batch(*this, queries).find_nearest();
    };
    search_.run.share(search_.queries, grain, worker, kSearchStage);
  }

 private:
  static constexpr std::size_t kMostAtOnce = 16 * TileScorer::kQueryBatch;

  struct Ball {
    Range points;
    std::vector<double> centre;
    double radius = 0;  ///< Scaled, as all lengths are here.
  };

  double gap(const std::vector<double>& place, const Ball& ball) const {
    return point_distance(place.data(), ball.centre.data(), dimensions_, 2) * scale_;
  }

  double slack() const {
    return std::max(space_.traits().slack, search_.from.traits().slack) * scale_;
  }

  /// What doubles and the slack can change in a squared length: docs/error-bounds.md#tiles.
  double error_at(double length) const {
    return static_cast<double>(dimensions_ + 16) * 0x1p-50 * length * length +
           4 * slack() * (length + slack());
  }

  /// At most the squared length to any point of a ball.
  double least_squares(double to_centre, const Ball& ball) const {
    const double least = std::max(to_centre - ball.radius, 0.0);
    return least * least - 2 * error_at(to_centre + ball.radius);
  }

  /// Some queries, which meet the cells together. They are numbered from 0.
  class Batch {
   public:
    Batch(const FarSearch& far, Range queries)
        : far_(far),
          search_(far.search_),
          source_{search_.from.coordinates(), search_.rows + queries.begin},
          scorer_(far.space_, far.scale_),
          lists_(queries.size(), search_.width, tie_budget_for(search_)),
          scratch_(search_),
          floors_(queries.size(), kInfinity),
          gaps_(queries.size()) {
      for (std::size_t query = 0; query < queries.size(); ++query) {
        lists_.open(query, static_cast<Index>(queries.begin + query), kNoLimit);
        places_.push_back(source_.values.point(source_.rows[query]));
        for (const Ball& ball : far.balls_) {
          const double least = far.least_squares(far.gap(places_[query], ball), ball);
          floors_[query] = std::min(floors_[query], least > 0 ? least : 0);
        }
      }
    }

    void find_nearest() {
      for (const Ball& ball : far_.balls_) meet(ball);
      for (std::size_t query = 0; query < places_.size(); ++query)
        lists_.finish(query, !search_.from.traits().has_strangers, scratch_);
    }

   private:
    void meet(const Ball& ball) {
      search_.run.poll();
      Buffer<Index> within_reach;
      for (std::size_t query = 0; query < places_.size(); ++query) {
        gaps_[query] = far_.gap(places_[query], ball);
        if (!(far_.least_squares(gaps_[query], ball) - floors_[query] > lists_.limit(query)))
          within_reach.push_back(static_cast<Index>(query));
      }
      if (within_reach.empty()) return;
      scorer_.set_centre(ball.centre.data());
      scorer_.set_database({far_.space_.coordinates(), search_.points.rows()},
                           &far_.numbers_[ball.points.begin], ball.points.size());
      scorer_.stream_queries(source_, within_reach.data(), {0, within_reach.size()},
                             [&](std::size_t /*first*/) { score(ball); });
    }

    void score(const Ball& ball) {
      const Index* queries = scorer_.query.points.data();
      for (std::size_t i = 0; i < scorer_.query.count; ++i) {
        lower_by_floor(i, ball);
        scorer_.query_limits[i] = lists_.limit(queries[i]);
      }
      if (&ball == far_.balls_.data()) scorer_.limit_query(search_.width);
      const auto [first, last] = scorer_.find_hits();
      for (const TileHit* hit = first; hit != last; ++hit) {
        const Index query = queries[hit->query], point = scorer_.database().points[hit->database];
        if (!(hit->lower > lists_.limit(query)))
          lists_.offer(query, {hit->lower, scorer_.upper(*hit), point}, scratch_);
      }
    }

    /// The query's own part of each bound is taken in doubles, so its margin no longer follows its
    /// squared length.
    void lower_by_floor(std::size_t i, const Ball& ball) {
      CodedRows& coded = scorer_.query;
      if (coded.radii[i] == kNoLimit) return;  // too large to code, so its bounds are infinite
      const double to_centre = gaps_[coded.points[i]];
      const double own = to_centre * to_centre - floors_[coded.points[i]];
      const float margin =
          float_above(far_.error_at(to_centre + ball.radius) +
                      0x1p-18 * (to_centre * (ball.radius + 1e-9) + std::abs(own)));
      coded.bases[i] = static_cast<float>(own) - margin;
      coded.spans[i] = 2 * margin;
    }

    const FarSearch& far_;
    const Search& search_;
    RowsOf source_;
    TileScorer scorer_;
    Shortlists lists_;
    Shortlists::Scratch scratch_;
    std::vector<std::vector<double>> places_;
    std::vector<double> floors_;  ///< Of each query's squared lengths.
    std::vector<double> gaps_;    ///< To the centre of the cell in hand.
  };

  const Search& search_;
  const Space& space_;
  std::size_t dimensions_;
  Buffer<Index> numbers_;  ///< 0, 1, 2, ...
  double scale_ = 1;
  std::vector<Ball> balls_;
};

}  // namespace nnclust::detail
