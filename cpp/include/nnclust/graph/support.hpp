// How well each cluster would come back if the data were sampled again.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/labels.hpp>
#include <nnclust/graph/affinity_graph.hpp>
#include <nnclust/graph/api.hpp>
#include <nnclust/neighbors/graph.hpp>
#include <vector>

namespace nnclust::detail {

/// Gives clusters of vertices the numbers that their rows have in `labels`, which may be empty.
/// Those with none there follow, in order of first appearance.
inline Grouping numbered_as(const Labels& labels, Grouping clusters, const NeighborGraph& graph) {
  Grouping numbers{Buffer<Index>(clusters.count, kNone), clusters.count};
  Index next = 0;
  const auto number = [&](std::size_t row) {
    Index& own = numbers.of[clusters.of[graph.vertex(row)]];
    if (own == kNone) own = next++;
  };
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (labels[row] != kNone) number(row);
  }
  for (std::size_t row = 0; row < graph.rows; ++row) {
    if (graph.vertex(row) != kNone) number(row);
  }
  return compose(std::move(clusters), numbers);
}

/// A cluster comes back if little of its weight leaves it, against what leaves a piece of a
/// structureless cloud: about s^(-1 / dimension) for s vertices, where a line counts as a plane.
inline std::vector<double> support_of(const AffinityGraph& graph, const Grouping& clusters,
                                      double dimension, Run& run) {
  constexpr double kCalibration = 3;  // to the overlaps from real resampling; it moves no cluster
  Buffer<std::int64_t> exits(graph.size());
  run.for_each(graph.size(), row_grain(graph.mean_degree()), [&](std::size_t vertex) {
    std::int64_t exit = 0;
    graph.for_each_edge(vertex, [&, own = clusters.of[vertex]](Index other, std::int64_t weight) {
      exit += clusters.of[other] != own ? weight : 0;
    });
    exits[vertex] = exit;
  });
  std::vector<double> support = sum_by_group(exits, clusters);
  const std::vector<double> volumes = sum_by_group(graph.volumes, clusters);
  std::vector<std::size_t> sizes(clusters.count);
  for (const Index cluster : clusters.of) ++sizes[cluster];
  for (std::size_t cluster = 0; cluster < clusters.count; ++cluster) {
    const double leak = support[cluster] / std::max(volumes[cluster], 1.0);
    const auto smaller_side =
        static_cast<double>(std::min(sizes[cluster], graph.size() - sizes[cluster]));
    support[cluster] =
        1 / (1 + kCalibration * leak / std::pow(smaller_side + 1, -1 / std::max(dimension, 2.0)));
  }
  return support;
}

}  // namespace nnclust::detail
