// What a caller may say about a search.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/names.hpp>
#include <nnclust/core/run.hpp>
#include <nnclust/index/method.hpp>
#include <nnclust/spaces/threshold.hpp>
#include <optional>
#include <vector>

namespace nnclust {

enum class Duplicates : std::uint8_t { keep, merge };

inline Duplicates parse_duplicates(std::string_view name) {
  return detail::look_up<Duplicates>("duplicates", name,
                                     {{"keep", Duplicates::keep}, {"merge", Duplicates::merge}});
}

/// For the algorithms that measure pairs directly, with no neighbour lists.
struct DistanceOptions : MetricOptions, RunOptions {};

/// Approximate where the data's size and shape say that it is several times faster.
inline constexpr double kAutomaticRecall = -kInfinity;

struct SearchOptions : DistanceOptions {
  double max_distance = kInfinity;           ///< Inclusive; trims the lists.
  Duplicates duplicates = Duplicates::keep;  ///< `merge` counts each distinct row once.
  SearchMethod method = SearchMethod::automatic;
  /// The share of the true neighbours to find, on average: 1 is exact search, and so is leaving it
  /// unset, except where an algorithm says otherwise. Or `kAutomaticRecall`.
  std::optional<double> recall{};
};

/// For the algorithms in which a row of weight w counts as w copies of it.
struct WeightedOptions : SearchOptions {
  WeightedOptions(const SearchOptions& common = {}) : SearchOptions(common) {}

  std::vector<double> sample_weight{};  ///< One for each row, or none. Whole, except in `dbscan`.
};

/// 2 ln n + 2, rounded, and below n: a connected kNN graph needs k to grow as ln n.
inline Index default_k(std::size_t rows) {
  const auto n = static_cast<double>(std::max<std::size_t>(rows, 2));
  return static_cast<Index>(std::min(std::round(2 * std::log(n)) + 2, n - 1));
}

namespace detail {

inline void check_k(std::int64_t k, std::size_t rows) {
  if (rows < 2)
    reject("the data has ", rows, " row (n_samples=", rows, "); neighbours need 2 or more");
  if (rows > kMaxRows) reject("the data has ", rows, " rows; the limit is ", kMaxRows);
  if (k < 1 || static_cast<std::size_t>(k) >= rows) {
    reject_option("k", k, " does not fit ", rows, " rows; use k from 1 to ", rows - 1);
  }
}

/// The k that the caller gave, or else a rule in the number of rows. Without either, a search takes
/// `default_k`, and ready-made lists are used whole.
struct ListLength {
  std::optional<Index> k{};
  Index (*rule)(std::size_t rows) = nullptr;

  /// For a graph of `vertices` that stand for `rows`.
  std::size_t resolve(std::size_t rows, std::size_t vertices) const {
    const Index length = k.value_or(rule != nullptr ? rule(vertices) : default_k(rows));
    check_k(length, rows);
    return length;
  }
};

inline void check_weights(const std::vector<double>& weights, std::size_t rows,
                          bool must_be_whole) {
  if (weights.empty()) return;
  const auto refuse = [](auto... parts) {
    throw InputError({{}, {}, "sample_weight"}, message("sample_weight ", parts...));
  };
  if (weights.size() != rows)
    refuse("has ", weights.size(), " weights for ", rows, " rows; give one for each");
  double total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const double weight = weights[row];
    if (!(weight >= 0 && weight < kInfinity))
      refuse("is ", weight, " for row ", row, "; weights must be finite and not negative");
    if (must_be_whole && weight != std::floor(weight))
      refuse("is ", weight, " for row ", row,
             "; here a weight counts copies, so use whole numbers");
    total += weight;
  }
  if (total == 0) refuse("is zero for every row; give some row a weight");
  if (must_be_whole && total > kMaxRows) refuse("adds up to ", total, "; the limit is ", kMaxRows);
}

inline void check_recall(const SearchOptions& options) {
  const double recall = options.recall.value_or(1);
  if (recall != kAutomaticRecall && !(recall > 0 && recall <= 1))
    reject_option("recall", recall,
                  " is not a share; use a number above 0 and at most 1, such as 0.98");
}

inline double max_distance_of(const SearchOptions& options) {
  return distance_limit("max_distance", options.max_distance, options.metric);
}

}  // namespace detail
}  // namespace nnclust
