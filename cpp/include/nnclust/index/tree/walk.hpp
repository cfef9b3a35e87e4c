// The walks through a kd-tree: packets of neighbouring queries together, or one query exactly.
#pragma once

#include <nnclust/index/norms.hpp>
#include <nnclust/index/ranker.hpp>
#include <nnclust/index/tree/pivot_bounds.hpp>
#include <optional>
#include <tuple>
#include <vector>

namespace nnclust::detail {

/// One query at a time, in double precision throughout: for the few that single precision cannot
/// resolve, such as a far outlier.
class ExactWalk {
 public:
  ExactWalk(const KdTree& tree, const Search& search) : tree_(tree), search_(search) {}

  bool has_pivot() const { return pivot_.has_value(); }

  /// Returns how many points it measured.
  std::size_t find(const double* place, Index query, Ranker& ranker) {
    // A pivot costs one pass over the points, which long walks have already paid twice.
    if (tree_.p == 2 && excess_ > 2 * tree_.size) {
      pivot_.emplace(tree_, place);
      excess_ = 0;
    }
    const std::size_t usual = 8 * (kLeafSize + search_.width);
    const std::size_t measured = walk(place, query, ranker);
    excess_ += std::max(measured, usual) - usual;
    return measured;
  }

 private:
  std::size_t walk(const double* place, Index query, Ranker& ranker) const {
    std::vector<double> corner(tree_.dimensions);
    std::vector<std::tuple<double, Index, std::size_t>> pending{{0, 0, 0}};
    const double slack = 2 * search_.from.traits().slack;
    double bound = kInfinity;
    std::size_t measured = 0;
    ranker.begin(query);
    while (!pending.empty()) {
      const auto [distance, first_rank, at] = pending.back();
      pending.pop_back();
      // Once the list is full of rows at 0, only earlier ones can enter it.
      if (distance > bound || (ranker.worst().distance == 0 && first_rank > ranker.worst().rank))
        continue;
      const TreeNode& node = tree_.nodes[at];
      if (node.right == 0) {
        ranker.consider(query, tree_.points_of(at));
        measured += tree_.points_of(at).size();
        bound = search_.from.length(ranker.worst().distance) * (1 + 1e-12) + slack;
        continue;
      }
      for (const std::size_t child : {at + 1, at + node.right}) {
        const double gap = std::max(tree_.distance_to(place, child, corner.data()),
                                    pivot_ ? pivot_->distance_to(place, child) : 0);
        // Gaps far below the slack are noise, and the earlier rows go first.
        pending.emplace_back(gap <= slack / 64 ? 0 : gap, tree_.first_ranks[child], child);
      }
      if (pending.end()[-2] < pending.back()) std::swap(pending.end()[-2], pending.back());
    }
    ranker.finish_considered(query);
    return measured;
  }

  const KdTree& tree_;
  const Search& search_;
  std::optional<PivotBounds> pivot_;
  std::size_t excess_ = 0;  ///< Points measured beyond the usual, since the last pivot.
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/tree/networks.inl"
#include <nnclust/core/simd/each_path.inl>
#define NNCLUST_KERNEL "nnclust/index/tree/packet_lists.inl"
#include <nnclust/core/simd/each_path.inl>
#define NNCLUST_KERNEL "nnclust/index/tree/packet_walk.inl"
#include <nnclust/core/simd/each_path.inl>
