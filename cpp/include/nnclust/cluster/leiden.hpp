// Communities of the highest modularity, by the Leiden algorithm.
#pragma once

#include <nnclust/core/labels.hpp>
#include <nnclust/graph/affinity.hpp>
#include <nnclust/graph/import.hpp>
#include <nnclust/graph/leiden.hpp>
#include <nnclust/neighbors/distinct.hpp>

namespace nnclust {
namespace detail {

inline void check_resolution(double resolution) {
  if (!is_finite_and_not_negative(resolution))
    reject_option("resolution", resolution, " must be finite and not negative");
}

}  // namespace detail

/// `leiden` at each of the resolutions, from one search and one graph.
template <class Input>
std::vector<Labels> leiden_at_each(const Input& input, std::optional<Index> k,
                                   const std::vector<double>& resolutions,
                                   const SearchOptions& options = {}) {
  using namespace detail;
  for (const double resolution : resolutions) check_resolution(resolution);
  Run run(options);
  Searcher searcher = searcher_for(input, approximate_by_default(options), run);
  Lists lists =
      distinct_lists(input, searcher, k ? ListLength(k) : ListLength(affinity_k), options, run);
  const FineGraph graph = Affinities(lists, nullptr, run).take_graph();
  lists.storage = {};  // only the rows' vertices are still needed
  std::vector<Labels> result;
  result.reserve(resolutions.size());
  for (const double resolution : resolutions)
    result.push_back(relabel(lists.by_row(find_communities(graph, resolution, run).of, run)));
  return result;
}

/// Communities of the rows' shared-neighbour graph, each of them connected. `input` is anything
/// that `knn` takes. By default k is 20, or less for under 500 rows, and the recall automatic.
template <class Input>
Labels leiden(const Input& input, std::optional<Index> k = {}, double resolution = 0.5,
              const SearchOptions& options = {}) {
  return std::move(leiden_at_each(input, k, {resolution}, options).front());
}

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
