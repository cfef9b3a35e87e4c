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
      : search(own), lists(own.queries, own.width, patience_for(own)) {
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

/// One for each thread. `held` is null if those rows want no lists.
class NearestHits {
 public:
  const Search& search;

  NearestHits(TileLists* held, TileLists& passing)
      : search(passing.search),
        held_(held),
        passing_(passing),
        for_passing_(search),
        for_held_(held != nullptr ? held->search : search) {}

  float passing_limit(std::size_t point) const { return passing_.lists.limit(point); }
  float held_limits(Range points, float* limits) const {
    return held_ != nullptr ? held_->read_limits(points, limits) : 0;
  }
  static bool is_settled(Range /*held*/, Range /*passing*/) { return false; }
  void finish() {}
  void flush() {}

  /// Returns the largest of their limits.
  float tighten_passing(Range points) {
    for (std::size_t point = points.begin; point < points.end; ++point)
      passing_.lists.tighten(point, for_passing_);
    return passing_.read_limits(points, nullptr);
  }

  /// Offers each hit to its passing point and, across cells, to its held one.
  template <bool kAcrossCells>
  void take(TileScorer& scorer) {
    const Index* held = scorer.held().points.data();
    const Index* passing = scorer.passing.points.data();
    if constexpr (!kAcrossCells) {  // a first meeting, in which every pair would be a hit
      scorer.limit_passing(search.width);
      for (std::size_t i = 0; i < scorer.passing.count; ++i)
        passing_.lists.restrict(passing[i], scorer.passing_limits[i]);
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
      offer(passing_.lists, passing[hit->passing], scorer.passing_limits[hit->passing],
            held[hit->held], for_passing_);
      if (kAcrossCells && held_ != nullptr)
        offer(held_->lists, held[hit->held], scorer.held_limits[hit->held], passing[hit->passing],
              for_held_);
    }
  }

  /// For a hit that names its two points.
  template <class Upper>
  void take_pair(TileHit hit, Upper upper) {
    if (!(hit.lower > passing_.lists.limit(hit.passing))) {
      passing_.lists.offer_shared(hit.passing, {hit.lower, upper(), static_cast<Index>(hit.held)},
                                  for_passing_);
    }
    if (held_ != nullptr && !(hit.lower > held_->lists.limit(hit.held))) {
      held_->lists.offer_shared(hit.held, {hit.lower, upper(), static_cast<Index>(hit.passing)},
                                for_held_);
    }
  }

 private:
  TileLists* held_;
  TileLists& passing_;
  Shortlists::Scratch for_passing_, for_held_;
};

/// One for each thread. The passing rows carry the one limit that there is.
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

  float passing_limit(std::size_t /*point*/) const { return outer_; }
  float held_limits(Range /*points*/, float* /*limits*/) const { return outer_; }
  float tighten_passing(Range /*points*/) const { return outer_; }
  bool is_settled(Range held, Range passing) const {
    return search.is_join() && search.collector.is_settled(held, passing);
  }
  void finish() { filter_.finish(); }
  void flush() { filter_.flush(); }

  template <bool kAcrossCells>
  void take(TileScorer& scorer) {
    const bool meets_twice = !kAcrossCells && search.is_join();
    const auto [first, last] = scorer.find_hits();
    for (const TileHit* hit = first; hit != last; ++hit) {
      const Index query = scorer.passing.points[hit->passing];
      const Index point = scorer.held().points[hit->held];
      if (!meets_twice || point < query) filter_.add(query, point, scorer.upper(*hit) < inner_);
    }
    filter_.flush();
  }

  template <class Upper>
  void take_pair(TileHit hit, Upper upper) {
    if (!(hit.lower > outer_))
      filter_.add(static_cast<Index>(hit.passing), static_cast<Index>(hit.held), upper() < inner_);
  }

 private:
  PairFilter filter_;
  float inner_, outer_;
};

}  // namespace nnclust::detail
