// Cosine and correlation distances between dense rows.
#pragma once

#include <nnclust/spaces/dense.hpp>

namespace nnclust::detail {

/// Correlation is the cosine of centred rows. Both are searched as Euclidean between unit vectors.
class AngularSpace final : public DenseSpace {
 public:
  AngularSpace(const DenseRows& rows, bool centred, const AngularSpace* target, Run& run)
      : DenseSpace(rows, target, run),
        target_(target != nullptr ? *target : *this),
        centred_(centred),
        scalings_(size()) {
    const auto measure_all = [&](const auto& view) {
      run.for_each(size(), row_grain(columns()),
                   [&](std::size_t row) { scalings_[row] = measure(view[row]); });
    };
    std::visit(measure_all, rows);
    // An empty row is at distance 1 from the others, so it gets an axis of its own.
    const bool any_empty =
        target != nullptr ? target->coordinates().has_axis_for_empty
                          : std::any_of(scalings_.begin(), scalings_.end(),
                                        [](const RowScaling& row) { return row.squares == 0; });
    traits_.squares_lengths = true;
    traits_.has_strangers = true;
    traits_.largest_distance = 2;
    traits_.slack = cosine_slack(columns()) + 0x1p-23;
    traits_.coordinates = Coordinates{rows, 2, scalings_.data(), any_empty};
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    const RowScaling of_own = scalings_[from];
    with_rows([&](const auto& own, const auto& others) {
      for (std::size_t i = 0; i < count; ++i) {
        if (i + 2 < count) prefetch(others[to[i + 2]], columns() * sizeof(*others.values));
        const RowScaling of_other = target_.scalings_[to[i]];
        out[i] = cosine_distance(dot(own[from], others[to[i]], of_own, of_other), of_own.squares,
                                 of_other.squares);
      }
    });
  }

  double length(double distance) const override { return cosine_chord(distance); }
  bool is_empty(Index row) const override { return scalings_[row].squares == 0; }

  bool may_list(Index a, Index b) const override {
    if (centred_) return !is_empty(a) && !target_.is_empty(b);
    return with_rows([&](const auto& own, const auto& others) {
      for (std::size_t c = 0; c < columns(); ++c) {
        if (own[a][c] != 0 && others[b][c] != 0) return true;
      }
      return false;
    });
  }

 private:
  template <class U, class T>
  double dot(const U* a, const T* b, RowScaling of_a, RowScaling of_b) const {
    return with_simd([&](auto path) { return scaled_dot(path, a, b, columns(), of_a, of_b); });
  }

  template <class T>
  RowScaling measure(const T* row) const {
    const std::size_t columns = this->columns();
    using Value = decltype(row[0] + 0.0F);
    Value low = row[0];
    Value high = row[0];
    for (std::size_t c = 1; c < columns; ++c) {
      low = std::min<Value>(low, row[c]);
      high = std::max<Value>(high, row[c]);
    }
    RowScaling scaling;
    scaling.scale = unit_scale(std::max(-low, high));
    if (centred_) {
      // The rounded mean of a constant row might differ from its value.
      if (low == high) return {0, 0, 0};
      for (std::size_t c = 0; c < columns; ++c) scaling.mean += row[c] * scaling.scale;
      scaling.mean /= static_cast<double>(columns);
    }
    scaling.squares = dot(row, row, scaling, scaling);
    if (scaling.squares > 0) scaling.shrink = 1 / std::sqrt(scaling.squares);
    return scaling;
  }

  const AngularSpace& target_;
  bool centred_;
  Buffer<RowScaling> scalings_;
};

}  // namespace nnclust::detail
