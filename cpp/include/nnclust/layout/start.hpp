// A first placing that keeps the far distances: Pivot MDS (Brandes and Pich 2007) of the shortest
// paths among groups of vertices.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <nnclust/graph/bridges.hpp>
#include <nnclust/graph/weighted_graph.hpp>
#include <nnclust/layout/forces.hpp>
#include <queue>
#include <vector>

namespace nnclust::detail {

/// A path's length is the sum of its groups' radii, and of the bridges that it crosses.
class GroupPaths {
 public:
  GroupPaths(const NeighborGraph& lists, const Grouping& groups, const CoarseGraph& graph, Run& run)
      : graph_(graph), bridges_(groups.count) {
    Buffer<double> reaches(lists.size);
    for (std::size_t vertex = 0; vertex < lists.size; ++vertex)
      reaches[vertex] = lists.count(vertex) > 0 ? lists.length(vertex, lists.count(vertex) - 1) : 0;
    const double longest = *std::max_element(reaches.begin(), reaches.end());
    const auto in_units = [&](double length) {  // whole ones, which add up alike in any order
      return longest > 0 ? std::ceil(0x1p20 * std::min(length / longest, 0x1p20)) : 1;
    };
    std::transform(reaches.begin(), reaches.end(), reaches.begin(), in_units);
    radii_ = sum_by_group(reaches, groups);
    const std::vector<double> sizes = sum_by_group(Buffer<Index>(lists.size, 1), groups);
    for (std::size_t group = 0; group < groups.count; ++group)
      radii_[group] = std::ceil(radii_[group] / sizes[group] / 2);

    const Grouping whole{Buffer<Index>(groups.count, 0), 1};
    const Grouping parts = compose(groups, connected_pieces(graph, whole, run));
    if (parts.count == 1) return;
    // A spanning tree joins them all, but alone would string them out.
    std::vector<Bridge> bridges = BridgeFinder(lists, parts, run).spanning();
    for (const Bridge& bridge : BridgeFinder(lists, parts, run).to_nearest_few())
      bridges.push_back(bridge);
    for (const Bridge& bridge : bridges) {
      const double length =
          in_units(lists.are_squared ? std::sqrt(bridge.distance) : bridge.distance);
      bridges_[groups.of[bridge.a]].emplace_back(groups.of[bridge.b], length);
      bridges_[groups.of[bridge.b]].emplace_back(groups.of[bridge.a], length);
    }
  }

  /// Infinite where there is no path.
  std::vector<double> lengths_from(Index source) const {
    std::vector<double> lengths(radii_.size(), kInfinity);
    using Entry = std::pair<double, Index>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> nearest;
    nearest.emplace(lengths[source] = 0, source);
    while (!nearest.empty()) {
      const Entry from = nearest.top();
      nearest.pop();
      if (from.first > lengths[from.second]) continue;
      const auto reach = [&](Index other, double gap) {
        const double length = from.first + radii_[from.second] + radii_[other] + gap;
        if (length < lengths[other]) nearest.emplace(lengths[other] = length, other);
      };
      graph_.for_each_edge(from.second,
                           [&](Index other, std::int64_t /*weight*/) { reach(other, 0); });
      for (const auto& [other, length] : bridges_[from.second]) reach(other, length);
    }
    return lengths;
  }

 private:
  const CoarseGraph& graph_;
  std::vector<double> radii_;
  std::vector<std::vector<std::pair<Index, double>>> bridges_;
};

inline double dot(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t at = 0; at < a.size(); ++at) sum += baseline::rounded(a[at] * b[at]);
  return sum;
}

/// The two leading eigenvectors of a symmetric matrix, by power iteration.
inline std::array<std::vector<double>, 2> leading_axes(
    const std::vector<std::vector<double>>& matrix) {
  constexpr int kIterations = 100;
  std::array<std::vector<double>, 2> axes;
  axes.fill(std::vector<double>(matrix.size(), 0));
  for (std::size_t which = 0; which < 2; ++which) {
    std::vector<double> axis(matrix.size()), next(matrix.size());
    for (std::size_t at = 0; at < axis.size(); ++at)
      axis[at] = static_cast<double>(scramble(2 * at + which) >> 40);
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      for (std::size_t at = 0; at < axis.size(); ++at) next[at] = dot(matrix[at], axis);
      const double along_first = dot(next, axes[0]);
      for (std::size_t at = 0; at < axis.size(); ++at)
        next[at] -= baseline::rounded(along_first * axes[0][at]);
      const double length = std::sqrt(dot(next, next));
      for (std::size_t at = 0; at < axis.size(); ++at)
        axis[at] = length > 0 ? next[at] / length : 0;
    }
    axes[which] = axis;
  }
  return axes;
}

/// A place for each group, at a root mean square of 1 from the middle. `pivots` are groups, drawn
/// in proportion to their sizes.
inline Buffer<Point> place_by_paths(const GroupPaths& paths, const Buffer<Index>& pivots,
                                    Run& run) {
  std::vector<std::vector<double>> columns(pivots.size());
  run.for_each(pivots.size(), 1,
               [&](std::size_t at) { columns[at] = paths.lengths_from(pivots[at]); });
  const std::size_t groups = columns[0].size();
  double longest = 1;
  for (const auto& column : columns) {
    for (const double length : column) longest = std::max(longest, length < kInfinity ? length : 0);
  }
  // Squared, and centred both ways.
  std::vector<double> row_means(groups);
  for (auto& column : columns) {
    for (double& length : column) {
      const double share = std::min(length / longest, 1.5);
      length = baseline::rounded(share * share);
    }
    const double mean =
        std::accumulate(column.begin(), column.end(), 0.0) / static_cast<double>(groups);
    for (std::size_t group = 0; group < groups; ++group) {
      column[group] -= mean;
      row_means[group] += column[group] / static_cast<double>(columns.size());
    }
  }
  for (auto& column : columns)
    std::transform(column.begin(), column.end(), row_means.begin(), column.begin(), std::minus<>());
  std::vector<std::vector<double>> products(columns.size());
  run.for_each(columns.size(), 1, [&](std::size_t at) {
    for (const auto& other : columns) products[at].push_back(dot(columns[at], other));
  });

  std::array<std::vector<double>, 2> places = leading_axes(products);
  for (std::vector<double>& axis : places) {
    std::vector<double> along(groups);
    for (std::size_t at = 0; at < columns.size(); ++at) {
      for (std::size_t group = 0; group < groups; ++group)
        along[group] += baseline::rounded(axis[at] * columns[at][group]);
    }
    // The projection has an eigenvalue for its length, where distances have that value's root.
    const double root = std::sqrt(std::sqrt(dot(along, along)));
    for (double& value : along) value = root > 0 ? value / root : 0;
    axis = std::move(along);
  }
  const double spread = std::sqrt((dot(places[0], places[0]) + dot(places[1], places[1])) /
                                  static_cast<double>(groups));
  Buffer<Point> points(groups, Point{});
  for (std::size_t group = 0; group < groups && spread > 0; ++group)
    points[group] = {static_cast<float>(places[0][group] / spread),
                     static_cast<float>(places[1][group] / spread)};
  return points;
}

}  // namespace nnclust::detail
