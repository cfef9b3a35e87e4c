// The walks through a kd-tree: packets of neighbouring queries together, or one query exactly.
#pragma once

#include <nnclust/index/norms.hpp>
#include <nnclust/index/ranker.hpp>
#include <nnclust/index/tree/kd_tree.hpp>
#include <tuple>
#include <vector>

namespace nnclust::detail {

/// One query, in double precision throughout: for the few that single precision cannot resolve,
/// such as a far outlier.
inline void walk_exactly(const KdTree& tree, const Search& search, const double* place, Index query,
                         Ranker& ranker) {
  std::vector<double> corner(tree.dimensions);
  std::vector<std::tuple<double, Index, std::size_t>> pending{{0, 0, 0}};
  const double slack = 2 * search.from.traits().slack;
  double bound = kInfinity;
  ranker.begin(query);
  while (!pending.empty()) {
    const auto [distance, first_rank, at] = pending.back();
    pending.pop_back();
    // Once the list is full of rows at 0, only earlier ones can enter it.
    if (distance > bound || (ranker.worst().distance == 0 && first_rank > ranker.worst().rank))
      continue;
    const TreeNode& node = tree.nodes[at];
    if (node.right == 0) {
      ranker.consider(query, tree.points_of(at));
      bound = search.from.length(ranker.worst().distance) * (1 + 1e-12) + slack;
      continue;
    }
    for (const std::size_t child : {at + 1, at + node.right}) {
      // Gaps far below the slack are noise, and the earlier rows go first.
      const double gap = tree.distance_to(place, child, corner.data());
      pending.emplace_back(gap <= slack / 64 ? 0 : gap, tree.first_ranks[child], child);
    }
    if (pending.end()[-2] < pending.back()) std::swap(pending.end()[-2], pending.back());
  }
  ranker.finish_considered(query);
}

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/tree/networks.inl"
#include <nnclust/core/simd/each_path.inl>
#define NNCLUST_KERNEL "nnclust/index/tree/packet_lists.inl"
#include <nnclust/core/simd/each_path.inl>
#define NNCLUST_KERNEL "nnclust/index/tree/packet_walk.inl"
#include <nnclust/core/simd/each_path.inl>
