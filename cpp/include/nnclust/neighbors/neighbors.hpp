// Neighbour lists as users hold them.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <nnclust/core/memory.hpp>
#include <nnclust/core/names.hpp>
#include <nnclust/core/run.hpp>
#include <nnclust/index/method.hpp>
#include <nnclust/spaces/threshold.hpp>
#include <optional>

namespace nnclust {

/// Lists in the caller's memory, laid out as in `Neighbors`.
struct NeighborsView {
  std::size_t rows = 0;
  std::size_t k = 0;
  const Index* indices = nullptr;
  const double* distances = nullptr;
  const Index* ranks = nullptr;
  const Index* originals = nullptr;
  bool are_squared = false;
  std::shared_ptr<const NeighborsView> distinct{};
  const Index* distinct_of_row = nullptr;
  std::size_t targets = 0;
  double recall = 1;
};

/// Each row's k nearest others, nearest first. Short lists end in index -1 at distance infinity.
struct Neighbors {
  std::size_t rows = 0;
  std::size_t k = 0;
  Buffer<Index> indices{};     ///< rows x k.
  Buffer<double> distances{};  ///< rows x k; empty for lists that came without them.
  Buffer<Index> ranks{};  ///< Each row's place in the order that breaks ties; empty if by index.
  Buffer<Index> originals{};  ///< With `Duplicates::merge`, each row's first copy; otherwise empty.
  bool are_squared = false;   ///< The distances grow as squared lengths, as under cosine.
  /// Where copies crowd the lists: the lists among distinct rows, and each row's number there.
  std::shared_ptr<Neighbors> distinct{};
  Buffer<Index> distinct_of_row{};
  /// If not 0, these are lists of queries, and name this many rows of other data.
  std::size_t targets = 0;
  double recall = 1;  ///< The search's estimate; 1 if it was exact, or was not ours.

  NeighborsView view() const {
    const auto fits = [](const auto& array, std::size_t size) {
      return array.empty() || array.size() == size;
    };
    if (indices.size() != rows * k || !fits(distances, rows * k) || !fits(ranks, rows) ||
        !fits(originals, rows) || distinct_of_row.size() != (distinct ? rows : 0)) {
      detail::reject("the arrays of these Neighbors do not hold ", rows, " lists of ", k);
    }
    const auto or_null = [](const auto& array) { return array.empty() ? nullptr : array.data(); };
    return {rows,
            k,
            indices.data(),
            or_null(distances),
            or_null(ranks),
            or_null(originals),
            are_squared,
            distinct ? std::make_shared<NeighborsView>(distinct->view()) : nullptr,
            or_null(distinct_of_row),
            targets,
            recall};
  }
};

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

/// For the algorithms that have no textbook answer to match.
inline SearchOptions approximate_by_default(SearchOptions options) {
  options.recall = options.recall.value_or(kAutomaticRecall);
  return options;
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
