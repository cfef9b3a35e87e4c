// The seam between the indexes and everything else: one search, and where its results go.
//
//   queries --> RowIndex --candidates--> Ranker --exact lists--> Collector
//                                   `--> PairFilter --pairs within the radius--> PairCollector
#pragma once

#include <algorithm>
#include <nnclust/index/pairs.hpp>
#include <nnclust/index/points.hpp>

namespace nnclust::detail {

inline constexpr const char* kSearchStage = "finding neighbours";

/// Receives each query's list once, from any thread.
class Collector {
 public:
  struct Query {
    Index number;  ///< In a self-join, its point.
    Index row;
  };

  virtual ~Collector() = default;

  /// If not, `collect` is told only which distances are 0.
  virtual bool wants_distances() const { return true; }

  /// A hint that the query's list is coming soon.
  virtual void expect(Query /*query*/) const {}

  /// Null `distances` say that only the first point is at 0.
  virtual void collect(Query query, const Index* points, const double* distances,
                       std::size_t count) = 0;
};

struct Reach {
  double of_all = kInfinity;
  const double* of_rows = nullptr;  ///< If not null, a further limit for each row of the queries.

  bool is_limited() const { return of_rows != nullptr || of_all < kInfinity; }
};

template <class Sink>
struct SearchFor {
  const Space& from;  ///< The queries' space, whose target is that of the points.
  const Index* rows;  ///< The row of each query.
  std::size_t queries;
  const Points& points;
  std::size_t width;
  Reach reach;
  Sink& collector;
  Run& run;

  bool is_join() const { return rows == points.rows(); }

  double reach_of(std::size_t query) const {
    return reach.of_rows == nullptr ? reach.of_all
                                    : std::min(reach.of_all, reach.of_rows[rows[query]]);
  }

  /// The same search, with its rows in another order, which the caller keeps alive.
  SearchFor in_order(const Buffer<Index>& ordered_rows) const {
    assert(ordered_rows.size() == queries);
    SearchFor ordered = *this;
    ordered.rows = ordered_rows.data();
    return ordered;
  }

  /// The search for some of its queries.
  SearchFor part(Range some) const {
    SearchFor own = *this;
    own.rows += some.begin;
    own.queries = some.size();
    return own;
  }

  /// The rows grouped by `group_of(query)`, and where each group starts.
  template <class GroupOf>
  std::pair<Buffer<Index>, std::vector<std::size_t>> rows_by_group(std::size_t groups,
                                                                   GroupOf group_of) const {
    Buffer<Index> ordered(queries);
    auto starts = group_items(
        queries, groups, group_of,
        [&](std::size_t query, std::size_t place) { ordered[place] = rows[query]; }, run);
    return {std::move(ordered), std::move(starts)};
  }

  /// The rows in the order of `key(query)`, for keys that may be many more than the queries.
  template <class Key>
  Buffer<Index> rows_by_key(Key key) const {
    Buffer<Index> ordered(queries);
    const auto keys = [&](Index query, std::size_t /*level*/) -> std::uint64_t {
      return key(query);
    };
    const Buffer<Keyed> order = sort_by_keys(queries, 1, keys, run);
    for (std::size_t at = 0; at < queries; ++at) ordered[at] = rows[order[at].item];
    return ordered;
  }
};

/// Each query is to get its `width` nearest points within its reach.
using Search = SearchFor<Collector>;

/// For every pair within `reach.of_all`, strangers included; it has no width.
using RadiusSearch = SearchFor<PairCollector>;

/// Immutable once built, so any number of threads may search it. Its space must outlive it.
/// Each kind also has `search` and `find_pairs`, which choice.hpp calls. They are not virtual, so
/// that a program compiles only those that it uses.
class RowIndex {
 public:
  RowIndex(const RowIndex&) = delete;
  RowIndex& operator=(const RowIndex&) = delete;
  virtual ~RowIndex() = default;

  const Points& points() const { return points_; }

  /// An estimate of the share of the true nearest that `join` finds.
  virtual double recall() const { return 1; }

  /// For its own points, in their order: they are already well arranged, and a pair can serve both.
  virtual void join(const Search& search) const = 0;

  /// The search whose queries are the points of `by`.
  Search search_by(const RowIndex& by, std::size_t width, Reach reach, Collector& collector,
                   Run& run) const {
    const Points& queries = by.points();
    return {queries.space(),
            queries.rows(),
            queries.size(),
            points_,
            std::min(width, points_.size()),
            reach,
            collector,
            run};
  }

 protected:
  explicit RowIndex(Points points) : points_(std::move(points)) {}

  Points points_;
};

}  // namespace nnclust::detail
