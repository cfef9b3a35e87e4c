// Cosine and correlation distances between dense rows.
#pragma once

#include <nnclust/spaces/dense.hpp>

namespace nnclust::detail {

/// Correlation is the cosine of centred rows. Both are searched as Euclidean between unit vectors.
template <class T>
class AngularSpace final : public DenseSpace<T> {
 public:
  AngularSpace(MatrixView<T> rows, bool centred, Run& run)
      : DenseSpace<T>(rows, run), centred_(centred), scalings_(rows.rows) {
    const std::size_t grain = row_grain(rows.columns);
    run.for_each(rows.rows, grain, [&](std::size_t row) { scalings_[row] = measure(rows[row]); });

    // An empty row is at distance 1 from the others, so it gets an axis of its own.
    const bool any_empty = std::any_of(scalings_.begin(), scalings_.end(),
                                       [](const RowScaling& row) { return row.squares == 0; });
    const std::size_t dimensions = rows.columns + (any_empty ? 1 : 0);
    units_.resize(rows.rows * dimensions);
    run.for_each(rows.rows, grain, [&](std::size_t row) {
      const auto [scale, mean, squares] = scalings_[row];
      const double shrink = squares == 0 ? 0 : 1 / std::sqrt(squares);
      float* unit = &units_[row * dimensions];
      for (std::size_t c = 0; c < rows.columns; ++c) {
        unit[c] = static_cast<float>((rows[row][c] * scale - mean) * shrink);
      }
      if (any_empty) unit[rows.columns] = squares == 0 ? 1 : 0;
    });

    this->traits_.squares_lengths = true;
    this->traits_.has_strangers = true;
    this->traits_.largest_distance = 2;
    this->traits_.slack = cosine_slack(rows.columns) + 0x1p-23;
    this->traits_.coordinates =
        Coordinates{MatrixView<float>(units_.data(), rows.rows, dimensions), 2};
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    const RowScaling own = scalings_[from];
    for (std::size_t i = 0; i < count; ++i) {
      const RowScaling other = scalings_[to[i]];
      const double product = dot(this->rows_[from], this->rows_[to[i]], own, other);
      out[i] = cosine_distance(product, own.squares, other.squares);
    }
  }

  double length(double distance) const override { return cosine_chord(distance); }

  bool may_list(Index a, Index b) const override {
    if (centred_) return scalings_[a].squares != 0 && scalings_[b].squares != 0;
    for (std::size_t c = 0; c < this->rows_.columns; ++c) {
      if (this->rows_[a][c] != 0 && this->rows_[b][c] != 0) return true;
    }
    return false;
  }

 private:
  double dot(const T* a, const T* b, RowScaling of_a, RowScaling of_b) const {
    return with_simd(
        [&](auto path) { return scaled_dot(path, a, b, this->rows_.columns, of_a, of_b); });
  }

  RowScaling measure(const T* row) const {
    const std::size_t columns = this->rows_.columns;
    T low = row[0];
    T high = row[0];
    for (std::size_t c = 1; c < columns; ++c) {
      low = std::min(low, row[c]);
      high = std::max(high, row[c]);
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
    return scaling;
  }

  bool centred_;
  Buffer<RowScaling> scalings_;
  Buffer<float> units_;
};

}  // namespace nnclust::detail
