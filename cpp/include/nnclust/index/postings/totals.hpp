// Bounds on each row's total and largest distance to a set of sparse rows, from an inverted index.
#pragma once

#include <algorithm>
#include <nnclust/index/postings/lists.hpp>
#include <nnclust/index/totals.hpp>
#include <vector>

namespace nnclust::detail {

template <class Policy>
std::vector<DistanceBounds> totals_in_postings(const SparseSpace& space, CountedRows set,
                                               Run& run) {
  PostingLists<Policy> lists(space, set.rows, set.size);
  lists.fill(set.rows, run);
  const double scale =
      Policy::kHasStrangers ? 1 : unit_scale(Policy::size(space.row(set.rows[set.size / 2])));
  std::vector<double> sizes(set.size), squares(set.size);
  for (std::size_t point = 0; point < set.size; ++point) {
    const SparseRow& row = space.row(set.rows[point]);
    sizes[point] = Policy::size(row) * scale;
    squares[point] = row.squares / row.scale / row.scale;
  }

  struct Scratch {
    Buffer<float> scores;
    std::vector<DenseTerm> common;
    std::vector<Term> rare;
  };
  std::vector<DistanceBounds> bounds(set.size);
  const auto bound = [&](std::size_t own, Scratch& scratch) {
    scratch.scores.assign(set.size + kMaxLanes, kUnmet);
    scratch.common.clear();
    scratch.rare.clear();
    space.for_each_weight<Policy>(set.rows[own], [&](std::uint32_t term, float weight) {
      lists.file(term, weight, scratch.common, scratch.rare);
    });
    lists.add_scores(scratch.common, scratch.rare, scratch.scores.data());

    // Rows with no common column often tie for farthest, which no bound could settle. Of them, the
    // largest is the farthest.
    const ScoreError error = space.score_error(set.rows[own], scale);
    double total = 0, most_squares = -1;
    float most = 0;
    std::size_t largest_unmet = own;
    for (std::size_t other = 0; other < set.size; ++other) {
      if (other == own) continue;
      const float score = scratch.scores[other];
      const Interval interval = Policy::bounds(score, sizes[own], sizes[other], error);
      total += set.counts[other] * Policy::from_bounds(std::max(interval.lower, 0.0F));
      const bool is_plain =
          is_unmet(score) && (Policy::kHasStrangers || is_safe_sum(squares[other]));
      most = std::max(most, is_plain ? 0 : interval.upper);
      if (is_plain && squares[other] > most_squares) {
        most_squares = squares[other];
        largest_unmet = other;
      }
    }
    const double farthest = std::max(Policy::from_bounds(most) / scale,
                                     space.distance(set.rows[own], set.rows[largest_unmet]));
    bounds[own] = {total / scale, std::min(farthest, space.traits().largest_distance)};
  };
  run.for_each_with(set.size, row_grain(set.size), [] { return Scratch(); }, bound);
  return bounds;
}

}  // namespace nnclust::detail
