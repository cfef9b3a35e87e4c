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
  static constexpr std::size_t kMixed = 16;     ///< A row's number of bytes is a multiple of this.
  static constexpr std::size_t kWidest = 2048;  ///< Beyond it, rounding leaves too little.

  ByteCodes(std::size_t count, std::size_t bytes_each)
      : bytes_each_(bytes_each),
        bytes_(count * bytes_each + 4 * kMaxLanes),
        squares_(count),
        moves_(count) {
    std::fill(bytes_.end() - 4 * kMaxLanes, bytes_.end(), 0);
  }

  std::size_t bytes_each() const { return bytes_each_; }
  std::size_t words() const { return bytes_each_ / 4; }
  const std::int8_t* operator[](std::size_t i) const { return &bytes_[i * bytes_each_]; }
  std::int32_t squares(std::size_t i) const { return squares_[i]; }
  MatrixView<std::int8_t> view() const { return {bytes_.data(), squares_.size(), bytes_each_}; }

  std::int32_t squared_distance(std::size_t i, const std::int8_t* other) const {
    const std::int8_t* code = (*this)[i];
    std::int32_t sum = 0;
    for (std::size_t at = 0; at < bytes_each_; ++at) {
      const auto gap = static_cast<std::int16_t>(code[at] - other[at]);
      sum += gap * gap;
    }
    return sum;
  }

  /// The farthest that rounding has moved a row.
  float largest_move() const { return *std::max_element(moves_.begin(), moves_.end()); }

  /// A Walsh-Hadamard rotation, which spreads each value over several columns so that the leading
  /// ones fit a byte too.
  static void mix(float* values, std::size_t bytes_each) {
    for (std::size_t half = bytes_each / 2; half >= bytes_each / kMixed; half /= 2) {
      for (float* low = values; low != values + bytes_each; low += 2 * half) {
        for (std::size_t at = 0; at < half; ++at) {
          const float a = low[at] * kRootOfHalf, b = low[half + at] * kRootOfHalf;
          low[at] = a + b;
          low[half + at] = a - b;
        }
      }
    }
  }

  /// The least step at which the row needs no clipping.
  static float step_to_fit(const float* values, std::size_t bytes_each) {
    const auto [least, most] = std::minmax_element(values, values + bytes_each);
    const float longer =
        std::max(length(values, bytes_each / 2), length(values + bytes_each / 2, bytes_each / 2));
    return std::max(std::max(-*least, *most) / kLargestByte, longer / longest_half(bytes_each));
  }

  /// Overwrites `values`. Each half of them fills two bytes of every word.
  void set(std::size_t i, float* values, float step) {
    const std::size_t half = bytes_each_ / 2;
    const float units = 1 / step;
    for (std::size_t at = 0; at < bytes_each_; ++at)
      values[at] = std::min(std::max(values[at] * units, -kLargestByte), kLargestByte);
    std::int8_t* code = &bytes_[i * bytes_each_];
    std::int32_t squares = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      float* own = values + side * half;
      const float shrink =
          longest_half(bytes_each_) / std::max(length(own, half), longest_half(bytes_each_));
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
    moves_[i] = length(values, bytes_each_) + 0.01F;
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

  std::size_t bytes_each_;
  Buffer<std::int8_t> bytes_;
  Buffer<std::int32_t> squares_;
  Buffer<float> moves_;
};

}  // namespace nnclust::detail
