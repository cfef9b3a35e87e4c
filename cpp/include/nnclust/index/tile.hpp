// A register tile scores some database rows, which are transposed, against a few queries. Every
// quantiser of dense rows uses it.
#pragma once

#include <cmath>
#include <nnclust/core/memory.hpp>
#include <nnclust/core/simd/vectors.hpp>

namespace nnclust::detail {

/// The rows of a panel: a multiple of every path's vector.
inline constexpr std::size_t kPanelStride = kMaxLanes;

/// With 128 added on one side, two products of such bytes still fit 16 bits.
inline constexpr float kLargestByte = 79;

/// For the first two bytes of every word of a row, and likewise the last two. After rounding their
/// norm is at most 181, so that the dot product of two such halves fits 16 bits.
inline float longest_half(std::size_t bytes) {
  return 180.9F - std::sqrt(static_cast<float>(bytes) / 8);
}

/// The sums of those two halves of a row, as 16 bits each, over every `stride`-th word.
inline std::int32_t half_sums(const std::int8_t* bytes, std::size_t words, std::size_t stride = 1) {
  std::int16_t sums[2] = {};
  for (std::size_t at = 0; at < 4 * words; at += 4 * stride) {
    sums[0] = static_cast<std::int16_t>(sums[0] + bytes[at] + bytes[at + 1]);
    sums[1] = static_cast<std::int16_t>(sums[1] + bytes[at + 2] + bytes[at + 3]);
  }
  return bit_cast<std::int32_t>(sums);
}

/// Where the first word of a database row goes; its others follow, `kPanelStride` apart.
inline std::size_t place_in_panels(std::size_t row, std::size_t words) {
  return row / kPanelStride * kPanelStride * words + row % kPanelStride;
}

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/tile.inl"
#include <nnclust/core/simd/each_path.inl>
