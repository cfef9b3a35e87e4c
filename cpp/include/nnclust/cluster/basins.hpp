// The first half of auto_cluster: each point's density, its ties to its neighbours, and the small
// basins that points form by climbing towards denser ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/cluster/stacks.hpp>
#include <nnclust/graph/weights.hpp>
#include <vector>

namespace nnclust::detail {

/// What is summed over points is rounded to whole numbers first, so that no order can change a sum.
class Landscape {
 public:
  static constexpr double kLogUnit = 1024;

  Landscape(const StackedLists& stacked, Run& run)
      : lists_(stacked.lists),
        heads_(stacked.heads),
        run_(run),
        radii_(mean_distances(lists_, run)),
        log_radii_(lists_.size),
        spreads_(lists_.size),
        ties_(lists_.size * lists_.k) {
    measure_spreads();
    if (stacked.were_merged) count_copies_as_density();
    take_logarithms();
    weigh_ties();
  }

  /// In kLogUnit, the logarithm of the mean distance to the neighbours: lower where it is denser.
  double log_radius(Index vertex) const { return log_radii_[vertex]; }

  /// In kLogUnit, the mean of log(last distance / distance), which estimates 1 / dimension.
  double spread(Index vertex) const { return spreads_[vertex]; }

  /// How a point is tied to a listed neighbour.
  struct Tie {
    std::uint16_t contact;  ///< Less for a later neighbour, and for one of another density.
    std::uint16_t weight;   ///< The contact times the squared Jaccard weight.
  };

  /// Calls `visit(other, tie)` for each listed neighbour.
  template <class Visit>
  void for_each_tie(Index vertex, Visit visit) const {
    for (std::size_t at = 0; at < lists_.k; ++at) {
      if (lists_[vertex][at] != kNone) visit(lists_[vertex][at], ties_[vertex * lists_.k + at]);
    }
  }

  Grouping stacks() const { return number_by_distances(heads_, lists_, radii_, run_); }

  /// Each point follows its strongest tie to a denser point among the first 60% of its list.
  Grouping basins() const {
    Buffer<Index> uphill(lists_.size);
    run_.for_each(lists_.size, row_grain(lists_.k), [&](std::size_t at) {
      const auto vertex = static_cast<Index>(at);
      uphill[vertex] = heads_[vertex] != vertex ? heads_[vertex] : step_uphill(vertex);
    });
    for (std::atomic<bool> moved{true}; moved.exchange(false);) {
      const Buffer<Index> before = uphill;
      run_.for_each(lists_.size, kLightGrain, [&](std::size_t vertex) {
        uphill[vertex] = before[before[before[before[vertex]]]];
        if (uphill[vertex] != before[vertex] && !moved.load(std::memory_order_relaxed))
          moved = true;
      });
    }
    return number_by_distances(std::move(uphill), lists_, radii_, run_);
  }

 private:
  static constexpr double kTieUnit = 1 << 14;

  Index step_uphill(Index vertex) const {
    // Equal radii, as on a lattice, go by a hash: going by order would make basins of whole lines.
    const auto tie_break = [&](Index some) { return scramble(lists_.rank(some)); };
    Index best = vertex;
    std::uint16_t strongest = 0;
    for (std::size_t at = 0; at < divide_up(3 * lists_.k, 5); ++at) {
      if (lists_[vertex][at] == kNone) continue;
      const Index other = heads_[lists_[vertex][at]];
      const bool is_denser = radii_[other] != radii_[vertex] ? radii_[other] < radii_[vertex]
                                                             : tie_break(other) < tie_break(vertex);
      const std::uint16_t tie = is_denser ? ties_[vertex * lists_.k + at].weight : 0;
      best = tie > strongest ? other : best;
      strongest = std::max(strongest, tie);
    }
    return best;
  }

  void measure_spreads() {
    run_.for_each(lists_.size, row_grain(lists_.k), [&](std::size_t vertex) {
      const std::size_t count = listed_count(lists_, vertex);
      const std::size_t first = lists_.copies(vertex);
      double product = 1;
      const double per_last = first < count ? 1 / listed_distance(lists_, vertex, count - 1) : 0;
      for (std::size_t at = first; at + 1 < count; ++at)
        product *= std::clamp(listed_distance(lists_, vertex, at) * per_last, 1e-6, 1.0);
      const double mean =
          first + 1 < count ? -std::log(product) / static_cast<double>(count - 1 - first) : 0.5;
      spreads_[vertex] = static_cast<float>(std::round(kLogUnit * mean));
    });
  }

  /// Merged copies are missing from the lists, so the radius shrinks to what it would be with them.
  void count_copies_as_density() {
    std::vector<double> rows(lists_.size);
    for (std::size_t row = 0; row < lists_.rows; ++row) ++rows[lists_.vertex(row)];
    const double spread = std::accumulate(spreads_.begin(), spreads_.end(), 0.0) / kLogUnit /
                          static_cast<double>(lists_.size);
    run_.for_each(lists_.size, row_grain(lists_.k), [&](std::size_t vertex) {
      const std::size_t count = listed_count(lists_, vertex) / 4;
      double nearby = rows[vertex];
      for (std::size_t at = 0; at < count; ++at) nearby += rows[lists_[vertex][at]];
      radii_[vertex] /= std::pow(nearby / static_cast<double>(count + 1), std::min(spread, 1.0));
    });
  }

  /// A stack that fills its own lists is taken to be as dense as the densest other point.
  void take_logarithms() {
    double least = kInfinity;
    for (const double radius : radii_) least = radius > 0 ? std::min(least, radius) : least;
    if (least == kInfinity) least = 1;
    run_.for_each(lists_.size, kLightGrain, [&](std::size_t vertex) {
      radii_[vertex] = std::max(radii_[vertex], least);
      log_radii_[vertex] = static_cast<float>(
          std::round(kLogUnit * std::log(std::min(radii_[vertex] / least, 1e300))));
    });
  }

  void weigh_ties() {
    const Weigher jaccard(lists_, Weight::jaccard, run_);
    std::vector<double> by_position(lists_.k);
    for (std::size_t at = 0; at < lists_.k; ++at)
      by_position[at] = kTieUnit / std::sqrt(static_cast<double>(at + 1));
    const auto whole = [](double value) {
      return static_cast<std::uint16_t>(1 + static_cast<int>(value));
    };
    for_each_vertex(lists_, run_, "weighing pairs", [&](Index vertex, ListMatcher<>& matcher) {
      const Index* list = lists_[vertex];
      const double own = radii_[vertex];
      for (std::size_t at = 0; at < lists_.k; ++at) {
        if (list[at] == kNone) continue;
        const double contact =
            by_position[at] * (std::min(own, radii_[list[at]]) / std::max(own, radii_[list[at]]));
        const double shared = jaccard(vertex, list[at], matcher.overlap(vertex, list[at]));
        ties_[vertex * lists_.k + at] = {whole(contact), whole(contact * shared * shared)};
      }
    });
  }

  const Lists& lists_;
  const Buffer<Index>& heads_;
  Run& run_;
  Buffer<double> radii_;
  Buffer<float> log_radii_, spreads_;
  Buffer<Tie> ties_;
};

}  // namespace nnclust::detail
