// Jarvis and Patrick (1973): link neighbours that share enough neighbours.
#pragma once

#include <nnclust/cluster/api/by_neighbors.hpp>
#include <nnclust/cluster/linking.hpp>
#include <nnclust/cluster/thresholds/choice.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/graph/partners.hpp>
#include <nnclust/neighbors/source.hpp>

namespace nnclust {
namespace detail {

inline Buffer<Index> linked_components(const Lists& lists, const Threshold& kt, Pairs pairs,
                                       Run& run) {
  DisjointSets sets(lists.size + lists.outsiders, run);
  if (pairs != Pairs::overlap) {
    for_each_vertex(lists, run, "linking", [&](Index vertex, ListMatcher<>& matcher) {
      unite_copies(lists, vertex, sets);
      unite_linked(lists, vertex, kt, pairs, [](Index /*other*/) { return true; }, matcher, sets);
    });
    return sets.names(run);
  }
  const ReverseLists reverse = reverse_lists_for(lists, pairs, run);
  const auto link = [&](std::size_t at, PartnerFinder<Overlap>& finder) {
    const auto vertex = static_cast<Index>(at);
    unite_copies(lists, vertex, sets);
    finder.for_each(vertex, [&](Index other, const Overlap& overlap) {
      if (overlap.strength() >= kt.between(lists, vertex, other) && other < vertex)
        sets.unite(vertex, other);
    });
  };
  run.for_each_with(
      lists.size, row_grain(lists.k * lists.k),
      [&] { return PartnerFinder<Overlap>(lists, reverse, pairs); }, link, "linking");
  return sets.names(run);
}

/// A stray's new name: that of its nearest neighbour that is no stray, or else its own.
inline Index rescued_name(const Index* list, std::size_t k, Index own, const Index* names,
                          const Index* sizes, Index min_cluster_size) {
  const auto is_stray = [&](Index name) { return sizes[name] < std::max(2, min_cluster_size); };
  for (std::size_t at = 0; is_stray(own) && at < k; ++at) {
    if (list[at] != kNone && !is_stray(names[list[at]])) return names[list[at]];
  }
  return own;
}

inline JarvisPatrickClusters link_neighbors(const NeighborGraph& graph, Threshold kt,
                                            const JarvisPatrickOptions& options, Run& run) {
  kt = link_rule("kt", graph, kt, 1, options.pairs, run).strength;
  Buffer<Index> names = linked_components(graph, kt, options.pairs, run);
  if (options.rescue) {
    const Buffer<Index> sizes = cluster_sizes(by_row(graph, names, run));
    const Buffer<Index> before = names;

    run.for_each(graph.size, kLightGrain, [&](std::size_t vertex) {
      names[vertex] = rescued_name(graph[vertex], graph.k, before[vertex], before.data(),
                                   sizes.data(), options.min_cluster_size);
    });
  }
  return {relabel(by_row(graph, names, run), options.min_cluster_size), static_cast<Index>(graph.k),
          kt};
}

}  // namespace detail

template <class Input>
JarvisPatrickClusters jarvis_patrick_with_thresholds(const Input& input, std::optional<Index> k,
                                                     Threshold kt,
                                                     const JarvisPatrickOptions& options) {
  using namespace detail;
  check_threshold("kt", kt, k);
  require_at_least("min_cluster_size", options.min_cluster_size, 1);
  Run run(options);
  return link_neighbors(GraphSource(input, {k}, options, run).with_copies(Output::lists), kt,
                        options, run);
}

template <class Input>
Labels jarvis_patrick(const Input& input, std::optional<Index> k, Threshold kt,
                      const JarvisPatrickOptions& options) {
  return jarvis_patrick_with_thresholds(input, k, kt, options).labels;
}

}  // namespace nnclust
