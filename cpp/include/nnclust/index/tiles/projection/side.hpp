// Rows are no farther apart along a few principal axes than they are in full. So far cells can meet
// in narrow tiles, and only the pairs that these cannot rule out are scored in full.
#pragma once

#include <algorithm>
#include <nnclust/index/tiles/hits.hpp>
#include <nnclust/index/tiles/meeting.hpp>
#include <nnclust/index/tiles/projection/axes.hpp>

namespace nnclust::detail {

struct Projection {
  FixedFrame frame;
  Factor axes;
  double stretch;
};

/// One side of a search, with the same cells, along the axes.
class ProjectedSide {
 public:
  ProjectedSide(const Projection& projection, const TileSide& whole, TileLimits limits, Run& run)
      : codes(projection.frame.code(whole.source, whole.points, whole.size(), run)),
        side{{coordinates_, whole.points},
             whole.points,
             std::vector<TileSide::Cell>(whole.cells.size()),
             1,
             0},
        limits_(limits),
        width_(projection.axes.size()),
        values_(projection.axes.times(codes, run)),
        coordinates_{MatrixView<float>(values_.data(), codes.count, width_)},
        centres_(whole.cells.size() * width_, 0),
        margins_(codes.count) {
    // See docs/error-bounds.md#projections.
    const double moved = steps_moved(projection.frame.centre.size()) / kCodeNorm + 0x1p-18;
    const double slack = projection.frame.slack * projection.frame.scale + 1e-14;
    stretch_ = static_cast<float>(projection.stretch * (1 + moved) * (1 + 0x1p-18));
    const auto project_cell = [&](std::size_t number) {
      TileSide::Cell& cell = side.cells[number];
      cell.points = whole.cells[number].points;
      for (std::size_t point = cell.points.begin; point < cell.points.end; ++point) {
        const float radius = codes.radii[point];
        margins_[point] = radius < 1e14F ? float_above(2.02 * moved * radius + slack) : kNoLimit;
      }
      if (cell.points) measure(cell, &centres_[number * width_]);
    };
    run.for_each(side.cells.size(), 4, project_cell, "projecting rows");
  }

  const CodedRows codes;  ///< In full.
  TileSide side;

  /// How far along the axes a row can be from a point, and still be within its limit.
  float limit(std::size_t point) const {
    const float whole = limits_.of(point);
    const float length = (std::sqrt(std::max(whole, 0.0F)) + margins_[point]) * stretch_;
    return whole < 0 ? whole : length * length;
  }

  /// As `TileLists::read_limits`.
  float read_limits(Range points, float* limits) const {
    return largest_limit(points, limits, [&](std::size_t point) { return limit(point); });
  }

 private:
  void measure(TileSide::Cell& cell, double* centre) const {
    const auto count = static_cast<double>(cell.points.size());
    for (std::size_t point = cell.points.begin; point < cell.points.end; ++point) {
      for (std::size_t axis = 0; axis < width_; ++axis)
        centre[axis] += values_[point * width_ + axis];
    }
    for (std::size_t axis = 0; axis < width_; ++axis)
      centre[axis] = static_cast<float>(centre[axis] / count);
    std::vector<double> distances(cell.points.size());
    with_simd([&](auto path) {
      norm_distances(path, *coordinates_.stored<float>(), 2, static_cast<const double*>(centre),
                     side.points + cell.points.begin, distances.size(), distances.data());
    });
    cell.centre = centre;
    cell.radius = float_above(*std::max_element(distances.begin(), distances.end()));
    cell.limit = read_limits(cell.points, nullptr);
  }

  TileLimits limits_;
  std::size_t width_;
  Buffer<float> values_;
  Coordinates coordinates_;
  Buffer<double> centres_;
  Buffer<float> margins_;
  float stretch_;
};

/// Scores the hits of narrow tiles in full, and hands them on. One for each thread.
template <class Hits>
class ProjectedHits {
 public:
  decltype(Hits::search) search;

  ProjectedHits(const Projection& projection, const ProjectedSide& held,
                const ProjectedSide& passing, Hits whole)
      : search(whole.search),
        held_(held),
        passing_(passing),
        whole_(std::move(whole)),
        in_full_(projection.frame.scorer()) {}

  float passing_limit(std::size_t point) const { return passing_.limit(point); }
  float held_limits(Range points, float* limits) const { return held_.read_limits(points, limits); }
  bool is_settled(Range held, Range passing) const { return whole_.is_settled(held, passing); }
  void finish() { whole_.finish(); }

  template <bool kAcrossCells>
  void take(TileScorer& scorer) {
    const auto [first, last] = scorer.find_hits();
    hits_.assign(first, last);
    for (TileHit& hit : hits_) {
      hit.held = scorer.held().points[hit.held];
      hit.passing = scorer.passing.points[hit.passing];
    }
    with_simd([&](auto path) {
      rescore_hits(path, in_full_.frame(), held_.codes, passing_.codes, hits_.data(),
                   hits_.data() + hits_.size());
    });
    for (const TileHit& hit : hits_) {
      whole_.take_pair(hit, [&] {
        return upper_bound_of(hit.lower, held_.codes, hit.held, passing_.codes, hit.passing,
                              in_full_.widening());
      });
    }
    whole_.flush();
  }

 private:
  const ProjectedSide& held_;
  const ProjectedSide& passing_;
  Hits whole_;
  TileScorer in_full_;
  Buffer<TileHit> hits_;
};

}  // namespace nnclust::detail
