// Vector types and their operations, for each instruction set.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <nnclust/core/bits.hpp>
#include <nnclust/core/simd/paths.hpp>
#include <nnclust/core/simd/plain_vector.hpp>
#include <type_traits>

#if defined(NNCLUST_X86_PATHS)
#include <immintrin.h>
#endif

#define NNCLUST_PRAGMA(...) _Pragma(#__VA_ARGS__)
#if defined(__clang__)
#define NNCLUST_BEGIN_TARGET(features) \
  NNCLUST_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define NNCLUST_END_TARGET NNCLUST_PRAGMA(clang attribute pop)
#else
#define NNCLUST_BEGIN_TARGET(features) \
  NNCLUST_PRAGMA(GCC push_options) NNCLUST_PRAGMA(GCC target(features))
#define NNCLUST_END_TARGET NNCLUST_PRAGMA(GCC pop_options)
#endif

#if defined(__GNUC__)
#define NNCLUST_UNROLL NNCLUST_PRAGMA(GCC unroll 16)
#define NNCLUST_INLINE inline __attribute__((always_inline))
#define NNCLUST_NOINLINE __attribute__((noinline))
#else
#define NNCLUST_UNROLL
#define NNCLUST_INLINE inline
#define NNCLUST_NOINLINE
#endif

namespace nnclust::detail {

/// Arrays that kernels read or write a whole vector at a time end in this many spare elements.
inline constexpr std::size_t kMaxLanes = 16;

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/core/simd/vectors.inl"
#include <nnclust/core/simd/each_path.inl>
