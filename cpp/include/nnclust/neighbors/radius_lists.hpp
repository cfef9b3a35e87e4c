// Lays the pairs within a radius out as lists, nearest first.
#pragma once

#include <algorithm>
#include <nnclust/core/graph.hpp>
#include <nnclust/neighbors/radius_search.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

/// Orders one list at a time by distance, and then by rank. One for each thread.
class ListSorter {
 public:
  using Scored = Ranker::Scored;

  /// Buckets by distance leave little to compare.
  const Buffer<Scored>& sort(const Space& from, Index row, const Points& points, const Index* found,
                             std::size_t count) {
    rows_.resize(count);
    distances_.resize(count);
    sorted_.resize(count);
    if (count == 0) return sorted_;
    for (std::size_t i = 0; i < count; ++i) rows_[i] = points.row(found[i]);
    from.distances(row, rows_.data(), count, distances_.data());
    const auto [least, most] = std::minmax_element(distances_.begin(), distances_.end());
    const double per_distance = static_cast<double>(2 * count) / std::max(*most - *least, 1e-290);
    ends_.assign(2 * count + 2, 0);
    Index* buckets = rows_.data();
    for (std::size_t i = 0; i < count; ++i) {
      buckets[i] = static_cast<Index>((distances_[i] - *least) * per_distance);
      ++ends_[buckets[i] + 1];
    }
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    for (std::size_t i = 0; i < count; ++i)
      sorted_[ends_[buckets[i]]++] = {distances_[i], points.ranks()[found[i]], found[i]};
    if (!insertion_sort(sorted_.data(), sorted_.data() + count, std::less<>(), 8 * count))
      std::sort(sorted_.begin(), sorted_.end());
    return sorted_;
  }

 private:
  Buffer<Index> rows_, ends_;
  Buffer<double> distances_;
  Buffer<Scored> sorted_;
};

/// There is an owner for each list that is sorted: a point in a self-join, and otherwise a query.
class RadiusLists final : public PairCollector {
 public:
  /// Refuses at once what a sample shows to be too large.
  RadiusLists(const Space& from, const Points& points, const CopyNumbers& copies, double radius,
              Run& run)
      : PairCollector(static_cast<std::size_t>(std::min(memory_limit() / kBytesForAnEntry, 1e18))),
        from_(from),
        points_(points),
        copies_(copies),
        run_(run) {
    constexpr double kHitsAtTheLimit = 400;  // so that a fifth is four standard errors
    const std::size_t others = points.space().size();
    const double all = static_cast<double>(from.size()) * static_cast<double>(others);
    if (all * kBytesForAnEntry < memory_limit() || copies.size() < others) return;
    const auto draws =
        static_cast<std::size_t>(kHitsAtTheLimit * all * kBytesForAnEntry / memory_limit());
    std::atomic<std::size_t> hits{0};
    run.for_each(draws, row_grain(from.traits().cost), [&](std::size_t draw) {
      const auto row = static_cast<Index>(scramble(2 * draw) % from.size());
      if (from.distance(row, static_cast<Index>(scramble(2 * draw + 1) % others)) > radius) return;
      require_room(0.8 * all * static_cast<double>(++hits) / static_cast<double>(draws));
    });
  }

  /// After a self-join, each pair serves both of its points.
  Graph<double> lay_out(bool is_join) {
    is_join_ = is_join;
    gather(take_kept());
    Graph<double> out{Buffer<std::int64_t>(from_.size() + 1, 0), {}, {}};
    const std::int64_t itself = &from_ == &points_.space() ? 1 : 0;
    out.targets = itself == 0 ? points_.space().size() : 0;
    run_.for_each(owners(), 4096, [&](std::size_t owner) {
      std::int64_t size = starts_[owner + 1] - starts_[owner];
      for (auto at = starts_[owner]; copies_.firsts() != nullptr && at < starts_[owner + 1]; ++at)
        size += copies_.first(found_[at] + 1) - copies_.first(found_[at]) - 1;
      for_each_row(owner, [&](Index row) { out.starts[row + 1] = size - itself; });
    });
    std::partial_sum(out.starts.begin(), out.starts.end(), out.starts.begin());
    require_room(static_cast<double>(out.starts.back()));
    out.indices.resize(out.starts.back());
    out.weights.resize(out.starts.back());
    const auto worker = [&](Run::Ranges& ranges) {
      ListSorter sorter;
      while (const Range range = ranges.next()) {
        for (std::size_t owner = range.begin; owner < range.end; ++owner) write(owner, sorter, out);
      }
    };
    run_.share(owners(), row_grain(found_.size() / owners() * from_.traits().cost), worker,
               "ranking neighbours");
    return out;
  }

