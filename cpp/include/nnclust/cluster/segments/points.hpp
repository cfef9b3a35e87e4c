// A table's distinct rows as quantised points, and a sample of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/bits.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/core/matrix.hpp>
#include <nnclust/core/sort.hpp>
#include <vector>

namespace nnclust::detail {

/// Weighted points with small whole coordinates, so that no order of summation changes a result.
struct QuantisedPoints {
  std::size_t columns = 0;
  Buffer<std::int16_t> cells;
  std::vector<std::int64_t> weights;

  std::size_t size() const { return weights.size(); }
  const std::int16_t* operator[](std::size_t point) const { return &cells[point * columns]; }

  void add(const std::int16_t* point, std::int64_t weight) {
    cells.insert(cells.end(), point, point + columns);
    weights.push_back(weight);
  }

  std::int32_t squared_distance(std::size_t point, const std::int16_t* other) const {
    const std::int16_t* own = (*this)[point];
    std::int32_t sum = 0;
    for (std::size_t column = 0; column < columns; ++column) {
      const auto difference = static_cast<std::int16_t>(own[column] - other[column]);
      sum += difference * difference;
    }
    return sum;
  }
};

/// A point for each row. The steps are as fine as lets a squared distance fit 32 bits.
inline QuantisedPoints quantised(MatrixView<float> table, const std::vector<double>& weights,
                                 Run& run) {
  QuantisedPoints points{table.columns, Buffer<std::int16_t>(table.rows * table.columns),
                         std::vector<std::int64_t>(weights.begin(), weights.end())};
  points.weights.resize(table.rows, 1);
  Buffer<float> reaches(table.rows, 0);
  run.for_each(table.rows, row_grain(table.columns), [&](std::size_t row) {
    for (std::size_t column = 0; column < table.columns && points.weights[row] > 0; ++column)
      reaches[row] = std::max(reaches[row], std::abs(table[row][column]));
  });
  const double reach = *std::max_element(reaches.begin(), reaches.end());
  const double steps = std::floor(std::sqrt(INT32_MAX / static_cast<double>(4 * table.columns)));
  const double scale = reach > 0 ? std::min(steps, 4096.0) / reach : 0;
  run.for_each(table.rows, row_grain(table.columns), [&](std::size_t row) {
    const double own = points.weights[row] > 0 ? scale : 0;
    for (std::size_t column = 0; column < table.columns; ++column)
      points.cells[row * table.columns + column] =
          static_cast<std::int16_t>(own * table[row][column]);
  });
  return points;
}

/// A priority sample (Duffield, Lund and Thorup 2007) of the distinct points, by their hashes: a
/// heavy one is sure to be in it, and a light one stands for others.
inline QuantisedPoints sample_by_priority(const QuantisedPoints& all, std::size_t size, Run& run) {
  const auto hash = [&](std::size_t point) {
    std::uint64_t sum = 0;
    for (std::size_t column = 0; column < all.columns; ++column)
      sum += scramble(column << 16 | static_cast<std::uint16_t>(all[point][column]));
    return scramble(sum);
  };
  struct Stack {
    std::uint64_t hash;
    Index point;
    std::int64_t weight;

    auto priority() const { return std::pair(hash / static_cast<std::uint64_t>(weight), hash); }
  };
  Buffer<std::uint64_t> hashes(all.size());
  run.for_each(all.size(), row_grain(all.columns),
               [&](std::size_t point) { hashes[point] = hash(point); });
  std::vector<Stack> stacks;
  const auto key = [&](Index point, std::size_t /*level*/) { return hashes[point]; };
  for (const Keyed& entry : sort_by_keys(all.size(), 1, key, run)) {
    if (all.weights[entry.item] == 0) continue;
    if (stacks.empty() || stacks.back().hash != hashes[entry.item])
      stacks.push_back({hashes[entry.item], entry.item, 0});
    stacks.back().weight += all.weights[entry.item];
  }
  const auto end = stacks.begin() + static_cast<std::ptrdiff_t>(std::min(size + 1, stacks.size()));
  std::partial_sort(stacks.begin(), end, stacks.end(),
                    [](const Stack& a, const Stack& b) { return a.priority() < b.priority(); });
  const std::int64_t least_weight =
      stacks.size() > size
          ? std::llround(0x1p64 / static_cast<double>(stacks[size].priority().first))
          : 1;
  stacks.resize(std::min(size, stacks.size()));
  QuantisedPoints sample{all.columns, {}, {}};
  for (const Stack& stack : stacks)
    sample.add(all[stack.point], std::max(stack.weight, least_weight));
  return sample;
}

}  // namespace nnclust::detail
