// The rows of a box are no nearer in total than they would be at their centre of mass (Jensen's
// inequality). That bounds totals where tangents cannot, as around a ring.
#pragma once

#include <array>
#include <nnclust/index/totals.hpp>
#include <nnclust/index/tree/kd_tree.hpp>
#include <vector>

namespace nnclust::detail {

/// For a space that `Tangents` suit.
class Masses {
 public:
  Masses(const Space& space, CountedRows set, Run& run)
      : space_(space),
        set_(set),
        tree_(space.coordinates(), set.rows, set.size, run),
        point_of_(set.size) {
    for (std::size_t point = 0; point < set.size; ++point)
      point_of_[tree_.order[point]] = static_cast<Index>(point);
  }

  /// Into about `count` masses, or one for each leaf.
  void divide(std::size_t count) {
    masses_.clear();
    rows_ = 0;
    gather(0, set_.size / count);
  }

  /// At most a member's total, however that is rounded.
  double least_total(std::size_t member) const {
    const Point own = offset_of(point_of_[member]);
    double total = 0;
    for (const Mass& mass : masses_) {
      double squares = 0;
      for (std::size_t axis = 0; axis < kFewDimensions; ++axis)
        squares += (own[axis] - mass.centre[axis]) * (own[axis] - mass.centre[axis]);
      total += is_safe_sum(squares) ? mass.rows * std::sqrt(squares) : 0;
    }
    const double rounding = static_cast<double>(set_.size + 1000) * 0x1p-51;
    // A convex distance is at least its slope at 0 times the length.
    return (total * (1 - rounding) - 4 * rows_ * space_.traits().slack) * space_.slope(0);
  }

 private:
  using Point = std::array<double, kFewDimensions>;

  struct Mass {
    Point centre;
    double rows;
  };

  /// From the first point, so that rounding goes by the size of the set and not by its place.
  Point offset_of(std::size_t point) const {
    Point offset{};
    for (std::size_t axis = 0; axis < tree_.dimensions; ++axis)
      offset[axis] = tree_.point(point)[axis] - tree_.point(0)[axis];
    return offset;
  }

  void gather(std::size_t node, std::size_t most_points) {
    const Range points = tree_.points_of(node);
    if (const std::size_t right = tree_.nodes[node].right;
        right != 0 && points.size() > most_points) {
      gather(node + 1, most_points);
      return gather(node + right, most_points);
    }
    Mass mass{{}, 0};
    for (std::size_t point = points.begin; point < points.end; ++point) {
      const double rows = set_.counts[tree_.order[point]];
      const Point offset = offset_of(point);
      for (std::size_t axis = 0; axis < kFewDimensions; ++axis)
        mass.centre[axis] += rows * offset[axis];
      mass.rows += rows;
    }
    for (double& value : mass.centre) value /= mass.rows;
    rows_ += mass.rows;
    masses_.push_back(mass);
  }

  const Space& space_;
  CountedRows set_;
  KdTree tree_;
  Buffer<Index> point_of_;
  std::vector<Mass> masses_;
  double rows_ = 0;
};

}  // namespace nnclust::detail
