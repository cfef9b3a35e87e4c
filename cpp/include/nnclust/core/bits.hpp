// What <bit> offers from C++20 on, and a hash for repeatable sampling.
#pragma once

#include <bitset>
#include <cstdint>
#include <cstring>

namespace nnclust::detail {

template <class To, class From>
To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

inline int count_ones(std::uint64_t word) {
#if defined(__GNUC__)
  return __builtin_popcountll(word);
#else
  return static_cast<int>(std::bitset<64>(word).count());
#endif
}

/// The position of the lowest set bit of a non-zero word.
inline int lowest_one(std::uint64_t word) {
#if defined(__GNUC__)
  return __builtin_ctzll(word);
#else
  return count_ones(~word & (word - 1));
#endif
}

/// The number of bits needed to write `value`.
inline int bit_width(std::uint64_t value) {
  int width = 0;
  for (int step = 32; step > 0; step /= 2) {
    const int shift = (value >> step) != 0 ? step : 0;
    value >>= shift;
    width += shift;
  }
  return width + static_cast<int>(value);
}

/// An integer that sorts as `value` does, with both zeros equal.
inline std::uint64_t ordered_bits(double value) {
  const auto bits = bit_cast<std::uint64_t>(value + 0.0);
  return bits ^ ((0 - (bits >> 63)) | (std::uint64_t{1} << 63));
}

/// Output number `step` of the SplitMix64 generator: the same on every platform.
inline std::uint64_t scramble(std::uint64_t step) {
  std::uint64_t x = (step + 1) * 0x9E3779B97F4A7C15U;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31);
}

/// Draw number `draw` of `draws` from [0, count): one from each stretch, so none repeats.
inline std::size_t spread_sample(std::size_t draw, std::size_t draws, std::size_t count) {
  const std::size_t begin = draw * count / draws;
  const std::size_t length = (draw + 1) * count / draws - begin;
  return length == 0 ? begin : begin + scramble(draw) % length;
}

inline void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address);
  asm volatile("");  // GCC takes a function that only prefetches for idle, and drops its calls
#endif
}

/// The start of a longer stretch; the processor fetches the rest by itself.
inline void prefetch(const void* address, std::size_t bytes) {
  if (address == nullptr) return;  // an empty row
  const auto* first = static_cast<const char*>(address);
  for (std::size_t at = 0; at < bytes && at < 512; at += 64) prefetch(first + at);
  prefetch(first + bytes - 1);
}

}  // namespace nnclust::detail
