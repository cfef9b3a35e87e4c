// The data, and the searches that make graphs of it. Callers need know no index.
#pragma once

#include <nnclust/index/choice.hpp>
#include <nnclust/neighbors/copies.hpp>
#include <nnclust/spaces/make_space.hpp>

namespace nnclust::detail {

/// Which vertices a search gives its graph.
enum class Vertices : std::uint8_t {
  distinct,  ///< One for each distinct row, in the index's order: neighbours are close in memory.
  distinct_by_row,  ///< The same, in the order of their first rows.
  copies,           ///< As `with_copies_spelled` would make of the first.
};

struct Searcher {
  SpacePtr space;
  /// A pointer, so that only the file that makes a searcher compiles the indexes.
  std::unique_ptr<RowIndex> (*build)(Points, const IndexPlan&, Run&) = nullptr;
  SearchOptions options{};

  NeighborGraph graph(Points points, std::size_t k, Vertices vertices, Output output,
                      Run& run) const {
    ListCollector::require_room(points.size(), k, output);
    const auto index = build(std::move(points), plan_for(k + 1), run);
    const Buffer<Index> numbers = vertices == Vertices::distinct_by_row
                                      ? numbers_by_row(index->points(), run)
                                      : Buffer<Index>();
    Naming naming{nullptr, numbers.empty() ? nullptr : numbers.data()};
    NeighborGraph found = vertices_of(index->points(), naming, run);
    found.recall = index->recall();
    std::optional<SpelledCopies> copies;
    if (vertices == Vertices::copies && has_copies_to_spell(found)) {
      found = copies.emplace(found).graph;
      naming.starts = copies->starts();
    }
    ListCollector lists(found.size, k, output, naming, ListCollector::Owners::copies);
    index->join(index->search_by(*index, k + 1, {max_distance_of(options)}, lists, run));
    return lists.into(std::move(found));
  }

  /// For lists of this width, and for that many queries or else a self-join.
  IndexPlan plan_for(std::size_t width, std::size_t queries = 0) const {
    check_recall(options);
    const bool may_miss = options.metric == Metric::cosine ||
                          options.metric == Metric::correlation ||
                          options.metric == Metric::euclidean ||
                          (options.metric == Metric::minkowski && options.p == 2);
    const double recall = may_miss ? options.recall.value_or(1) : 1;
    if (recall != kAutomaticRecall) return {options.method, width, queries, recall, 1.25};
    // Graphs this complete give the same clusters, and several times faster is worth the doubt. A
    // query's label rests on its own list alone, so that must be more complete.
    if (queries > 0) return {options.method, width, queries, 0.98, 4};
    return {options.method, width, queries, 0.95, 3};
  }

 private:
  Buffer<Index> numbers_by_row(const Points& points, Run& run) const {
    Buffer<Index> numbers(points.rows(), points.rows() + points.size());
    if (!points.has_copies()) return numbers;
    Buffer<Index> firsts_until(space->size(), 0);
    for (const Index row : numbers) firsts_until[row] = 1;
    std::partial_sum(firsts_until.begin(), firsts_until.end(), firsts_until.begin());
    run.for_each(numbers.size(), kLightGrain,
                 [&](std::size_t point) { numbers[point] = firsts_until[numbers[point]] - 1; });
    return numbers;
  }

  /// The graph, but for its lists.
  NeighborGraph vertices_of(const Points& points, Naming naming, Run& run) const {
    NeighborGraph found;
    found.size = points.size();
    found.rows = space->size();
    const bool has_strangers = space->traits().has_strangers;
    const bool is_by_row = naming.names != nullptr && found.size == found.rows;
    Buffer<Index> vertex_of_row(is_by_row ? 0 : found.rows), ranks(found.size);
    Buffer<Index> weights(points.has_copies() || has_strangers ? found.size : 0);
    if (found.size < found.rows) std::fill(vertex_of_row.begin(), vertex_of_row.end(), kNone);
    points.for_each_row(run, [&](Index row, std::size_t point, Index nth) {
      const Index vertex = naming.name_of(static_cast<Index>(point));
      if (!is_by_row) vertex_of_row[row] = vertex;
      if (nth > 0) return;
      ranks[vertex] = points.ranks()[point];
      if (!weights.empty())
        weights[vertex] = has_strangers && space->is_empty(row) ? 0 : points.count(point);
    });
    found.vertex_of_row = share(std::move(vertex_of_row));
    found.ranks = share(std::move(ranks));
    if (points.has_copies() || std::count(weights.begin(), weights.end(), 0) > 0)
      found.weights = share(std::move(weights));
    found.is_distinct = true;
    found.duplicates = options.duplicates;
    const bool is_named = space->traits().has_triangle_inequality || is_squared(options.metric);
    found.metric = is_named ? options.metric : Metric::precomputed;
    found.search_among = [unlimited = *this](const Buffer<Index>& rows, std::size_t k,
                                             Run& own) mutable {
      unlimited.options.max_distance = kInfinity;
      return unlimited.graph(Points(*unlimited.space, rows), k, Vertices::distinct,
                             Output::lists_with_distances, own);
    };
    return found;
  }
};

template <class Pointer>
Searcher searcher_of(Pointer space, SearchOptions options, Run& run, bool expects_queries) {
  if (!space->traits().has_named_metric && options.metric != Metric::precomputed)
    options.metric = Metric::euclidean;
  if (options.method == SearchMethod::automatic)
    space = sparse_if_mostly_zero(std::move(space), options.metric, expects_queries, run);
  return {std::move(space), build_index, std::move(options)};
}

/// To this, a sparse matrix of distances is data.
template <class Input>
Searcher searcher_over(const Input& data, const SearchOptions& options, Run& run,
                       bool expects_queries = false) {
  return searcher_of(make_space(data, options, run), options, run, expects_queries);
}

}  // namespace nnclust::detail
