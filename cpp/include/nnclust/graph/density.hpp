// What the distances in the lists say of the data's dimension and density.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/neighbors/copies.hpp>
#include <nnclust/neighbors/vertex_sample.hpp>

namespace nnclust::detail {

/// The mean of log(last length / length), which estimates 1 / dimension (Levina and Bickel 2004).
inline double spread_of(const Lists& lists, std::size_t vertex) {
  constexpr std::size_t kMostTerms = 40;  // so that their product cannot underflow
  const std::size_t count = std::min(lists.count(vertex), kMostTerms);
  if (count < 2) return 0.5;
  const double last = lists.distance(vertex, count - 1);
  double product = 1;
  for (std::size_t at = 0; at + 1 < count; ++at)
    product *= std::max(lists.distance(vertex, at) / last, 1e-6);
  return -std::log(product) / static_cast<double>(count - 1) / (lists.are_squared ? 2 : 1);
}

/// The median of the local dimensions; infinite where neighbours are all equally far.
inline double local_dimension(const Lists& lists) {
  std::vector<double> spreads;
  for (const Index vertex : sample_vertices(lists, 4096))
    spreads.push_back(spread_of(lists, vertex));
  const double spread = quantile(std::move(spreads), 0.5);
  return spread > 0 ? 1 / spread : kInfinity;
}

/// Each vertex's mean length to its `nearest` neighbours; infinite if it has none. Merged copies
/// are missing from the lists, so the radius shrinks to what it would be with them.
inline Buffer<double> radii_of(const Lists& lists, std::size_t nearest, const Buffer<Index>& rows,
                               double dimension, Run& run) {
  Buffer<double> radii(lists.size);
  run.for_each(lists.size, row_grain(nearest), [&](std::size_t vertex) {
    const std::size_t count = std::min(lists.count(vertex), nearest);
    double sum = 0;
    for (std::size_t at = 0; at < count; ++at) sum += lists.length(vertex, at);
    radii[vertex] = count == 0 ? kInfinity : sum / static_cast<double>(count);
    if (lists.size == lists.rows) return;
    const std::size_t near = count / 4;
    double nearby = rows[vertex];
    for (std::size_t at = 0; at < near; ++at) nearby += rows[lists[vertex][at]];
    radii[vertex] /= std::pow(nearby / static_cast<double>(near + 1), 1 / std::max(dimension, 1.0));
    radii[vertex] = std::max(radii[vertex], std::numeric_limits<double>::denorm_min());
  });
  return radii;
}

}  // namespace nnclust::detail
