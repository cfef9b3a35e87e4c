// A growing index for sparse rows: an inverted index that grows. Cosine and Tanimoto distances must
// be below 1.
#pragma once

#include <map>
#include <nnclust/index/growing.hpp>
#include <nnclust/index/postings/postings.hpp>
#include <nnclust/spaces/sparse.hpp>
#include <vector>

namespace nnclust::detail {

template <class Policy>
class GrowingPostings final : public GrowingIndex {
 public:
  GrowingPostings(const SparseSpace& space, double distance)
      : space_(space), distance_(distance), postings_(space.terms()) {}

  void add(Index row) override {
    const auto member = static_cast<Index>(rows_.size());
    space_.for_each_weight<Policy>(row, [&](std::uint32_t term, float weight) {
      postings_[term].push_back({member, weight});
    });
    sizes_.push_back(size_of(row));
    if (!Policy::kHasStrangers || sizes_.back() == 0) by_size_.emplace(sizes_.back(), member);
    scores_.push_back(kUnmet);
    GrowingIndex::add(row);
  }

  void suggest(Index query, std::size_t /*slot*/, std::vector<Index>& members) override {
    const double own = size_of(query);
    scale_ = unit_scale(std::max(own, distance_));
    for_each_posting(query, [&](Index member, float product) { scores_[member] += product; });
    for (const auto& [size, member] : by_size_) {
      if (!may_be_near(0, query, own, size)) break;
      if (is_unmet(scores_[member])) members.push_back(member);
    }
    for_each_posting(query, [&](Index member, float /*product*/) {
      const float score = std::exchange(scores_[member], kUnmet);
      if (may_be_near(score, query, own, sizes_[member]) && !is_unmet(score))
        members.push_back(member);
    });
  }

 private:
  double size_of(Index row) const { return Policy::size(space_.row(row)); }

  template <class Visit>
  void for_each_posting(Index query, Visit visit) const {
    space_.for_each_weight<Policy>(query, [&](std::uint32_t term, float weight) {
      for (const Posting posting : postings_[term])
        visit(posting.point, Policy::combine(weight, posting.weight));
    });
  }

  bool may_be_near(float score, Index query, double own, double other) const {
    if (own + other == 0) return true;
    const double scale = Policy::kHasStrangers ? 1 : scale_;
    const Interval bounds =
        Policy::bounds(score, own * scale, other * scale, space_.score_error(query, scale));
    return !(bounds.lower > Policy::in_bounds(distance_ * scale));
  }

  const SparseSpace& space_;
  double distance_;
  double scale_ = 1;  ///< For the query in hand.
  std::vector<std::vector<Posting>> postings_;
  std::vector<double> sizes_;
  std::multimap<double, Index> by_size_;  ///< The members that can be near without a common column.
  std::vector<float> scores_;
};

}  // namespace nnclust::detail
