// Dense rows, and the distances that sum over their differences.
#pragma once

#include <nnclust/spaces/space.hpp>
#include <nnclust/spaces/sums.hpp>

namespace nnclust::detail {

inline std::size_t rows_of(const DenseRows& rows) {
  return std::visit([](const auto& view) { return view.rows; }, rows);
}

class DenseSpace : public Space {
 public:
  int compare(Index a, Index b) const override {
    return with_rows([&](const auto& own, const auto& others) {
      const auto* end = own[a] + columns();
      const auto [in_a, in_b] = std::mismatch(own[a], end, others[b]);
      return in_a == end ? 0 : three_way<double>(*in_a, *in_b);
    });
  }

  std::uint64_t sort_key(Index row, std::size_t level) const override {
    return ordered_bits(value(row, level));
  }

  const DenseRows& rows() const { return rows_; }

 protected:
  DenseSpace(const DenseRows& rows, const DenseSpace* target, Run& run)
      : Space(rows_of(rows), target),
        rows_(rows),
        others_(target != nullptr ? target->rows_ : rows) {
    with_rows([&](const auto& own, const auto& others) {
      check_width(own.columns, others.columns);
      check_cells(own, [](auto value) { return is_usable(value); }, kUsableRule, run);
      columns_ = own.columns;
    });
    traits_.key_levels = std::min<std::size_t>(columns(), 16);
    traits_.cost = 2 + columns() / 4;
  }

  std::size_t columns() const { return columns_; }

  double value(std::size_t row, std::size_t column) const {
    return std::visit([&](const auto& view) -> double { return view[row][column]; }, rows_);
  }

  /// Calls `use(own rows, the target's rows)`.
  template <class Use>
  std::invoke_result_t<Use, MatrixView<float>, MatrixView<float>> with_rows(Use use) const {
    return std::visit(use, rows_, others_);
  }

 private:
  DenseRows rows_, others_;
  std::size_t columns_ = 0;
};

/// Manhattan (p = 1), Euclidean (2), Chebyshev (infinity) and every Minkowski distance between.
class NormSpace final : public DenseSpace {
 public:
  NormSpace(const DenseRows& rows, double p, const NormSpace* target, Run& run)
      : DenseSpace(rows, target, run), p_(p) {
    if (!(p > 0)) reject_option("p", p, " is not a Minkowski exponent; use a number above 0");
    if (p != 1 && p != 2 && p != kInfinity) traits_.cost = 20 * columns();
    traits_.has_triangle_inequality = p >= 1;
    traits_.is_convex = p == 2;
    traits_.slack = std::numeric_limits<double>::denorm_min();
    if (p >= 1) traits_.coordinates = Coordinates{rows, p};
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    with_rows([&](const auto& own, const auto& others) {
      with_simd([&](auto path) { norm_distances(path, others, p_, own[from], to, count, out); });
    });
    if (p_ < 1 && std::find(out, out + count, kInfinity) != out + count)
      reject_option("p", p_, " is so small that distances overflow; use a larger p");
  }

 private:
  double p_;
};

/// The share of columns that differ. Between rows of 0 and 1 it is a squared Euclidean distance.
class HammingSpace final : public DenseSpace {
 public:
  HammingSpace(const DenseRows& rows, const HammingSpace* target, Run& run)
      : DenseSpace(rows, target, run) {
    traits_.largest_distance = 1;
    const auto holds_bits = [](const auto& view) {
      for (std::size_t row = 0; row < view.rows; ++row) {
        if (!std::all_of(view[row], view[row] + view.columns, is_bit)) return false;
      }
      return true;
    };
    if ((target != nullptr && !target->traits_.coordinates) || !std::visit(holds_bits, rows))
      return;
    traits_.squares_lengths = true;
    traits_.coordinates = Coordinates{rows, 2};
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    with_rows([&](const auto& own, const auto& others) {
      with_simd([&](auto path) { hamming_distances(path, others, own[from], to, count, out); });
    });
  }

  double length(double distance) const override {
    return traits_.coordinates ? std::sqrt(distance * static_cast<double>(columns())) : distance;
  }
};

}  // namespace nnclust::detail
