// Dense rows, and the distances that sum over their differences.
#pragma once

#include <nnclust/spaces/block_sums.hpp>
#include <nnclust/spaces/coordinate_rows.hpp>
#include <nnclust/spaces/sums.hpp>

namespace nnclust::detail {

/// What a metric on dense rows knows whatever their type. `TypedSpace` completes it.
class DenseSpace : public Space {
 public:
  std::uint64_t sort_key(Index row, std::size_t level) const override {
    return ordered_bits(value(row, level));
  }

  const DenseRows& rows() const { return rows_; }

 protected:
  template <class T>
  DenseSpace(MatrixView<T> rows, const DenseSpace* target, Run& run)
      : Space(rows.rows, target), rows_(rows), columns_(rows.columns) {
    if (target != nullptr) check_columns(columns_, target->columns_);
    check_cells(rows, [](T value) { return is_usable(value); }, kUsableRule, run);
    traits_.has_named_metric = true;
    traits_.key_levels = std::min<std::size_t>(columns(), 16);
    traits_.cost = 2 + columns() / 4;
  }

  std::size_t columns() const { return columns_; }

  static bool may_list_rows(Index /*a*/, const void* /*own*/, Index /*b*/, const void* /*other*/) {
    return true;
  }

  double value(std::size_t row, std::size_t column) const {
    return std::visit([&](const auto& view) -> double { return view[row][column]; }, rows_);
  }

  /// Rows, with the scalings of all the space's rows, if it has any.
  struct SomeRows {
    const Index* rows;
    std::size_t count;
    const RowScaling* scalings = nullptr;
  };

  /// For each pair of an own row and one of the target's.
  void sum_between(PairTerm term, SomeRows from, SomeRows to, double* out) const {
    const auto& others = static_cast<const DenseSpace&>(target());
    const auto read_own = [&](std::size_t i, Range some, double* values) {
      read(from, i, some, values);
    };
    const auto read_other = [&](std::size_t j, Range some, double* values) {
      others.read(to, j, some, values);
    };
    const RowBlock own{from.count, read_own}, other{to.count, read_other};
    const bool are_same = &others == this && from.rows == to.rows && from.count == to.count;
    with_simd(
        [&](auto path) { sum_blocks(path, term, own, are_same ? own : other, columns_, out); });
  }

 private:
  void read(SomeRows chosen, std::size_t nth, Range some, double* out) const {
    const Index row = chosen.rows[nth];
    const RowScaling scaling = chosen.scalings != nullptr ? chosen.scalings[row] : RowScaling();
    const auto write = [&](const auto& view) {
      with_simd([&](auto path) { widen(path, view[row] + some.begin, some.size(), scaling, out); });
    };
    std::visit(write, rows_);
  }

  DenseRows rows_;
  std::size_t columns_;
};

/// Manhattan (p = 1), Euclidean (2), Chebyshev (infinity) and every Minkowski distance between.
class NormSpace : public DenseSpace {
 public:
  template <class T>
  NormSpace(MatrixView<T> rows, double p, const NormSpace* target, Run& run)
      : DenseSpace(rows, target, run), p_(p) {
    if (!(p > 0)) reject_option("p", p, " is not a Minkowski exponent; use a number above 0");
    if (p != 1 && p != 2 && p != kInfinity) traits_.cost = 20 * columns();
    traits_.has_triangle_inequality = p >= 1;
    traits_.is_convex = p == 2;
    traits_.slack = std::numeric_limits<double>::denorm_min();
    if (p >= 1) traits_.coordinates = Coordinates{rows, p};
  }

  void distances_between(const Index* from, std::size_t from_count, const Index* to,
                         std::size_t to_count, double* out) const override {
    if (p_ != 2) return Space::distances_between(from, from_count, to, to_count, out);
    sum_between(PairTerm::squared_gap, {from, from_count}, {to, to_count}, out);
    for (std::size_t at = 0; at < from_count * to_count; ++at) {
      const Index a = from[at / to_count], b = to[at % to_count];
      const bool is_itself = a == b && &target() == this;
      out[at] = is_safe_sum(out[at]) || is_itself ? std::sqrt(out[at]) : distance(a, b);
    }
  }

 protected:
  template <class U, class T>
  void measure(Index /*from*/, const U* own, MatrixView<T> others, const Index* to,
               std::size_t count, double* out) const {
    with_simd([&](auto path) { norm_distances(path, others, p_, own, to, count, out); });
    if (p_ < 1 && std::find(out, out + count, kInfinity) != out + count)
      reject_option("p", p_, " is so small that distances overflow; use a larger p");
  }

 private:
  double p_;
};

/// The share of columns that differ. Between rows of 0 and 1 it is a squared Euclidean distance.
class HammingSpace : public DenseSpace {
 public:
  template <class T>
  HammingSpace(MatrixView<T> rows, const HammingSpace* target, Run& run)
      : DenseSpace(rows, target, run) {
    traits_.largest_distance = 1;
    if (target != nullptr && !target->traits_.coordinates) return;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (!std::all_of(rows[row], rows[row] + rows.columns, is_bit)) return;
    }
    traits_.squares_lengths = true;
    traits_.coordinates = Coordinates{rows, 2};
  }

  double length(double distance) const override {
    return traits_.coordinates ? std::sqrt(distance * static_cast<double>(columns())) : distance;
  }

 protected:
  template <class U, class T>
  void measure(Index /*from*/, const U* own, MatrixView<T> others, const Index* to,
               std::size_t count, double* out) const {
    with_simd([&](auto path) { hamming_distances(path, others, own, to, count, out); });
  }
};

/// A `Kind` of dense space whose rows hold U, and whose target's rows hold T. A program compiles
/// the kernels of only the types that it passes.
template <class Kind, class U, class T = U>
class TypedSpace final : public Kind {
 public:
  template <class... Arguments>
  explicit TypedSpace(MatrixView<U> rows, Arguments&&... arguments)
      : Kind(rows, std::forward<Arguments>(arguments)...),
        own_(rows),
        others_(std::get<MatrixView<T>>(static_cast<const Kind&>(this->target()).rows())) {}

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    if constexpr (std::is_same_v<U, T> || std::is_same_v<U, double>) {
      this->measure(from, own_[from], others_, to, count, out);
    } else {  // one kernel for each T then serves every U
      double on_stack[64];
      Buffer<double> on_heap(own_.columns > std::size(on_stack) ? own_.columns : 0);
      double* const widened = on_heap.empty() ? on_stack : on_heap.data();
      std::copy_n(own_[from], own_.columns, widened);
      this->measure(from, widened, others_, to, count, out);
    }
  }

  int compare(Index a, Index b) const override {
    const U* end = own_[a] + own_.columns;
    const auto [in_a, in_b] = std::mismatch(own_[a], end, others_[b]);
    return in_a == end ? 0 : three_way<double>(*in_a, *in_b);
  }

  bool may_list(Index a, Index b) const override {
    return this->may_list_rows(a, own_[a], b, others_[b]);
  }

 private:
  MatrixView<U> own_;
  MatrixView<T> others_;
};

}  // namespace nnclust::detail
