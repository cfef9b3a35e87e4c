// In a convex space, the total distance to a set of rows is a convex function of position. So it
// lies above its tangent plane at any row, which in few dimensions rules out half of those that
// remain.
#pragma once

#include <array>
#include <nnclust/index/totals.hpp>
#include <nnclust/spaces/coordinate_rows.hpp>
#include <vector>

namespace nnclust::detail {

class Tangents {
 public:
  static bool suit(const Space& space) {
    return space.traits().is_convex && space.coordinates().dimensions() <= kFewDimensions;
  }

  Tangents(const Space& space, CountedRows set) : space_(space), set_(set), points_(set.size) {
    const Coordinates& coordinates = space.coordinates();
    const std::size_t dimensions = coordinates.dimensions();
    std::array<float, kFewDimensions> room{};
    for (std::size_t i = 0; i < set.size; ++i) {
      coordinates.with_point(set.rows[i], room.data(), [&](const auto* values) {
        std::copy_n(values, dimensions, points_[i].begin());
      });
    }
  }

  /// Lays the plane at a member, whose total is known.
  void touch(std::size_t member, double total) {
    at_ = points_[member];
    Point gradient{};
    double slopes = 0;
    for (std::size_t other = 0; other < set_.size; ++other) {
      if (other == member) continue;
      Point gaps;
      double squares = 0;
      for (std::size_t axis = 0; axis < kFewDimensions; ++axis) {
        gaps[axis] = at_[axis] - points_[other][axis];
        squares += gaps[axis] * gaps[axis];
      }
      const double length = std::sqrt(squares);
      const double slope =
          is_safe_sum(squares) ? set_.counts[other] * space_.slope(length) : kInfinity;
      for (std::size_t axis = 0; axis < kFewDimensions; ++axis)
        gradient[axis] += gaps[axis] * (slope / length);
      slopes += slope;
    }
    gradient_ = gradient;
    height_ = total * (1 - 1e-7) - 4 * slopes * space_.traits().slack;
  }

  /// At most a member's total, but for a share of 1e-7 of it.
  double least_total(std::size_t member) const {
    double least = height_;
    for (std::size_t axis = 0; axis < kFewDimensions; ++axis)
      least += gradient_[axis] * (points_[member][axis] - at_[axis]);
    return least > 0 && least < kInfinity ? least : 0;
  }

 private:
  using Point = std::array<double, kFewDimensions>;

  const Space& space_;
  CountedRows set_;
  std::vector<Point> points_;
  Point at_{}, gradient_{};
  double height_ = 0;
};

}  // namespace nnclust::detail
