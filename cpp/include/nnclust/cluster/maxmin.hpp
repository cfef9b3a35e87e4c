// Diverse picks: again and again, the row that is farthest from its nearest pick.
#pragma once

#include <algorithm>
#include <array>
#include <nnclust/cluster/api/by_distance.hpp>
#include <nnclust/neighbors/searcher.hpp>
#include <queue>
#include <vector>

namespace nnclust {
namespace detail {

/// A row's gap to its nearest pick only shrinks, so an old one is a bound. Each round brings just
/// the rows with the widest bounds up to date, and picks among them until a row left out could win.
class MaxMinPicker {
 public:
  MaxMinPicker(const Searcher& searcher, Run& run)
      : searcher_(searcher),
        space_(*searcher.space),
        run_(run),
        ranks_(places_in(sort_rows(space_, run), run)),
        gaps_(space_.size(), kInfinity),
        picks_seen_(space_.size(), 0) {}

  std::vector<Index> pick(std::size_t count, std::vector<Index> first) && {
    picks_ = std::move(first);
    if (picks_.empty())
      picks_.push_back(
          static_cast<Index>(std::find(ranks_.begin(), ranks_.end(), 0) - ranks_.begin()));
    for (const Index row : picks_) {
      if (std::exchange(gaps_[row], kPicked) == kPicked) reject("first names row ", row, " twice");
    }
    run_.begin_stage("picking");
    while (picks_.size() < count) {
      run_.set_done(picks_.size(), count);
      run_.within_stage([&] { pick_a_round(count); });
    }
    run_.end_stage();
    return std::move(picks_);
  }

 private:
  static constexpr double kPicked = -1;
  /// Rough nanoseconds that an index spends on a query, and the queries that repay building it.
  static constexpr std::size_t kQueryCost = 200, kFewestQueries = 64;

  /// The wider gap, and then the earlier row in tie order, is the greater.
  using Claim = std::pair<double, Index>;

  struct GapWriter final : Collector {
    double* gaps = nullptr;
    void collect(Query query, const Index* /*points*/, const double* distances,
                 std::size_t count) override {
      if (count > 0) gaps[query.row] = distances[0];
    }
  };

  Claim claim_of(std::size_t row) const { return {gaps_[row], -ranks_[row]}; }

  /// A claim that about `count` rows reach.
  Claim floor_for(std::size_t count) const {
    constexpr std::size_t kDrawsAbove = 32;
    const Claim lowest{0, -INT32_MAX};
    const std::size_t draws = kDrawsAbove * gaps_.size() / count;
    if (draws <= 2 * kDrawsAbove) return lowest;
    std::vector<Claim> claims(draws);
    for (std::size_t draw = 0; draw < draws; ++draw)
      claims[draw] = claim_of(spread_sample(draw, draws, gaps_.size()));
    std::partial_sort(claims.begin(), claims.begin() + kDrawsAbove, claims.end(), std::greater<>());
    return std::max(lowest, claims[kDrawsAbove - 1]);
  }

  std::size_t unseen(Index row) const { return picks_.size() - picks_seen_[row]; }

  /// Stops early once the gap is below `least`.
  void measure(Index row, double least) {
    constexpr std::size_t kBatch = 32;
    double distances[kBatch];
    while (unseen(row) > 0 && gaps_[row] >= least) {
      const std::size_t count = std::min(kBatch, unseen(row));
      space_.distances(row, &picks_[picks_seen_[row]], count, distances);
      double gap = gaps_[row];
      for (std::size_t i = 0; i < count; ++i) gap = std::min(gap, distances[i]);
      gaps_[row] = gap;
      picks_seen_[row] += static_cast<Index>(count);
    }
  }

  void search(const Buffer<Index>& rows) {
    std::size_t most = 0;
    for (const Index row : rows) most = std::max(most, unseen(row));
    Buffer<Index> latest(picks_.end() - static_cast<std::ptrdiff_t>(most), picks_.end());
    const auto index =
        searcher_.build(Points(space_, std::move(latest)), {searcher_.options.method, 1}, run_);
    GapWriter writer;
    writer.gaps = gaps_.data();
    find_nearest(*index, {space_,
                          rows.data(),
                          rows.size(),
                          index->points(),
                          1,
                          {kInfinity, gaps_.data()},
                          writer,
                          run_});
    for (const Index row : rows) picks_seen_[row] = static_cast<Index>(picks_.size());
  }

