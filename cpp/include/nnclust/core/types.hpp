// The index type, and the constants that every layer uses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <nnclust/core/errors.hpp>

namespace nnclust {

/// Names a row. Offsets into arrays are always `std::size_t`, since n * k may pass 2^32.
using Index = std::int32_t;

/// Pads a short neighbour list, and labels noise.
inline constexpr Index kNone = -1;
inline constexpr std::size_t kMaxRows = std::numeric_limits<Index>::max() - 1024;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

namespace detail {

constexpr std::size_t divide_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step;
}

constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return divide_up(count, step) * step;
}

}  // namespace detail
}  // namespace nnclust
