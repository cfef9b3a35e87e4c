// Points whose p-norm distances are a space's `length`s, within its `slack`. They let a search
// screen candidates in vector registers.
#pragma once

#include <nnclust/core/float16.hpp>
#include <nnclust/core/matrix.hpp>
#include <variant>
#include <vector>

namespace nnclust {

using DenseRows = std::variant<MatrixView<float>, MatrixView<double>, MatrixView<Float16>,
                               MatrixView<std::int8_t>>;

namespace detail {

struct RowScaling;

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

  // These need the vector kernels, and so are defined in coordinate_rows.hpp.

  /// A point of those that `are_floats`: where it is stored, or else written to `room`.
  const float* floats(Index row, float* room) const;

  /// Calls `use(point)` with a pointer to floats or doubles. `room` holds the dimensions.
  template <class Use>
  auto with_point(Index row, float* room, Use use) const;

  std::vector<double> point(Index row) const;
  void prefetch(Index row) const;
};

}  // namespace nnclust
