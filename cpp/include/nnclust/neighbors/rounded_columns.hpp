// Undoes coarse rounding of some columns, which would slice each cluster into sheets.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/graph.hpp>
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

/// For each column, its step if the lists stay within one step of it, and otherwise 0. Empty if
/// there is no such column. `row_of(i)` is the row of the sample's i-th vertex.
template <class RowOf>
std::vector<double> coarse_steps(const NeighborGraph& graph, const std::vector<Index>& sample,
                                 const Space& space, RowOf row_of) {
  const Metric metric = graph.metric.value_or(Metric::precomputed);
  if (!space.traits().coordinates || is_squared(metric) || is_geographic(metric)) return {};
  std::vector<double> values;
  values.reserve(sample.size());
  for (const Index vertex : sample) values.push_back(graph.distance(vertex, graph.k / 2));
  const double radius = sample.empty() ? kInfinity : quantile(values, 0.5);
  std::vector<double> steps(space.coordinates().dimensions(), 0);
  std::vector<double> lows(steps.size(), kInfinity), highs(steps.size(), -kInfinity);
  const auto find_steps = [&](const auto& points) {
    for (std::size_t i = 0; i < sample.size(); ++i) {
      const auto* row = points[row_of(i)];
      for (std::size_t column = 0; column < steps.size(); ++column) {
        lows[column] = std::min<double>(lows[column], row[column]);
        highs[column] = std::max<double>(highs[column], row[column]);
      }
    }
    for (std::size_t column = 0; column < steps.size(); ++column) {
      if (!(highs[column] - lows[column] > 3 * radius)) continue;
      for (std::size_t i = 0; i < sample.size(); ++i) values[i] = points[row_of(i)][column];
      const double step = step_of_scale(values);
      steps[column] = step > radius ? step : 0;
    }
  };
  std::visit(find_steps, space.coordinates().values);
  return *std::max_element(steps.begin(), steps.end()) > 0 ? steps : std::vector<double>();
}

/// `rows` has each vertex's row.
inline std::vector<double> coarse_steps(const NeighborGraph& graph, const Space& space,
                                        const Buffer<Index>& rows) {
  const std::vector<Index> sample = sample_vertices(graph, 512);
  return coarse_steps(graph, sample, space, [&](std::size_t i) { return rows[sample[i]]; });
}

/// The rows, each moved at random within the rounding of its coarse columns; null if there are
/// none.
inline SpacePtr dithered(const NeighborGraph& graph, const Space& space, const Buffer<Index>& rows,
                         Run& run) {
  const std::vector<double> steps = coarse_steps(graph, space, rows);
  if (steps.empty()) return nullptr;
  struct Holder {
    Buffer<double> values;
    std::optional<TypedSpace<NormSpace, double>> space;
  };
  const auto holder = std::make_shared<Holder>();
  holder->values.assign(graph.rows * steps.size(), 0);
  run.for_each(graph.rows, row_grain(steps.size()), [&](std::size_t row) {
    if (graph.vertex(row) == kNone) return;
    const std::uint64_t seed = scramble(graph.rank(graph.vertex(row)));
    const std::vector<double> point = space.coordinates().point(static_cast<Index>(row));
    for (std::size_t column = 0; column < steps.size(); ++column) {
      const double share = static_cast<std::int32_t>(scramble(seed + column)) * 0x1p-32;
      holder->values[row * steps.size() + column] =
          point[column] + baseline::rounded(share * steps[column]);
    }
  });
  const MatrixView<double> view(holder->values.data(), graph.rows, steps.size());
  return {holder, &holder->space.emplace(view, space.coordinates().p, nullptr, run)};
}

}  // namespace nnclust::detail
