// Nearest neighbours.
#pragma once

#include <nnclust/neighbors/weighted.hpp>

namespace nnclust {

/// Each distinct row's k nearest others, which every algorithm that works by k takes in place of
/// the data. `input` is a `MatrixView`, `PackedBits`, `SparseView`, `CondensedView` or `Space`;
/// from `Neighbors` or another graph, it takes the first k columns.
template <class Input>
NeighborGraph neighbor_graph(const Input& input, std::optional<Index> k = {},
                             const SearchOptions& options = {}) {
  detail::Run run(options);
  detail::GraphSource source(input, {k}, options, run);
  NeighborGraph graph = source.to_keep();
  if (const detail::Searcher* searcher = source.searcher())
    graph.is_rounded = is_hidden_by_rounding(graph, *searcher, run);
  return graph;
}

/// The same, with a list for each row.
template <class Input>
Neighbors knn(const Input& input, std::optional<Index> k = {}, const SearchOptions& options = {}) {
  detail::Run run(options);
  return detail::to_neighbors(neighbor_graph(input, k, options), run);
}

}  // namespace nnclust
