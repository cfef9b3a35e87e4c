// The largest distance within a set of rows that have few Euclidean coordinates.
#pragma once

#include <algorithm>
#include <mutex>
#include <nnclust/index/tree/kd_tree.hpp>
#include <vector>

namespace nnclust::detail {

/// Boxes fit round shapes badly, such as the globe. There the parallelogram law bounds the length
/// from y to any z better: with both measured from the middle, |y - z|^2 = 2|y|^2 + 2|z|^2 - |y +
/// z|^2.
class TreeDiameter {
 public:
  TreeDiameter(const Space& space, const Index* rows, std::size_t count, Run& run)
      : space_(space),
        rows_(rows),
        tree_(space.coordinates(), rows, count, run),
        middle_(tree_.dimensions),
        squares_(tree_.nodes.size(), 0) {
    double extent = 0;
    for (std::size_t axis = 0; axis < tree_.dimensions; ++axis) {
      middle_[axis] = (tree_.box(0)[axis] + tree_.box(0)[tree_.dimensions + axis]) / 2;
      extent = std::max(extent, middle_[axis] - tree_.box(0)[axis]);
    }
    scale_ = unit_scale(extent);
    for (std::size_t at = tree_.nodes.size(); at-- > 0;) {
      const TreeNode& node = tree_.nodes[at];
      if (node.right != 0) squares_[at] = std::max(squares_[at + 1], squares_[at + node.right]);
      for (Index point = node.begin; node.right == 0 && point < node.end; ++point)
        squares_[at] = std::max(squares_[at], squares_between(tree_.point(point), middle_.data()));
    }
  }

  double measure(Run& run) const {
    std::mutex mutex;
    double diameter = 0;
    run.share(tree_.size, 1024, [&](Run::Ranges& ranges) {
      Best best;
      // A spread of points first, so that the rest have a length to beat.
      for (std::size_t draw = 0; draw < 64; ++draw)
        reach_out(spread_sample(draw, 64, tree_.size), 0, best);
      while (const Range range = ranges.next()) {
        for (std::size_t point = range.begin; point < range.end; ++point) reach_out(point, 0, best);
      }
      const std::lock_guard lock(mutex);
      diameter = std::max(diameter, best.distance);
    });
    return diameter;
  }

 private:
  struct Best {
    double distance = 0;
    double squares = 0;  ///< A pair with less is surely nearer.
  };

  double squares_between(const double* a, const double* b) const {
    double squares = 0;
    for (std::size_t axis = 0; axis < tree_.dimensions; ++axis) {
      const double gap = (a[axis] - b[axis]) * scale_;
      squares += gap * gap;
    }
    return squares;
  }

  double most_squares(const double* from, std::size_t node) const {
    double by_box = 0, by_parallelogram = 2 * squares_[node];
    for (std::size_t axis = 0; axis < tree_.dimensions; ++axis) {
      const double own = (from[axis] - middle_[axis]) * scale_;
      const double low = (tree_.box(node)[axis] - middle_[axis]) * scale_;
      const double high = (tree_.box(node)[tree_.dimensions + axis] - middle_[axis]) * scale_;
      const double farthest = std::max(own - low, high - own);
      const double least_sum = std::max({0.0, own + low, -own - high});
      by_box += farthest * farthest;
      by_parallelogram += 2 * own * own - least_sum * least_sum;
    }
    return std::min(by_box, by_parallelogram);
  }

  void reach_out(std::size_t point, std::size_t at, Best& best) const {
    const double* from = tree_.point(point);
    const TreeNode& node = tree_.nodes[at];
    if (node.right != 0) {
      std::pair<double, std::size_t> first{most_squares(from, at + 1), at + 1};
      std::pair<double, std::size_t> second{most_squares(from, at + node.right), at + node.right};
      if (first < second) std::swap(first, second);
      if (first.first >= best.squares) reach_out(point, first.second, best);
      if (second.first >= best.squares) reach_out(point, second.second, best);
      return;
    }
    for (Index other = node.begin; other < node.end; ++other) {
      if (squares_between(from, tree_.point(other)) < best.squares) continue;
      best.distance = std::max(
          best.distance, space_.distance(rows_[tree_.order[point]], rows_[tree_.order[other]]));
      const double length =
          std::max(0.0, space_.length(best.distance) - 2 * space_.traits().slack) * scale_;
      best.squares = length * length * (1 - 1e-13);
    }
  }

  const Space& space_;
  const Index* rows_;
  KdTree tree_;
  std::vector<double> middle_;
  double scale_ = 1;
  std::vector<double> squares_;  ///< For each node, the most of its points from the middle.
};

}  // namespace nnclust::detail
