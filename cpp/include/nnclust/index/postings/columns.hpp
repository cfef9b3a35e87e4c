// The commonest terms of an inverted index, such as stop words, as whole columns.
#pragma once

#include <algorithm>
#include <nnclust/core/floats.hpp>
#include <nnclust/core/run.hpp>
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

namespace nnclust::detail {

/// Calls `visit(place)`, which may raise `least`. The scores have a vector to spare.
template <class Visit>
void for_each_score_at_least(const float* scores, std::size_t size, const float& least,
                             Visit visit) {
  constexpr std::size_t kBatch = 512;
  std::uint32_t places[kBatch];
  for (std::size_t first = 0; first < size; first += kBatch) {
    const Range batch{first, std::min(first + kBatch, size)};
    const std::size_t count =
        with_simd([&](auto path) { return places_at_least(path, scores, batch, least, places); });
    for (std::size_t i = 0; i < count; ++i) visit(places[i]);
  }
}

}  // namespace nnclust::detail
