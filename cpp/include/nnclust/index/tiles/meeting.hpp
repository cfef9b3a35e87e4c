// One search in tiles: the cells of one side are held while those of the other pass by.
#pragma once

#include <algorithm>
#include <nnclust/index/shortlists.hpp>
#include <nnclust/index/tiles/scorer.hpp>
#include <optional>
#include <vector>

namespace nnclust::detail {

/// Rows grouped into cells, for the length of one search.
class TileSide {
 public:
  struct Cell {
    Range points;
    const double* centre = nullptr;
    float radius = 0;
    std::atomic<float> limit{kNoLimit};  ///< At least that of each of its points.
  };

  /// `search` is the one whose queries the rows are, in their order; null if they want no lists.
  TileSide(const RowsOf& rows, const Index* numbers, std::size_t cell_count,
           const Search* own_search, double scale)
      : source(rows), points(numbers), cells(cell_count), search(own_search) {
    if (search == nullptr) {
      for (Cell& cell : cells) cell.limit.store(0, std::memory_order_relaxed);
      return;
    }
    const double power = power_of(search->from.coordinates().p);
    lists_.emplace(search->queries, search->width, search->points.size() / 32 + 8 * search->width);
    lists_->open_all(*search, [&](double reach) {
      return float_above(std::pow(search->from.length(reach) * scale, power) * (1 + 1e-9));
    });
  }

  RowsOf source;
  const Index* points;  ///< 0, 1, 2, ...
  std::vector<Cell> cells;
  const Search* search;
  const HeldRows* kept = nullptr;  ///< If not null, each cell's rows, coded already.

  Shortlists& lists() { return *lists_; }  // NOLINT(bugprone-unchecked-optional-access)

  /// Returns the largest limit of the cell's points, and copies each to `limits` unless it is null.
  float refresh_limits(std::size_t cell, float* limits) {
    if (search == nullptr) return 0;
    float largest = 0;
    for (std::size_t point = cells[cell].points.begin; point < cells[cell].points.end; ++point) {
      const float limit = lists().limit(point);
      if (limits != nullptr) *limits++ = limit;
      largest = std::max(largest, limit);
    }
    cells[cell].limit.store(largest, std::memory_order_relaxed);
    return largest;
  }

 private:
  std::optional<Shortlists> lists_;
};

/// One for each thread. The passing side wants lists; in a self-join it is the held side too.
class TileMeeting {
 public:
  TileMeeting(const Space& held_space, TileSide& held, TileSide& passing, double scale)
      : held_(held),
        passing_(passing),
        scale_(scale),
        slack_(std::max(held_space.traits().slack, passing.search->from.traits().slack)),
        dimensions_(held_space.coordinates().dimensions()),
        p_(held_space.coordinates().p),
        scorer_(held_space, scale, slack_),
        for_passing_(*passing.search),
        for_held_(held.search != nullptr ? *held.search : *passing.search) {}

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
    for (std::size_t point = twin.points.begin; point < twin.points.end; ++point)
      passing_.lists().tighten(point, for_passing_);
    passing_.refresh_limits(cell, nullptr);
  }

  /// A held cell meets the passing cells that `is_due`, if they are near enough.
  template <class IsDue>
  void meet_others(std::size_t cell, IsDue is_due) {
    const TileSide::Cell& own = held_.cells[cell];
    const auto is_too_far = [&](std::size_t other, double gap) {
      const float limit = std::max(own.limit.load(std::memory_order_relaxed),
                                   passing_.cells[other].limit.load(std::memory_order_relaxed));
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
    float own_limit = held_.refresh_limits(cell, scorer_.held_limits.data());
    for (const auto& [gap, other] : others) {
      if (is_too_far(other, gap)) continue;
      admit_within_reach(passing_.cells[other].points, own.radius, own_limit);
      own_limit = held_.refresh_limits(cell, scorer_.held_limits.data());
    }
    score<true>();
  }

 private:
  void hold(std::size_t cell) {
    const Range points = held_.cells[cell].points;
    scorer_.set_centre(held_.cells[cell].centre);
    if (held_.kept != nullptr) return scorer_.hold(held_.kept[cell]);
    scorer_.hold(held_.source, held_.points + points.begin, points.size());
  }

  /// How far from a cell's centre a point can be, and still be within `limit` of one of its points.
  float reach(float radius, float limit) const {
    const float length = p_ == 2             ? std::sqrt(limit)
                         : power_of(p_) == 1 ? limit
                                             : std::pow(limit, 1 / static_cast<float>(p_));
    const float rounding = 1.001F + static_cast<float>(dimensions_) * 0x1p-22F;
    return (radius + length + static_cast<float>(slack_ * scale_)) * rounding + 1e-15F;
  }

  void admit_within_reach(Range points, float held_radius, float held_limit) {
    const float held_reach = reach(held_radius, held_limit);
    for (std::size_t at = points.begin; at < points.end;) {
      const std::size_t count =
          std::min(TileScorer::kPassing - scorer_.passing.count, points.end - at);
      float reaches[TileScorer::kPassing];
      for (std::size_t i = 0; i < count; ++i) {
        const float limit = passing_.lists().limit(at + i);
        reaches[i] = limit <= held_limit ? held_reach : reach(held_radius, limit);
      }
      scorer_.admit(passing_.source, passing_.points + at, count, reaches);
      at += count;
      if (scorer_.passing.count + 4 > TileScorer::kPassing) score<true>();
    }
  }

  /// Offers each hit to its passing point and, across cells, to its held one, if that has a limit.
  template <bool kAcrossCells>
  void score() {
    passing_.search->run.poll();
    const Index* held = scorer_.held().points.data();
    const Index* passing = scorer_.passing.points.data();
    for (std::size_t i = 0; i < scorer_.passing.count; ++i)
      scorer_.passing_limits[i] = passing_.lists().limit(passing[i]);
    const auto [first, last] = scorer_.find_hits();
    for (const TileHit* hit = first; hit != last; ++hit) {
      const auto offer = [&](TileSide& side, Index point, float& limit, Index other,
                             Shortlists::Scratch& scratch) {
        if (hit->lower > limit) return;
        const Candidate candidate{hit->lower, scorer_.upper(*hit), other};
        if constexpr (kAcrossCells) {
          side.lists().offer_shared(point, candidate, scratch);
        } else {
          side.lists().offer(point, candidate, scratch);
        }
        limit = side.lists().limit(point);
      };
      offer(passing_, passing[hit->passing], scorer_.passing_limits[hit->passing], held[hit->held],
            for_passing_);
      if (kAcrossCells && held_.search != nullptr)
        offer(held_, held[hit->held], scorer_.held_limits[hit->held], passing[hit->passing],
              for_held_);
    }
    scorer_.passing.count = 0;
  }

  TileSide& held_;
  TileSide& passing_;
  double scale_, slack_;
  std::size_t dimensions_;
  double p_;
  TileScorer scorer_;
  Shortlists::Scratch for_passing_, for_held_;
};

}  // namespace nnclust::detail
