// Vector types and their operations, for each instruction set.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <nnclust/core/bits.hpp>
#include <nnclust/core/float16.hpp>
#include <nnclust/core/simd/hints.hpp>
#include <nnclust/core/simd/paths.hpp>
#include <nnclust/core/simd/plain_vector.hpp>
#include <type_traits>

#if defined(NNCLUST_X86_PATHS)
#include <immintrin.h>
#elif defined(NNCLUST_NEON)
#include <arm_neon.h>
#endif

namespace nnclust::detail {

/// Arrays that kernels read or write a whole vector at a time end in this many spare elements.
inline constexpr std::size_t kMaxLanes = 16;

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/core/simd/vectors.inl"
#include <nnclust/core/simd/each_path.inl>
