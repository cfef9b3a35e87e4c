// The vector type for compilers without vector extensions.
#pragma once

#include <array>
#include <cstddef>

namespace nnclust::detail {

template <class T, std::size_t N>
struct PlainVector {
  std::array<T, N> lanes;

  T& operator[](std::size_t lane) { return lanes[lane]; }
  T operator[](std::size_t lane) const { return lanes[lane]; }

#define NNCLUST_LANEWISE(op)                                                 \
  friend PlainVector operator op(PlainVector a, const PlainVector& b) {      \
    for (std::size_t i = 0; i < N; ++i) a[i] = static_cast<T>(a[i] op b[i]); \
    return a;                                                                \
  }                                                                          \
  friend PlainVector operator op(PlainVector a, T b) {                       \
    for (std::size_t i = 0; i < N; ++i) a[i] = static_cast<T>(a[i] op b);    \
    return a;                                                                \
  }
  NNCLUST_LANEWISE(+)
  NNCLUST_LANEWISE(-)
  NNCLUST_LANEWISE(*)
  NNCLUST_LANEWISE(/)
  NNCLUST_LANEWISE(&)
  NNCLUST_LANEWISE(|)
  NNCLUST_LANEWISE(^)
  NNCLUST_LANEWISE(<<)
  NNCLUST_LANEWISE(>>)
#undef NNCLUST_LANEWISE
};

}  // namespace nnclust::detail
