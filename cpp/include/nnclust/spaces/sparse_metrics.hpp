// One policy for each metric of sparse rows. To add one, write it here and list it at the end.
//
// An inverted index `combine`s two rows' `weight`s and sums them to a *score*. From that and the
// rows' `size`s, `bounds` encloses their distance, as `in_bounds` transforms it. `least_score` is
// what a row needs to come within a bound.
#pragma once

#include <nnclust/core/floats.hpp>
#include <nnclust/spaces/fingerprints.hpp>
#include <nnclust/spaces/metric.hpp>
#include <nnclust/spaces/sparse_row.hpp>

namespace nnclust::detail {

struct Interval {
  float lower, upper;
};

/// How far a score can be off, and a length beyond that.
struct ScoreError {
  double relative;
  double slack;
};

struct SparseCosine {
  /// Otherwise rows with no common column can be near, if their sizes are small; and sizes are
  /// lengths, which an index may scale.
  static constexpr bool kHasStrangers = true;
  static constexpr CellRule kRule = kUsableRule;

  static bool accepts(double value) { return is_usable(value); }
  static void describe(Space::Traits& traits, std::size_t longest_row, bool has_negatives) {
    traits.squares_lengths = true;
    traits.slack = cosine_slack(8 * longest_row);
    traits.largest_distance = has_negatives ? 2 : 1;
  }
  static double distance(const SparseRow& a, const SparseRow& b, const CommonColumns& common) {
    return cosine_distance(common.dot.total(), a.squares, b.squares);
  }

  /// If so, scaling one weight scales what `combine` gives.
  static constexpr bool kIsProduct = true;
  static float combine(float a, float b) { return a * b; }

  /// If so, a score is the dot product of the rows at unit length.
  static constexpr bool kScoresCosines = true;

  /// From a value, and the same at unit length. None is so small that a product is zero.
  static float weight(double /*value*/, float unit_value) {
    return std::abs(unit_value) < 1e-18F ? 1e-18F : unit_value;
  }
  static double size(const SparseRow& row) { return static_cast<double>(row.size()); }
  static double in_bounds(double distance) { return distance; }
  static double from_bounds(double bound) { return bound; }
  static Interval bounds(float cosine, double /*own*/, double /*other*/, ScoreError error) {
    const auto margin = static_cast<float>(error.relative);
    return {1 - cosine - margin, 1 - cosine + margin};
  }
  static Interval bounds(double cosine, double /*own*/, double /*other*/, ScoreError error) {
    const double margin = error.relative + std::abs(1 - cosine) * 0x1p-23;
    return {static_cast<float>(1 - cosine - margin), static_cast<float>(1 - cosine + margin)};
  }
  static float least_score(float bound, double /*own*/, ScoreError error) {
    return static_cast<float>(1 - bound - 2 * error.relative);
  }
};

struct SparseTanimoto : SparseCosine {
  static constexpr CellRule kRule = kBitRule;

  static bool accepts(double value) { return is_bit(value); }
  static void describe(Space::Traits& traits, std::size_t /*longest_row*/, bool /*has_negatives*/) {
    traits.largest_distance = 1;
  }
  static double distance(const SparseRow& a, const SparseRow& b, const CommonColumns& common) {
    return tanimoto_distance(common.count, a.size(), b.size());
  }

  static constexpr bool kScoresCosines = false;
  static float weight(double /*value*/, float /*unit_value*/) { return 1; }
  static Interval bounds(double both, double own, double other, ScoreError error) {
    const double distance = 1 - both / (own + other - both);
    return {static_cast<float>(distance - error.relative),
            static_cast<float>(distance + error.relative)};
  }
  static float least_score(float bound, double own, ScoreError error) {
    return static_cast<float>((1 - bound - 2 * error.relative) * own);
  }
};

/// Tanimoto on counts: 1 - sum of minima / sum of maxima.
struct SparseMinMax : SparseTanimoto {
  static constexpr CellRule kRule = "minmax takes counts, or other values from 0 to 1e30";
  static bool accepts(double value) { return value >= 0 && value <= 1e30; }

