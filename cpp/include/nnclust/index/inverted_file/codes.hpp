// Rows as 16-bit integers around one centre and at one scale. All that follows starts from these,
// with exact sums, which is why an approximate search gives one answer on every processor and in
// any order of work.
#pragma once

#include <algorithm>
#include <nnclust/index/inverted_file/shuffle.hpp>
#include <nnclust/index/norms.hpp>
#include <vector>

namespace nnclust::detail {

/// A stride, in a form that shows compilers that a loop over it needs no tail.
inline std::size_t whole_vectors(std::size_t stride) {
  return stride / (2 * kMaxLanes) * (2 * kMaxLanes);
}

class Codes {
 public:
  /// No code is longer, so that the difference of two fits 16 bits.
  static constexpr double kLongest = 16'000;

  static std::size_t stride_for(std::size_t dimensions) {
    return round_up(dimensions, 2 * kMaxLanes);
  }

  Codes(std::size_t count, std::size_t dimensions)
      : dimensions_(dimensions),
        stride_(stride_for(dimensions)),
        values_(count * stride_),
        is_clipped_(count) {}

  /// Copies of some of `all`.
  Codes(const Codes& all, const Buffer<Index>& chosen) : Codes(chosen.size(), all.dimensions()) {
    for (std::size_t i = 0; i < size(); ++i) {
      std::copy_n(all[chosen[i]], stride_, &values_[i * stride_]);
      is_clipped_[i] = all.is_clipped_[chosen[i]];
    }
  }

  std::size_t size() const { return is_clipped_.size(); }
  std::size_t dimensions() const { return dimensions_; }

  /// Zeros pad each code to this many values, which are whole vectors.
  std::size_t stride() const { return stride_; }
  const std::int16_t* operator[](std::size_t i) const { return &values_[i * stride_]; }

  /// For a value that is known to fit, and padded.
  std::int16_t* values_of(std::size_t i) { return &values_[i * stride_]; }

  /// Whether the row lay too far out, so that its code had to be shortened.
  bool is_clipped(std::size_t i) const { return is_clipped_[i] != 0; }

  /// From `value(axis)` for each axis.
  template <class Value>
  void set(std::size_t i, Value value) {
    std::int16_t* code = &values_[i * stride_];
    std::fill(code + dimensions_, code + stride_, 0);
    for (std::size_t axis = 0; axis < dimensions_; ++axis) {
      // Adding it leaves the nearest integer in the low bits; past 16 of them, the value saturates.
      constexpr float kRounder = 0x1.8p23F;
      const auto shifted = bit_cast<std::int32_t>(static_cast<float>(value(axis)) + kRounder);
      const auto zero = bit_cast<std::int32_t>(kRounder);
      code[axis] =
          static_cast<std::int16_t>(std::clamp(shifted, zero - INT16_MAX, zero + INT16_MAX) - zero);
    }
    std::uint64_t squares = 0;
    for (std::size_t axis = 0; axis < stride_; ++axis)
      squares += static_cast<std::uint32_t>(code[axis] * code[axis]);
    const double length = std::sqrt(static_cast<double>(squares));
    is_clipped_[i] = length > kLongest ? 1 : 0;
    for (std::size_t axis = 0; length > kLongest && axis < dimensions_; ++axis)
      code[axis] = static_cast<std::int16_t>(code[axis] * kLongest / length);
  }

 private:
  std::size_t dimensions_, stride_;
  Buffer<std::int16_t> values_;
  Buffer<std::uint8_t> is_clipped_;
};

/// The centre and scale that put nearly all rows well within the longest code. They come from
/// medians and a high quantile, which outliers do not move.
class ScalarQuantiser {
 public:
  ScalarQuantiser(const Points& points, const Shuffle& shuffle)
      : centre_(points.space().coordinates().dimensions()) {
    constexpr std::size_t kForCentre = 31, kForRadius = 512;
    const Coordinates& coordinates = points.space().coordinates();
    std::vector<std::vector<double>> few;
    for (const Index point : shuffle.first(kForCentre))
      few.push_back(coordinates.point(points.row(point)));
    std::vector<double> values(few.size()), radii;
    for (std::size_t axis = 0; axis < centre_.size(); ++axis) {
      for (std::size_t i = 0; i < few.size(); ++i) values[i] = few[i][axis];
      std::nth_element(values.data(), &values[few.size() / 2], values.data() + few.size());
      centre_[axis] = values[few.size() / 2];
    }
    for (const Index point : shuffle.first(kForRadius)) {
      values = coordinates.point(points.row(point));
      radii.push_back(point_distance(values.data(), centre_.data(), centre_.size(), 2));
    }
    std::sort(radii.begin(), radii.end());
    scale_ = Codes::kLongest / 2 / std::max(radii[radii.size() * 995 / 1000], 1e-300);
  }

  ScalarQuantiser(std::vector<double> centre, double scale)
      : centre_(std::move(centre)), scale_(scale) {}

  std::size_t dimensions() const { return centre_.size(); }
  const std::vector<double>& centre() const { return centre_; }
  double scale() const { return scale_; }

  Codes encode(const Coordinates& coordinates, const Index* rows, std::size_t count,
               Run& run) const {
    Codes codes(count, centre_.size());
    const auto encode_one = [&](std::size_t i, Buffer<float>& room) {
      if (i + 2 < count) coordinates.prefetch(rows[i + 2]);
      coordinates.with_point(rows[i], room.data(), [&](const auto* row) {
        codes.set(i, [row, centre = centre_.data(), scale = scale_](std::size_t axis) {
          return (row[axis] - centre[axis]) * scale;
        });
      });
    };
    run.for_each_with(
        count, row_grain(centre_.size()), [&] { return Buffer<float>(centre_.size()); },
        encode_one);
    return codes;
  }

  Codes encode(const Points& points, Buffer<Index> chosen, Run& run) const {
    for (Index& point : chosen) point = points.row(point);
    return encode(points.space().coordinates(), chosen.data(), chosen.size(), run);
  }

 private:
  std::vector<double> centre_;
  double scale_ = 1;
};

}  // namespace nnclust::detail
