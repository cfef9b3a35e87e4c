// The only file that includes nanoflann.
#pragma once

#include <nanoflann.hpp>
#include <nnclust/core/matrix.hpp>
#include <vector>

namespace nnclust::detail {

/// Nodes lie in preorder: the left child is next, and the right child is `right` places on.
struct TreeNode {
  Index begin;
  Index end;
  Index right;  ///< 0 for a leaf.
};

/// Only nanoflann's build is used: its search drops ties and recurses without a limit. The build
/// recurses too, at worst once for each point, so callers keep the points few.
class NanoflannTree {
 public:
  NanoflannTree(MatrixView<double> points, std::size_t leaf_size)
      : cloud_{points}, tree_(static_cast<int>(points.columns), cloud_, {leaf_size}) {}

  /// The points in the order of the leaves.
  const std::vector<std::uint32_t>& order() const {
#if NANOFLANN_VERSION >= 0x150
    return tree_.vAcc_;
#else
    return tree_.vAcc;
#endif
  }

  /// Appends the nodes, whose points count from `offset`.
  void append_nodes(Index offset, std::vector<TreeNode>& nodes) const {
#if NANOFLANN_VERSION >= 0x150
    append(tree_.root_node_, offset, nodes);
#else
    append(tree_.root_node, offset, nodes);
#endif
  }

 private:
  struct Cloud {
    MatrixView<double> points;

    std::size_t kdtree_get_point_count() const { return points.rows; }
    double kdtree_get_pt(std::size_t point, std::size_t axis) const { return points[point][axis]; }
    template <class Box>
    bool kdtree_get_bbox(Box& /*box*/) const {
      return false;
    }
  };
  using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>,
                                                   Cloud, -1, std::uint32_t>;

  static void append(const Tree::Node* node, Index offset, std::vector<TreeNode>& nodes) {
    const std::size_t own = nodes.size();
    if (node->child1 == nullptr) {
      const auto& leaf = node->node_type.lr;
      nodes.push_back(
          {offset + static_cast<Index>(leaf.left), offset + static_cast<Index>(leaf.right), 0});
      return;
    }
    nodes.emplace_back();
    append(node->child1, offset, nodes);
    const auto right = static_cast<Index>(nodes.size() - own);
    append(node->child2, offset, nodes);
    nodes[own] = {nodes[own + 1].begin, nodes[own + right].end, right};
  }

  Cloud cloud_;
  Tree tree_;
};

}  // namespace nnclust::detail