  static void describe(Space::Traits& traits, std::size_t longest_row, bool /*has_negatives*/) {
    traits.largest_distance = 1;
    traits.slack = static_cast<double>(longest_row + 1) * 0x1p-50;
  }

  static double distance(const SparseRow& a, const SparseRow& b, const CommonColumns& common) {
    const double maxima = a.total + b.total - common.minima;
    return maxima == 0 ? 0 : std::max(0.0, maxima - common.minima) / maxima;
  }

  static constexpr bool kIsProduct = false;
  static float combine(float a, float b) { return std::min(a, b); }
  static float weight(double value, float /*unit_value*/) {
    return std::max(static_cast<float>(value), FLT_MIN);
  }
  static double size(const SparseRow& row) { return row.total; }

  static Interval bounds(double minima, double own, double other, ScoreError error) {
    if (own + other < 1e-20 || !(own + other < 1e38)) return {0, kNoLimit};
    return SparseTanimoto::bounds(minima, own, other, {2 * error.relative, 0});
  }

  static float least_score(float bound, double own, ScoreError error) {
    return own > 1e-20 && own < 1e38 ? SparseTanimoto::least_score(bound, own, error) : -kNoLimit;
  }
};

struct SparseEuclidean : SparseCosine {
  static constexpr bool kHasStrangers = false;

  static void describe(Space::Traits& traits, std::size_t /*longest_row*/, bool /*has_negatives*/) {
    traits.slack = std::numeric_limits<double>::denorm_min();
  }
  static double distance(const SparseRow& a, const SparseRow& b, const CommonColumns& common) {
    // With no common column it depends on the norms alone, which spares a search from trying all.
    if (common.count == 0) {
      const double sum = a.squares / a.scale / a.scale + b.squares / b.scale / b.scale;
      return is_safe_sum(sum) ? std::sqrt(sum) : std::hypot(a.norm(), b.norm());
    }
    double largest = 0;
    const auto squares = [&](double scale) {
      SparseSums sums;
      for_each_in_either(a, b, [&](std::uint32_t sum, double in_a, double in_b) {
        const double gap = (in_a - in_b) * scale;
        largest = std::max(largest, std::abs(gap));
        sums.add(sum, gap * gap);
      });
      return sums.total();
    };
    const double sum = squares(1);
    if (is_safe_sum(sum)) return std::sqrt(sum);
    const double scale = unit_scale(largest);
    return std::sqrt(squares(scale)) / scale;
  }

  static double size(const SparseRow& row) { return row.norm(); }
  static double in_bounds(double distance) { return distance * distance; }
  static double from_bounds(double bound) { return std::sqrt(bound); }
  static Interval bounds(double cosine, double own, double other, ScoreError error) {
    const double squares = own * own + other * other;
    if (!(squares < 1e300)) return {0, kNoLimit};
    const double gap = squares - 2 * own * other * cosine;
    const double margin = squares * error.relative + 8 * error.slack * (own + other + error.slack);
    return {float_below(gap - margin), float_above(gap + margin)};
  }
  static float least_score(float /*bound*/, double /*own*/, ScoreError /*error*/) {
    return -kNoLimit;
  }
};

/// Calls `use(policy)`.
template <class Use>
auto with_sparse_metric(Metric metric, Use use) {
  if (metric == Metric::cosine) return use(SparseCosine{});
  if (metric == Metric::tanimoto) return use(SparseTanimoto{});
  if (metric == Metric::minmax) return use(SparseMinMax{});
  if (metric == Metric::euclidean) return use(SparseEuclidean{});
  reject_metric(
      metric, "a sparse matrix",
      {Metric::cosine, Metric::euclidean, Metric::tanimoto, Metric::minmax, Metric::precomputed});
}

}  // namespace nnclust::detail
