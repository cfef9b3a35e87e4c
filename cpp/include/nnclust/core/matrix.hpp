// Views of the caller's data. None of them owns or changes it.
#pragma once

#include <cmath>
#include <nnclust/core/run.hpp>
#include <nnclust/core/types.hpp>

namespace nnclust {

/// Rows of adjacent values, `stride` values apart.
template <class T>
struct MatrixView {
  using Value = T;

  const T* values = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = 0;

  MatrixView() = default;
  MatrixView(const T* data, std::size_t n_rows, std::size_t n_columns)
      : MatrixView(data, n_rows, n_columns, n_columns) {}
  MatrixView(const T* data, std::size_t n_rows, std::size_t n_columns, std::size_t row_stride)
      : values(data), rows(n_rows), columns(n_columns), stride(row_stride) {}

  const T* operator[](std::size_t row) const { return values + row * stride; }
};

/// Fingerprints, 8 bits to a byte; `columns` counts bytes.
struct PackedBits : MatrixView<std::uint8_t> {
  using MatrixView::MatrixView;
};

/// Compressed sparse rows. A row's columns must ascend without repeats, except that neighbour
/// lists may store them in any order.
template <class T>
struct SparseView {
  const std::int64_t* starts = nullptr;  ///< rows + 1 offsets into the next two.
  const std::int64_t* indices = nullptr;
  const T* values = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
};

/// The distances above the diagonal of a symmetric matrix, row after row, as SciPy's `pdist` gives.
template <class T>
struct CondensedView {
  const T* values = nullptr;
  std::size_t size = 0;
};

namespace detail {

/// Larger values could overflow a difference or a sum of them.
inline constexpr double kMaxMagnitude = 1e300;

inline void check_shape(const void* values, std::size_t rows, std::size_t columns) {
  if (rows == 0 || columns == 0) {
    reject("the data has ", rows, " rows and ", columns, " columns; give at least one of each");
  }
  if (rows > kMaxRows) reject("the data has ", rows, " rows; the limit is ", kMaxRows);
  if (values == nullptr) reject("the data is a null pointer");
}

inline bool is_usable(double value) { return std::abs(value) <= kMaxMagnitude; }

inline bool is_bit(double value) { return value == 0 || value == 1; }
inline bool is_finite_and_not_negative(double value) { return value >= 0 && value < kInfinity; }

/// How far from 0 single precision can leave a distance such as 1 - u.u, for thousands of columns.
inline constexpr double kOutsideRounding = 1e-5;

/// For distances that others have computed. Those below 0 are then read as 0.
inline bool is_rounded_distance(double value) {
  return value >= -kOutsideRounding && value < kInfinity;
}

/// What every cell must satisfy. A remedy says which other metric or type would take the cell.
struct CellRule {
  const char* text;
  const char* remedy;

  constexpr CellRule(const char* own_text, const char* own_remedy = nullptr)
      : text(own_text), remedy(own_remedy) {}
};

inline constexpr const char* kDistanceRule = "distances must be finite and not negative";
inline constexpr const char* kUsableRule =
    "values must be finite and at most 1e300 in size, so fill or drop that row";

[[noreturn]] NNCLUST_COLD inline void reject_cell(std::size_t row, std::size_t column, double value,
                                                  CellRule rule) {
  throw InputError({row, column, rule.remedy != nullptr ? "metric" : nullptr, rule.remedy},
                   message("is ", std::isnan(value) ? "NaN" : message(value), "; ", rule.text));
}

/// Rejects the first cell, in reading order, that `accepts` does not.
template <class T, class Accepts>
void check_cells(MatrixView<T> matrix, Accepts accepts, CellRule rule, Run& run) {
  check_shape(matrix.values, matrix.rows, matrix.columns);
  const auto row_is_sound = [&](std::size_t row) {
    const T* values = matrix[row];
    int refused = 0;
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      refused |= static_cast<int>(!accepts(values[column]));
    }
    return refused == 0;
  };
  std::atomic<bool> sound{true};
  run.for_each(matrix.rows, 4 * row_grain(matrix.columns), [&](std::size_t row) {
    if (!row_is_sound(row)) sound = false;
  });
  for (std::size_t row = 0; !sound && row < matrix.rows; ++row) {
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      if (!accepts(matrix[row][column])) reject_cell(row, column, matrix[row][column], rule);
    }
  }
}

enum class Columns : std::uint8_t { ascending, in_any_order };

template <class T, class Accepts>
void check_cells(SparseView<T> matrix, Accepts accepts, CellRule rule,
                 Columns order = Columns::ascending) {
  check_shape(matrix.starts, matrix.rows, matrix.columns);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    if (matrix.starts[0] != 0 || matrix.starts[row + 1] < matrix.starts[row]) {
      reject("the offsets of the sparse matrix do not ascend from 0 at row ", row);
    }
  }
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    std::int64_t previous = -1;
    for (auto at = matrix.starts[row]; at < matrix.starts[row + 1]; ++at) {
      const std::int64_t column = matrix.indices[at];
      if (column <= previous || static_cast<std::size_t>(column) >= matrix.columns) {
        reject_row(row, "has column ", column, " out of order or out of range; columns must ",
                   "ascend from 0 to ", matrix.columns - 1);
      }
      if (!accepts(matrix.values[at])) reject_cell(row, column, matrix.values[at], rule);
      if (order == Columns::ascending) previous = column;
    }
  }
}

}  // namespace detail
}  // namespace nnclust
