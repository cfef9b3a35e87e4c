// Cosine and correlation distances between dense rows.
#pragma once

#include <nnclust/spaces/dense.hpp>

namespace nnclust::detail {

/// Correlation is the cosine of centred rows. Both are searched as Euclidean between unit vectors.
class AngularSpace : public DenseSpace {
 public:
  template <class T>
  AngularSpace(MatrixView<T> rows, bool centred, const AngularSpace* target, Run& run)
      : DenseSpace(rows, target, run),
        target_(target != nullptr ? *target : *this),
        centred_(centred),
        scalings_(size()) {
    run.for_each(size(), row_grain(columns()),
                 [&](std::size_t row) { scalings_[row] = scaling_of(rows[row]); });
    // An empty row is at distance 1 from the others, so it gets an axis of its own.
    has_axis_for_empty_ = target != nullptr
                              ? target->has_axis_for_empty_
                              : std::any_of(scalings_.begin(), scalings_.end(),
                                            [](const RowScaling& row) { return row.squares == 0; });
    traits_.squares_lengths = true;
    traits_.has_strangers = true;
    traits_.largest_distance = 2;
    traits_.slack = cosine_slack(columns());
    // A tree keeps few columns as doubles anyway, which tell nearly parallel rows apart.
    if (columns() <= kFewDimensions) {
      traits_.coordinates = Coordinates{copy_at_unit_length(run), 2};
    } else {
      traits_.slack += 0x1p-23;
      traits_.coordinates = Coordinates{rows, 2, scalings_.data(), has_axis_for_empty_};
    }
  }

  double length(double distance) const override { return cosine_chord(distance); }
  bool is_empty(Index row) const override { return scalings_[row].squares == 0; }

  void distances_between(const Index* from, std::size_t from_count, const Index* to,
                         std::size_t to_count, double* out) const override {
    sum_between(PairTerm::product, {from, from_count, scalings_.data()},
                {to, to_count, target_.scalings_.data()}, out);
    for (std::size_t at = 0; at < from_count * to_count; ++at)
      out[at] = cosine_distance(out[at], scalings_[from[at / to_count]].squares,
                                target_.scalings_[to[at % to_count]].squares);
  }

 protected:
  template <class U, class T>
  void measure(Index from, const U* own, MatrixView<T> others, const Index* to, std::size_t count,
               double* out) const {
    with_simd([&](auto path) {
      cosine_distances(path, others, target_.scalings_.data(), own, scalings_[from], to, count,
                       out);
    });
  }

  template <class U, class T>
  bool may_list_rows(Index a, const U* own, Index b, const T* other) const {
    if (centred_) return !is_empty(a) && !target_.is_empty(b);
    for (std::size_t c = 0; c < columns(); ++c) {
      if (own[c] != 0 && other[c] != 0) return true;
    }
    return false;
  }

 private:
  MatrixView<double> copy_at_unit_length(Run& run) {
    const std::size_t dimensions = columns() + (has_axis_for_empty_ ? 1 : 0);
    unit_rows_.resize(size() * dimensions);
    run.for_each(size(), kLightGrain, [&](std::size_t row) {
      const RowScaling own = scalings_[row];
      double* out = &unit_rows_[row * dimensions];
      for (std::size_t c = 0; c < columns(); ++c)
        out[c] = (value(row, c) * own.scale - own.mean) * own.shrink;
      if (has_axis_for_empty_) out[columns()] = own.squares == 0 ? 1 : 0;
    });
    return {unit_rows_.data(), size(), dimensions};
  }

  template <class T>
  RowScaling scaling_of(const T* row) const {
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
    scaling.squares =
        with_simd([&](auto path) { return scaled_squares(path, row, columns, scaling); });
    if (scaling.squares > 0) scaling.shrink = 1 / std::sqrt(scaling.squares);
    return scaling;
  }

  const AngularSpace& target_;
  bool centred_;
  bool has_axis_for_empty_;
  Buffer<double> unit_rows_;
  Buffer<RowScaling> scalings_;
};

}  // namespace nnclust::detail
