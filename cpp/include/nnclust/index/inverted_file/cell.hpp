// One cell of an inverted file: its rows' residuals from the centroid, as bytes.
#pragma once

#include <cstring>
#include <nnclust/core/floats.hpp>
#include <nnclust/index/inverted_file/candidates.hpp>
#include <nnclust/index/inverted_file/codes.hpp>
#include <nnclust/index/tile.hpp>
#include <optional>

namespace nnclust::detail {

/// Each residual has a scale of its own, so a tight cell far from the rest is as sharp as any.
struct Residual {
  float step;     ///< What one unit of its bytes is worth; about 1 or more.
  float squares;  ///< Its squared length, as rounded.
};

struct Cell {
  std::size_t words = 0;  ///< Of a row's bytes.
  Buffer<std::int16_t> centroid;
  Buffer<Index> rows;
  double total_squares = 0;

  // Padded to whole tiles, with rows that are infinitely far.
  Buffer<std::int32_t> panels, half_sums;
  Buffer<float> steps, squares;

  /// Empty, around one of the codes.
  Cell(const Codes& centroids, std::size_t own)
      : words(divide_up(centroids.dimensions(), 4)),
        centroid(centroids[own], centroids[own] + centroids.stride()) {}

  std::size_t size() const { return rows.size(); }
  std::size_t padded_size() const { return round_up(size(), 2 * kPanelStride); }

  /// New rows are padding until they are placed.
  void resize(std::size_t count) {
    rows.resize(count);
    panels.resize(padded_size() * words, 0);
    half_sums.resize(padded_size(), 0);
    steps.resize(padded_size(), 0);
    squares.resize(padded_size(), kNoLimit);
  }
};

/// Each row's step, which says how far rounding has moved it.
struct RowSteps {
  std::size_t dimensions;
  double deviation;       ///< In steps, of the gap between two rounded values.
  Buffer<float> of_rows;  ///< Infinite if the row's code was clipped.
  bool has_clipped = false;

  bool is_clipped(std::size_t row) const { return of_rows[row] == kNoLimit; }
  void find_clipped(std::size_t first_row) {
    has_clipped = has_clipped || std::count(of_rows.data() + first_row,
                                            of_rows.data() + of_rows.size(), kNoLimit) > 0;
  }
};

/// Some of many codes.
struct ChosenCodes {
  const Codes& codes;
  const Index* numbers;
  std::size_t count;
  bool are_gathered = false;  ///< If so, `codes` holds just these, in their order.

  const std::int16_t* operator[](std::size_t i) const {
    return codes[are_gathered ? i : numbers[i]];
  }
};

/// Scratch space for coding and scoring. One for each thread.
struct CellRoom {
  Buffer<std::int16_t> gaps;
  Buffer<std::int32_t> words;
  Buffer<float> scores, limits;
};

/// Whose lists a probe fills: in a self-join, a hit can serve the cell's row too.
enum class Served : std::uint8_t { queries, both };

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/inverted_file/cell.inl"
#include <nnclust/core/simd/each_path.inl>