  /// The rows whose exact claims reach the floor. Rows that are about as far behind share an index.
  Buffer<Index> candidates_above(Claim floor) {
    const Space::Traits& traits = space_.traits();
    Buffer<Index> rows;
    std::array<Buffer<Index>, 12> behind;
    for (Index row = 0; row < static_cast<Index>(gaps_.size()); ++row) {
      if (gaps_[row] < floor.first || claim_of(row) < floor) continue;
      rows.push_back(row);
      // A search lists no strangers, which matter to an empty row and to one farther than they are.
      const bool may_search = !traits.has_strangers || (gaps_[row] <= 1 && !space_.is_empty(row));
      if (may_search && traits.has_triangle_inequality && unseen(row) * traits.cost > kQueryCost)
        behind[bit_width(unseen(row) / 64) / 3].push_back(row);
    }
    for (const Buffer<Index>& group : behind) {
      if (group.size() >= kFewestQueries) search(group);
    }
    run_.for_each(rows.size(), row_grain(std::max(kQueryCost, traits.cost)),
                  [&](std::size_t i) { measure(rows[i], floor.first); });
    rows.erase(
        std::remove_if(rows.begin(), rows.end(), [&](Index row) { return claim_of(row) < floor; }),
        rows.end());
    return rows;
  }

  void pick_a_round(std::size_t count) {
    // More candidates make fewer passes over the rows, but one thread measures them against each
    // pick.
    const std::size_t wanted =
        std::max(gaps_.size() / 128, std::clamp<std::size_t>(picks_.size(), 256, 2048));
    Claim floor;
    Buffer<Index> rows;
    for (reached_ = std::max(wanted, reached_ / 2);; reached_ *= 2) {
      rows = candidates_above(floor = floor_for(reached_));
      if (2 * rows.size() >= wanted || reached_ >= gaps_.size()) break;
    }
    const auto weaker = [&](Index a, Index b) { return claim_of(a) < claim_of(b); };
    if (rows.size() > wanted) {
      const auto last = rows.end() - static_cast<std::ptrdiff_t>(wanted);
      std::nth_element(rows.begin(), last, rows.end(), weaker);
      floor = claim_of(*last);
      rows.erase(rows.begin(), last);
    }
    std::priority_queue<std::pair<Claim, Index>> queue;
    for (const Index row : rows) queue.emplace(claim_of(row), row);
    while (!queue.empty() && picks_.size() < count) {
      const Index row = queue.top().second;
      queue.pop();
      if (unseen(row) > 0) {
        measure(row, floor.first);
        if (claim_of(row) >= floor) queue.emplace(claim_of(row), row);
      } else {
        picks_.push_back(row);
        gaps_[row] = kPicked;
        run_.poll();
      }
    }
  }

  const Searcher& searcher_;
  const Space& space_;
  Run& run_;
  Buffer<Index> ranks_;
  Buffer<double> gaps_;  ///< To the nearest of the picks seen.
  Buffer<Index> picks_seen_;
  std::vector<Index> picks_;
  std::size_t reached_ = 0;  ///< How many bounds the last round had to look at.
};

}  // namespace detail

template <class Input>
std::vector<Index> maxmin(const Input& input, Index n_picks, const std::vector<Index>& first,
                          const SearchOptions& options) {
  using namespace detail;
  require_at_least("n_picks", n_picks,
                   std::max<std::int64_t>(1, static_cast<std::int64_t>(first.size())));
  Run run(options);
  const Searcher searcher = searcher_over(input, options, run);
  const auto rows = static_cast<Index>(searcher.space->size());
  require_every_pair(*searcher.space);
  searcher.space->require_symmetry(run);
  if (n_picks > rows)
    reject_option("n_picks", n_picks, " is more than the ", rows, " rows; ask for fewer");
  for (const Index row : first) {
    if (row < 0 || row >= rows) reject_option("first", row, " is not a row; use 0 to ", rows - 1);
  }
  return MaxMinPicker(searcher, run).pick(n_picks, first);
}

}  // namespace nnclust
