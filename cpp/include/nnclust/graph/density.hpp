// What the distances in the lists say of the data's dimension and density.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/neighbors/graph.hpp>
#include <nnclust/neighbors/vertex_sample.hpp>

namespace nnclust::detail {

/// The mean of log(last length / length), which estimates 1 / dimension (Levina and Bickel 2004).
inline double spread_of(const NeighborGraph& lists, std::size_t vertex) {
  constexpr std::size_t kMostTerms = 40;  // so that their product cannot underflow
  const std::size_t count = std::min(lists.count(vertex), kMostTerms);
  if (count < 2) return 0.5;
  const double last = lists.distance(vertex, count - 1);
  double product = 1;
  for (std::size_t at = 0; at + 1 < count; ++at)
    product *= std::max(lists.distance(vertex, at) / last, 1e-6);
  return -std::log(product) / static_cast<double>(count - 1) / (lists.are_squared ? 2 : 1);
}

inline Buffer<double> spreads_of(const NeighborGraph& lists, Run& run) {
  Buffer<double> spreads(lists.size);
  run.for_each(lists.size, row_grain(lists.k),
               [&](std::size_t vertex) { spreads[vertex] = spread_of(lists, vertex); });
  return spreads;
}

/// The median of the local dimensions; infinite where neighbours are all equally far.
inline double local_dimension(Buffer<double> spreads) {
  const double spread = quantile(std::move(spreads), 0.5);
  return spread > 0 ? 1 / spread : kInfinity;
}

/// The mean length to a vertex's `nearest` neighbours; infinite if it has none. Copies are missing
/// from the lists, so the radius shrinks to what it would be with them. `weights` are those of the
/// listed vertices, and may be null.
inline double radius_of(const NeighborGraph& lists, std::size_t vertex, std::size_t nearest,
                        const Index* weights, double dimension) {
  const std::size_t count = std::min(lists.count(vertex), nearest);
  if (count == 0) return kInfinity;
  double sum = 0;
  for (std::size_t at = 0; at < count; ++at) sum += lists.length(vertex, at);
  const double radius = sum / static_cast<double>(count);
  const std::size_t near = count / 4;
  double rows = lists.weight(vertex);
  for (std::size_t at = 0; at < near; ++at)
    rows += weights != nullptr ? weights[lists[vertex][at]] : 1;
  const double each = rows / static_cast<double>(near + 1);
  if (each <= 1) return radius;
  return std::max(radius / std::pow(each, 1 / std::max(dimension, 1.0)),
                  std::numeric_limits<double>::denorm_min());
}

inline Buffer<double> radii_of(const NeighborGraph& lists, std::size_t nearest, double dimension,
                               Run& run) {
  Buffer<double> radii(lists.size);
  run.for_each(lists.size, row_grain(nearest), [&](std::size_t vertex) {
    radii[vertex] = radius_of(lists, vertex, nearest, lists.weights.get(), dimension);
  });
  return radii;
}

}  // namespace nnclust::detail
