// Reads the points of `Coordinates`, whatever their type and scaling.
#pragma once

#include <algorithm>
#include <nnclust/spaces/space.hpp>
#include <nnclust/spaces/sums.hpp>

#define NNCLUST_KERNEL "nnclust/spaces/coordinate_rows.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust {

inline const float* Coordinates::floats(Index row, float* room) const {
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

template <class Use>
auto Coordinates::with_point(Index row, float* room, Use use) const {
  const auto* doubles = stored<double>();
  return doubles != nullptr ? use((*doubles)[row]) : use(floats(row, room));
}

inline std::vector<double> Coordinates::point(Index row) const {
  std::vector<float> room(dimensions());
  return with_point(row, room.data(), [&](const auto* first) {
    return std::vector<double>(first, first + room.size());
  });
}

inline void Coordinates::prefetch(Index row) const {
  const auto fetch = [&](const auto& matrix) {
    detail::prefetch(matrix[row], matrix.columns * sizeof(*matrix.values));
  };
  std::visit(fetch, values);
  if (scalings != nullptr) detail::prefetch(scalings + row);
}

}  // namespace nnclust
