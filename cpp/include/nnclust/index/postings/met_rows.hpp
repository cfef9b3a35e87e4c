// The rows that a query's terms have met, with their scores side by side.
#pragma once

#include <algorithm>
#include <nnclust/core/floats.hpp>
#include <nnclust/index/postings/lists.hpp>
#include <vector>

namespace nnclust::detail {

/// One for each thread. Each query calls `add`, `take` and `put_back`, in that order. A row that
/// several terms meet is listed for each, but all its scores except one are `kUnmet`.
template <class Policy>
class MetRows {
 public:
  /// Adds the terms, which have so many `postings` in all, to `scores`. The longest is left for
  /// `take`: most of its rows meet nothing else, so their scores need never be written. But a
  /// policy without strangers asks first which rows were met, and needs them all.
  void add(std::vector<Term>& terms, std::size_t postings, float* scores) {
    if (points_.size() < postings + kMaxLanes) {
      points_.resize(2 * postings + kMaxLanes);
      scores_.assign(points_.size(), 0);
      shared_.resize(points_.size());
    }
    const auto is_shorter = [](Term a, Term b) { return a.size() < b.size(); };
    longest_ = Policy::kHasStrangers && !terms.empty()
                   ? std::exchange(*std::max_element(terms.begin(), terms.end(), is_shorter), {})
                   : Term();
    size_ = shared_count_ = 0;
    for (const Term term : terms)
      meet(term, scores,
           [scores](std::size_t /*place*/, Index point, float sum) { scores[point] = sum; });
  }

  /// Moves the sums here. The rows are then unmet until `put_back`.
  void take(float* scores) {
    const std::size_t written = size_, shared_before = shared_count_;
    float* taken = scores_.data();
    meet(longest_, scores,
         [taken](std::size_t place, Index /*point*/, float sum) { taken[place] = sum; });
    for (std::size_t i = shared_before; i < shared_count_; ++i) scores[shared_[i]] = kUnmet;
    NNCLUST_UNROLL_BY(4)
    for (std::size_t i = 0; i < written; ++i) taken[i] = std::exchange(scores[points_[i]], kUnmet);
  }

  void put_back(float* scores, const float* bases) const {
    for (std::size_t i = 0; i < shared_count_; ++i) scores[shared_[i]] = bases[shared_[i]];
  }

  /// A score that about `count` rows reach.
  float score_of_about(std::size_t count) const {
    return with_simd([&](auto path) { return guess_score(path, scores_.data(), size_, count); });
  }

  /// Calls `visit(point, score)`.
  template <class Visit>
  void for_each_at_least(const float& least, Visit visit) const {
    for_each_score_at_least(scores_.data(), size_, least, [&](std::size_t at) {
      if (!is_unmet(scores_[at])) visit(points_[at], scores_[at]);
    });
  }

 private:
  template <class Keep>
  void meet(Term term, const float* scores, Keep keep) {
    Index* points = points_.data();
    Index* shared = shared_.data();
    std::size_t size = size_, shared_count = shared_count_;
    NNCLUST_UNROLL_BY(4)
    for (const Posting posting : term) {
      const float before = scores[posting.point];
      points[size] = shared[shared_count] = posting.point;
      shared_count += is_unmet(before) ? 0 : 1;
      keep(size++, posting.point, before + Policy::combine(term.weight, posting.weight));
    }
    size_ = size;
    shared_count_ = shared_count;
  }

  Term longest_;
  Buffer<Index> points_;
  Buffer<float> scores_;
  Buffer<Index> shared_;  ///< Those that had a score already, as from a base.
  std::size_t size_ = 0, shared_count_ = 0;
};

}  // namespace nnclust::detail
