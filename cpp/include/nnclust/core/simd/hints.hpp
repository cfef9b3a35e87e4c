// Instructions to the compiler.
#pragma once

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
#define NNCLUST_UNROLL_BY(count) NNCLUST_PRAGMA(GCC unroll count)
#define NNCLUST_INLINE inline __attribute__((always_inline))
#define NNCLUST_NOINLINE __attribute__((noinline))
#define NNCLUST_COLD __attribute__((cold, noinline))
#else
#define NNCLUST_UNROLL_BY(count)
#define NNCLUST_INLINE inline
#define NNCLUST_NOINLINE
#define NNCLUST_COLD
#endif
#define NNCLUST_UNROLL NNCLUST_UNROLL_BY(16)
