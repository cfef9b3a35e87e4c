// What becomes of the rows that an inverted index meets: a list of the nearest, or pairs within a
// radius. One of these serves each thread, a query at a time.
#pragma once

#include <nnclust/index/pair_filter.hpp>
#include <nnclust/index/shortlists.hpp>

namespace nnclust::detail {

class NearestOffers {
 public:
  explicit NearestOffers(const Search& search)
      : width_(search.width), shortlist_(1, width_, tie_budget_for(search)), scratch_(search) {}

  /// After this many rows, the limit can fall.
  std::size_t width() const { return width_; }
  float limit() const { return shortlist_.limit(0); }
  bool has_given_up() const { return shortlist_.has_given_up(0); }

  void open(Index query) { shortlist_.open(0, query, kNoLimit); }
  void offer(Candidate candidate) {
    if (!(candidate.lower > limit())) shortlist_.offer(0, candidate, scratch_);
  }
  void tighten() { shortlist_.tighten(0, scratch_); }
  void close() { shortlist_.finish(0, true, scratch_); }
  void finish() {}

 private:
  std::size_t width_;
  Shortlists shortlist_;
  Shortlists::Scratch scratch_;
};

class RadiusOffers {
 public:
  /// `bound` is the radius in the unit of the candidates' bounds.
  RadiusOffers(const RadiusSearch& search, double bound)
      : search_(search), filter_(search), inner_(float_below(bound)), outer_(float_above(bound)) {}

  std::size_t width() const { return search_.points.size(); }
  float limit() const { return outer_; }
  static bool has_given_up() { return false; }

  void open(Index query) { query_ = query; }
  void offer(Candidate candidate) {
    if (candidate.lower > outer_ || (search_.is_join() && candidate.point <= query_)) return;
    filter_.add(query_, candidate.point, candidate.upper < inner_);
  }
  void tighten() {}
  void close() {}
  void finish() { filter_.finish(); }

 private:
  const RadiusSearch& search_;
  PairFilter filter_;
  float inner_, outer_;
  Index query_ = kNone;
};

}  // namespace nnclust::detail
