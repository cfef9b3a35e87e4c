// The parts of an inverted index.
#pragma once

#include <nnclust/core/bits.hpp>
#include <nnclust/core/types.hpp>

namespace nnclust::detail {

struct Posting {
  Index point;
  float weight;
};

/// No sum of non-zero products is minus zero, so it marks the rows that a query has not met.
inline constexpr float kUnmet = -0.0F;

inline bool is_unmet(float score) {
  return bit_cast<std::uint32_t>(score) == bit_cast<std::uint32_t>(kUnmet);
}

}  // namespace nnclust::detail