 private:
  static constexpr double kBytesForAnEntry = 16;  ///< In the result, and on the way to it.

  static void require_room(double entries) {
    require_memory(entries * kBytesForAnEntry, "lower max_distance", "the ",
                   static_cast<std::uint64_t>(entries), " or more pairs within that distance");
  }

  void overflow() override { require_room(memory_limit() / kBytesForAnEntry); }

  std::size_t owners() const { return is_join_ ? points_.size() : from_.size(); }

  template <class Visit>
  void for_each_row(std::size_t owner, Visit visit) const {
    if (!is_join_) return visit(static_cast<Index>(owner));
    for (Index copy = copies_.first(owner); copy < copies_.first(owner + 1); ++copy)
      visit(copies_.rows()[copy]);
  }

  /// In a self-join a point finds itself too, for its copies. Each thread reads every batch, but
  /// writes only for its own share of the owners.
  void gather(std::vector<std::vector<Pair>> batches) {
    const std::size_t shares = std::min<std::size_t>({run_.threads(), 4, 1 + batches.size() / 16});
    const auto for_each_entry = [&](auto visit) {
      run_.for_each(shares, 1, [&](std::size_t share) {
        const std::size_t first = share * owners() / shares,
                          count = (share + 1) * owners() / shares - first;
        for (std::size_t own = first; is_join_ && own < first + count; ++own)
          visit(static_cast<Index>(own), static_cast<Index>(own));
        for (const std::vector<Pair>& batch : batches) {
          run_.poll();
          for (const auto [a, b] : batch) {
            if (a - first < count) visit(a, b);
            if (is_join_ && b - first < count) visit(b, a);
          }
        }
      });
    };
    starts_.assign(owners() + 1, 0);
    for_each_entry([&](Index owner, Index /*point*/) { ++starts_[owner]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    require_room(static_cast<double>(starts_.back()));
    found_.resize(starts_.back());
    for_each_entry([&](Index owner, Index point) { found_[--starts_[owner]] = point; });
    batches = {};
    return_freed_memory(found_.size() * sizeof(Index));
  }

  void write(std::size_t owner, ListSorter& sorter, Graph<double>& out) const {
    const Index first_row = is_join_ ? points_.row(owner) : static_cast<Index>(owner);
    prefetch(&out.starts[first_row]);
    const auto& list = sorter.sort(from_, first_row, points_, found_.data() + starts_[owner],
                                   starts_[owner + 1] - starts_[owner]);
    const Index* rows = copies_.rows();
    for_each_row(owner, [&](Index row) {
      const Index itself = &from_ == &points_.space() ? row : kNone;
      Index* indices = out.indices.data() + out.starts[row];
      double* distances = out.weights.data() + out.starts[row];
      for (const auto& [distance, rank, point] : list) {
        for (Index copy = copies_.first(point), end = copies_.first(point + 1); copy < end;
             ++copy) {
          if (rows[copy] == itself) continue;
          *indices++ = rows[copy];
          *distances++ = distance;
        }
      }
    });
  }

  const Space& from_;
  const Points& points_;
  const CopyNumbers& copies_;
  Run& run_;
  bool is_join_ = false;
  Buffer<std::int64_t> starts_;  ///< By owner, into `found_`.
  Buffer<Index> found_;
};

inline Graph<double> radius_lists_of(const Space& from, const RowIndex& index,
                                     const CopyNumbers& copies, double radius, Run& run) {
  RadiusLists lists(from, index.points(), copies, radius, run);
  find_query_pairs(index, from, counting(from.size()), radius, lists, run);
  return lists.lay_out(false);
}

}  // namespace nnclust::detail
