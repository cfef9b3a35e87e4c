// Turns any method's candidates into exactly the pairs within a radius.
#pragma once

#include <nnclust/index/search.hpp>
#include <vector>

namespace nnclust::detail {

/// Between coordinates, a length below `inner` is surely within a radius, and one above `outer` is
/// surely not.
struct Shell {
  double inner, outer;

  explicit Shell(const RadiusSearch& search)
      : Shell(search.from, search.points.space(), search.reach.of_all) {}

  Shell(const Space& from, const Space& to, double radius) {
    const double length = from.length(radius);
    const double slack = 2 * std::max(from.traits().slack, to.traits().slack);
    inner = std::max(0.0, length * (1 - 1e-9) - slack);
    outer = length * (1 + 1e-9) + slack;
  }
};

/// One for each thread.
class PairFilter {
 public:
  explicit PairFilter(const RadiusSearch& search) : search_(search), pairs_(2 * kBatch) {}

  /// For a pair that is surely within the radius.
  void accept(Index query, Index point) { accept_each(query, point, 1); }

  /// Likewise for point `first + i`, for each bit i of `mask`.
  void accept_each(Index query, Index first, std::uint64_t mask) {
    Pair* next = &pairs_[size_];
    for (; mask != 0; mask &= mask - 1) *next++ = {query, first + lowest_one(mask)};
    size_ = next - pairs_.data();
    if (size_ + 64 >= kept_ + kBatch) hand_on();
  }

  /// Likewise for each of `queries`.
  void accept_marked(Range queries, Range points, const Marks& marks) {
    if (search_.is_join() && search_.collector.collect_marked(queries, points, marks)) return;
    for (std::size_t i = 0; i < queries.size(); ++i)
      accept_each(static_cast<Index>(queries.begin + i), static_cast<Index>(points.begin),
                  marks[i]);
  }

  /// For one that its distance must decide. It pays to bring a query's points together.
  void check(Index query, Index point) {
    if (query != query_ || doubtful_.size() == kMeasuredAtOnce) measure();
    query_ = query;
    doubtful_.push_back(point);
  }

  void add(Index query, Index point, bool is_sure) {
    is_sure ? accept(query, point) : check(query, point);
  }

  /// Brings the collector up to date, so that it knows what is settled.
  void flush() {
    measure();
    hand_on();
  }

  /// The last call.
  void finish() {
    flush();
    pairs_.resize(kept_);
    search_.collector.keep(std::move(pairs_));
  }

 private:
  static constexpr std::size_t kBatch = 2048;
  static constexpr std::size_t kMostKept = 1 << 19;  ///< At once; enough for huge pages.
  static constexpr std::size_t kMeasuredAtOnce = 256;

  void measure() {
    if (doubtful_.empty()) return;
    Index rows[kMeasuredAtOnce];
    double distances[kMeasuredAtOnce];
    for (std::size_t i = 0; i < doubtful_.size(); ++i) rows[i] = search_.points.row(doubtful_[i]);
    search_.from.distances(search_.rows[query_], rows, doubtful_.size(), distances);
    for (std::size_t i = 0; i < doubtful_.size(); ++i) {
      if (distances[i] <= search_.reach.of_all) accept(query_, doubtful_[i]);
    }
    doubtful_.clear();
  }

  void hand_on() {
    if (size_ == kept_) return;
    for (std::size_t at = kept_; !search_.is_join() && at < size_; ++at)
      pairs_[at].a = search_.rows[pairs_[at].a];
    Pair* const first = pairs_.data();
    size_ = kept_ = search_.collector.collect(first + kept_, first + size_) - first;
    if (kept_ + kBatch <= pairs_.size()) return;
    Buffer<Pair> full = std::exchange(pairs_, Buffer<Pair>(std::min(2 * pairs_.size(), kMostKept)));
    full.resize(kept_);
    search_.collector.keep(std::move(full));
    size_ = kept_ = 0;
  }

  const RadiusSearch& search_;
  Buffer<Pair> pairs_;  ///< Those to keep, and then those that the collector has yet to see.
  std::size_t kept_ = 0, size_ = 0;
  Index query_ = kNone;
  std::vector<Index> doubtful_;
};

/// Calls `find(range, filter)` for ranges that cover `count`, in parallel.
template <class Find>
void filter_pairs(const RadiusSearch& search, std::size_t count, std::size_t grain, Find find,
                  const char* stage = kSearchStage) {
  const auto worker = [&](Run::Ranges& ranges) {
    PairFilter filter(search);
    while (const Range range = ranges.next()) find(range, filter);
    filter.finish();
  };
  search.run.share(count, grain, worker, stage);
}

}  // namespace nnclust::detail
