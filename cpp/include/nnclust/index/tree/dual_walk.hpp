// A radius search that walks two kd-trees at once, and takes or drops whole pairs of boxes (Gray
// and Moore 2001).
#pragma once

#include <nnclust/core/floats.hpp>
#include <nnclust/index/norms.hpp>
#include <nnclust/index/tree/box_relations.hpp>
#include <vector>

namespace nnclust::detail {

/// What `join_leaves` needs. Lengths are in a unit near the radius.
struct LeafPair {
  const KdTree& queries;
  const KdTree& tree;
  double scale, inner, outer;
  Buffer<float> database;  ///< A leaf's points, by axis.
  Buffer<float> query;
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/tree/dual_walk.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust::detail {

/// One for each thread.
class DualWalk {
 public:
  DualWalk(const KdTree& queries, const KdTree& tree, const RadiusSearch& search,
           PairFilter& filter)
      : search_(search),
        filter_(filter),
        relations_(tree, Shell(search)),
        leaves_{queries, tree, 1, 0, 0, {}, {}} {
    const Shell shell(search);
    leaves_.scale = unit_scale(shell.outer);
    leaves_.inner = shell.inner * leaves_.scale;
    leaves_.outer = shell.outer * leaves_.scale;
    leaves_.database.assign(tree.dimensions * kLeafSize, 0);
    leaves_.query.resize(tree.dimensions);
  }

  /// The pairs within a node. Its halves go first, which settles most of those between them.
  void join(std::size_t node) {
    const Range own = leaves_.tree.points_of(node);
    if (search_.collector.is_settled(own, own)) return;
    if (relations_.between(leaves_.tree, node, node) == Relation::within &&
        search_.collector.collect_all(own, own))
      return;
    const std::size_t right = leaves_.tree.nodes[node].right;
    if (right == 0) return join_leaf_pair(node, node);
    join(node + 1);
    join(node + right);
    cross(node + 1, node + right);
  }

  /// The pairs between a node and the points after it.
  void join_later(std::size_t node) {
    for (std::size_t above = 0; above != node;) {
      const std::size_t right = above + leaves_.tree.nodes[above].right;
      if (node < right) cross(node, right);
      above = node < right ? above + 1 : right;
    }
  }

  /// The pairs between a node of the queries and one of the tree.
  void cross(std::size_t a, std::size_t b) {
    const Relation relation = relations_.between(leaves_.queries, a, b);
    if (relation == Relation::beyond) return;
    const Range of_a = leaves_.queries.points_of(a), of_b = leaves_.tree.points_of(b);
    if (search_.is_join() &&
        (search_.collector.is_settled(of_a, of_b) ||
         (relation == Relation::within && search_.collector.collect_all(of_a, of_b))))
      return;
    const std::size_t right_a = leaves_.queries.nodes[a].right,
                      right_b = leaves_.tree.nodes[b].right;
    if (right_a != 0 && (right_b == 0 || of_a.size() > of_b.size())) {
      cross(a + 1, b);
      cross(a + right_a, b);
    } else if (right_b != 0) {
      cross(a, b + 1);
      cross(a, b + right_b);
    } else {
      join_leaf_pair(a, b);
    }
  }

 private:
  void join_leaf_pair(std::size_t a, std::size_t b) {
    with_simd(
        [&](auto path) { join_leaves(path, leaves_, a, b, search_.is_join() && a == b, filter_); });
    filter_.flush();
    if (++leaf_pairs_ % 1024 == 0) search_.run.poll();
  }

  const RadiusSearch& search_;
  PairFilter& filter_;
  BoxRelations relations_;
  LeafPair leaves_;
  std::size_t leaf_pairs_ = 0;
};

/// In a self-join, `queries` is the tree.
inline void walk_together(const KdTree& queries, const KdTree& tree, const RadiusSearch& search) {
  const std::vector<std::size_t> branches = queries.branches(
      std::clamp<std::size_t>(queries.size / (32 * search.run.threads()), 256, 8192));
  const auto for_each_branch = [&](const char* stage, auto walk) {
    filter_pairs(
        search, branches.size(), 1,
        [&](Range range, PairFilter& filter) {
          walk(DualWalk(queries, tree, search, filter), branches[range.begin]);
        },
        stage);
  };
  if (!search.is_join())
    return for_each_branch(kSearchStage,
                           [](DualWalk&& walk, std::size_t node) { walk.cross(node, 0); });
  for_each_branch(kSearchStage, [](DualWalk&& walk, std::size_t node) { walk.join(node); });
  for_each_branch("joining branches",
                  [](DualWalk&& walk, std::size_t node) { walk.join_later(node); });
}

}  // namespace nnclust::detail
