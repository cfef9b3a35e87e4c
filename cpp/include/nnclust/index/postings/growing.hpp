// A range index for sparse rows: an inverted index that grows. Cosine and Tanimoto distances must
// be below 1.
#pragma once

#include <map>
#include <nnclust/index/growing.hpp>
#include <nnclust/index/postings/postings.hpp>
#include <nnclust/spaces/sparse.hpp>
#include <vector>

namespace nnclust::detail {

class SparseIndex final : public RangeIndex {
 public:
  SparseIndex(const SparseSpace& space, double distance)
      : space_(space), distance_(distance), postings_(space.terms()) {}

  void add(Index row) override {
    const auto member = static_cast<Index>(rows_.size());
    space_.for_each_weight(row, [&](std::uint32_t term, float weight) {
      postings_[term].push_back({member, weight});
    });
    sizes_.push_back(size_of(row));
    if (space_.metric() == Metric::euclidean || sizes_.back() == 0)
      by_size_.emplace(sizes_.back(), member);
    scores_.push_back(kUnmet);
    RangeIndex::add(row);
  }

  void suggest(Index query, std::size_t /*slot*/, std::vector<Index>& members) override {
    const double own = size_of(query);
    const double error = space_.score_error(query);
    for_each_posting(query, [&](Index member, float product) { scores_[member] += product; });
    for (const auto& [size, member] : by_size_) {
      if (!may_be_near(0, own, size, error)) break;
      if (is_unmet(scores_[member])) members.push_back(member);
    }
    for_each_posting(query, [&](Index member, float /*product*/) {
      const float score = std::exchange(scores_[member], kUnmet);
      if (may_be_near(score, own, sizes_[member], error) && !is_unmet(score))
        members.push_back(member);
    });
  }

 private:
  double size_of(Index row) const {
    return space_.metric() == Metric::euclidean ? space_.row(row).norm()
                                                : static_cast<double>(space_.row(row).size());
  }

  template <class Visit>
  void for_each_posting(Index query, Visit visit) const {
    space_.for_each_weight(query, [&](std::uint32_t term, float weight) {
      for (const Posting posting : postings_[term]) visit(posting.point, weight * posting.weight);
    });
  }

  bool may_be_near(double score, double a, double b, double error) const {
    if (a + b == 0) return true;
    if (space_.metric() == Metric::cosine) return 1 - score - error <= distance_;
    if (space_.metric() == Metric::tanimoto)
      return score >= (1 - distance_ - error) * (a + b - score);
    const double unit = 1 / std::max(a, b);
    const double ratio = std::min(a, b) * unit;
    return !(1 + ratio * (ratio - 2 * score) - 2 * error > distance_ * unit * distance_ * unit);
  }

  const SparseSpace& space_;
  double distance_;
  std::vector<std::vector<Posting>> postings_;
  std::vector<double> sizes_;             ///< Norms under Euclidean distance, otherwise lengths.
  std::multimap<double, Index> by_size_;  ///< The members that can be near without a common column.
  std::vector<float> scores_;
};

}  // namespace nnclust::detail
