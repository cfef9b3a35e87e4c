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
        point_of_(set.size),
        masses_(tree_.nodes.size()) {
    for (std::size_t point = 0; point < set.size; ++point)
      point_of_[tree_.order[point]] = static_cast<Index>(point);
    run.for_each(masses_.size(), 64, [&](std::size_t node) { masses_[node] = mass_of(node); });
    for (std::size_t node = masses_.size(); node-- > 0;) {
      const std::size_t right = tree_.nodes[node].right;
      masses_[node].after = right == 0 ? node + 1 : masses_[node + right].after;
    }
  }

  struct Bound {
    double least_total;  ///< At most the member's total, however that is rounded.
    std::size_t terms;
  };

  /// A box is opened if its centre would take about `error` or more from the total length.
  Bound bound(std::size_t member, double error) const {
    const Point own = offset_of(point_of_[member]);
    double total = 0;
    std::size_t terms = 0;
    for (std::size_t node = 0; node < masses_.size(); ++terms) {
      const Mass& mass = masses_[node];
      const double length = length_between(own, mass.centre);
      if (!(mass.scatter > error * length)) {
        total += baseline::rounded(mass.rows * length);
        node = mass.after;
        continue;
      }
      const Range points = tree_.points_of(node);
      if (++node != mass.after) continue;
      terms += points.size();
      for (std::size_t point = points.begin; point < points.end; ++point)
        total += baseline::rounded(rows_at(point) * length_between(own, offset_of(point)));
    }
    const double rounding = static_cast<double>(set_.size + 1000) * 0x1p-51;
    const double slack = 4 * masses_[0].rows * space_.traits().slack;
    // A convex distance is at least its slope at 0 times the length.
    return {(total * (1 - rounding) - slack) * space_.slope(0), terms};
  }

 private:
  using Point = std::array<double, kFewDimensions>;

  struct Mass {
    Point centre;
    double rows;
    double scatter;     ///< The sum of their squared lengths from the centre.
    std::size_t after;  ///< The next node that is not below this one.
  };

  static double length_between(const Point& a, const Point& b) {
    double squares = 0;
    for (std::size_t axis = 0; axis < kFewDimensions; ++axis)
      squares += baseline::rounded((a[axis] - b[axis]) * (a[axis] - b[axis]));
    return is_safe_sum(squares) ? std::sqrt(squares) : 0;
  }

  double rows_at(std::size_t point) const { return set_.counts[tree_.order[point]]; }

  /// From the first point, so that rounding goes by the size of the set and not by its place.
  Point offset_of(std::size_t point) const {
    Point offset{};
    for (std::size_t axis = 0; axis < tree_.dimensions; ++axis)
      offset[axis] = tree_.point(point)[axis] - tree_.point(0)[axis];
    return offset;
  }

  Mass mass_of(std::size_t node) const {
    const Range points = tree_.points_of(node);
    Mass mass{};
    for (std::size_t point = points.begin; point < points.end; ++point) {
      const Point offset = offset_of(point);
      for (std::size_t axis = 0; axis < kFewDimensions; ++axis)
        mass.centre[axis] += baseline::rounded(rows_at(point) * offset[axis]);
      mass.rows += rows_at(point);
    }
    for (double& value : mass.centre) value /= mass.rows;
    for (std::size_t point = points.begin; point < points.end; ++point) {
      const double length = length_between(offset_of(point), mass.centre);
      mass.scatter += baseline::rounded(rows_at(point) * length * length);
    }
    return mass;
  }

  const Space& space_;
  CountedRows set_;
  KdTree tree_;
  Buffer<Index> point_of_;
  std::vector<Mass> masses_;  ///< Of the tree's nodes.
};

}  // namespace nnclust::detail
