// Half-precision numbers, which C++17 lacks.
#pragma once

#include <cstdint>
#include <nnclust/core/bits.hpp>

namespace nnclust {

/// The bits of an IEEE 754 binary16, as in NumPy's float16. It is only ever read.
struct Float16 {
  std::uint16_t bits;

  /// Exact. Masks in place of branches let loops over it be vectorised.
  operator float() const {
    const std::int32_t magnitude = bits & 0x7FFF;
    const std::int32_t if_subnormal = -static_cast<std::int32_t>(magnitude < 0x400);
    const std::int32_t if_not_finite = -static_cast<std::int32_t>(magnitude >= 0x7C00);
    const std::int32_t normal = ((magnitude << 13) + (112 << 23)) | (if_not_finite & 0x7F800000);
    const auto subnormal = detail::bit_cast<std::int32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    const auto size =
        static_cast<std::uint32_t>((subnormal & if_subnormal) | (normal & ~if_subnormal));
    return detail::bit_cast<float>(size | (bits & 0x8000U) << 16);
  }
};

}  // namespace nnclust
