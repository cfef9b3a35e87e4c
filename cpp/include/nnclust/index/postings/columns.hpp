// The commonest terms of an inverted index, such as stop words, as whole columns.
#pragma once

#include <algorithm>
#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/index/postings/postings.hpp>
#include <vector>

namespace nnclust::detail {

/// From this share of the rows on, a term's column is faster to add than its postings.
inline constexpr std::size_t kRowsForEachPosting = 6;

/// Shorter columns would be mostly padding.
inline constexpr std::size_t kFewestPostings = 16;

struct DenseTerm {
  const float* values;
  float weight;  ///< The query's, which must be positive.
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/postings/columns.inl"
#include <nnclust/core/simd/each_path.inl>
