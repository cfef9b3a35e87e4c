// The candidates still in the running for each query, when distances are known only within bounds.
#pragma once

#include <algorithm>
#include <atomic>
#include <nnclust/core/floats.hpp>
#include <nnclust/index/ranker.hpp>
#include <vector>

namespace nnclust::detail {

/// How many tied candidates cost a query half as much as a scan, which measures every point but
/// need not shortlist any.
inline std::size_t tie_budget_for(const Search& search) {
  constexpr std::size_t kShortlistingCost = 100;  // in the unit of a space's cost
  const std::size_t cost = search.from.traits().cost;
  return search.points.size() * cost / (2 * (cost + kShortlistingCost)) + 8 * search.width;
}

class Shortlists {
 public:
  /// What one thread needs to work on shortlists.
  struct Scratch {
    explicit Scratch(const Search& search) : ranker(search) {}
    Ranker ranker;
    std::vector<float> uppers;
    std::vector<Index> points;
  };

  /// A query that has had to measure over `tie_budget` tied candidates gives up, and is scanned.
  NNCLUST_NOINLINE Shortlists(std::size_t count, std::size_t width,
                              std::size_t tie_budget = SIZE_MAX)
      : width_(width), capacity_(2 * width + 8), tie_budget_(tie_budget) {
    require_memory(static_cast<double>(count * sizeof(Candidate)) * static_cast<double>(capacity_),
                   "lower k", "searching ", count, " rows for k=", width - 1, " neighbours");
    heads_ = Buffer<Head>(count);
    candidates_.resize(count * capacity_);
  }

  void open(std::size_t slot, Index query, float limit) {
    Head& head = heads_[slot];
    head.limit.store(limit, std::memory_order_relaxed);
    head.is_locked.store(false, std::memory_order_relaxed);
    head.is_doubtful = false;
    head.size = head.measured = 0;
    head.query = query;
  }

  /// Opens a slot for every query. `limit_of(distance)` converts a query's reach.
  template <class LimitOf>
  void open_all(const Search& search, LimitOf limit_of) {
    search.run.for_each(search.queries, kLightGrain, [&](std::size_t query) {
      open(query, static_cast<Index>(query),
           search.reach.is_limited() ? limit_of(search.reach_of(query)) : kNoLimit);
    });
  }

  /// A candidate whose lower bound is above this cannot be in the list.
  float limit(std::size_t slot) const { return heads_[slot].limit.load(std::memory_order_relaxed); }

  bool has_given_up(std::size_t slot) const { return heads_[slot].measured > tie_budget_; }

  /// For a caller who knows that `width` points lie within `limit`.
  void restrict(std::size_t slot, float limit) {
    heads_[slot].limit.store(std::min(limit, this->limit(slot)), std::memory_order_relaxed);
  }

  void offer(std::size_t slot, Candidate candidate, Scratch& scratch) {
    Head& head = heads_[slot];
    candidates_[slot * capacity_ + head.size++] = candidate;
    if (head.size < capacity_) return;
    tighten(slot, scratch);
    if (head.size > (capacity_ + width_) / 2) break_ties(slot, scratch);
  }

