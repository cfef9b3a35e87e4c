// Diverse picks: again and again, the row that is farthest from its nearest pick.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/searcher.hpp>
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
        ranks_(space_.size()),
        gaps_(space_.size(), kInfinity),
        rounds_seen_(space_.size(), 0) {
    const Buffer<Keyed> order = sort_rows(space_, run);
    run.for_each(order.size(), kLightGrain,
                 [&](std::size_t at) { ranks_[order[at].item] = static_cast<Index>(at); });
  }

  std::vector<Index> pick(std::size_t count, std::vector<Index> picks) {
    if (picks.empty())
      picks.push_back(
          static_cast<Index>(std::find(ranks_.begin(), ranks_.end(), 0) - ranks_.begin()));
    for (const Index row : picks) {
      if (std::exchange(gaps_[row], kPicked) == kPicked) reject("first names row ", row, " twice");
    }
    rounds_.push_back({{picks.begin(), picks.end()}, nullptr});
    run_.begin_stage("picking");
    while (picks.size() < count) {
      run_.set_done(picks.size(), count);
      Buffer<Index> more =
          pick_a_round(std::clamp<std::size_t>(picks.size(), kFewestCandidates, kMostCandidates),
                       count - picks.size());
      picks.insert(picks.end(), more.begin(), more.end());
      rounds_.push_back({std::move(more), nullptr});
    }
    run_.end_stage();
    return picks;
  }

 private:
  static constexpr double kPicked = -1;
  /// More candidates make fewer rounds, but one thread measures them against each new pick.
  static constexpr std::size_t kFewestCandidates = 256, kMostCandidates = 2048;
  /// Rough nanoseconds that an index spends on a query, and so what it must save.
  static constexpr std::size_t kQueryCost = 400;

  /// The wider gap, and then the earlier row in tie order, is the greater.
  using Claim = std::pair<double, Index>;

  struct Round {
    Buffer<Index> picks;
    std::unique_ptr<RowIndex> index;
  };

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

  double gap_to(Index row, const Index* picks, std::size_t count) const {
    constexpr std::size_t kBatch = 64;
    double distances[kBatch];
    double gap = gaps_[row];
    for (std::size_t first = 0; first < count; first += kBatch) {
      const std::size_t size = std::min(kBatch, count - first);
      space_.distances(row, picks + first, size, distances);
      for (std::size_t i = 0; i < size; ++i) gap = std::min(gap, distances[i]);
    }
    return gap;
  }

  void meet(Round& round, Buffer<Index>& rows) {
    const std::size_t cost = round.picks.size() * space_.traits().cost;
    // A search lists no strangers, which matter to an empty row and to one farther than they are.
    const auto may_search = [&](Index row) {
      return !space_.traits().has_strangers || (gaps_[row] <= 1 && !space_.is_empty(row));
    };
    const bool pays = cost > kQueryCost && rows.size() >= kFewestCandidates / 4;
    const std::size_t searched =
        pays ? std::partition(rows.begin(), rows.end(), may_search) - rows.begin() : 0;
    run_.for_each(rows.size() - searched, row_grain(cost), [&](std::size_t i) {
      gaps_[rows[searched + i]] =
          gap_to(rows[searched + i], round.picks.data(), round.picks.size());
    });
    if (searched == 0) return;
    if (round.index == nullptr)
      round.index =
          searcher_.build(Points(space_, round.picks), {searcher_.options.method, 1, true}, run_);
    GapWriter writer;
    writer.gaps = gaps_.data();
    run_.within_stage([&] {
      round.index->search({space_,
                           rows.data(),
                           searched,
                           round.index->points(),
                           1,
                           {kInfinity, gaps_.data()},
                           writer,
                           run_});
    });
  }

  /// The rows whose exact claims reach the floor.
  Buffer<Index> candidates_above(Claim floor) {
    std::vector<Buffer<Index>> due(rounds_.size() + 1);
    for (Index row = 0; row < static_cast<Index>(gaps_.size()); ++row) {
      if (gaps_[row] >= floor.first && claim_of(row) >= floor)
        due[rounds_seen_[row]].push_back(row);
    }
    for (std::size_t round = 0; round < rounds_.size(); ++round) {
      Buffer<Index> rows = std::move(due[round]);
      if (!rows.empty()) meet(rounds_[round], rows);
      for (const Index row : rows) {
        ++rounds_seen_[row];
        if (claim_of(row) >= floor) due[round + 1].push_back(row);
      }
    }
    return std::move(due.back());
  }

  Buffer<Index> pick_a_round(std::size_t wanted, std::size_t most) {
    Claim floor;
    Buffer<Index> rows, picks;
    for (reached_ = std::max(wanted, reached_ / 2);; reached_ *= 2) {
      rows = candidates_above(floor = floor_for(reached_));
      if (2 * rows.size() >= wanted || reached_ >= gaps_.size()) break;
    }
    struct Candidate {
      Claim claim;
      Index row;
      std::size_t picks_seen;
      bool operator<(const Candidate& other) const { return claim < other.claim; }
    };
    std::vector<Candidate> heap;
    for (const Index row : rows) heap.push_back({claim_of(row), row, 0});
    if (heap.size() > wanted) {
      const auto last = heap.end() - static_cast<std::ptrdiff_t>(wanted);
      std::nth_element(heap.begin(), last, heap.end());
      floor = last->claim;
      heap.erase(heap.begin(), last);
    }
    std::make_heap(heap.begin(), heap.end());
    while (!heap.empty() && heap.front().claim >= floor && picks.size() < most) {
      std::pop_heap(heap.begin(), heap.end());
      Candidate& best = heap.back();
      if (best.picks_seen == picks.size()) {
        picks.push_back(best.row);
        gaps_[best.row] = kPicked;
        heap.pop_back();
        run_.poll();
        continue;
      }
      gaps_[best.row] = gap_to(best.row, &picks[best.picks_seen], picks.size() - best.picks_seen);
      best = {claim_of(best.row), best.row, picks.size()};
      std::push_heap(heap.begin(), heap.end());
    }
    return picks;
  }

  const Searcher& searcher_;
  const Space& space_;
  Run& run_;
  Buffer<Index> ranks_;
  Buffer<double> gaps_;  ///< To the nearest pick of the rounds seen, or less.
  Buffer<Index> rounds_seen_;
  std::vector<Round> rounds_;
  std::size_t reached_ = 0;  ///< How many bounds the last round had to look at.
};

}  // namespace detail

/// The rows of `n_picks` picks, in the order picked. They start with `first`, or else with the
/// first row in tie order. `input` must give any pair's distance.
template <class Input>
std::vector<Index> maxmin(const Input& input, Index n_picks, const std::vector<Index>& first = {},
                          const SearchOptions& options = {}) {
  using namespace detail;
  require_at_least("n_picks", n_picks,
                   std::max<std::int64_t>(1, static_cast<std::int64_t>(first.size())));
  Run run(options);
  const Searcher searcher = searcher_over(input, options, run);
  const auto rows = static_cast<Index>(searcher.space->size());
  require_every_pair(*searcher.space);
  searcher.space->require_symmetry(run);
  if (n_picks > rows)
    reject("n_picks=", n_picks, " is more than the ", rows, " rows; ask for fewer");
  for (const Index row : first) {
    if (row < 0 || row >= rows) reject("first=", row, " is not a row; use 0 to ", rows - 1);
  }
  return MaxMinPicker(searcher, run).pick(n_picks, first);
}

}  // namespace nnclust
