// Cosines in double precision. One large column, such as a year, makes all rows so nearly parallel
// that single precision cannot tell them apart.
#pragma once

#include <mutex>
#include <nnclust/index/points.hpp>
#include <nnclust/index/postings/lists.hpp>

namespace nnclust::detail {

/// Its weights are made when first needed, by any thread.
template <class Policy>
class FineCosines {
 public:
  /// By how much less than in single precision a cosine can be off.
  static constexpr double kErrorShare = 0x1p-26;

  /// Gives each point its cosine with `query`, or minus zero if they have no common column.
  void score(const SparseRow& query, const PostingLists<Policy>& lists, const SparseSpace& space,
             const Points& points, Buffer<double>& cosines) const {
    std::call_once(is_weighed_, [&] { weigh(lists, space, points); });
    cosines.assign(points.size(), kUnmet);
    for (const SparseEntry& entry : query) {
      const double own = weight(query, entry);
      const double* others = weights_.data() + lists.start(entry.term);
      for (const Posting posting : lists.postings_of(entry.term, 1))
        cosines[posting.point] += own * *others++;
    }
  }

 private:
  /// None is so small that a product is zero.
  static double weight(const SparseRow& row, const SparseEntry& entry) {
    const double unit_value = entry.value * row.scale / std::sqrt(row.squares);
    return std::abs(unit_value) < 1e-150 ? 1e-150 : unit_value;
  }

  void weigh(const PostingLists<Policy>& lists, const SparseSpace& space,
             const Points& points) const {
    weights_.resize(lists.start(space.terms()));
    std::vector<std::uint32_t> filled(space.terms());
    for (std::size_t point = 0; point < points.size(); ++point) {
      const SparseRow& row = space.row(points.row(point));
      for (const SparseEntry& entry : row)
        weights_[lists.start(entry.term) + filled[entry.term]++] = weight(row, entry);
    }
  }

  mutable std::once_flag is_weighed_;
  mutable Buffer<double> weights_;  ///< In the order of the postings.
};

}  // namespace nnclust::detail
