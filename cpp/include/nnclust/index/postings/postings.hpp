// The parts of an inverted index.
#pragma once

#include <nnclust/core/bits.hpp>
#include <nnclust/core/types.hpp>
#include <type_traits>

namespace nnclust::detail {

struct Posting {
  Index point;
  float weight;
};

/// No sum of non-zero products is minus zero, so it marks the rows that a query has not met.
inline constexpr float kUnmet = -0.0F;

template <class Real>
bool is_unmet(Real score) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  return bit_cast<Bits>(score) == bit_cast<Bits>(Real{kUnmet});
}

}  // namespace nnclust::detail
