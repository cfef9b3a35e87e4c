// Undoes coarse rounding of some columns, which would slice each cluster into sheets.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/copies.hpp>
#include <nnclust/neighbors/vertex_sample.hpp>
#include <nnclust/spaces/make_space.hpp>
#include <vector>

namespace nnclust::detail {

/// The step between values that lie on an even scale; 0 if they do not. Up to three levels are
/// taken for categories.
inline double step_of_scale(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  std::vector<double> gaps;
  for (std::size_t i = 1; i < values.size(); ++i) gaps.push_back(values[i] - values[i - 1]);
  if (gaps.empty()) return 0;
  const double step = *std::min_element(gaps.begin(), gaps.end());
  const auto steps = static_cast<std::size_t>(
      std::count_if(gaps.begin(), gaps.end(), [&](double gap) { return gap < 1.001 * step; }));
  return steps >= 3 && 2 * steps >= gaps.size() ? step : 0;
}

/// For each column, its step if the lists stay within one step of it, and otherwise 0.
template <class T>
std::vector<double> coarse_steps(const Lists& lists, MatrixView<T> points,
                                 const Buffer<Index>& rows) {
  std::vector<double> radii;
  const std::vector<Index> sample = sample_vertices(lists, 512);
  radii.reserve(sample.size());
  for (const Index vertex : sample) radii.push_back(lists.distance(vertex, lists.k / 2));
  std::vector<double> steps(points.columns, 0);
  const double radius = sample.empty() ? kInfinity : quantile(radii, 0.5);
  std::vector<double> values(sample.size());
  for (std::size_t column = 0; column < points.columns && radius < kInfinity; ++column) {
    for (std::size_t i = 0; i < sample.size(); ++i) values[i] = points[rows[sample[i]]][column];
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    const double step = *high - *low > 3 * radius ? step_of_scale(values) : 0;
    steps[column] = step > radius ? step : 0;
  }
  return steps;
}

/// The rows, each moved at random within the rounding of its coarse columns; null if there are
/// none.
inline SpacePtr dithered(const Lists& lists, const Space& space, Metric metric,
                         const Buffer<Index>& rows, Run& run) {
  if (!space.traits().coordinates || is_squared(metric) || is_geographic(metric)) return nullptr;
  struct Holder {
    Buffer<double> values;
    std::optional<TypedSpace<NormSpace, double>> space;
  };
  const auto dither = [&](const auto& points) -> SpacePtr {
    const std::vector<double> steps = coarse_steps(lists, points, rows);
    if (*std::max_element(steps.begin(), steps.end()) == 0) return nullptr;
    const auto holder = std::make_shared<Holder>();
    holder->values.resize(points.rows * points.columns);
    run.for_each(points.rows, row_grain(points.columns), [&](std::size_t row) {
      const std::uint64_t seed = scramble(lists.rank(lists.vertex(row)));
      for (std::size_t column = 0; column < points.columns; ++column) {
        const double share = static_cast<std::int32_t>(scramble(seed + column)) * 0x1p-32;
        holder->values[row * points.columns + column] =
            points[row][column] + baseline::rounded(share * steps[column]);
      }
    });
    const MatrixView<double> view(holder->values.data(), points.rows, points.columns);
    return {holder, &holder->space.emplace(view, space.coordinates().p, nullptr, run)};
  };
  return std::visit(dither, space.coordinates().values);
}

}  // namespace nnclust::detail
