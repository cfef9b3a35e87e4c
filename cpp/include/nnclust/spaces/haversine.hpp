// Great-circle distances, searched as Euclidean between points on the unit sphere.
#pragma once

#include <nnclust/spaces/dense.hpp>
#include <nnclust/spaces/threshold.hpp>

namespace nnclust::detail {

struct Sphere {
  double radius;
  double radians;  ///< In one unit of latitude or longitude.
  const char* name;
  CellRule rule;
};

inline constexpr Sphere kUnitSphere{
    1,
    1,
    "haversine",
    {"haversine takes latitude (within pi/2) then longitude, in radians",
     "convert degrees first, as numpy.radians does, or use metric='earth'"}};
/// The mean radius, in metres.
inline constexpr Sphere kEarth{
    6'371'008.8, kPi / 180, "earth",
    "earth takes latitude (within 90) then longitude (within 360), in degrees"};

class HaversineSpace : public DenseSpace {
 public:
  template <class T>
  HaversineSpace(MatrixView<T> rows, const Sphere& sphere, const HaversineSpace* target, Run& run)
      : DenseSpace(rows, target, run),
        target_(target != nullptr ? *target : *this),
        sphere_(sphere),
        cosines_(size()),
        points_(3 * size()) {
    check_angles(rows);
    run.for_each(size(), 4096, [&](std::size_t row) {
      const double latitude = value(row, 0) * sphere.radians;
      const double longitude = value(row, 1) * sphere.radians;
      // A pole is one place at any longitude, though its cosine rounds to 6e-17.
      cosines_[row] = std::abs(latitude) == kPi / 2 ? 0 : std::cos(latitude);
      points_[3 * row] = cosines_[row] * std::cos(longitude);
      points_[3 * row + 1] = cosines_[row] * std::sin(longitude);
      points_[3 * row + 2] = std::sin(latitude);
    });
    traits_.slack = 1e-14;
    traits_.cost = 50;
    traits_.is_convex = true;
    traits_.largest_distance = kPi * sphere.radius;
    traits_.coordinates = Coordinates{MatrixView<double>(points_.data(), size(), 3), 2};
  }

  double length(double distance) const override {
    return 2 * std::sin(std::min(distance / sphere_.radius, kPi) / 2);
  }

  double slope(double length) const override {
    const double squared_cosine = 1 - length * length / 4;  // of half the angle
    return squared_cosine > 1e-8 ? sphere_.radius / std::sqrt(squared_cosine) : kInfinity;
  }

 protected:
  template <class U, class T>
  void measure(Index from, const U* own, MatrixView<T> others, const Index* to, std::size_t count,
               double* out) const {
    for (std::size_t i = 0; i < count; ++i) {
      const double north =
          std::sin(std::abs(static_cast<double>(own[0]) - others[to[i]][0]) * sphere_.radians / 2);
      const double east =
          std::sin(std::abs(static_cast<double>(own[1]) - others[to[i]][1]) * sphere_.radians / 2);
      const double haversine =
          baseline::rounded(north * north) +
          baseline::rounded(cosines_[from] * target_.cosines_[to[i]] * east * east);
      out[i] = 2 * sphere_.radius * std::asin(std::sqrt(std::clamp(haversine, 0.0, 1.0)));
    }
  }

 private:
  template <class T>
  void check_angles(MatrixView<T> rows) const {
    if (rows.columns != 2) {
      reject(sphere_.name, " needs 2 columns, latitude then longitude; the data has ",
             rows.columns);
    }
    constexpr double kFloatRounding = 1 + 1e-6;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (std::size_t column = 0; column < 2; ++column) {
        if (std::abs(rows[row][column] * sphere_.radians) <=
            (column == 0 ? kPi / 2 : 2 * kPi) * kFloatRounding)
          continue;
        reject_cell(row, column, rows[row][column], sphere_.rule);
      }
    }
  }

  const HaversineSpace& target_;
  Sphere sphere_;
  Buffer<double> cosines_;
  Buffer<double> points_;
};

}  // namespace nnclust::detail
