// Bounds on the distances between two sets of rows, a register tile at a time.
#pragma once

#include <nnclust/index/norms.hpp>
#include <nnclust/index/shortlists.hpp>
#include <nnclust/spaces/space.hpp>
#include <vector>

namespace nnclust::detail {

/// Rows as 32-bit words, measured from a nearby centre. With v the pair's score from its words,
///   lower = v + bases[i] + bases[j]   and   upper = (lower + spans[i] + spans[j]) * growth
/// enclose the exact length, scaled and raised to the norm's power.
struct CodedRows {
  std::size_t count = 0;
  std::size_t stride = 0;
  Buffer<std::int32_t> words;
  Buffer<float> steps;  ///< What one unit of a 16-bit code is worth.
  Buffer<float> bases, spans;
  Buffer<float> radii;    ///< About how far the row is from the centre; infinite if unknown.
  Buffer<float> limits;   ///< Pairs with a lower bound above both rows' limits are not reported.
  Buffer<float> weights;  ///< For totals: how often each row counts, then zeros to a whole panel.
  Buffer<Index> points;

  void reserve(std::size_t rows) {
    if (rows <= points.size()) return;
    words.resize(rows * stride, 0);
    for (Buffer<float>* array : {&steps, &bases, &spans, &radii, &limits}) array->resize(rows, 0);
    points.resize(rows, 0);
  }
};

struct TileHit {
  std::uint32_t held;
  std::uint32_t passing;
  float lower;
};

struct RowTotal {
  double least_sum;
  float most;
  bool takes_roots;  ///< Whether these are of lengths, or of their powers.
};

struct TileFrame {
  const Coordinates& coordinates;
  double scale;  ///< Brings typical gaps near 1.
  double slack;
  Buffer<double> centre;
  Buffer<float> float_centre;
  Buffer<float> gaps;  ///< Room for a few rows, less the centre.
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/tiles/codes.inl"
#include <nnclust/core/simd/each_path.inl>
#define NNCLUST_KERNEL "nnclust/index/tiles/scorer.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust::detail {

/// Holds one set of rows, transposed, while others pass by. Both are coded afresh around the held
/// rows' centre, so that the bounds stay tight in a dense cluster far from the rest. One for each
/// thread.
class TileScorer {
 public:
  /// How many rows pass at a time: a multiple of every path's tile height.
  static constexpr std::size_t kPassing = 60;

  TileScorer(const Space& space, double scale)
      : frame_{space.coordinates(), scale, space.traits().slack * scale, {}, {}, {}} {
    const std::size_t dimensions = frame_.coordinates.dimensions();
    words_ = frame_.coordinates.p == 2 ? divide_up(dimensions, 2) : dimensions;
    held.stride = passing.stride = round_up(words_, kMaxLanes);
    frame_.gaps.assign(kPassing * (dimensions + 2 * kMaxLanes), 0);
    passing.reserve(2 * kPassing);
    growth_ = with_simd([&](auto path) { return bound_growth(path, frame_); });
  }

  CodedRows held, passing;

  void set_centre(const double* centre) {
    frame_.centre.assign(centre, centre + frame_.coordinates.dimensions());
    if (frame_.coordinates.points.index() == 0)
      frame_.float_centre.assign(frame_.centre.begin(), frame_.centre.end());
  }

  /// Holds `points`, which index `rows`. Their limits are the caller's to set.
  void hold(const Index* rows, const Index* points, std::size_t count) {
    held.count = 0;
    held.reserve(round_up(count, 2 * kMaxLanes) + kPassing);
    for (std::size_t at = 0; at < count; at += kPassing) {
      code(rows, points + at, std::min(kPassing, count - at), nullptr, held);
    }
    with_simd([&](auto path) { transpose(path, held, words_, panels_); });
  }

  /// Adds up to kPassing points to those passing, but none farther from the centre than its
  /// `reach`.
  void admit(const Index* rows, const Index* points, std::size_t count,
             const float* reach = nullptr) {
    code(rows, points, count, reach, passing);
  }

  /// The pairs of held and passing rows that may lie within a limit, by passing row within a tile.
  std::pair<const TileHit*, const TileHit*> find_hits() {
    if (hits_.size() < held.count * passing.count) hits_.resize(held.count * passing.count);
    return {hits_.data(), with_simd([&](auto path) {
              return score_tiles(path, frame_, held, panels_.data(), passing, words_, hits_.data());
            })};
  }

  /// For each passing row, the held row that is about the nearest.
  void find_nearest(Index* nearest) {
    with_simd([&](auto path) {
      score_tiles(path, frame_, held, panels_.data(), passing, words_, nearest);
    });
  }

  /// Adds each passing row's bounds against the held rows to its total.
  void add_totals(RowTotal* totals) {
    with_simd([&](auto path) {
      score_tiles(path, frame_, held, panels_.data(), passing, words_, totals);
    });
  }

  float upper(const TileHit& hit) const {
    const float bound = (hit.lower + held.spans[hit.held] + passing.spans[hit.passing]) * growth_;
    return bound >= 0 ? bound : kNoLimit;
  }

 private:
  void code(const Index* rows, const Index* points, std::size_t count, const float* reach,
            CodedRows& out) {
    with_simd([&](auto path) { code_rows(path, frame_, rows, points, count, reach, out); });
  }

  TileFrame frame_;
  std::size_t words_;
  float growth_;
  Buffer<std::int32_t> panels_;
  Buffer<TileHit> hits_;
};

}  // namespace nnclust::detail
