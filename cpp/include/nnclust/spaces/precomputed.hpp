// Distances that the caller has computed. There are no values, so the index breaks ties.
#pragma once

#include <nnclust/spaces/space.hpp>

namespace nnclust::detail {

class StoredSpace : public Space {
 protected:
  explicit StoredSpace(std::size_t size, const Space* target = nullptr) : Space(size, target) {
    traits_.has_triangle_inequality = false;
    traits_.is_stored = true;
  }
};

/// Rows known only by number: all that an index needs, if the queries bring their own distances.
class NumberedSpace final : public StoredSpace {
 public:
  explicit NumberedSpace(std::size_t size) : StoredSpace(size) { check_shape(this, size, 1); }

  void distances(Index /*from*/, const Index* /*to*/, std::size_t /*count*/,
                 double* /*out*/) const override {
    reject("the distances among these rows were not kept");
  }
};

/// Row i holds the distances from query i to the rows of the target.
template <class T>
class CrossSpace final : public StoredSpace {
 public:
  CrossSpace(MatrixView<T> matrix, const Space& target, Run& run)
      : StoredSpace(matrix.rows, &target), matrix_(matrix) {
    if (matrix.columns != target.size()) {
      reject("precomputed queries need a distance to each of the ", target.size(),
             " rows, but have ", matrix.columns, " columns");
    }
    check_cells(matrix, [](T value) { return is_rounded_distance(value); }, kDistanceRule, run);
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    for (std::size_t i = 0; i < count; ++i) out[i] = std::max<double>(0, matrix_[from][to[i]]);
  }

 private:
  MatrixView<T> matrix_;
};

/// Row i holds the distances from i. A row is at 0 from itself, whatever the diagonal says.
template <class T>
class SquareSpace final : public StoredSpace {
 public:
  SquareSpace(MatrixView<T> matrix, Run& run) : StoredSpace(matrix.rows), matrix_(matrix) {
    if (matrix.rows != matrix.columns) {
      reject_option("metric", "'precomputed' needs a square or condensed matrix, but this one is ",
                    matrix.rows, " x ", matrix.columns);
    }
    check_cells(matrix, [](T value) { return is_rounded_distance(value); }, kDistanceRule, run);
    if (looks_like_similarities()) {
      reject(
          "every row is largest on the diagonal, so these look like similarities; "
          "metric='precomputed' takes distances, such as 1 - similarity");
    }
    if (size() > 2 && has_empty_triangle(true) != has_empty_triangle(false)) {
      reject("one triangle of the matrix is all zeros; pass the whole of it, such as D + D.T");
    }
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    const T* row = matrix_[from];
    for (std::size_t i = 0; i < count; ++i) {
      const double distance = row[to[i]];
      const bool is_zero =
          to[i] == from || (distance <= kOutsideRounding && is_rounding(from, to[i]));
      out[i] = is_zero ? 0 : distance;
    }
  }

  void require_symmetry(Run& run) const override {
    constexpr std::size_t kBand = 32;  // rows, so that reading down the columns stays in the cache
    for (std::size_t first = 0; first < size(); first += kBand) {
      run.poll();
      for (std::size_t column = first; column < size(); ++column) {
        for (std::size_t row = first; row < std::min(first + kBand, column); ++row) {
          const double there = matrix_[row][column];
          const double back = matrix_[column][row];
          if (std::abs(there - back) <= kOutsideRounding * std::max(there + back, scale_of(row)))
            continue;
          reject_cell(row, column, there,
                      message("the matrix is not symmetric, since row ", column, ", column ", row,
                              " is ", back, ", so pass one such as numpy.maximum(D, D.T)")
                          .c_str());
        }
      }
    }
  }

 private:
  /// Some of the row's distances, against which rounding near 0 is judged.
  double scale_of(std::size_t row) const {
    return std::max({matrix_[row][0], matrix_[row][size() / 2], matrix_[row][size() - 1]});
  }

  /// Copies are as far apart as rounding has put each from itself.
  bool is_rounding(Index a, Index b) const {
    const double error = std::max(matrix_[a][a], matrix_[b][b]);
    return matrix_[a][b] <= (error > 0 && error <= kOutsideRounding ? error : 0);
  }

  bool looks_like_similarities() const {
    bool any_row_varies = false;
    for (std::size_t row = 0; row < size(); ++row) {
      const auto [least, most] = std::minmax_element(matrix_[row], matrix_[row] + size());
      if (matrix_[row][row] < *most * (1 - 1e-6)) return false;
      any_row_varies = any_row_varies || *least != *most;
    }
    return any_row_varies;
  }

  bool has_empty_triangle(bool upper) const {
    for (std::size_t row = 0; row < size(); ++row) {
      const T* first = matrix_[row] + (upper ? row + 1 : 0);
      const T* last = matrix_[row] + (upper ? size() : row);
      if (std::any_of(first, last, [](T value) { return value != 0; })) return false;
    }
    return true;
  }

  MatrixView<T> matrix_;
};

template <class T>
class CondensedSpace final : public StoredSpace {
 public:
  CondensedSpace(CondensedView<T> matrix, Run& run)
      : StoredSpace(rows_of(matrix.size)), values_(matrix.values) {
    check_shape(matrix.values, size(), matrix.size);
    const T* value = values_;
    for (std::size_t row = 0; row < size(); ++row) {
      run.poll();
      for (std::size_t column = row + 1; column < size(); ++column, ++value) {
        if (!is_rounded_distance(*value)) reject_cell(row, column, *value, kDistanceRule);
      }
    }
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = std::min(from, to[i]);
      const std::size_t column = std::max(from, to[i]);
      const std::size_t at = row * (2 * size() - row - 1) / 2 + column - row - 1;
      out[i] = row == column ? 0 : std::max<double>(0, values_[at]);
    }
  }

 private:
  static std::size_t rows_of(std::size_t pairs) {
    const auto rows =
        static_cast<std::size_t>(std::ceil(std::sqrt(2 * static_cast<double>(pairs))));
    if (pairs == 0 || rows * (rows - 1) / 2 != pairs) {
      reject("a condensed matrix holds n(n-1)/2 distances, and ", pairs, " fits no n");
    }
    return rows;
  }

  const T* values_;
};

}  // namespace nnclust::detail
