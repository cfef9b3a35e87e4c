// The index type, and the errors that every layer throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <string>

namespace nnclust {

/// Names a row. Offsets into arrays are always `std::size_t`, since n * k may pass 2^32.
using Index = std::int32_t;

/// Pads a short neighbour list, and labels noise.
inline constexpr Index kNone = -1;
inline constexpr std::size_t kMaxRows = std::numeric_limits<Index>::max() - 1024;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Thrown when a progress callback returns false.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled by the progress callback") {}
};

namespace detail {

template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  throw std::invalid_argument(message(parts...));
}

inline void require_at_least(const char* name, std::int64_t value, std::int64_t least) {
  if (value < least) reject(name, "=", value, " is too small; use ", least, " or more");
}

constexpr std::size_t divide_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step;
}

constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return divide_up(count, step) * step;
}

}  // namespace detail
}  // namespace nnclust
