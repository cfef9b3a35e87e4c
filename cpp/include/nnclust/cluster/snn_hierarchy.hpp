// Single linkage on shared-neighbour weights: Jarvis-Patrick at every threshold at once.
#pragma once

#include <algorithm>
#include <nnclust/cluster/api/by_neighbors.hpp>
#include <nnclust/cluster/hierarchy.hpp>
#include <nnclust/graph/bridges.hpp>
#include <nnclust/graph/spanning_forest.hpp>
#include <nnclust/neighbors/source.hpp>
#include <tuple>
#include <vector>

namespace nnclust {
namespace detail {

inline Hierarchy hierarchy_of(const NeighborGraph& lists, Weight weight, Run& run) {
  const Weigher weigh(lists, weight, run);
  const Buffer<Link> forest = spanning_forest(lists, weigh, true, run);

  struct Cluster {
    std::uint32_t node;
    std::uint32_t size;
  };
  Hierarchy hierarchy{Buffer<double>(4 * (lists.rows - 1)), lists.rows - lists.size, 0,
                      weigh.largest()};
  std::size_t merges = 0;
  const auto merge = [&](Cluster a, Cluster b, double height) {
    double* out = &hierarchy.linkage[4 * merges];
    out[0] = std::min(a.node, b.node);
    out[1] = std::max(a.node, b.node);
    out[2] = height;
    out[3] = a.size + b.size;
    if (merges % kLightGrain == 0) run.poll();
    return Cluster{static_cast<std::uint32_t>(lists.rows + merges++), a.size + b.size};
  };

  Buffer<Cluster> clusters(lists.size, Cluster{0, 0});
  for (std::uint32_t row = 0; row < lists.rows; ++row) {
    Cluster& own = clusters[lists.vertex(row)];
    own = own.size == 0 ? Cluster{row, 1} : merge(own, {row, 1}, 0);
  }
  DisjointSets sets(lists.size, run);
  const auto join = [&](Index a, Index b, double height) {
    const Cluster merged = merge(clusters[sets.find(a)], clusters[sets.find(b)], height);
    clusters[sets.unite(a, b)] = merged;
  };
  for (const Link& link : forest) {
    join(link.a, link.b, hierarchy.top_weight - link.weight);
    if (lists.distances != nullptr && link.distance == 0) hierarchy.copies = merges;
  }
  hierarchy.links = merges;

  // Unlinked parts meet at the top: the nearest first, as far as that is known.
  const Grouping unlinked = number_by_appearance(sets.names(run));
  for (const Bridge& bridge : BridgeFinder(lists, unlinked, run).spanning())
    join(bridge.a, bridge.b, hierarchy.top_weight);
  // Data that gives no bridge has rows with nothing in common, which are all equally far apart.
  hierarchy.guesses = lists.search_among ? 0 : lists.rows - 1 - merges;

  // Then the smallest first, in an order that does not depend on that of the rows.
  std::vector<Index> parts;
  for (Index vertex = 0; vertex < static_cast<Index>(lists.size); ++vertex) {
    if (sets.parent(vertex) == vertex) parts.push_back(vertex);
  }
  const auto order = [&](Index part) {
    const bool is_one_vertex = clusters[part].node < 2 * lists.rows - lists.size;
    return std::tuple(clusters[part].size, is_one_vertex ? 0 : clusters[part].node,
                      lists.rank(part));
  };
  std::sort(parts.begin(), parts.end(), [&](Index a, Index b) { return order(a) < order(b); });
  Cluster whole = clusters[parts[0]];
  for (std::size_t i = 1; i < parts.size(); ++i)
    whole = merge(whole, clusters[parts[i]], hierarchy.top_weight);
  return hierarchy;
}

}  // namespace detail

template <class Input>
Hierarchy snn_hierarchy(const Input& input, std::optional<Index> k,
                        const SnnHierarchyOptions& options) {
  using namespace detail;
  Run run(options);
  return hierarchy_of(
      GraphSource(input, {k}, options, run).with_copies(Output::lists_with_distances),
      options.weight, run);
}

}  // namespace nnclust
