// The similarities that an overlap can be turned into.
#pragma once

#include <algorithm>
#include <nnclust/graph/overlap.hpp>

namespace nnclust::detail {

class Weigher {
 public:
  Weigher(const Lists& lists, Weight weight, Run& run)
      : weight_(weight), k_(static_cast<double>(lists.k)) {
    if (weight != Weight::jaccard) return;
    lengths_.resize(lists.size);
    run.for_each(lists.size, row_grain(lists.k), [&](std::size_t vertex) {
      lengths_[vertex] = static_cast<std::uint16_t>(lists.count(static_cast<Index>(vertex)) + 1);
    });
  }

  /// Calls `use(overlap)` with an empty overlap of the cheapest type that will do.
  template <class Use>
  auto with_overlap_type(Use use) const {
    return weight_ == Weight::ranked || weight_ == Weight::min_rank ? use(RankedOverlap{})
                                                                    : use(Overlap{});
  }

  double operator()(Index a, Index b, const Overlap& overlap) const {
    if (weight_ == Weight::jaccard)
      return static_cast<double>(overlap.common) / (lengths_[a] + lengths_[b] - overlap.common);
    return overlap.common - (weight_ == Weight::strength ? 1
                             : weight_ == Weight::shared ? overlap.ends
                                                         : 0);
  }

  double operator()(Index /*a*/, Index /*b*/, const RankedOverlap& overlap) const {
    if (weight_ == Weight::ranked) return static_cast<double>(overlap.rank_products);
    return std::max(k_ - 0.5 * overlap.least_rank_sum, 1e-6);
  }

  /// The weight of two points that are each other's nearest and list the same others in one order.
  double largest() const {
    switch (weight_) {
      case Weight::strength:
        return k_;
      case Weight::shared:
        return k_ - 1;
      case Weight::count:
        return k_ + 1;
      case Weight::jaccard:
        return 1;
      case Weight::ranked:
        return (k_ + 1) * (k_ + 2) * (2 * k_ + 3) / 6 - 1;
      case Weight::min_rank:
        return k_ - 0.5;
    }
    reject("the weight is not a value of Weight");
  }

 private:
  Weight weight_;
  double k_;
  Buffer<std::uint16_t> lengths_;
};

}  // namespace nnclust::detail
