// Communities of the highest modularity, by the Leiden algorithm.
#pragma once

#include <nnclust/cluster/api/communities.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/graph/affinity_graph.hpp>
#include <nnclust/graph/density.hpp>
#include <nnclust/graph/import.hpp>
#include <nnclust/graph/leiden.hpp>
#include <nnclust/graph/support.hpp>
#include <nnclust/neighbors/weighted.hpp>

namespace nnclust {
namespace detail {

inline void check_resolution(double resolution) {
  if (!is_finite_and_not_negative(resolution))
    reject_option("resolution", resolution, " must be finite and not negative");
}

/// `graph` is a `weighted_graph`.
inline std::vector<SupportedClusters> communities_of(NeighborGraph graph,
                                                     const std::vector<double>& resolutions,
                                                     Run& run) {
  const double dimension = local_dimension(spreads_of(graph, run));
  AffinityGraph affinities(graph, nullptr, run);
  graph.distances = nullptr;
  affinities.link_listers(run);
  std::vector<SupportedClusters> result;
  result.reserve(resolutions.size());
  for (const double resolution : resolutions) {
    const Grouping found = numbered_as({}, vote_on_communities(affinities, resolution, run), graph);
    result.push_back({by_row(graph, found.of, run), support_of(affinities, found, dimension, run)});
  }
  return result;
}

}  // namespace detail

template <class Input>
std::vector<SupportedClusters> leiden_with_support(const Input& input, std::optional<Index> k,
                                                   const std::vector<double>& resolutions,
                                                   const WeightedOptions& options) {
  using namespace detail;
  for (const double resolution : resolutions) check_resolution(resolution);
  Run run(options);
  const WeightedOptions search = approximate_by_default(options);
  const auto graph = [&] {
    GraphSource source(input, {k, affinity_k}, search, run);
    // Such lists fall into hundreds of pieces, and other libraries take the resolution here.
    if (k && *k > 0 && *k < std::min(3, affinity_k(source.rows())))
      reject_option(
          "k", *k,
          " is too few neighbours for communities; if you meant the resolution, give it by name");
    return weighted_graph(source, search.sample_weight, run);
  };
  return communities_of(graph(), resolutions, run);
}

template <class Input>
std::vector<Labels> leiden_at_each(const Input& input, std::optional<Index> k,
                                   const std::vector<double>& resolutions,
                                   const WeightedOptions& options) {
  std::vector<Labels> result;
  for (SupportedClusters& found : leiden_with_support(input, k, resolutions, options))
    result.push_back(std::move(found.labels));
  return result;
}

template <class Input>
Labels leiden(const Input& input, std::optional<Index> k, double resolution,
              const WeightedOptions& options) {
  return std::move(leiden_at_each(input, k, {resolution}, options).front());
}

template <class T>
Labels leiden_graph(GraphView<T> graph, double resolution, const RunOptions& options) {
  using namespace detail;
  check_resolution(resolution);
  Run run(options);
  const Grouping found = find_communities(GraphImporter<T>(graph, run).import(), resolution, run);
  return {found.of.begin(), found.of.end()};
}

template <class T>
Labels leiden_graph(const Graph<T>& graph, double resolution, const RunOptions& options) {
  const auto stored =
      static_cast<std::int64_t>(std::min(graph.indices.size(), graph.weights.size()));
  if (graph.starts.empty() || graph.starts.back() > stored)
    detail::reject("the offsets of the graph do not fit its edges");
  return leiden_graph(
      GraphView<T>{graph.starts.data(), graph.indices.data(), graph.weights.data(), graph.size()},
      resolution, options);
}

}  // namespace nnclust
