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
  std::vector<Index> candidates;
  std::vector<std::tuple<double, Index, std::size_t>> pending{{0, 0, 0}};
  const double slack = 2 * search.from.traits().slack;
  double bound = kInfinity;
  Index last_rank = INT32_MAX;  // once the list is full of copies, only earlier rows can enter it
  while (!pending.empty()) {
    const auto [distance, first_rank, at] = pending.back();
    pending.pop_back();
    if (distance > bound || first_rank > last_rank) continue;
    const TreeNode& node = tree.nodes[at];
    if (node.right != 0) {
      for (const std::size_t child : {at + 1, at + node.right}) {
        const double gap = tree.distance_to(place, child, corner.data());
        pending.emplace_back(gap <= slack ? 0 : gap, tree.first_ranks[child], child);
      }
      if (pending.end()[-2] < pending.back()) std::swap(pending.end()[-2], pending.back());
      continue;
    }
    for (Index point = node.begin; point < node.end; ++point) {
      if (search.points.ranks()[point] <= last_rank) candidates.push_back(point);
    }
    if (candidates.size() < 3 * search.width) continue;
    const auto& best = ranker.rank(query, candidates.data(), candidates.size());
    candidates.clear();
    for (const Ranker::Scored& scored : best) candidates.push_back(scored.point);
    const double worst =
        best.size() == search.width ? best.back().distance : search.reach_of(query);
    bound = search.from.length(worst) * (1 + 1e-12) + slack;
    if (worst == 0 && best.size() == search.width) last_rank = best.back().rank;
  }
  ranker.finish(query, candidates.data(), candidates.size());
  search.run.poll();
}

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/tree/packet_walk.inl"
#include <nnclust/core/simd/each_path.inl>
