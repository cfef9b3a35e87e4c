// Bounds on the distances between two sets of rows, a register tile at a time.
#pragma once

#include <array>
#include <cassert>
#include <nnclust/core/floats.hpp>
#include <nnclust/index/norms.hpp>
#include <nnclust/index/tile.hpp>
#include <nnclust/spaces/coordinate_rows.hpp>
#include <vector>

namespace nnclust::detail {

/// Rows as 32-bit words, measured from a nearby centre. With v the pair's score from its words,
///   lower = v + bases[i] + bases[j]
///   upper = (lower + spans[i] + spans[j] + cross * steps[i] * steps[j]) * growth
/// enclose the exact length, scaled and raised to the norm's power: docs/error-bounds.md#tiles.
struct CodedRows {
  std::size_t count = 0;
  std::size_t stride = 0;
  Buffer<std::int32_t> words;
  Buffer<float> steps;  ///< What one unit of a 16-bit code is worth.
  Buffer<float> bases, spans;
  Buffer<float> radii;  ///< About how far the row is from the centre; infinite if unknown.
  Buffer<Index> points;

  void reserve(std::size_t rows) {
    if (rows <= points.size()) return;
    words.resize(rows * stride, 0);
    for (Buffer<float>* array : {&steps, &bases, &spans, &radii}) array->resize(rows, 0);
    points.resize(rows, 0);
  }
};

/// A length in the unit of the bounds.
inline double as_bound(double length, const Space& space, double scale) {
  return std::pow(length * scale, power_of(space.coordinates().p));
}

/// The scaled length that a bound stands for.
template <class Real>
Real root_of(Real bound, double p) {
  if (p == 2) return std::sqrt(bound);
  return power_of(p) == 1 ? bound : std::pow(bound, 1 / static_cast<Real>(p));
}

/// For a space whose distances are lengths, or the squares of Euclidean ones in a unit of their
/// own.
inline double distance_at(double length, const Space& space) {
  if (!space.traits().squares_lengths) return length;
  const double units = length / space.length(1);
  return units * units;
}

/// The norm of a row of 16-bit codes, in its steps.
inline constexpr float kCodeNorm = 32000;

/// How far rounding to such codes can move a row, in the same unit.
inline double steps_moved(std::size_t dimensions) {
  return 0.51 * std::sqrt(static_cast<double>(dimensions));
}

/// Coded rows, with their words laid out by panel, then word, then row.
struct HeldRows : CodedRows {
  Buffer<std::int32_t> panels;
};

/// From rows that can be read up to a whole tile's width. A panel is as wide on every path, so that
/// kept rows serve them all.
inline void lay_out_panels(const std::int32_t* rows, std::size_t stride, std::size_t count,
                           std::size_t words, Buffer<std::int32_t>& panels) {
  panels.resize(round_up(count, 2 * kPanelStride) * words);
  for (std::size_t first = 0; first < round_up(count, 2 * kPanelStride); first += kPanelStride) {
    for (std::size_t word = 0; word < words; ++word) {
      std::int32_t* to = &panels[first * words + word * kPanelStride];
      for (std::size_t i = 0; i < kPanelStride; ++i) to[i] = rows[(first + i) * stride + word];
    }
  }
}

/// Point p is row `rows[p]` of the values.
struct RowsOf {
  const Coordinates& values;
  const Index* rows;
};

struct TileHit {
  std::uint32_t held;
  std::uint32_t passing;
  float lower;
};

/// Pairs with a lower bound above both rows' limits are not reported.
struct HitReport {
  const float* held_limits;
  const float* passing_limits;
  TileHit* hits;
};

/// For each passing row, a limit that at least `count` of the held rows surely lie within.
struct LimitReport {
  std::size_t count;
  float* uppers;  ///< Room for a tile's height of rows, each as long as the held rows' panels.
  float* limits;
};

/// For each held row, bounds on its farthest passing row so far, padded to whole panels.
struct FarthestReport {
  float* lowers;
  float* uppers;
};

struct RowTotal {
  double least_sum;
  float most;
  bool takes_roots;  ///< Whether these are of lengths, or of their powers.
};

struct TotalReport {
  const float* weights;  ///< How often each held row counts, then zeros to a whole panel.
  RowTotal* totals;
};

/// What a code adds to a lower bound to make an upper one.
struct Widening {
  float cross = 0;
  float growth = 1;
};

inline float upper_bound_of(float lower, const CodedRows& a, std::size_t i, const CodedRows& b,
                            std::size_t j, Widening widening) {
  const float bound = (lower + a.spans[i] + b.spans[j] + widening.cross * a.steps[i] * b.steps[j]) *
                      widening.growth;
  return bound >= 0 ? bound : kNoLimit;
}

struct TileFrame {
  std::size_t dimensions;
  double p;
  bool in_floats;  ///< Whether the held rows are, and so the centres.
  double scale;    ///< Brings typical gaps near 1.
  double slack;
  Buffer<double> centre;
  Buffer<float> float_centre;  ///< If `in_floats`.
  Buffer<float> gaps;          ///< Room for a few rows, minus the centre.
  Buffer<float> row{};         ///< Room for one as it comes.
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

