// The graphs of the methods that weigh pairs by their distances, which copies and rounding would
// mislead.
#pragma once

#include <nnclust/core/tuning.hpp>
#include <nnclust/neighbors/near_copies.hpp>
#include <nnclust/neighbors/rounded_columns.hpp>
#include <nnclust/neighbors/source.hpp>

namespace nnclust::detail {

inline double total_distance(const Lists& lists, std::size_t vertex) {
  double sum = 0;
  for (std::size_t at = 0, count = lists.count(vertex); at < count; ++at)
    sum += lists.distance(vertex, at);
  return sum;
}

/// Orders the vertices by their listed distances, then by those of their neighbours, and only then
/// by their old ranks. Lists from elsewhere so get the order that the data would give.
inline NeighborGraph ranked_by_distances(NeighborGraph graph, Run& run) {
  Buffer<std::uint64_t> sums(graph.size);
  run.for_each(graph.size, row_grain(graph.k), [&](std::size_t vertex) {
    sums[vertex] = ordered_bits(total_distance(graph, vertex));
  });
  const auto key = [&](Index vertex, std::size_t level) {
    if (level != 1)
      return level == 0 ? sums[vertex] : static_cast<std::uint64_t>(graph.rank(vertex));
    std::uint64_t mark = graph.weight(vertex);
    for (std::size_t at = 0, count = graph.count(vertex); at < count; ++at)
      mark = scramble(mark + sums[graph[vertex][at]] + graph.weight(graph[vertex][at]));
    return mark;
  };
  graph.ranks = share(places_in(sort_by_keys(graph.size, 3, key, run), run));
  return graph;
}

/// Squares of lengths, such as cosine distances, break the triangle inequality at every obtuse
/// angle. The margin is for distances that others have rounded.
inline bool breaks_triangle_inequality(const NeighborGraph& graph,
                                       const std::vector<Index>& sample) {
  const auto has_obtuse_angle = [&](Index a) {
    const std::size_t count = graph.count(a);
    for (std::size_t to_b = 0; to_b < count; ++to_b) {
      const Index b = graph[a][to_b];
      for (std::size_t to_c = to_b + 1; to_c < count; ++to_c) {
        const std::size_t between = graph.position(b, graph[a][to_c]);
        if (between < graph.k && graph.distance(a, to_c) > graph.distance(a, to_b) +
                                                               graph.distance(b, between) +
                                                               0.02 * graph.distance(a, count - 1))
          return true;
      }
    }
    return false;
  };
  return 100 * static_cast<std::size_t>(
                   std::count_if(sample.begin(), sample.end(), has_obtuse_angle)) >
         sample.size();
}

/// By the metric or, where that is not known, by the distances.
inline bool has_squared_distances(const NeighborGraph& graph, const GraphSource& source) {
  if (graph.metric && graph.metric != Metric::precomputed) return is_squared(*graph.metric);
  if (graph.distances == nullptr) return false;
  const std::vector<Index> sample = sample_vertices(graph, 256);
  if (breaks_triangle_inequality(graph, sample)) return true;
  std::vector<double> reaches;
  reaches.reserve(sample.size());
  for (const Index vertex : sample)
    reaches.push_back(graph.distance(vertex, std::max<std::size_t>(graph.count(vertex), 1) - 1));
  if (!graph.metric && quantile(reaches, 0.5) > 0.1 && quantile(reaches, 0.9) <= 1) {
    source.warn(
        "these lists do not say their metric, and are taken as Euclidean, though their distances "
        "would also fit 'cosine' or 'tanimoto'; name it with metric=");
  }
  return false;
}

/// Whether only the data, and not its lists, could give `weighted_graph` its answer.
inline bool is_hidden_by_rounding(NeighborGraph graph, const Searcher& searcher, Run& run) {
  graph.k = std::min<std::size_t>(graph.k, affinity_k(graph.size));
  graph.are_squared = is_squared(searcher.options.metric);
  const Buffer<Index> rows = first_rows(graph);
  return !coarse_steps(graph, *searcher.space, rows).empty() ||
         near_copy_distance(graph, searcher.space.get(), rows, run) >
             near_copy_distance(graph, nullptr, rows, run);
}

/// Likewise, as far as the `rows` of a sample of the vertices can tell.
inline bool may_be_hidden_by_rounding(NeighborGraph graph, const std::vector<Index>& sample,
                                      const Space& rows) {
  graph.k = std::min<std::size_t>(graph.k, affinity_k(graph.size));
  graph.are_squared = graph.metric && is_squared(*graph.metric);
  const auto row_of = [](std::size_t i) { return static_cast<Index>(i); };
  const double usual = usual_distance(rows, sample.size(), row_of);
  const std::size_t tiny = std::count_if(sample.begin(), sample.end(), [&](Index vertex) {
    return is_tiny_throughout(graph, vertex, usual);
  });
  // Fewer would not show among the 32 vertices that `near_copy_distance` draws.
  return 16 * tiny > sample.size() || !coarse_steps(graph, sample, rows, row_of).empty();
}

/// A vertex for each group of copies or near-copies, with coarsely rounded columns smoothed. No
/// listed distance is 0.
inline NeighborGraph weighted_graph(GraphSource& source, const std::vector<double>& sample_weight,
                                    Run& run) {
  NeighborGraph graph = ranked_by_distances(source.distinct(sample_weight), run);
  if (graph.is_rounded) {
    reject(
        "rounding hides the data's shape from these lists: near-copies fill them, or they stay "
        "within one step of a rounded column; pass the data");
  }
  const bool are_squared = graph.are_squared = has_squared_distances(graph, source);
  Searcher* searcher = source.searcher();
  const Space* space = searcher != nullptr ? searcher->space.get() : nullptr;
  const Buffer<Index> rows = first_rows(graph);
  const CopyGroups groups = group_copies(graph, near_copy_distance(graph, space, rows, run), run);
  if (groups.count < graph.size) {
    graph = source.merged(graph, groups);
  } else if (SpacePtr smooth = space != nullptr ? dithered(graph, *space, rows, run) : nullptr) {
    searcher->space = std::move(smooth);
    graph = {};
    graph = source.distinct(sample_weight);
  } else {
    return graph;
  }
  graph.are_squared = are_squared;
  return ranked_by_distances(std::move(graph), run);
}

/// The algorithms that have no textbook answer to match search approximately where that pays.
inline WeightedOptions approximate_by_default(WeightedOptions options) {
  options.recall = options.recall.value_or(kAutomaticRecall);
  return options;
}

template <class Input>
NeighborGraph weighted_graph_of(const Input& input, std::optional<Index> k,
                                const WeightedOptions& options, Run& run) {
  GraphSource source(input, {k, affinity_k}, options, run);
  return weighted_graph(source, options.sample_weight, run);
}

}  // namespace nnclust::detail
