// The search for many dimensions: each pair of cells that is near enough is scored once, in tiles.
#pragma once

#include <algorithm>
#include <nnclust/index/shortlists.hpp>
#include <nnclust/index/tiles/cells.hpp>
#include <nnclust/index/tiles/scorer.hpp>
#include <vector>

namespace nnclust::detail {

class TileSearch {
 public:
  explicit TileSearch(Job& job)
      : job_(job),
        dimensions_(job.space.coordinates().dimensions()),
        p_(job.space.coordinates().p),
        shortlists_(job.size(), job.width(), job.size() / 32 + 8 * job.width()),
        points_(job.size()) {
    std::iota(points_.begin(), points_.end(), 0);
    make_cells();
    shortlists_.open_all(job, [&](double reach) {
      return float_above(std::pow(job.space.length(reach) * scale_, power_of(p_)) * (1 + 1e-9));
    });
  }

  void search() {
    // Each cell first meets itself, which gives its points limits for all that follows.
    const auto for_each_cell = [&](void (TileSearch::*visit)(std::size_t, Worker&),
                                   const char* stage) {
      const auto work = [&](Run::Ranges& ranges) {
        Worker worker{TileScorer(job_.space, scale_), Shortlists::Scratch(job_)};
        while (const Range range = ranges.next()) (this->*visit)(range.begin, worker);
      };
      job_.run.share(cells_.size(), 1, work, stage);
    };
    for_each_cell(&TileSearch::meet_itself, nullptr);
    for_each_cell(&TileSearch::meet_later_cells, kSearchStage);
    shortlists_.finish_all(job_);
  }

 private:
  struct Cell {
    Range points;
    float radius = 0;
    std::atomic<float> limit{kNoLimit};  ///< At least that of each of its points.
  };

  struct Worker {
    TileScorer scorer;
    Shortlists::Scratch scratch;
  };

  const double* centre(std::size_t cell) const { return &centres_[cell * dimensions_]; }

  void make_cells() {
    const CellMaker maker(job_.space, job_.rows(), job_.size(), job_.run);
    scale_ = maker.scale();
    Buffer<Index> order = points_;
    std::vector<Range> ranges;
    for (const Job::Part& part : job_.parts()) {
      maker.divide(&order[part.queries.begin], part.queries.size(), part.queries.begin, ranges);
    }
    // The earlier of two cells is held and the later passes, which costs less if it is the smaller.
    std::stable_sort(ranges.begin(), ranges.end(),
                     [](Range a, Range b) { return a.size() > b.size(); });
    cells_ = std::vector<Cell>(ranges.size());
    centres_.resize(ranges.size() * dimensions_);
    job_.run.for_each(ranges.size(), 1, [&](std::size_t cell) {
      cells_[cell].points = ranges[cell];
      maker.find_centre(&order[ranges[cell].begin], ranges[cell].size(),
                        &centres_[cell * dimensions_]);
    });
    job_.arrange(std::move(order));
  }

  void hold(std::size_t cell, TileScorer& scorer) const {
    scorer.set_centre(centre(cell));
    scorer.hold(job_.rows(), &points_[cells_[cell].points.begin], cells_[cell].points.size());
    scorer.passing.count = 0;
  }

  /// Copies the held points' limits to the scorer, and returns the largest.
  float refresh_limits(std::size_t cell, TileScorer& scorer) {
    float largest = 0;
    for (std::size_t i = 0; i < scorer.held.count; ++i) {
      scorer.held.limits[i] = shortlists_.limit(cells_[cell].points.begin + i);
      largest = std::max(largest, scorer.held.limits[i]);
    }
    cells_[cell].limit.store(largest, std::memory_order_relaxed);
    return largest;
  }

  /// How far from a cell's centre a point can be, and still be within `limit` of one of its points.
  float reach(float radius, float limit) const {
    const float length = p_ == 2             ? std::sqrt(limit)
                         : power_of(p_) == 1 ? limit
                                             : std::pow(limit, 1 / static_cast<float>(p_));
    const float rounding = 1.001F + static_cast<float>(dimensions_) * 0x1p-22F;
    return (radius + length + static_cast<float>(job_.space.traits().slack * scale_)) * rounding +
           1e-15F;
  }

