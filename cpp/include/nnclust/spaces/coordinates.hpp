// Points whose p-norm distances are a space's `length`s, within its `slack`. They let a search
// screen candidates in vector registers.
#pragma once

#include <algorithm>
#include <nnclust/core/memory.hpp>
#include <nnclust/spaces/sums.hpp>
#include <variant>

#define NNCLUST_KERNEL "nnclust/spaces/coordinates.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust {

using DenseRows = std::variant<MatrixView<float>, MatrixView<double>, MatrixView<Float16>,
                               MatrixView<std::int8_t>>;

namespace detail {

/// Up to this many dimensions, bounds along the axes or by triangles rule out nearly every pair.
inline constexpr std::size_t kFewDimensions = 4;

}  // namespace detail

/// Narrow values and unit vectors become floats a row at a time, so there is no copy of the whole.
struct Coordinates {
  DenseRows values;
  double p = 2;
  const detail::RowScaling* scalings =
      nullptr;                      ///< If not null, a point is its row at unit length.
  bool has_axis_for_empty = false;  ///< One more, which puts empty rows at 1 from the origin too.

  std::size_t dimensions() const {
    return std::visit([](const auto& view) { return view.columns; }, values) +
           (has_axis_for_empty ? 1 : 0);
  }

  /// The points themselves, if they are stored as `T`; otherwise null.
  template <class T>
  const MatrixView<T>* stored() const {
    return scalings == nullptr ? std::get_if<MatrixView<T>>(&values) : nullptr;
  }

  bool are_floats() const { return stored<double>() == nullptr; }

  /// A point of those that `are_floats`: where it is stored, or else written to `room`.
  const float* floats(Index row, float* room) const {
    if (const auto* matrix = stored<float>()) return (*matrix)[row];
    const detail::RowScaling scaling = scalings != nullptr ? scalings[row] : detail::RowScaling();
    const auto write = [&](const auto& matrix) {
      detail::with_simd(
          [&](auto path) { scale_row(path, matrix[row], matrix.columns, scaling, room); });
      if (has_axis_for_empty) room[matrix.columns] = scaling.squares == 0 ? 1 : 0;
    };
    std::visit(write, values);
    return room;
  }

  /// Calls `use(point)` with a pointer to floats or doubles. `room` holds the dimensions.
  template <class Use>
  auto with_point(Index row, float* room, Use use) const {
    const auto* doubles = stored<double>();
    return doubles != nullptr ? use((*doubles)[row]) : use(floats(row, room));
  }

  std::vector<double> point(Index row) const {
    std::vector<float> room(dimensions());
    return with_point(row, room.data(), [&](const auto* first) {
      return std::vector<double>(first, first + room.size());
    });
  }

  void prefetch(Index row) const {
    const auto fetch = [&](const auto& matrix) {
      detail::prefetch(matrix[row], matrix.columns * sizeof(*matrix.values));
    };
    std::visit(fetch, values);
    if (scalings != nullptr) detail::prefetch(scalings + row);
  }
};

}  // namespace nnclust
