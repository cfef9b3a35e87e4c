// One query's scores in an inverted index, and the order in which its rows are offered.
#pragma once

#include <algorithm>
#include <nnclust/index/postings/met_rows.hpp>
#include <vector>

namespace nnclust::detail {

/// Most of a query's work lies in its commonest term. Its weights stay in the scores as their base,
/// for as long as queries share it; rows that share nothing else are read off its top. One for each
/// thread.
template <class Policy>
class QueryScores {
 public:
  QueryScores(const PostingLists<Policy>& lists, std::size_t points, std::size_t width)
      : lists_(lists),
        size_(points),
        top_size_(4 * width),
        scores_(points + kMaxLanes, kUnmet),
        bases_(scores_) {}

  void score(const SparseSpace& from, Index row) {
    Term base;
    others_.clear();
    common_.clear();
    const std::size_t commonest = lists_.base_term(from.row(row));
    from.for_each_weight<Policy>(row, [&](std::uint32_t term, float weight) {
      if (term != commonest) return lists_.file(term, weight, common_, others_);
      base = lists_.postings_of(term, weight);
    });
    set_base(base);
    for (DenseTerm& term : common_) term.weight /= base.weight;
    for (Term& term : others_) term.weight /= base.weight;
    std::size_t postings = 0;
    for (const Term term : others_) postings += term.size();
    reaches_few_ = common_.empty() && postings < size_;
    if (reaches_few_) return met_.add(others_, postings, scores_.data());
    lists_.add_scores(common_, others_, scores_.data());
  }

  /// Only for a policy without strangers.
  bool has_met(Index point) const { return !is_unmet(scores_[point]); }

  /// Offers the rows met, and puts their scores back to the base.
  template <class Offers, class LeastScore, class Bounds>
  void collect(Offers& offers, LeastScore least_score, Bounds bounds) {
    float* scores = scores_.data();
    const float* bases = bases_.data();
    const float unit = base_.weight;
    float limit = offers.limit();
    float least = least_score(limit) / unit;
    const auto follow_limit = [&] {
      if (offers.limit() == limit) return;
      limit = offers.limit();
      least = least_score(limit) / unit;
    };
    const auto offer = [&](Index other, float score) {
      offers.offer(bounds(other, score * unit));
      follow_limit();
    };
    const auto is_base = [](float score, float base) {
      return bit_cast<std::uint32_t>(score) == bit_cast<std::uint32_t>(base);
    };

    if (reaches_few_) {
      // The best go first: they set a limit that few of the rest are within.
      met_.take(scores);
      const float high = std::max(met_.score_of_about(offers.width()), least);
      met_.for_each_at_least(high, offer);
      offers.tighten();
      follow_limit();
      if (least < high) {
        met_.for_each_at_least(least, [&](Index other, float score) {
          if (score < high) offer(other, score);
        });
      }
    }
    for (std::size_t at = 0, offered = 0; at < heaviest_.size(); ++at) {
      const auto [other, weight] = heaviest_[at];
      if (weight < least && at < top_size_) break;
      if (weight < least || !is_base(scores[other], weight)) continue;
      offer(other, weight);
      if (++offered != offers.width()) continue;
      offers.tighten();
      follow_limit();
    }
    if (reaches_few_) return met_.put_back(scores, bases);
    // So many rows were met that it is faster to read them all.
    for_each_score_at_least(scores, size_, least, [&](std::size_t point) {
      if (!is_base(scores[point], bases[point])) offer(static_cast<Index>(point), scores[point]);
    });
    scores_ = bases_;
  }

 private:
  void set_base(Term base) {
    if (base.first != base_.first || base.last != base_.last) {
      for (const Posting posting : base_) scores_[posting.point] = bases_[posting.point] = kUnmet;
      for (const Posting posting : base)
        scores_[posting.point] = bases_[posting.point] = posting.weight;
      heaviest_.assign(base.first, base.last);
      const auto heavier = [](Posting a, Posting b) { return a.weight > b.weight; };
      const auto top =
          heaviest_.begin() + static_cast<std::ptrdiff_t>(std::min(heaviest_.size(), top_size_));
      std::nth_element(heaviest_.begin(), top, heaviest_.end(), heavier);
      std::sort(heaviest_.begin(), top, heavier);
    }
    base_ = base;
  }

  const PostingLists<Policy>& lists_;
  std::size_t size_, top_size_;
  Buffer<float> scores_;  ///< Divided by the query's weight for its base term.
  Buffer<float> bases_;   ///< What the scores are between queries.
  Term base_;
  std::vector<Posting> heaviest_;  ///< The base's postings, the first `top_size_` of them in order.
  std::vector<Term> others_;
  std::vector<DenseTerm> common_;
  bool reaches_few_ = true;
  MetRows<Policy> met_;
};

}  // namespace nnclust::detail
