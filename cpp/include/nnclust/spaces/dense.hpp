// Dense rows, and the distances that sum over their differences.
#pragma once

#include <nnclust/spaces/space.hpp>
#include <nnclust/spaces/sums.hpp>

namespace nnclust::detail {

template <class T>
class DenseSpace : public Space {
 public:
  int compare(Index a, Index b) const override {
    const T* end = rows_[a] + rows_.columns;
    const auto [in_a, in_b] = std::mismatch(rows_[a], end, rows_[b]);
    return in_a == end ? 0 : three_way(*in_a, *in_b);
  }

  std::uint64_t sort_key(Index row, std::size_t level) const override {
    return ordered_bits(rows_[row][level]);
  }

 protected:
  DenseSpace(MatrixView<T> rows, Run& run) : Space(rows.rows), rows_(rows) {
    check_cells(rows, [](T value) { return is_usable(value); }, kUsableRule, run);
    traits_.key_levels = std::min<std::size_t>(rows.columns, 16);
    traits_.cost = 2 + rows.columns / 4;
  }

  MatrixView<T> rows_;
};

/// Manhattan (p = 1), Euclidean (2), Chebyshev (infinity) and every Minkowski distance between.
template <class T>
class NormSpace final : public DenseSpace<T> {
 public:
  NormSpace(MatrixView<T> rows, double p, Run& run) : DenseSpace<T>(rows, run), p_(p) {
    if (!(p > 0)) reject("p=", p, " is not a Minkowski exponent; use a number above 0");
    if (p != 1 && p != 2 && p != kInfinity) this->traits_.cost = 20 * rows.columns;
    this->traits_.has_triangle_inequality = p >= 1;
    this->traits_.slack = std::numeric_limits<double>::denorm_min();
    if (p >= 1) this->traits_.coordinates = Coordinates{rows, p};
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    const MatrixView<T>& rows = this->rows_;
    with_simd([&](auto path) { norm_distances(path, rows, p_, rows[from], to, count, out); });
  }

 private:
  double p_;
};

/// The share of columns that differ. Between rows of 0 and 1 it is a squared Euclidean distance.
template <class T>
class HammingSpace final : public DenseSpace<T> {
 public:
  HammingSpace(MatrixView<T> rows, Run& run) : DenseSpace<T>(rows, run) {
    this->traits_.largest_distance = 1;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (!std::all_of(rows[row], rows[row] + rows.columns, is_bit)) return;
    }
    this->traits_.squares_lengths = true;
    this->traits_.coordinates = Coordinates{rows, 2};
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    const MatrixView<T>& rows = this->rows_;
    with_simd([&](auto path) { hamming_distances(path, rows, rows[from], to, count, out); });
  }

  double length(double distance) const override {
    if (!this->traits_.coordinates) return distance;
    return std::sqrt(distance * static_cast<double>(this->rows_.columns));
  }
};

}  // namespace nnclust::detail
