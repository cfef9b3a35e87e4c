// Nearest neighbours.
#pragma once

#include <nnclust/neighbors/weighted.hpp>

namespace nnclust {

template <class Input>
NeighborGraph neighbor_graph(const Input& input, std::optional<Index> k,
                             const SearchOptions& options) {
  detail::Run run(options);
  detail::GraphSource source(input, {k}, options, run);
  NeighborGraph graph = source.to_keep();
  if (const detail::Searcher* searcher = source.searcher())
    graph.is_rounded = is_hidden_by_rounding(graph, *searcher, run);
  return graph;
}

template <class Input>
Neighbors knn(const Input& input, std::optional<Index> k, const SearchOptions& options) {
  detail::Run run(options);
  return detail::to_neighbors(neighbor_graph(input, k, options), run);
}

}  // namespace nnclust
