// The order in which the cells of two sides are joined, on all threads.
#pragma once

#include <algorithm>
#include <functional>
#include <nnclust/index/tiles/projection/plan.hpp>
#include <vector>

namespace nnclust::detail {

/// In a self-join, the two sides are one object.
class TileRounds {
 public:
  TileRounds(TileSide& database, TileSide& query, Run& run)
      : database_(database), query_(query), run_(run) {}

  /// For sides whose cells have the same centres.
  void find_pairs(const RadiusSearch& search) const {
    const auto make_hits = [&] { return RadiusHits(search, database_.scale); };
    const TileLimits limits{nullptr, RadiusHits::limit_for(search, database_.scale)};
    join_own_cells(make_hits);
    join_rest(limits, limits, make_hits,
              [&](std::size_t a, std::size_t b) { return is_due(a, b); });
  }

  /// Likewise. Near cells go first, so that far ones face tight limits.
  void find_nearest(TileLists& lists) const {
    TileLists* database_lists = is_join() ? &lists : nullptr;
    const auto make_hits = [&] { return NearestHits(database_lists, lists); };
    join_own_cells(make_hits);
    if (!may_project())
      return join_cells(kSearchStage, scorer(), make_hits,
                        [&](std::size_t a, std::size_t b) { return is_due(a, b); });
    const std::vector<std::vector<std::size_t>> nearest = nearest_cells();
    const auto is_near = [&](std::size_t a, std::size_t b) {
      return std::binary_search(nearest[b].begin(), nearest[b].end(), a) ||
             (is_join() && std::binary_search(nearest[a].begin(), nearest[a].end(), b));
    };
    join_cells("finding near neighbours", scorer(), make_hits,
               [&](std::size_t a, std::size_t b) { return is_due(a, b) && is_near(a, b); });
    run_.for_each(query_.cells.size(), 4, [&](std::size_t cell) {
      query_.cells[cell].limit = make_hits().tighten_query(query_.cells[cell].points);
    });
    join_rest({database_lists}, {&lists}, make_hits,
              [&](std::size_t a, std::size_t b) { return is_due(a, b) && !is_near(a, b); });
  }

  /// For sides with cells of their own, which both want lists.
  void exchange(TileLists& database_lists, TileLists& query_lists) const {
    for (TileSide::Cell& cell : query_.cells)
      cell.limit = query_lists.read_limits(cell.points, nullptr);
    join_rest(
        {&database_lists}, {&query_lists},
        [&] { return NearestHits(&database_lists, query_lists); },
        [](std::size_t /*a*/, std::size_t /*b*/) { return true; });
  }

 private:
  /// Of a database cell and a query one.
  using IsDue = std::function<bool(std::size_t, std::size_t)>;

  /// In bytes, where that pays. `make_hits()` is called once for each thread.
  template <class MakeHits>
  void join_rest(TileLimits database_limits, TileLimits query_limits, MakeHits make_hits,
                 const IsDue& due) const {
    const std::optional<Projection> projection =
        may_project()
            ? ProjectionPlanner(database_, database_limits, query_, query_limits, run_).plan(due)
            : std::nullopt;
    if (!projection) return join_cells(kSearchStage, scorer(), make_hits, due);
    ProjectedSide database(*projection, database_, database_limits, run_);
    std::optional<ProjectedSide> other;
    ProjectedSide& query =
        is_join() ? database : other.emplace(*projection, query_, query_limits, run_);
    database.set_limits(query, run_);
    if (!is_join()) query.set_limits(database, run_);
    TileRounds(database.side, query.side, run_)
        .join_cells(
            kSearchStage, ByteScorer(database.bytes, query.bytes),
            [&] { return ProjectedHits(*projection, database, query, make_hits()); }, due);
  }

  TileScorer scorer() const {
    return {database_.source.values, database_.scale, std::max(database_.slack, query_.slack)};
  }

  bool is_join() const { return &database_ == &query_; }
  bool is_due(std::size_t database, std::size_t query) const {
    return is_join() ? query > database : query != database;
  }

  bool may_project() const {
    const double pairs = static_cast<double>(database_.size()) * static_cast<double>(query_.size());
    return ProjectionPlanner::most_axes(database_, pairs / (is_join() ? 2 : 1)) > 0;
  }

  /// For each cell that has queries, the few with the nearest centres, by number.
  std::vector<std::vector<std::size_t>> nearest_cells() const {
    const std::size_t cells = database_.cells.size(),
                      dimensions = database_.source.values.dimensions();
    const std::size_t count =
        std::min<std::size_t>(cells / 32 + 3, std::min<std::size_t>(cells, 64));
    std::vector<std::vector<std::size_t>> nearest(cells);
    run_.for_each(cells, row_grain(cells * dimensions / 8), [&](std::size_t cell) {
      if (!query_.cells[cell].points) return;
      std::vector<std::pair<double, std::size_t>> gaps(cells);
      for (std::size_t other = 0; other < cells; ++other) {
        gaps[other] = {point_distance(database_.cells[cell].centre, database_.cells[other].centre,
                                      dimensions, 2),
                       other};
      }
      std::nth_element(gaps.data(), &gaps[count - 1], gaps.data() + cells);
      for (std::size_t i = 0; i < count; ++i) nearest[cell].push_back(gaps[i].second);
      std::sort(nearest[cell].begin(), nearest[cell].end());
    });
    return nearest;
  }

  template <class MakeHits>
  void join_own_cells(MakeHits make_hits) const {
    for_each_cell(query_.size(), nullptr, scorer(), make_hits,
                  [](auto& join, std::size_t cell) { join.join_own_cell(cell); });
  }

  template <class Scorer, class MakeHits>
  void join_cells(const char* stage, const Scorer& scorer, MakeHits make_hits,
                  const IsDue& due) const {
    for_each_cell(query_.size() * database_.cells.size(), stage, scorer, make_hits,
                  [&](auto& join, std::size_t cell) {
                    join.join_other_cells(cell,
                                          [&](std::size_t other) { return due(cell, other); });
                  });
  }

  /// `passes` is about how many times a row will pass a cell.
  template <class Scorer, class MakeHits, class Visit>
  void for_each_cell(std::size_t passes, const char* stage, const Scorer& scorer,
                     MakeHits make_hits, Visit visit) const {
    constexpr std::size_t kValuesWorthAThread = std::size_t{1} << 20;
    const std::size_t cells = database_.cells.size();
    const std::size_t values =
        passes * database_.cells[0].points.size() * database_.source.values.dimensions();
    const auto worker = [&](Run::Ranges& ranges) {
      auto hits = make_hits();
      CellJoin join(database_, query_, hits, scorer);
      while (const Range range = ranges.next()) {
        for (std::size_t cell = range.begin; cell < range.end; ++cell) visit(join, cell);
      }
      hits.finish();
    };
    run_.share(cells, values < kValuesWorthAThread ? cells : 1, worker, stage);
  }

  TileSide& database_;
  TileSide& query_;
  Run& run_;
};

}  // namespace nnclust::detail
