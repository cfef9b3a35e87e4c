// Communities of the highest modularity, by the Leiden algorithm.
#pragma once

#include <nnclust/core/labels.hpp>
#include <nnclust/graph/import.hpp>
#include <nnclust/graph/leiden.hpp>

namespace nnclust {
namespace detail {

inline void check_resolution(double resolution) {
  if (!is_distance(resolution))
    reject("resolution=", resolution, " must be finite and not negative");
}

}  // namespace detail

/// Communities of a symmetric graph, each of them connected. A higher resolution gives more.
template <class T>
Labels leiden_graph(GraphView<T> graph, double resolution = 1, const RunOptions& options = {}) {
  using namespace detail;
  check_resolution(resolution);
  Run run(options);
  const Grouping found = find_communities(GraphImporter<T>(graph, run).import(), resolution, run);
  return {found.of.begin(), found.of.end()};
}

/// Such as `snn_graph` returns.
template <class T>
Labels leiden_graph(const Graph<T>& graph, double resolution = 1, const RunOptions& options = {}) {
  const auto stored =
      static_cast<std::int64_t>(std::min(graph.indices.size(), graph.weights.size()));
  if (graph.starts.empty() || graph.starts.back() > stored)
    detail::reject("the offsets of the graph do not fit its edges");
  return leiden_graph(
      GraphView<T>{graph.starts.data(), graph.indices.data(), graph.weights.data(), graph.size()},
      resolution, options);
}

}  // namespace nnclust
