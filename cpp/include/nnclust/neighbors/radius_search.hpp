// The pairs within a radius, for algorithms that take them as they come.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/searcher.hpp>

namespace nnclust::detail {

/// Indexes are chosen as for lists of this width.
inline constexpr std::size_t kUsualRadiusWidth = 16;

/// Keeping this many pairs for each point spares most clusterings a second search.
inline constexpr std::size_t kPairsKeptEach = 32;

/// The distinct rows of the data, each standing for its copies.
class RadiusJoin {
 public:
  RadiusJoin(const Searcher& searcher, Points points, double radius, Run& run)
      : radius_(radius),
        run_(run),
        index_(
            searcher.build(std::move(points), {searcher.options.method, kUsualRadiusWidth}, run)),
        stacks_(index_->points(), Duplicates::keep, run) {}

  const Points& points() const { return index_->points(); }
  const Space& space() const { return points().space(); }
  const RowIndex& index() const { return *index_; }
  const Stacks& stacks() const { return stacks_; }
  std::size_t size() const { return points().size(); }
  double radius() const { return radius_; }

  /// A graph holds its pairs already, so they may all be kept.
  std::size_t most_kept() const {
    return space().traits().is_partial ? SIZE_MAX : kPairsKeptEach * size();
  }

  void find(PairCollector& collector) const {
    const Range all{0, size()};
    const bool takes_all =
        radius_ >= space().traits().largest_distance && !space().traits().is_partial;
    if (takes_all && collector.collect_all(all, all)) return;
    find_pairs(*index_,
               {space(), points().rows(), size(), points(), 0, {radius_}, collector, run_});
  }

  /// Gives each row `value_of(its point)`.
  template <class ValueOf>
  std::vector<Index> by_row(ValueOf value_of) const {
    std::vector<Index> values(space().size());
    points().for_each_row(run_, [&](Index row, std::size_t point, Index /*nth*/) {
      values[row] = value_of(static_cast<Index>(point));
    });
    return values;
  }

  /// The rows of the points for which it `holds`, ascending.
  template <class Holds>
  std::vector<Index> rows_where(Holds holds) const {
    const std::vector<Index> flags = by_row([&](Index point) { return holds(point) ? 1 : 0; });
    std::vector<Index> rows;
    for (Index row = 0; row < static_cast<Index>(flags.size()); ++row) {
      if (flags[row] != 0) rows.push_back(row);
    }
    return rows;
  }

 private:
  double radius_;
  Run& run_;
  std::unique_ptr<RowIndex> index_;
  Stacks stacks_;
};

/// What the points of a join weigh, in whole units, so that no order of summation changes a result.
class PointWeights {
 public:
  /// A row weighs `unit` times its `sample_weight`, rounded up; weights above `most` count as that.
  PointWeights(const RadiusJoin& join, const std::vector<double>& sample_weight, double unit,
               double most, Run& run)
      : rows_(join.stacks().naming()), sums_(sample_weight.empty() ? 0 : join.size() + 1, 0) {
    if (sample_weight.empty()) return;
    join.points().for_each_row(run, [&](Index row, std::size_t point, Index /*nth*/) {
      sums_[point + 1] +=
          static_cast<std::int64_t>(std::ceil(unit * std::min(sample_weight[row], most)));
    });
    std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
  }

  std::int64_t of(Range points) const {
    return sums_.empty() ? rows_.first_copy(points.end) - rows_.first_copy(points.begin)
                         : sums_[points.end] - sums_[points.begin];
  }
  std::int64_t of(std::size_t point) const { return of({point, point + 1}); }

  /// On the weight within the join's radius, if its index can give them. They refer to both.
  std::optional<CountBounds> bounds_in(const RadiusJoin& join) const {
    return count_bounds_of(join.index(), join.radius(),
                           [this](Range points) { return of(points); });
  }

 private:
  Naming rows_;
  Buffer<std::int64_t> sums_;  ///< Of the points before each; empty if every row weighs 1.
};

/// For a collector that can settle whole stretches of points, and needs no ranks. In few dimensions
/// copies end up in one stretch anyway, so finding them first would only cost time, unless it takes
/// so many `rows_to_settle` that a large stack is not enough.
inline Points points_in_any_order(const Space& space, std::size_t rows_to_settle, Run& run) {
  const bool has_few_dimensions =
      fits_tiles(space) && space.coordinates().dimensions() <= kFewDimensions;
  return has_few_dimensions && rows_to_settle <= kPairsKeptEach
             ? Points(space, counting(space.size()))
             : Points(space, run);
}

/// Pairs each of the rows of `from` with the index's points within `radius`.
inline void find_query_pairs(const RowIndex& index, const Space& from, Buffer<Index> rows,
                             double radius, PairCollector& collector, Run& run) {
  const Points& points = index.points();
  const auto is_filled = [&](Index row) {
    return !from.traits().has_strangers || !from.is_empty(row);
  };
  const auto filled =
      static_cast<std::size_t>(std::partition(rows.begin(), rows.end(), is_filled) - rows.begin());
  if (filled > 0)
    find_pairs(index, {from, rows.data(), filled, points, 0, {radius}, collector, run});
  if (filled == rows.size()) return;
  // An empty query is at 0 from the empty rows, and at 1 from the rest.
  Buffer<Index> near;
  for (Index point = 0; point < static_cast<Index>(points.size()); ++point) {
    if (radius >= 1 || points.space().is_empty(points.row(point))) near.push_back(point);
  }
  const RadiusSearch search{
      from, &rows[filled], rows.size() - filled, points, 0, {radius}, collector, run};
  const auto find = [&](Range queries, PairFilter& filter) {
    for (std::size_t query = queries.begin; query < queries.end; ++query) {
      for (const Index point : near) filter.accept(static_cast<Index>(query), point);
    }
  };
  filter_pairs(search, search.queries, row_grain(near.size()), find, nullptr);
}

/// For each of some slots, the best of the points that threads offer it.
class BestPoints {
 public:
  BestPoints(std::size_t slots, Run& run) : best_(slots) {
    run.for_each(slots, 4 * kLightGrain,
                 [&](std::size_t slot) { best_[slot].store(kNone, std::memory_order_relaxed); });
  }

  Index operator[](std::size_t slot) const { return best_[slot].load(std::memory_order_relaxed); }

  template <class Precedes>
  void offer(std::size_t slot, Index point, Precedes precedes) {
    Index held = (*this)[slot];
    while ((held == kNone || precedes(point, held)) &&
           !best_[slot].compare_exchange_weak(held, point, std::memory_order_relaxed)) {
    }
  }

  /// The nearest to `row` of `from` wins, and then the first in tie order.
  void offer_nearest(std::size_t slot, Index point, const Space& from, Index row,
                     const Points& points) {
    offer(slot, point, [&](Index a, Index b) {
      const Index rows[2] = {points.row(a), points.row(b)};
      double distances[2];
      from.distances(row, rows, 2, distances);
      return distances[0] != distances[1] ? distances[0] < distances[1]
                                          : points.space().compare(rows[0], rows[1]) < 0;
    });
  }

 private:
  Buffer<std::atomic<Index>> best_;
};

}  // namespace nnclust::detail
