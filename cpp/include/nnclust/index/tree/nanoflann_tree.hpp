// The only file that includes nanoflann.
#pragma once

#include <cfloat>
#include <nanoflann.hpp>
#include <nnclust/core/matrix.hpp>
#include <nnclust/core/run.hpp>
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
/// `kFixed` is the number of dimensions where it is worth knowing at compile time, otherwise 0.
template <std::size_t kFixed>
class NanoflannTree {
 public:
  /// The points have no gaps between them.
  NanoflannTree(MatrixView<double> points, std::size_t leaf_size)
      : cloud_{points}, tree_(static_cast<int>(points.columns) + 1, cloud_, {leaf_size}) {}

  /// The points in the order of the leaves.
  const std::vector<std::uint32_t>& order() const {
#if NANOFLANN_VERSION >= 0x150
    return tree_.vAcc_;
#else
    return tree_.vAcc;
#endif
  }

  /// `append_leaf(its stretch of the order)` appends the node or subtree that stands for a leaf.
  template <class AppendLeaf>
  void append_nodes(std::vector<TreeNode>& nodes, AppendLeaf append_leaf) const {
#if NANOFLANN_VERSION >= 0x150
    append(tree_.root_node_, nodes, append_leaf);
#else
    append(tree_.root_node, nodes, append_leaf);
#endif
  }

 private:
  /// nanoflann 1.5.3 to 1.6.1 reads out of bounds when it must split a box that is zero or
  /// subnormal along every axis, as distinct rows can make it. So the points get one more axis, on
  /// which they are the least normal number apart: it is split only where no other can be.
  struct Cloud {
    MatrixView<double> points;

    std::size_t kdtree_get_point_count() const { return points.rows; }
    double kdtree_get_pt(std::size_t point, std::size_t axis) const {
      const std::size_t columns = kFixed != 0 ? kFixed : points.columns;
      return axis < columns ? points.values[point * columns + axis]
                            : static_cast<double>(point) * DBL_MIN;
    }
    template <class Box>
    bool kdtree_get_bbox(Box& /*box*/) const {
      return false;
    }
  };
  using Tree =
      nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud,
                                          kFixed != 0 ? static_cast<int>(kFixed) + 1 : -1,
                                          std::uint32_t>;

  template <class AppendLeaf>
  static void append(const typename Tree::Node* node, std::vector<TreeNode>& nodes,
                     AppendLeaf& append_leaf) {
    const std::size_t own = nodes.size();
    if (node->child1 == nullptr)
      return append_leaf(Range{node->node_type.lr.left, node->node_type.lr.right});
    nodes.emplace_back();
    append(node->child1, nodes, append_leaf);
    const auto right = static_cast<Index>(nodes.size() - own);
    append(node->child2, nodes, append_leaf);
    nodes[own] = {nodes[own + 1].begin, nodes[own + right].end, right};
  }

  Cloud cloud_;
  Tree tree_;
};

}  // namespace nnclust::detail
