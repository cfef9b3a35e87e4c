// Rows as bytes, whose products are twice as fast as those of 16-bit codes. Coding makes no pair
// farther apart, but for rounding: docs/error-bounds.md#projections.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/bits.hpp>
#include <nnclust/core/matrix.hpp>
#include <nnclust/core/memory.hpp>
#include <nnclust/index/tile.hpp>

namespace nnclust::detail {

class ByteCodes {
 public:
  static constexpr std::size_t kMixed = 16;     ///< Every width is a multiple of this.
  static constexpr std::size_t kWidest = 2048;  ///< Beyond it, rounding leaves too little.

  ByteCodes(std::size_t count, std::size_t width)
      : width_(width), bytes_(count * width + 4 * kMaxLanes), squares_(count), moves_(count) {
    std::fill(bytes_.end() - 4 * kMaxLanes, bytes_.end(), 0);
  }

  std::size_t width() const { return width_; }
  std::size_t words() const { return width_ / 4; }
  const std::int8_t* operator[](std::size_t i) const { return &bytes_[i * width_]; }
  std::int32_t squares(std::size_t i) const { return squares_[i]; }
  MatrixView<std::int8_t> view() const { return {bytes_.data(), squares_.size(), width_}; }

  std::int32_t squared_distance(std::size_t i, const std::int8_t* other) const {
    const std::int8_t* code = (*this)[i];
    std::int32_t sum = 0;
    for (std::size_t at = 0; at < width_; ++at) {
      const auto gap = static_cast<std::int16_t>(code[at] - other[at]);
      sum += gap * gap;
    }
    return sum;
  }

  /// The farthest that rounding has moved a row.
  float largest_move() const { return *std::max_element(moves_.begin(), moves_.end()); }

  /// A Walsh-Hadamard rotation, which spreads each value over several columns so that the leading
  /// ones fit a byte too.
  static void mix(float* values, std::size_t width) {
    for (std::size_t half = width / 2; half >= width / kMixed; half /= 2) {
      for (float* low = values; low != values + width; low += 2 * half) {
        for (std::size_t at = 0; at < half; ++at) {
          const float a = low[at] * kRootOfHalf, b = low[half + at] * kRootOfHalf;
          low[at] = a + b;
          low[half + at] = a - b;
        }
      }
    }
  }

  /// The least step at which the row needs no clipping.
  static float step_to_fit(const float* values, std::size_t width) {
    const auto [least, most] = std::minmax_element(values, values + width);
    const float longer = std::max(length(values, width / 2), length(values + width / 2, width / 2));
    return std::max(std::max(-*least, *most) / kLargestByte, longer / longest_half(width));
  }

  /// Overwrites `values`. Each half of them fills two bytes of every word.
  void set(std::size_t i, float* values, float step) {
    const std::size_t half = width_ / 2;
    const float units = 1 / step;
    for (std::size_t at = 0; at < width_; ++at)
      values[at] = std::min(std::max(values[at] * units, -kLargestByte), kLargestByte);
    std::int8_t* code = &bytes_[i * width_];
    std::int32_t squares = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      float* own = values + side * half;
      const float shrink = longest_half(width_) / std::max(length(own, half), longest_half(width_));
      for (std::size_t at = 0; at < half; ++at) {
        constexpr float kRounder = 0x1.8p23F;  // leaves the nearest integer in the low bits
        const float value = own[at] * shrink;
        const std::int32_t nearest =
            bit_cast<std::int32_t>(value + kRounder) - bit_cast<std::int32_t>(kRounder);
        code[at / 2 * 4 + 2 * side + at % 2] = static_cast<std::int8_t>(nearest);
        squares += nearest * nearest;
        own[at] = value - static_cast<float>(nearest);
      }
    }
    squares_[i] = squares;
    moves_[i] = length(values, width_) + 0.01F;
  }

 private:
  static constexpr float kRootOfHalf = 0.70710678F;

  /// Of a multiple of four values.
  static float length(const float* values, std::size_t count) {
    double sums[4] = {};
    for (const float* end = values + count; values != end; values += 4) {
      for (std::size_t i = 0; i < 4; ++i) sums[i] += static_cast<double>(values[i]) * values[i];
    }
    return static_cast<float>(std::sqrt(sums[0] + sums[1] + sums[2] + sums[3]));
  }

  std::size_t width_;
  Buffer<std::int8_t> bytes_;
  Buffer<std::int32_t> squares_;
  Buffer<float> moves_;
};

}  // namespace nnclust::detail
