// The order in which the cells of two sides meet, on all threads.
#pragma once

#include <algorithm>
#include <functional>
#include <nnclust/index/tiles/projection/plan.hpp>
#include <vector>

namespace nnclust::detail {

/// In a self-join, the two sides are one object.
class TileRounds {
 public:
  TileRounds(TileSide& held, TileSide& passing, Run& run)
      : held_(held), passing_(passing), run_(run) {}

  /// For sides whose cells have the same centres.
  void find_pairs(const RadiusSearch& search) const {
    const auto make_hits = [&] { return RadiusHits(search, held_.scale); };
    const TileLimits limits{nullptr, RadiusHits::limit_for(search, held_.scale)};
    meet_twins(make_hits);
    meet_rest(limits, limits, make_hits,
              [&](std::size_t a, std::size_t b) { return is_due(a, b); });
  }

  /// Likewise. Near cells go first, so that far ones face tight limits.
  void find_nearest(TileLists& lists) const {
    TileLists* held_lists = is_join() ? &lists : nullptr;
    const auto make_hits = [&] { return NearestHits(held_lists, lists); };
    meet_twins(make_hits);
    if (!may_project())
      return meet(kSearchStage, scorer(), make_hits,
                  [&](std::size_t a, std::size_t b) { return is_due(a, b); });
    const std::vector<std::vector<std::size_t>> nearest = nearest_cells();
    const auto is_near = [&](std::size_t a, std::size_t b) {
      return std::binary_search(nearest[b].begin(), nearest[b].end(), a) ||
             (is_join() && std::binary_search(nearest[a].begin(), nearest[a].end(), b));
    };
    meet("finding near neighbours", scorer(), make_hits,
         [&](std::size_t a, std::size_t b) { return is_due(a, b) && is_near(a, b); });
    run_.for_each(passing_.cells.size(), 4, [&](std::size_t cell) {
      passing_.cells[cell].limit = make_hits().tighten_passing(passing_.cells[cell].points);
    });
    meet_rest({held_lists}, {&lists}, make_hits,
              [&](std::size_t a, std::size_t b) { return is_due(a, b) && !is_near(a, b); });
  }

  /// For sides with cells of their own, which both want lists.
  void exchange(TileLists& held_lists, TileLists& passing_lists) const {
    for (TileSide::Cell& cell : passing_.cells)
      cell.limit = passing_lists.read_limits(cell.points, nullptr);
    meet_rest(
        {&held_lists}, {&passing_lists}, [&] { return NearestHits(&held_lists, passing_lists); },
        [](std::size_t /*a*/, std::size_t /*b*/) { return true; });
  }

 private:
  /// Of a held cell and a passing one.
  using IsDue = std::function<bool(std::size_t, std::size_t)>;

  /// In bytes, where that pays. `make_hits()` is called once for each thread.
  template <class MakeHits>
  void meet_rest(TileLimits held_limits, TileLimits passing_limits, MakeHits make_hits,
                 const IsDue& due) const {
    const std::optional<Projection> projection =
        may_project()
            ? ProjectionPlanner(held_, held_limits, passing_, passing_limits, run_).plan(due)
            : std::nullopt;
    if (!projection) return meet(kSearchStage, scorer(), make_hits, due);
    ProjectedSide held(*projection, held_, held_limits, run_);
    std::optional<ProjectedSide> other;
    ProjectedSide& passing =
        is_join() ? held : other.emplace(*projection, passing_, passing_limits, run_);
    held.set_limits(passing, run_);
    if (!is_join()) passing.set_limits(held, run_);
    TileRounds(held.side, passing.side, run_)
        .meet(
            kSearchStage, ByteScorer(held.bytes, passing.bytes),
            [&] { return ProjectedHits(*projection, held, passing, make_hits()); }, due);
  }

  TileScorer scorer() const {
    return {held_.source.values, held_.scale, std::max(held_.slack, passing_.slack)};
  }

  bool is_join() const { return &held_ == &passing_; }
  bool is_due(std::size_t held, std::size_t passing) const {
    return is_join() ? passing > held : passing != held;
  }

  bool may_project() const {
    const double pairs = static_cast<double>(held_.size()) * static_cast<double>(passing_.size());
    return ProjectionPlanner::most_axes(held_, pairs / (is_join() ? 2 : 1)) > 0;
  }

  /// For each cell that has passing rows, the few with the nearest centres, by number.
  std::vector<std::vector<std::size_t>> nearest_cells() const {
    const std::size_t cells = held_.cells.size(), dimensions = held_.source.values.dimensions();
    const std::size_t count =
        std::min<std::size_t>(cells / 32 + 3, std::min<std::size_t>(cells, 64));
    std::vector<std::vector<std::size_t>> nearest(cells);
    run_.for_each(cells, row_grain(cells * dimensions / 8), [&](std::size_t cell) {
      if (!passing_.cells[cell].points) return;
      std::vector<std::pair<double, std::size_t>> gaps(cells);
      for (std::size_t other = 0; other < cells; ++other) {
        gaps[other] = {
            point_distance(held_.cells[cell].centre, held_.cells[other].centre, dimensions, 2),
            other};
      }
      std::nth_element(gaps.data(), &gaps[count - 1], gaps.data() + cells);
      for (std::size_t i = 0; i < count; ++i) nearest[cell].push_back(gaps[i].second);
      std::sort(nearest[cell].begin(), nearest[cell].end());
    });
    return nearest;
  }

  template <class MakeHits>
  void meet_twins(MakeHits make_hits) const {
    for_each_cell(passing_.size(), nullptr, scorer(), make_hits,
                  [](auto& meeting, std::size_t cell) { meeting.meet_twin(cell); });
  }

  template <class Scorer, class MakeHits>
  void meet(const char* stage, const Scorer& scorer, MakeHits make_hits, const IsDue& due) const {
    for_each_cell(passing_.size() * held_.cells.size(), stage, scorer, make_hits,
                  [&](auto& meeting, std::size_t cell) {
                    meeting.meet_others(cell, [&](std::size_t other) { return due(cell, other); });
                  });
  }

  /// `passes` is about how many times a row will pass a cell.
  template <class Scorer, class MakeHits, class Meet>
  void for_each_cell(std::size_t passes, const char* stage, const Scorer& scorer,
                     MakeHits make_hits, Meet visit) const {
    constexpr std::size_t kValuesWorthAThread = std::size_t{1} << 20;
    const std::size_t cells = held_.cells.size();
    const std::size_t values =
        passes * held_.cells[0].points.size() * held_.source.values.dimensions();
    const auto worker = [&](Run::Ranges& ranges) {
      auto hits = make_hits();
      TileMeeting meeting(held_, passing_, hits, scorer);
      while (const Range range = ranges.next()) {
        for (std::size_t cell = range.begin; cell < range.end; ++cell) visit(meeting, cell);
      }
      hits.finish();
    };
    run_.share(cells, values < kValuesWorthAThread ? cells : 1, worker, stage);
  }

  TileSide& held_;
  TileSide& passing_;
  Run& run_;
};

}  // namespace nnclust::detail
