// One search in tiles: each cell of the database is coded once, and the query cells stream past it.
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
  double scale;                        ///< The same for both sides; see `TileCoding`.
  double slack;                        ///< Of the source's lengths.
  const DatabaseRows* kept = nullptr;  ///< If not null, each cell's rows, coded already.

  std::size_t size() const {
    std::size_t count = 0;
    for (const Cell& cell : cells) count += cell.points.size();
    return count;
  }
};

/// One for each thread. In a self-join the queries are the database rows
/// too. `Hits` sets the points' limits and takes the pairs within them: see hits.hpp.
template <class Hits, class Scorer>
class CellJoin {
 public:
  CellJoin(TileSide& database, TileSide& query, Hits& hits, Scorer scorer)
      : database_(database),
        query_(query),
        hits_(hits),
        scale_(database.scale),
        slack_(std::max(database.slack, query.slack)),
        dimensions_(database.source.values.dimensions()),
        p_(database.source.values.p),
        scorer_(std::move(scorer)) {}

  /// Each query cell is first joined with the database cell of the same number and centre, which
  /// gives its points limits for all that follows.
  void join_own_cell(std::size_t cell) {
    TileSide::Cell& own = query_.cells[cell];
    if (!own.points) return;
    set_database(cell);
    scorer_.stream_queries(query_.source, query_.points, own.points, [&](std::size_t /*first*/) {
      const float* radii = scorer_.query.radii.data();
      own.radius = std::max(own.radius, *std::max_element(radii, radii + scorer_.query.count));
      score<false>();
    });
    own.limit.store(hits_.tighten_query(own.points), std::memory_order_relaxed);
  }

  /// A database cell is joined with the query cells that `is_due`, if they are near enough.
  template <class IsDue>
  void join_other_cells(std::size_t cell, IsDue is_due) {
    TileSide::Cell& own = database_.cells[cell];
    const auto refresh_limits = [&](float* limits) {
      const float largest = hits_.database_limits(own.points, limits);
      own.limit.store(largest, std::memory_order_relaxed);
      return largest;
    };
    float own_limit = refresh_limits(nullptr);
    const auto is_too_far = [&](std::size_t other, double gap) {
      const float limit =
          std::max(own_limit, query_.cells[other].limit.load(std::memory_order_relaxed));
      return gap > reach(own.radius + query_.cells[other].radius, limit);
    };
    std::vector<std::pair<double, std::size_t>> others;
    for (std::size_t other = 0; other < query_.cells.size(); ++other) {
      if (!is_due(other) || !query_.cells[other].points) continue;
      const double gap =
          point_distance(own.centre, query_.cells[other].centre, dimensions_, p_) * scale_;
      if (!is_too_far(other, gap)) others.emplace_back(gap, other);
    }
    if (others.empty()) return;
    std::sort(others.begin(), others.end());

    set_database(cell);
    own_limit = refresh_limits(scorer_.database_limits.data());
    for (const auto& [gap, other] : others) {
      if (is_too_far(other, gap)) continue;
      admit_within_reach(own, query_.cells[other].points, own_limit);
      own_limit = refresh_limits(scorer_.database_limits.data());
    }
    score<true>();
  }

 private:
  void set_database(std::size_t cell) {
    const Range points = database_.cells[cell].points;
    scorer_.set_centre(database_.cells[cell].centre);
    if constexpr (std::is_same_v<Scorer, TileScorer>) {
      if (database_.kept != nullptr) return scorer_.set_database(database_.kept[cell]);
    }
    scorer_.set_database(database_.source, database_.points + points.begin, points.size());
  }

  /// How far from a cell's centre a point can be, and still be within `limit` of one of its points.
  float reach(float radius, float limit) const {
    const float rounding = 1.001F + static_cast<float>(dimensions_) * 0x1p-22F;
    return (radius + root_of(limit, p_) + static_cast<float>(slack_ * scale_)) * rounding + 1e-15F;
  }

  void admit_within_reach(const TileSide::Cell& database, Range points, float database_limit) {
    const float database_reach = reach(database.radius, database_limit);
    for (std::size_t at = points.begin, count = 0; at < points.end; at += count) {
      count = std::min(Scorer::kQueryBatch - scorer_.query.count, points.end - at);
      if (hits_.is_settled(database.points, {at, at + count})) continue;
      float reaches[Scorer::kQueryBatch];
      for (std::size_t i = 0; i < count; ++i) {
        const float limit = hits_.query_limit(at + i);
        reaches[i] = limit <= database_limit ? database_reach : reach(database.radius, limit);
      }
      scorer_.admit(query_.source, query_.points + at, count, reaches);
      if (scorer_.query.count + 4 > Scorer::kQueryBatch) score<true>();
    }
  }

  template <bool kAcrossCells>
  void score() {
    hits_.search.run.poll();
    for (std::size_t i = 0; i < scorer_.query.count; ++i)
      scorer_.query_limits[i] = hits_.query_limit(scorer_.query.points[i]);
    hits_.template take<kAcrossCells>(scorer_);
    scorer_.query.count = 0;
  }

  TileSide& database_;
  TileSide& query_;
  Hits& hits_;
  double scale_, slack_;
  std::size_t dimensions_;
  double p_;
  Scorer scorer_;
};

}  // namespace nnclust::detail
