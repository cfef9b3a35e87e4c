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
struct DatabaseRows : CodedRows {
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
  std::uint32_t database;
  std::uint32_t query;
  float lower;
};

/// Pairs with a lower bound above both rows' limits are not reported.
struct HitReport {
  const float* database_limits;
  const float* query_limits;
  TileHit* hits;
};

/// For each query, a limit that at least `count` of the database rows surely lie within.
struct LimitReport {
  std::size_t count;
  float* uppers;  ///< Room for a tile's height of rows, each as long as the database rows' panels.
  float* limits;
};

/// For each database row, bounds on its farthest query so far, padded to whole panels.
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
  const float* weights;  ///< How often each database row counts, then zeros to a whole panel.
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

struct TileCoding {
  std::size_t dimensions;
  double p;
  bool in_floats;  ///< Whether the database rows are, and so the centres.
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

/// Keeps the database rows transposed, and takes the queries a batch at a time. Both are coded
/// afresh around the database rows' centre, so that the bounds stay tight in a dense cluster far
/// from the rest. One for each thread.
class TileScorer {
 public:
  /// How many rows pass at a time: a multiple of every path's tile height.
  static constexpr std::size_t kQueryBatch = 60;

  /// The database rows come from `database`. `slack` is the larger of the two sides', as a length.
  TileScorer(const Coordinates& database, double scale, double slack)
      : coding_{database.dimensions(),
                database.p,
                database.are_floats(),
                scale,
                slack * scale,
                {},
                {},
                {}} {
    words_ = coding_.p == 2 ? divide_up(coding_.dimensions, 2) : coding_.dimensions;
    own_database_.stride = query.stride = round_up(words_, kMaxLanes);
    coding_.gaps.assign(kQueryBatch * (coding_.dimensions + 2 * kMaxLanes), 0);
    coding_.row.resize(coding_.dimensions);
    query.reserve(2 * kQueryBatch);
    widening_ = with_simd([&](auto path) { return widening_of(path, coding_); });
  }

  TileScorer(const Space& space, double scale)
      : TileScorer(space.coordinates(), scale, space.traits().slack) {}

  CodedRows query;
  Buffer<float> database_limits;  ///< The caller's to set, as are the next.
  std::array<float, 2 * kQueryBatch> query_limits{};

  const TileCoding& coding() const { return coding_; }
  Widening widening() const { return widening_; }

  const DatabaseRows& database() const {
    assert(database_ != nullptr);
    return *database_;
  }

  void set_centre(const double* centre) {
    coding_.centre.assign(centre, centre + coding_.dimensions);
    if (coding_.in_floats)
      coding_.float_centre.assign(coding_.centre.begin(), coding_.centre.end());
    database_ = nullptr;
    query.count = 0;
  }

  /// After `set_centre`.
  void set_database(const RowsOf& source, const Index* points, std::size_t count) {
    own_database_.count = 0;
    own_database_.reserve(round_up(count, 2 * kMaxLanes) + kQueryBatch);
    for (std::size_t at = 0; at < count; at += kQueryBatch)
      code(source, points + at, std::min(kQueryBatch, count - at), nullptr, own_database_);
    lay_out_panels(own_database_.words.data(), own_database_.stride, own_database_.count, words_,
                   own_database_.panels);
    set_database(own_database_);
  }

  /// Rows that `keep_database` gave, for the same centre.
  void set_database(const DatabaseRows& kept) {
    database_ = &kept;
    database_limits.assign(round_up(kept.count, 2 * kMaxLanes), -kNoLimit);
  }

  DatabaseRows keep_database() const {
    const DatabaseRows& all = database();
    return {{all.count, all.stride, {}, all.steps, all.bases, all.spans, {}, all.points},
            all.panels};
  }

  /// Adds up to kQueryBatch points to the queries, but none farther from the centre than its
  /// `reach`.
  void admit(const RowsOf& source, const Index* points, std::size_t count,
             const float* reach = nullptr) {
    assert(query.count + count <= kQueryBatch);
    code(source, points, count, reach, query);
  }

  /// Lets the points pass in turn, and calls `score(first)` while those from `first` on do.
  template <class Score>
  void stream_queries(const RowsOf& source, const Index* points, Range range, Score score) {
    for (std::size_t first = range.begin; first < range.end; first += kQueryBatch) {
      admit(source, points + first, std::min(kQueryBatch, range.end - first));
      score(first);
      query.count = 0;
    }
  }

  /// The pairs of a database row and a query that may lie within a limit, by query within a tile.
  std::pair<const TileHit*, const TileHit*> find_hits() {
    if (hits_.size() < database().count * query.count) hits_.resize(database().count * query.count);
    return {hits_.data(),
            score(HitReport{database_limits.data(), query_limits.data(), hits_.data()})};
  }

  /// Lowers each of `query_limits` to where about `count` database rows lie within it, if the
  /// hits that this saves would cost more than scoring twice.
  void limit_query(std::size_t count) {
    constexpr std::size_t kMostWordsToScoreTwice = 128;
    if (database().count < 3 * count || words_ > kMostWordsToScoreTwice) return;
    uppers_.resize(kQueryBatch * round_up(database().count, 2 * kPanelStride));
    score(LimitReport{count, uppers_.data(), query_limits.data()});
  }

  /// For each query, the database row that is about the nearest.
  void find_nearest(Index* nearest) { score(nearest); }

  void raise_farthest(FarthestReport report) { score(report); }

  /// Adds each query's bounds against the database rows to its total.
  void add_totals(const float* weights, RowTotal* totals) { score(TotalReport{weights, totals}); }

  float upper(const TileHit& hit) const {
    return upper_bound_of(hit.lower, database(), hit.database, query, hit.query, widening_);
  }

 private:
  void code(const RowsOf& source, const Index* points, std::size_t count, const float* reach,
            CodedRows& out) {
    assert(!coding_.centre.empty());
    with_simd([&](auto path) { code_rows(path, coding_, source, points, count, reach, out); });
  }

  template <class Report>
  std::conditional_t<std::is_same_v<Report, HitReport>, TileHit*, void> score(Report report) {
    return with_simd(
        [&](auto path) { return score_tiles(path, coding_, database(), query, words_, report); });
  }

  TileCoding coding_;
  std::size_t words_;
  Widening widening_;
  DatabaseRows own_database_;
  const DatabaseRows* database_ = nullptr;
  Buffer<TileHit> hits_;
  Buffer<float> uppers_;
};

}  // namespace nnclust::detail