  void meet_itself(std::size_t cell, Worker& worker) {
    TileScorer& scorer = worker.scorer;
    hold(cell, scorer);
    const Range own = cells_[cell].points;
    cells_[cell].radius =
        *std::max_element(scorer.held.radii.data(), scorer.held.radii.data() + own.size());
    std::fill_n(scorer.held.limits.data(), own.size(), -kNoLimit);
    for (std::size_t at = own.begin; !job_.is_split() && at < own.end; at += TileScorer::kPassing) {
      scorer.admit(job_.rows(), &points_[at], std::min(TileScorer::kPassing, own.end - at));
      score<false>(worker);
    }
    for (std::size_t point = own.begin; point < own.end; ++point)
      shortlists_.tighten(point, worker.scratch);
    refresh_limits(cell, scorer);
  }

  void meet_later_cells(std::size_t cell, Worker& worker) {
    const auto is_in_first_part = [first = job_.parts()[0].queries](const Cell& some) {
      return some.points.begin < first.end;
    };
    const auto is_too_far = [&](std::size_t other, double gap) {
      const float limit = std::max(cells_[cell].limit.load(std::memory_order_relaxed),
                                   cells_[other].limit.load(std::memory_order_relaxed));
      return gap > reach(cells_[cell].radius + cells_[other].radius, limit);
    };
    std::vector<std::pair<double, std::size_t>> others;
    for (std::size_t other = cell + 1; other < cells_.size(); ++other) {
      if (job_.is_split() && is_in_first_part(cells_[cell]) == is_in_first_part(cells_[other]))
        continue;
      const double gap = point_distance(centre(cell), centre(other), dimensions_, p_) * scale_;
      if (!is_too_far(other, gap)) others.emplace_back(gap, other);
    }
    if (others.empty()) return;
    std::sort(others.begin(), others.end());

    TileScorer& scorer = worker.scorer;
    hold(cell, scorer);
    float own_limit = refresh_limits(cell, scorer);
    for (const auto& [gap, other] : others) {
      if (is_too_far(other, gap)) continue;
      const Range theirs = cells_[other].points;
      for (std::size_t at = theirs.begin; at < theirs.end;) {
        const std::size_t count =
            std::min(TileScorer::kPassing - scorer.passing.count, theirs.end - at);
        float reaches[TileScorer::kPassing];
        const float own_reach = reach(cells_[cell].radius, own_limit);
        for (std::size_t i = 0; i < count; ++i) {
          const float limit = shortlists_.limit(at + i);
          reaches[i] = limit <= own_limit ? own_reach : reach(cells_[cell].radius, limit);
        }
        scorer.admit(job_.rows(), &points_[at], count, reaches);
        at += count;
        if (scorer.passing.count + 4 > TileScorer::kPassing) score<true>(worker);
      }
      own_limit = refresh_limits(cell, scorer);
    }
    score<true>(worker);
  }

  /// Offers each hit to its passing point and, if the points are of different cells, to its held
  /// one.
  template <bool kAcrossCells>
  void score(Worker& worker) {
    job_.run.poll();
    CodedRows& held = worker.scorer.held;
    CodedRows& passing = worker.scorer.passing;
    for (std::size_t i = 0; i < passing.count; ++i)
      passing.limits[i] = shortlists_.limit(passing.points[i]);
    const auto [first, last] = worker.scorer.find_hits();
    for (const TileHit* hit = first; hit != last; ++hit) {
      const auto offer = [&](CodedRows& rows, std::size_t i, Index other) {
        if (hit->lower > rows.limits[i]) return;
        const Candidate candidate{hit->lower, worker.scorer.upper(*hit), other};
        if constexpr (kAcrossCells) {
          shortlists_.offer_shared(rows.points[i], candidate, worker.scratch);
        } else {
          shortlists_.offer(rows.points[i], candidate, worker.scratch);
        }
        rows.limits[i] = shortlists_.limit(rows.points[i]);
      };
      offer(passing, hit->passing, held.points[hit->held]);
      if constexpr (kAcrossCells) offer(held, hit->held, passing.points[hit->passing]);
    }
    passing.count = 0;
  }

  Job& job_;
  std::size_t dimensions_;
  double p_;
  double scale_ = 1;
  Shortlists shortlists_;
  Buffer<Index> points_;  ///< 0, 1, 2, ...
  std::vector<Cell> cells_;
  Buffer<double> centres_;
};

}  // namespace nnclust::detail