  /// The held rows come from `held`. `slack` is the larger of the two sides', as a length.
  TileScorer(const Coordinates& held, double scale, double slack)
      : frame_{held.dimensions(), held.p, held.are_floats(), scale, slack * scale, {}, {}, {}} {
    words_ = frame_.p == 2 ? divide_up(frame_.dimensions, 2) : frame_.dimensions;
    own_held_.stride = passing.stride = round_up(words_, kMaxLanes);
    frame_.gaps.assign(kPassing * (frame_.dimensions + 2 * kMaxLanes), 0);
    frame_.row.resize(frame_.dimensions);
    passing.reserve(2 * kPassing);
    widening_ = with_simd([&](auto path) { return widening_of(path, frame_); });
  }

  TileScorer(const Space& space, double scale)
      : TileScorer(space.coordinates(), scale, space.traits().slack) {}

  CodedRows passing;
  Buffer<float> held_limits;  ///< The caller's to set, as are the next.
  std::array<float, 2 * kPassing> passing_limits{};

  const TileFrame& frame() const { return frame_; }
  Widening widening() const { return widening_; }

  const HeldRows& held() const {
    assert(held_ != nullptr);
    return *held_;
  }

  void set_centre(const double* centre) {
    frame_.centre.assign(centre, centre + frame_.dimensions);
    if (frame_.in_floats) frame_.float_centre.assign(frame_.centre.begin(), frame_.centre.end());
    held_ = nullptr;
    passing.count = 0;
  }

  /// After `set_centre`.
  void hold(const RowsOf& source, const Index* points, std::size_t count) {
    own_held_.count = 0;
    own_held_.reserve(round_up(count, 2 * kMaxLanes) + kPassing);
    for (std::size_t at = 0; at < count; at += kPassing)
      code(source, points + at, std::min(kPassing, count - at), nullptr, own_held_);
    lay_out_panels(own_held_.words.data(), own_held_.stride, own_held_.count, words_,
                   own_held_.panels);
    hold(own_held_);
  }

  /// Rows that `keep_held` gave, for the same centre.
  void hold(const HeldRows& kept) {
    held_ = &kept;
    held_limits.assign(round_up(kept.count, 2 * kMaxLanes), -kNoLimit);
  }

  HeldRows keep_held() const {
    const HeldRows& all = held();
    return {{all.count, all.stride, {}, all.steps, all.bases, all.spans, {}, all.points},
            all.panels};
  }

  /// Adds up to kPassing points to those passing, but none farther from the centre than its
  /// `reach`.
  void admit(const RowsOf& source, const Index* points, std::size_t count,
             const float* reach = nullptr) {
    assert(passing.count + count <= kPassing);
    code(source, points, count, reach, passing);
  }

  /// Lets the points pass in turn, and calls `score(first)` while those from `first` on do.
  template <class Score>
  void pass(const RowsOf& source, const Index* points, Range range, Score score) {
    for (std::size_t first = range.begin; first < range.end; first += kPassing) {
      admit(source, points + first, std::min(kPassing, range.end - first));
      score(first);
      passing.count = 0;
    }
  }

  /// The pairs of held and passing rows that may lie within a limit, by passing row within a tile.
  std::pair<const TileHit*, const TileHit*> find_hits() {
    if (hits_.size() < held().count * passing.count) hits_.resize(held().count * passing.count);
    return {hits_.data(),
            score(HitReport{held_limits.data(), passing_limits.data(), hits_.data()})};
  }

  /// Lowers each of `passing_limits` to where about `count` held rows lie within it, if the
  /// hits that this saves would cost more than scoring twice.
  void limit_passing(std::size_t count) {
    constexpr std::size_t kMostWordsToScoreTwice = 128;
    if (held().count < 3 * count || words_ > kMostWordsToScoreTwice) return;
    uppers_.resize(kPassing * round_up(held().count, 2 * kPanelStride));
    score(LimitReport{count, uppers_.data(), passing_limits.data()});
  }

  /// For each passing row, the held row that is about the nearest.
  void find_nearest(Index* nearest) { score(nearest); }

  void raise_farthest(FarthestReport report) { score(report); }

  /// Adds each passing row's bounds against the held rows to its total.
  void add_totals(const float* weights, RowTotal* totals) { score(TotalReport{weights, totals}); }

  float upper(const TileHit& hit) const {
    return upper_bound_of(hit.lower, held(), hit.held, passing, hit.passing, widening_);
  }

 private:
  void code(const RowsOf& source, const Index* points, std::size_t count, const float* reach,
            CodedRows& out) {
    assert(!frame_.centre.empty());
    with_simd([&](auto path) { code_rows(path, frame_, source, points, count, reach, out); });
  }

  template <class Report>
  std::conditional_t<std::is_same_v<Report, HitReport>, TileHit*, void> score(Report report) {
    return with_simd(
        [&](auto path) { return score_tiles(path, frame_, held(), passing, words_, report); });
  }

  TileFrame frame_;
  std::size_t words_;
  Widening widening_;
  HeldRows own_held_;
  const HeldRows* held_ = nullptr;
  Buffer<TileHit> hits_;
  Buffer<float> uppers_;
};

}  // namespace nnclust::detail