  /// As `offer`, while other threads may be offering to the same slot.
  void offer_shared(std::size_t slot, Candidate candidate, Scratch& scratch) {
    struct Unlock {
      std::atomic<bool>& flag;
      ~Unlock() { flag.store(false, std::memory_order_release); }
    };
    std::atomic<bool>& flag = heads_[slot].is_locked;
    while (flag.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    const Unlock unlock{flag};
    // A metric that threw may have left the list full.
    if (heads_[slot].size < capacity_) offer(slot, candidate, scratch);
  }

  /// Lowers the limit to about the `width`-th upper bound, and drops what then lies beyond it.
  NNCLUST_NOINLINE void tighten(std::size_t slot, Scratch& scratch) {
    Head& head = heads_[slot];
    Candidate* list = &candidates_[slot * capacity_];
    if (head.size >= width_) restrict(slot, cutoff(list, head.size, scratch.uppers));
    const float bound = limit(slot);
    std::uint32_t kept = 0;
    for (std::size_t i = 0; i < head.size; ++i) {
      const Candidate candidate = list[i];
      list[kept] = candidate;
      kept += candidate.lower > bound ? 0 : 1;
    }
    head.size = kept;
  }

  /// Writes the query's list. `avoided_strangers` says that the method offered none.
  NNCLUST_NOINLINE void finish(std::size_t slot, bool avoided_strangers, Scratch& scratch) {
    tighten(slot, scratch);
    const Head& head = heads_[slot];
    Candidate* list = &candidates_[slot * capacity_];
    if (has_given_up(slot)) {
      if (!scratch.ranker.finish_among_earliest(head.query))
        scratch.ranker.finish_by_scan(head.query);
      return;
    }
    if (avoided_strangers) return scratch.ranker.finish_bounded(head.query, list, list + head.size);
    collect_points(list, head.size, scratch);
    scratch.ranker.finish_nearest(head.query, scratch.points.data(), head.size, head.is_doubtful);
  }

  void finish_all(const Search& search) {
    search.run.for_each_with(
        search.queries, row_grain(width_ * search.from.traits().cost),
        [&] { return Scratch(search); },
        [&](std::size_t slot, Scratch& scratch) {
          finish(slot, !search.from.traits().has_strangers, scratch);
        },
        "ranking neighbours");
  }

 private:
  struct Head {
    std::atomic<float> limit;
    std::atomic<bool> is_locked;
    bool is_doubtful;  ///< A stranger has helped to set the limit.
    std::uint32_t size;
    std::uint32_t measured;
    Index query;
  };

  /// A value with `width` upper bounds or a few more at or below it. Bisection counts without
  /// branching, which makes it several times faster than selection.
  float cutoff(const Candidate* list, std::size_t size, std::vector<float>& uppers) const {
    uppers.resize(size);
    float low = 0;
    float high = 0;
    float sum = 0;
    for (std::size_t i = 0; i < size; ++i) {
      uppers[i] = list[i].upper;
      high = std::max(high, uppers[i]);
      sum += uppers[i];
    }
    // The mean is a good first guess for the median, and its distance from the top a good stride.
    float guess = sum / static_cast<float>(size);
    float stride = (high - guess) / 2;
    for (int step = 0; step < 8; ++step, stride *= 1.5F) {
      std::uint32_t within = 0;
      for (const float upper : uppers) within += upper <= guess ? 1 : 0;
      if (within >= width_ && within <= width_ + width_ / 4) return guess;
      low = within < width_ ? guess : low;
      high = within < width_ ? high : guess;
      guess = std::max((low + high) / 2, high - 2 * stride);
    }
    if (low > high * 0.98F) return high;  // what is left between them is most likely tied
    std::nth_element(uppers.data(), &uppers[width_ - 1], uppers.data() + size);
    return uppers[width_ - 1];
  }

  static void collect_points(const Candidate* list, std::size_t size, Scratch& scratch) {
    scratch.points.resize(size);
    for (std::size_t i = 0; i < size; ++i) scratch.points[i] = list[i].point;
  }

  /// Too many candidates are too close to call, so exact distances decide.
  NNCLUST_NOINLINE void break_ties(std::size_t slot, Scratch& scratch) {
    Head& head = heads_[slot];
    Candidate* list = &candidates_[slot * capacity_];
    head.measured += head.size;
    if (has_given_up(slot)) {
      head.size = 0;
      return restrict(slot, -kNoLimit);
    }
    collect_points(list, head.size, scratch);
    const auto& best = scratch.ranker.rank(head.query, scratch.points.data(), head.size);
    head.is_doubtful = head.is_doubtful || scratch.ranker.met_stranger();
    scratch.points.resize(best.size());
    for (std::size_t i = 0; i < best.size(); ++i) scratch.points[i] = best[i].point;
    std::sort(scratch.points.begin(), scratch.points.end());
    const Candidate* end = std::remove_if(list, list + head.size, [&](const Candidate& candidate) {
      return !std::binary_search(scratch.points.begin(), scratch.points.end(), candidate.point);
    });
    head.size = static_cast<std::uint32_t>(end - list);
  }

  std::size_t width_, capacity_, tie_budget_;
  Buffer<Head> heads_;
  Buffer<Candidate> candidates_;
};

}  // namespace nnclust::detail
