// One search in tiles: the cells of one side are held while those of the other pass by.
#pragma once

#include <algorithm>
#include <nnclust/index/tiles/scorer.hpp>
#include <vector>

namespace nnclust::detail {

/// Rows grouped into cells, for the length of one search.
struct TileSide {
  struct Cell {
    Range points;
    const double* centre = nullptr;
    float radius = 0;
    std::atomic<float> limit{kNoLimit};  ///< At least that of each of its points.
  };

  RowsOf source;
  const Index* points;  ///< 0, 1, 2, ...
  std::vector<Cell> cells;
  double scale;                    ///< The same for both sides; see `TileFrame`.
  double slack;                    ///< Of the source's lengths.
  const HeldRows* kept = nullptr;  ///< If not null, each cell's rows, coded already.

  std::size_t size() const {
    std::size_t count = 0;
    for (const Cell& cell : cells) count += cell.points.size();
    return count;
  }
};

/// One for each thread. The passing rows are the queries; in a self-join they are the held rows
/// too. `Hits` sets the points' limits and takes the pairs within them: see hits.hpp.
template <class Hits, class Scorer>
class TileMeeting {
 public:
  TileMeeting(TileSide& held, TileSide& passing, Hits& hits, Scorer scorer)
      : held_(held),
        passing_(passing),
        hits_(hits),
        scale_(held.scale),
        slack_(std::max(held.slack, passing.slack)),
        dimensions_(held.source.values.dimensions()),
        p_(held.source.values.p),
        scorer_(std::move(scorer)) {}

  /// Each passing cell first meets the held cell of the same number and centre, which gives its
  /// points limits for all that follows.
  void meet_twin(std::size_t cell) {
    TileSide::Cell& twin = passing_.cells[cell];
    if (!twin.points) return;
    hold(cell);
    scorer_.pass(passing_.source, passing_.points, twin.points, [&](std::size_t /*first*/) {
      const float* radii = scorer_.passing.radii.data();
      twin.radius = std::max(twin.radius, *std::max_element(radii, radii + scorer_.passing.count));
      score<false>();
    });
    twin.limit.store(hits_.tighten_passing(twin.points), std::memory_order_relaxed);
  }

  /// A held cell meets the passing cells that `is_due`, if they are near enough.
  template <class IsDue>
  void meet_others(std::size_t cell, IsDue is_due) {
    TileSide::Cell& own = held_.cells[cell];
    const auto refresh_limits = [&](float* limits) {
      const float largest = hits_.held_limits(own.points, limits);
      own.limit.store(largest, std::memory_order_relaxed);
      return largest;
    };
    float own_limit = refresh_limits(nullptr);
    const auto is_too_far = [&](std::size_t other, double gap) {
      const float limit =
          std::max(own_limit, passing_.cells[other].limit.load(std::memory_order_relaxed));
      return gap > reach(own.radius + passing_.cells[other].radius, limit);
    };
    std::vector<std::pair<double, std::size_t>> others;
    for (std::size_t other = 0; other < passing_.cells.size(); ++other) {
      if (!is_due(other) || !passing_.cells[other].points) continue;
      const double gap =
          point_distance(own.centre, passing_.cells[other].centre, dimensions_, p_) * scale_;
      if (!is_too_far(other, gap)) others.emplace_back(gap, other);
    }
    if (others.empty()) return;
    std::sort(others.begin(), others.end());

    hold(cell);
    own_limit = refresh_limits(scorer_.held_limits.data());
    for (const auto& [gap, other] : others) {
      if (is_too_far(other, gap)) continue;
      admit_within_reach(own, passing_.cells[other].points, own_limit);
      own_limit = refresh_limits(scorer_.held_limits.data());
    }
    score<true>();
  }

 private:
  void hold(std::size_t cell) {
    const Range points = held_.cells[cell].points;
    scorer_.set_centre(held_.cells[cell].centre);
    if constexpr (std::is_same_v<Scorer, TileScorer>) {
      if (held_.kept != nullptr) return scorer_.hold(held_.kept[cell]);
    }
    scorer_.hold(held_.source, held_.points + points.begin, points.size());
  }

  /// How far from a cell's centre a point can be, and still be within `limit` of one of its points.
  float reach(float radius, float limit) const {
    const float rounding = 1.001F + static_cast<float>(dimensions_) * 0x1p-22F;
    return (radius + root_of(limit, p_) + static_cast<float>(slack_ * scale_)) * rounding + 1e-15F;
  }

  void admit_within_reach(const TileSide::Cell& held, Range points, float held_limit) {
    const float held_reach = reach(held.radius, held_limit);
    for (std::size_t at = points.begin, count = 0; at < points.end; at += count) {
      count = std::min(Scorer::kPassing - scorer_.passing.count, points.end - at);
      if (hits_.is_settled(held.points, {at, at + count})) continue;
      float reaches[Scorer::kPassing];
      for (std::size_t i = 0; i < count; ++i) {
        const float limit = hits_.passing_limit(at + i);
        reaches[i] = limit <= held_limit ? held_reach : reach(held.radius, limit);
      }
      scorer_.admit(passing_.source, passing_.points + at, count, reaches);
      if (scorer_.passing.count + 4 > Scorer::kPassing) score<true>();
    }
  }

  template <bool kAcrossCells>
  void score() {
    hits_.search.run.poll();
    for (std::size_t i = 0; i < scorer_.passing.count; ++i)
      scorer_.passing_limits[i] = hits_.passing_limit(scorer_.passing.points[i]);
    hits_.template take<kAcrossCells>(scorer_);
    scorer_.passing.count = 0;
  }

  TileSide& held_;
  TileSide& passing_;
  Hits& hits_;
  double scale_, slack_;
  std::size_t dimensions_;
  double p_;
  Scorer scorer_;
};

}  // namespace nnclust::detail
