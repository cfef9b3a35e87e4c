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
  const Buffer<Scored>& sort(const Space& from, Index row, const Points& points,
                             const Buffer<Index>& candidates) {
    const std::size_t count = candidates.size();
    const Index* found = candidates.data();
    rows_.resize(count);
    distances_.resize(count);
    sorted_.resize(count);
    if (count == 0) return sorted_;
    for (std::size_t i = 0; i < count; ++i) rows_[i] = points.row(found[i]);
    from.distances(row, rows_.data(), count, distances_.data());
    std::uint64_t most = 0;  // distances are in the order of their bits, which compare faster
    for (const double distance : distances_)
      most = std::max(most, bit_cast<std::uint64_t>(distance + 0.0));
    const double per_distance =
        static_cast<double>(2 * count) / std::max(bit_cast<double>(most), 1e-290);
    ends_.assign(2 * count + 2, 0);
    Index* buckets = rows_.data();
    for (std::size_t i = 0; i < count; ++i) {
      buckets[i] = static_cast<Index>(distances_[i] * per_distance);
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
  RadiusLists(const Space& from, const Points& points, const Stacks& stacks, double radius,
              bool is_join, Run& run)
      : PairCollector(static_cast<std::size_t>(std::min(memory_limit() / kBytesForAnEntry, 1e18))),
        from_(from),
        points_(points),
        copies_(stacks.naming()),
        run_(run),
        is_join_(is_join) {
    constexpr double kHitsAtTheLimit = 400;  // so that a fifth is four standard errors
    const std::size_t others = points.space().size();
    const double all = static_cast<double>(from.size()) * static_cast<double>(others);
    if (all * kBytesForAnEntry < memory_limit() ||
        copies_.first_copy(points.size()) < static_cast<Index>(others))
      return;
    const auto draws =
        static_cast<std::size_t>(kHitsAtTheLimit * all * kBytesForAnEntry / memory_limit());
    std::atomic<std::size_t> hits{0};
    run.for_each(draws, row_grain(from.traits().cost), [&](std::size_t draw) {
      const auto row = static_cast<Index>(scramble(2 * draw) % from.size());
      if (from.distance(row, static_cast<Index>(scramble(2 * draw + 1) % others)) > radius) return;
      require_room(0.8 * all * static_cast<double>(++hits) / static_cast<double>(draws));
    });
  }

  /// A row that is its own query does not list itself.
  Pair* collect(Pair* first, Pair* last) override {
    if (is_join_ || has_queries()) return last;
    return std::remove_if(first, last, [&](Pair pair) { return pair.a == points_.row(pair.b); });
  }

  /// The points found go straight into the result, and are ordered there.
  Graph<double> lay_out() {
    const std::vector<Buffer<Pair>> batches = take_kept();
    Buffer<std::int64_t> ends(owners(), 0);
    for_each_entry(batches, [&](Index owner, std::size_t point) { ends[owner] += rows_of(point); });
    Graph<double> out{
        Buffer<std::int64_t>(from_.size() + 1), {}, {}, has_queries() ? points_.space().size() : 0};
    out.starts[0] = 0;
    run_.for_each(owners(), kLightGrain, [&](std::size_t owner) {
      for_each_row(owner,
                   [&](Index row) { out.starts[row + 1] = ends[owner] + other_copies(owner); });
    });
    std::partial_sum(out.starts.begin(), out.starts.end(), out.starts.begin());
    require_room(static_cast<double>(out.starts.back()));
    out.indices.resize(out.starts.back());
    out.weights.resize(out.starts.back());
    run_.for_each(owners(), kLightGrain,
                  [&](std::size_t owner) { ends[owner] = out.starts[first_row(owner)]; });
    for_each_entry(batches, [&, indices = out.indices.data()](Index owner, Index point) {
      indices[ends[owner]++] = point;
    });
    order_lists(ends, out);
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
    for (Index copy = copies_.first_copy(owner); copy < copies_.first_copy(owner + 1); ++copy)
      visit(copies_.names[copy]);
  }

  Index rows_of(std::size_t point) const {
    return copies_.first_copy(point + 1) - copies_.first_copy(point);
  }
  bool has_queries() const { return &from_ != &points_.space(); }
  Index first_row(std::size_t owner) const {
    return is_join_ ? points_.row(owner) : static_cast<Index>(owner);
  }
  Index other_copies(std::size_t owner) const { return is_join_ ? rows_of(owner) - 1 : 0; }

  /// Each thread reads every batch, but writes only for its own share of the owners.
  template <class Visit>
  void for_each_entry(const std::vector<Buffer<Pair>>& batches, Visit visit) const {
    const std::size_t shares = std::min<std::size_t>({run_.threads(), 8, 1 + batches.size() / 4});
    run_.for_each(shares, 1, [&](std::size_t share) {
      const std::size_t first = share * owners() / shares,
                        count = (share + 1) * owners() / shares - first;
      const bool is_join = is_join_;
      for (const Buffer<Pair>& batch : batches) {
        run_.poll();
        for (const auto [a, b] : batch) {
          if (a - first < count) visit(a, b);
          if (is_join && b - first < count) visit(b, a);
        }
      }
    });
  }

  void order_lists(const Buffer<std::int64_t>& ends, Graph<double>& out) const {
    constexpr std::size_t kAhead = 8;
    const auto worker = [&](Run::Ranges& ranges) {
      ListSorter sorter;
      Buffer<Index> found;
      while (const Range range = ranges.next()) {
        for (std::size_t owner = range.begin; owner < range.end; ++owner) {
          if (owner + 2 * kAhead < owners()) {
            prefetch(&out.starts[first_row(owner + 2 * kAhead)]);
            const std::int64_t start = out.starts[first_row(owner + kAhead)];
            const auto size = static_cast<std::size_t>(ends[owner + kAhead] - start);
            prefetch(out.indices.data() + start, 1 + size * sizeof(Index));
            prefetch(out.weights.data() + start, 1 + size * sizeof(double));
          }
          found.assign(out.indices.data() + out.starts[first_row(owner)],
                       out.indices.data() + ends[owner]);
          if (other_copies(owner) > 0) found.push_back(static_cast<Index>(owner));
          const auto& list = sorter.sort(from_, first_row(owner), points_, found);
          for_each_row(owner, [&](Index row) { write(row, list, out); });
        }
      }
    };
    run_.share(owners(), row_grain(out.indices.size() / owners() * from_.traits().cost), worker,
               "ranking neighbours");
  }

  void write(Index row, const Buffer<Ranker::Scored>& list, Graph<double>& out) const {
    const Index* rows = copies_.names;
    const Index* firsts = copies_.starts;
    const Index itself = is_join_ ? row : kNone;
    Index* indices = out.indices.data() + out.starts[row];
    double* distances = out.weights.data() + out.starts[row];
    for (const auto& [distance, rank, point] : list) {
      Index copy = firsts != nullptr ? firsts[point] : point;
      do {
        if (rows[copy] == itself) continue;
        *indices++ = rows[copy];
        *distances++ = distance;
      } while (firsts != nullptr && ++copy < firsts[point + 1]);
    }
  }

  const Space& from_;
  const Points& points_;
  Naming copies_;
  Run& run_;
  bool is_join_;
};

inline Graph<double> radius_lists_of(const Space& from, const RowIndex& index, const Stacks& stacks,
                                     double radius, Run& run) {
  RadiusLists lists(from, index.points(), stacks, radius, false, run);
  find_query_pairs(index, from, counting(from.size()), radius, lists, run);
  return lists.lay_out();
}

}  // namespace nnclust::detail
