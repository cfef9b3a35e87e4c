// The sums of sums.hpp, bit for bit, for every pair between two small sets of long rows.
#pragma once

#include <nnclust/core/function_ref.hpp>
#include <nnclust/core/memory.hpp>
#include <nnclust/spaces/sums.hpp>

namespace nnclust::detail {

/// Some rows. `read(row, columns, out)` writes a stretch of one as the doubles that a term takes.
struct RowBlock {
  std::size_t size;
  FunctionRef<void(std::size_t row, Range columns, double* out)> read;
};

enum class PairTerm : std::uint8_t { squared_gap, product };

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/spaces/block_sums.inl"
#include <nnclust/core/simd/each_path.inl>
