// Finds rows that differ only by rounding, or by noise as fine.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/graph.hpp>
#include <nnclust/neighbors/vertex_sample.hpp>
#include <nnclust/spaces/space.hpp>
#include <vector>

namespace nnclust::detail {

/// Near-copies are this many times nearer to each other than to any other row. Tight clusters stay
/// well below it, and the rounding of single precision well above.
inline constexpr double kNearCopyLeap = 30'000;

inline double near_copy_leap(const NeighborGraph& lists) {
  return lists.are_squared ? kNearCopyLeap * kNearCopyLeap : kNearCopyLeap;
}

/// How far apart some rows usually are. `row_of(i)` is the i-th of them.
template <class RowOf>
double usual_distance(const Space& space, std::size_t count, RowOf row_of) {
  std::vector<double> apart(count);
  for (std::size_t i = 0; i < count; ++i)
    apart[i] = space.distance(row_of(i), row_of(scramble(i) % count));
  return quantile(std::move(apart), 0.75);
}

/// Near-copies may fill such a list.
inline bool is_tiny_throughout(const NeighborGraph& lists, Index vertex, double usual) {
  const std::size_t listed = lists.count(vertex);
  return listed > 0 && lists.distance(vertex, listed - 1) * near_copy_leap(lists) < usual;
}

/// The distance within which rows are near-copies; 0 if a sample shows none. A list that
/// is tiny throughout may be filled by them, so the data is asked, if at hand. `rows` has each
/// vertex's row.
inline double near_copy_distance(const NeighborGraph& lists, const Space* space,
                                 const Buffer<Index>& rows, Run& run) {
  const double leap = near_copy_leap(lists);
  const std::vector<Index> sample = sample_vertices(lists, 32);
  if (sample.size() < 2 || lists.distances == nullptr) return 0;
  const auto row_of = [&](std::size_t i) { return rows[sample[i]]; };
  const double usual = space != nullptr ? usual_distance(*space, sample.size(), row_of) : 0;

  // Stacks so large that there are no more of them than a list holds are clusters.
  const std::size_t largest_stack = std::min<std::size_t>(lists.size / (lists.k + 1), 4096);
  std::vector<double> tolerances(sample.size(), 0);
  const auto widest_leap = [&](const double* distances, std::size_t count) {
    double tolerance = 0;
    for (const double* at = distances; at + 1 < distances + count; ++at) {
      if (at[0] > 0 && at[1] > at[0] * leap) tolerance = std::sqrt(at[0]) * std::sqrt(at[1]);
    }
    return tolerance;
  };
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const std::size_t listed = lists.count(sample[i]);
    tolerances[i] = widest_leap(lists.distances_of(sample[i]), std::min(listed, largest_stack));
    if (!is_tiny_throughout(lists, sample[i], usual)) continue;
    run.poll();
    Buffer<double> distances(lists.size);
    space->distances(rows[sample[i]], rows.data(), lists.size, distances.data());
    std::partial_sort(distances.data(), distances.data() + largest_stack + 1,
                      distances.data() + lists.size);
    tolerances[i] = widest_leap(distances.data(), largest_stack + 1);
  }
  tolerances.erase(std::remove(tolerances.begin(), tolerances.end(), 0.0), tolerances.end());
  return tolerances.size() < 3 ? 0 : quantile(tolerances, 0.5);
}

}  // namespace nnclust::detail
