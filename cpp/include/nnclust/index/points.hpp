// The distinct rows, which are what an index holds: a stack of copies costs no more than one row.
#pragma once

#include <cassert>
#include <nnclust/spaces/coordinate_rows.hpp>
#include <numeric>

namespace nnclust::detail {

inline Buffer<Index> counting(Range range) {
  Buffer<Index> numbers(range.size());
  std::iota(numbers.begin(), numbers.end(), static_cast<Index>(range.begin));
  return numbers;
}
inline Buffer<Index> counting(std::size_t count) { return counting(Range{0, count}); }

/// `std::shuffle` differs between standard libraries.
inline Buffer<Index> shuffled(Buffer<Index> items, std::uint64_t salt) {
  for (std::size_t last = items.size(); last > 1; --last)
    std::swap(items[last - 1], items[scramble(salt + last) % last]);
  return items;
}

/// Points start in tie order. An index calls `arrange`, once, to put them in its own.
class Points {
 public:
  /// From a stretch of `sort_rows`.
  Points(const Space& space, const Keyed* order, std::size_t count, Run& run)
      : space_(&space), rows_(count) {
    std::atomic<bool> any_repeats{false};
    run.for_each(count, 4 * kLightGrain, [&](std::size_t at) {
      rows_[at] = order[at].item;
      if (at > 0 && order[at].repeats && !any_repeats.load(std::memory_order_relaxed))
        any_repeats = true;
    });
    if (!any_repeats) return;

    sorted_ = rows_;
    stack_starts_.resize(count + 1);
    std::size_t distinct = 0;
    for (std::size_t at = 0; at < count; ++at) {
      rows_[distinct] = sorted_[at];
      stack_starts_[distinct] = static_cast<Index>(at);
      distinct += at > 0 && order[at].repeats ? 0 : 1;
    }
    rows_.resize(distinct);
    stack_starts_.resize(distinct + 1);
    stack_starts_[distinct] = static_cast<Index>(count);
  }

  Points(const Space& space, Run& run)
      : Points(space, sort_rows(space, run).data(), space.size(), run) {}

  /// Some rows, taken as distinct and in tie order.
  Points(const Space& space, Buffer<Index> rows) : space_(&space), rows_(std::move(rows)) {}

  const Space& space() const { return *space_; }
  std::size_t size() const { return rows_.size(); }
  bool has_copies() const { return !sorted_.empty(); }

  /// The first of its copies.
  Index row(std::size_t point) const { return rows_[point]; }
  const Index* rows() const { return rows_.data(); }

  /// Each point's place in tie order.
  const Index* ranks() const {
    assert(is_arranged());
    return ranks_.data();
  }

  /// How many rows the point stands for.
  Index count(std::size_t point) const {
    return has_copies() ? stack_starts_[ranks()[point] + 1] - stack_starts_[ranks()[point]] : 1;
  }

  /// Calls `visit(row, its point, how many copies of it come earlier)`, in parallel.
  template <class Visit>
  void for_each_row(Run& run, Visit visit) const {
    run.for_each(size(), kLightGrain, [&](std::size_t point) {
      const Index* rows = has_copies() ? &sorted_[stack_starts_[ranks()[point]]] : &rows_[point];
      for (Index nth = 0, copies = count(point); nth < copies; ++nth) visit(rows[nth], point, nth);
    });
  }

  /// The first few thousand points in tie order.
  const Buffer<Index>& earliest() const { return earliest_; }

  bool is_arranged() const { return !ranks_.empty(); }

  /// Point p becomes the point that was `order[p]`.
  void arrange(Buffer<Index> order, Run& run) {
    assert(!is_arranged() && order.size() == size());
    Buffer<Index> rows(size());
    earliest_.resize(std::min(size(), kEarliest));
    run.for_each(size(), kLightGrain, [&](std::size_t point) {
      const std::size_t rank = order[point];
      rows[point] = rows_[rank];
      if (rank < kEarliest) earliest_[rank] = static_cast<Index>(point);
    });
    rows_ = std::move(rows);
    ranks_ = std::move(order);
  }

  /// As they were before `arrange`.
  Points in_tie_order() const {
    Points before = *this;
    for (std::size_t point = 0; point < size(); ++point)
      before.rows_[ranks()[point]] = rows_[point];
    before.ranks_.clear();
    return before;
  }

 private:
  static constexpr std::size_t kEarliest = 4096;

  const Space* space_;
  Buffer<Index> rows_;
  Buffer<Index> ranks_, earliest_;
  Buffer<Index> sorted_;        ///< Every row in tie order; empty if there are no copies.
  Buffer<Index> stack_starts_;  ///< By rank, where a point's copies start in `sorted_`.
};

/// Without the rows of weight 0, if there are weights.
inline Points weighed_points(const Space& space, const std::vector<double>& weights, Run& run) {
  Buffer<Keyed> order = sort_rows(space, run);
  if (!weights.empty() && weights.size() != order.size())
    reject("there must be a weight for each row");
  std::size_t kept = weights.empty() ? order.size() : 0;
  bool repeats_kept = false;
  for (std::size_t at = 0; at < weights.size(); ++at) {
    order[at].repeats = repeats_kept = repeats_kept && order[at].repeats;
    if (weights[order[at].item] == 0) continue;
    order[kept++] = order[at];
    repeats_kept = true;
  }
  return {space, order.data(), kept, run};
}

}  // namespace nnclust::detail
