// What becomes of the pairs that tiles find: lists of the nearest, or pairs within a radius.
#pragma once

#include <algorithm>
#include <nnclust/index/pair_filter.hpp>
#include <nnclust/index/shortlists.hpp>
#include <nnclust/index/tiles/scorer.hpp>
#include <optional>

namespace nnclust::detail {

/// Returns the largest of the points' limits, and copies each to `limits` unless it is null.
template <class LimitOf>
float largest_limit(Range points, float* limits, LimitOf limit_of) {
  float largest = 0;
  for (std::size_t point = points.begin; point < points.end; ++point) {
    const float limit = limit_of(point);
    if (limits != nullptr) *limits++ = limit;
    largest = std::max(largest, limit);
  }
  return largest;
}

/// The shortlists of one search, which all threads share.
struct TileLists {
  const Search& search;
  Shortlists lists;

  TileLists(const Search& own, double scale)
      : search(own), lists(own.queries, own.width, tie_budget_for(own)) {
    lists.open_all(search, [&](double reach) {
      return float_above(as_bound(search.from.length(reach), search.from, scale) * (1 + 1e-9));
    });
  }

  float read_limits(Range points, float* limits) const {
    return largest_limit(points, limits, [&](std::size_t point) { return lists.limit(point); });
  }

  void finish() { lists.finish_all(search); }
};

/// Where the points of one side get their limits: from their lists, or else all the same.
struct TileLimits {
  const TileLists* lists = nullptr;
  float of_all = -kNoLimit;  ///< The default suits rows that want nothing.

  float of(std::size_t point) const {
    return lists != nullptr ? lists->lists.limit(point) : of_all;
  }
};

/// One for each thread. `database` is null if those rows want no lists.
class NearestHits {
 public:
  const Search& search;

  NearestHits(TileLists* database, TileLists& query)
      : search(query.search),
        database_(database),
        query_(query),
        for_query_(search),
        for_database_(database != nullptr ? database->search : search) {}

  float query_limit(std::size_t point) const { return query_.lists.limit(point); }
  float database_limits(Range points, float* limits) const {
    return database_ != nullptr ? database_->read_limits(points, limits) : 0;
  }
  static bool is_settled(Range /*database*/, Range /*query*/) { return false; }
  void finish() {}
  void flush() {}

  /// Returns the largest of their limits.
  float tighten_query(Range points) {
    for (std::size_t point = points.begin; point < points.end; ++point)
      query_.lists.tighten(point, for_query_);
    return query_.read_limits(points, nullptr);
  }

  /// Offers each hit to its query point and, across cells, to its database one.
  template <bool kAcrossCells>
  void take(TileScorer& scorer) {
    const Index* database = scorer.database().points.data();
    const Index* query = scorer.query.points.data();
    if constexpr (!kAcrossCells) {  // a query's own cell, in which every pair would be a hit
      scorer.limit_query(search.width);
      for (std::size_t i = 0; i < scorer.query.count; ++i)
        query_.lists.restrict(query[i], scorer.query_limits[i]);
    }
    const auto [first, last] = scorer.find_hits();
    for (const TileHit* hit = first; hit != last; ++hit) {
      const auto offer = [&](Shortlists& lists, Index point, float& limit, Index other,
                             Shortlists::Scratch& scratch) {
        if (hit->lower > limit) return;
        const Candidate candidate{hit->lower, scorer.upper(*hit), other};
        if constexpr (kAcrossCells) {
          lists.offer_shared(point, candidate, scratch);
        } else {
          lists.offer(point, candidate, scratch);
        }
        limit = lists.limit(point);
      };
      offer(query_.lists, query[hit->query], scorer.query_limits[hit->query],
            database[hit->database], for_query_);
      if (kAcrossCells && database_ != nullptr)
        offer(database_->lists, database[hit->database], scorer.database_limits[hit->database],
              query[hit->query], for_database_);
    }
  }

  /// For a hit that names its two points.
  template <class Upper>
  void take_pair(TileHit hit, Upper upper) {
    if (!(hit.lower > query_.lists.limit(hit.query))) {
      query_.lists.offer_shared(hit.query, {hit.lower, upper(), static_cast<Index>(hit.database)},
                                for_query_);
    }
    if (database_ != nullptr && !(hit.lower > database_->lists.limit(hit.database))) {
      database_->lists.offer_shared(
          hit.database, {hit.lower, upper(), static_cast<Index>(hit.query)}, for_database_);
    }
  }

 private:
  TileLists* database_;
  TileLists& query_;
  Shortlists::Scratch for_query_, for_database_;
};

/// One for each thread. The queries carry the one limit that there is.
class RadiusHits {
 public:
  const RadiusSearch& search;

  RadiusHits(const RadiusSearch& own, double scale)
      : search(own),
        filter_(own),
        inner_(float_below(as_bound(Shell(own).inner, own.from, scale))),
        outer_(limit_for(own, scale)) {}

  static float limit_for(const RadiusSearch& search, double scale) {
    return float_above(as_bound(Shell(search).outer, search.from, scale));
  }

  float query_limit(std::size_t /*point*/) const { return outer_; }
  float database_limits(Range /*points*/, float* /*limits*/) const { return outer_; }
  float tighten_query(Range /*points*/) const { return outer_; }
  bool is_settled(Range database, Range query) const {
    return search.is_join() && search.collector.is_settled(database, query);
  }
  void finish() { filter_.finish(); }
  void flush() { filter_.flush(); }

  template <bool kAcrossCells>
  void take(TileScorer& scorer) {
    const bool comes_twice = !kAcrossCells && search.is_join();
    const auto [first, last] = scorer.find_hits();
    for (const TileHit* hit = first; hit != last; ++hit) {
      const Index query = scorer.query.points[hit->query];
      const Index point = scorer.database().points[hit->database];
      if (!comes_twice || point < query) filter_.add(query, point, scorer.upper(*hit) < inner_);
    }
    filter_.flush();
  }

  template <class Upper>
  void take_pair(TileHit hit, Upper upper) {
    if (!(hit.lower > outer_))
      filter_.add(static_cast<Index>(hit.query), static_cast<Index>(hit.database),
                  upper() < inner_);
  }

 private:
  PairFilter filter_;
  float inner_, outer_;
};

}  // namespace nnclust::detail
