// Boxes cannot tell apart points that are all about equally far, as a ring's are from its centre.
// From a pivot p near the query, |q - x|^2 = |x - p|^2 - 2 (q - p).(x - p) + |q - p|^2. With the
// first term known for each node, a box only has to bound the second, which is small.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/index/tree/kd_tree.hpp>
#include <vector>

namespace nnclust::detail {

/// For a Euclidean tree.
class PivotBounds {
 public:
  PivotBounds(const KdTree& tree, const double* pivot)
      : tree_(tree), pivot_(pivot, pivot + tree.dimensions), least_squares_(tree.nodes.size()) {
    for (std::size_t at = tree.nodes.size(); at-- > 0;) {
      const TreeNode& node = tree.nodes[at];
      double least = kInfinity;
      if (node.right != 0)
        least = std::min(least_squares_[at + 1], least_squares_[at + node.right]);
      for (Index point = node.begin; node.right == 0 && point < node.end; ++point)
        least = std::min(least, squares_to(tree.point(point)));
      least_squares_[at] = least;
    }
  }

  /// At most the length from `place` to any of the node's points.
  double distance_to(const double* place, std::size_t node) const {
    const double* box = tree_.box(node);
    double squares = least_squares_[node] + squares_to(place), magnitude = squares;
    for (std::size_t axis = 0; axis < tree_.dimensions; ++axis) {
      const double own = 2 * (place[axis] - pivot_[axis]);
      const double product = own * (box[own > 0 ? tree_.dimensions + axis : axis] - pivot_[axis]);
      squares -= product;
      magnitude += std::abs(product);
    }
    squares -= magnitude * static_cast<double>(tree_.dimensions + 8) * 0x1p-51;
    return is_safe_sum(squares) ? std::sqrt(squares) : 0;
  }

 private:
  double squares_to(const double* point) const {
    double squares = 0;
    for (std::size_t axis = 0; axis < tree_.dimensions; ++axis)
      squares += (point[axis] - pivot_[axis]) * (point[axis] - pivot_[axis]);
    return squares;
  }

  const KdTree& tree_;
  std::vector<double> pivot_;
  std::vector<double> least_squares_;  ///< From the pivot to each node's points.
};

}  // namespace nnclust::detail
