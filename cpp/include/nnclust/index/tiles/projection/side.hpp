// The two sides of a search as a projection sees them, and the way back from their hits.
#pragma once

#include <algorithm>
#include <nnclust/index/tiles/cell_join.hpp>
#include <nnclust/index/tiles/hits.hpp>
#include <nnclust/index/tiles/projection/byte_scorer.hpp>
#include <nnclust/index/tiles/projection/projection.hpp>

namespace nnclust::detail {

/// One side of a search, with the same cells, in bytes.
class ProjectedSide {
 public:
  ProjectedSide(const Projection& projection, const TileSide& whole, TileLimits limits, Run& run)
      : codes(projection.coding.code(whole.source, whole.points, whole.size(), run)),
        bytes(projection.to_bytes(codes, run, "projecting rows")),
        side{{coordinates_, whole.points},
             whole.points,
             std::vector<TileSide::Cell>(whole.cells.size()),
             1,
             0},
        projection_(projection),
        limits_(limits),
        coordinates_{bytes.view()},
        centres_(whole.cells.size() * bytes.bytes_each()),
        margins_(codes.count) {
    for (std::size_t cell = 0; cell < side.cells.size(); ++cell)
      side.cells[cell].points = whole.cells[cell].points;
  }

  /// Call it once both sides are coded, before all else. See docs/error-bounds.md#projections.
  void set_limits(const ProjectedSide& other, Run& run) {
    const FixedCoding& coding = projection_.coding;
    const double moved = steps_moved(coding.centre.size()) / kCodeNorm + 0x1p-17;
    const double slack = coding.slack * coding.scale + 1e-14;
    const double rounding = bytes.largest_move() + other.bytes.largest_move();
    stretch_ = static_cast<float>(projection_.stretch() * (1 + moved) * (1 + 0x1p-18));
    run.for_each(side.cells.size(), 4, [&](std::size_t number) {
      TileSide::Cell& cell = side.cells[number];
      for (std::size_t point = cell.points.begin; point < cell.points.end; ++point) {
        const float radius = codes.radii[point];
        const double margin = (2.02 * moved * radius + slack) * stretch_ + rounding;
        margins_[point] = radius < 1e14F ? float_above(margin) : kNoLimit;
      }
      if (cell.points) measure(cell, &centres_[number * bytes.bytes_each()]);
    });
  }

  const CodedRows codes;  ///< In full.
  const ByteCodes bytes;
  TileSide side;

  /// How far in bytes a row can be from a point, and still be within its limit.
  float limit(std::size_t point) const {
    const float whole = limits_.of(point);
    const float length = std::sqrt(std::max(whole, 0.0F)) * stretch_ + margins_[point];
    return whole < 0 ? whole : length * length;
  }

  /// As `TileLists::read_limits`.
  float read_limits(Range points, float* limits) const {
    return largest_limit(points, limits, [&](std::size_t point) { return limit(point); });
  }

 private:
  /// Rounding towards zero keeps the centre within the range of a code.
  void measure(TileSide::Cell& cell, double* centre) const {
    const std::size_t bytes_each = bytes.bytes_each();
    std::vector<std::int32_t> sums(bytes_each);
    for (std::size_t point = cell.points.begin; point < cell.points.end; ++point) {
      const std::int8_t* code = bytes[point];
      for (std::size_t at = 0; at < bytes_each; ++at) sums[at] += code[at];
    }
    std::vector<std::int8_t> mean(bytes_each);
    for (std::size_t at = 0; at < bytes_each; ++at)
      centre[at] = mean[at] =
          static_cast<std::int8_t>(sums[at] / static_cast<std::int32_t>(cell.points.size()));
    std::int32_t farthest = 0;
    for (std::size_t point = cell.points.begin; point < cell.points.end; ++point)
      farthest = std::max(farthest, bytes.squared_distance(point, mean.data()));
    cell.centre = centre;
    cell.radius = float_above(std::sqrt(farthest));
    cell.limit = read_limits(cell.points, nullptr);
  }

  const Projection& projection_;
  TileLimits limits_;
  Coordinates coordinates_;
  Buffer<double> centres_;
  Buffer<float> margins_;
  float stretch_ = 0;
};

/// Scores the hits of bytes in full, and hands them on. One for each thread.
template <class Hits>
class ProjectedHits {
 public:
  decltype(Hits::search) search;

  ProjectedHits(const Projection& projection, const ProjectedSide& database,
                const ProjectedSide& query, Hits whole)
      : search(whole.search),
        database_(database),
        query_(query),
        whole_(std::move(whole)),
        in_full_(projection.coding.scorer()) {}

  float query_limit(std::size_t point) const { return query_.limit(point); }
  float database_limits(Range points, float* limits) const {
    return database_.read_limits(points, limits);
  }
  bool is_settled(Range database, Range query) const { return whole_.is_settled(database, query); }
  void finish() { whole_.finish(); }

  template <bool kAcrossCells>
  void take(ByteScorer& scorer) {
    const std::pair<TileHit*, TileHit*> hits = scorer.find_hits();
    with_simd([&](auto path) {
      rescore_hits(path, in_full_.coding(), database_.codes, query_.codes, hits.first, hits.second);
    });
    std::for_each(hits.first, hits.second, [&](const TileHit& hit) {
      whole_.take_pair(hit, [&] {
        return upper_bound_of(hit.lower, database_.codes, hit.database, query_.codes, hit.query,
                              in_full_.widening());
      });
    });
    whole_.flush();
  }

 private:
  const ProjectedSide& database_;
  const ProjectedSide& query_;
  Hits whole_;
  TileScorer in_full_;
};

}  // namespace nnclust::detail
