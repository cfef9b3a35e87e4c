// The data, and the searches that the algorithms make in it. They need know no index.
#pragma once

#include <nnclust/index/choice.hpp>
#include <nnclust/neighbors/collectors.hpp>
#include <nnclust/neighbors/copies.hpp>
#include <nnclust/spaces/make_space.hpp>

namespace nnclust::detail {

enum class Output : std::uint8_t { lists, lists_with_distances };

template <class Input>
inline constexpr bool kIsLists =
    std::is_same_v<Input, Neighbors> || std::is_same_v<Input, NeighborsView>;

/// Empty if the input was ready-made lists.
struct Searcher {
  SpacePtr space;
  /// A pointer, so that only the file that makes a searcher compiles the indexes.
  std::unique_ptr<RowIndex> (*build)(Points, const IndexPlan&, Run&) = nullptr;
  SearchOptions options{};

  explicit operator bool() const { return space != nullptr; }

  Lists lists(ListLength length, Output output, Run& run) const {
    const std::size_t k = resolve_k(length, space->size());
    const bool has_distances = output == Output::lists_with_distances;
    require_room_for_lists(space->size(), k, has_distances);
    return vertex_lists(Points(*space, run), k, has_distances, run);
  }

  /// Lists among `rows`, which are in tie order. Only they have vertices; ranks count among them.
  Lists lists_among(const Buffer<Index>& rows, std::size_t k, Run& run) const {
    return vertex_lists(Points(*space, rows), k, true, run);
  }

  /// In row order.
  Neighbors neighbors(std::size_t k, Run& run) const {
    Neighbors out = empty_lists(space->size(), k, options.metric);
    const auto index = build(Points(*space, run), plan_for(k), run);
    out.recall = index->recall();
    const Points& points = index->points();
    const bool merges = options.duplicates == Duplicates::merge;
    const CopyNumbers copies(points, options.duplicates, run);
    out.ranks.resize(out.rows);
    out.originals.resize(merges ? out.rows : 0);
    copies.for_each_row(run, [&](Index row, std::size_t point, Index /*copy*/, Index rank) {
      out.ranks[row] = rank;
      if (merges) out.originals[row] = points.row(point);
    });

    RowLists by_row(out, copies, true);
    if (merges || !copies_may_crowd(points.size(), out.rows)) {
      join(*index, k, by_row, run);
      if (merges) copy_lists_to_stacks(points, out, run);
      return out;
    }
    VertexLists among_distinct(points, k, true, Duplicates::merge, run);
    BothCollectors both(by_row, among_distinct);
    join(*index, k, both, run);
    Lists distinct = among_distinct.take(out.are_squared);
    out.distinct = std::make_shared<Neighbors>(std::move(distinct.storage));
    out.distinct_of_row = std::move(distinct.vertex_of_row);
    return out;
  }

  Searcher merging_duplicates() const {
    Searcher merging = *this;
    merging.options.duplicates = Duplicates::merge;
    return merging;
  }

 private:
  static bool copies_may_crowd(std::size_t distinct, std::size_t rows) {
    return 4 * distinct < 3 * rows;
  }

  IndexPlan plan_for(std::size_t k) const {
    check_recall(options);
    const bool may_miss = options.metric == Metric::cosine ||
                          options.metric == Metric::correlation ||
                          options.metric == Metric::euclidean ||
                          (options.metric == Metric::minkowski && options.p == 2);
    const double recall = may_miss ? options.recall.value_or(1) : 1;
    // Graphs this complete give the same clusters, and several times faster is worth the doubt.
    if (recall == kAutomaticRecall) return {options.method, k + 1, false, 0.95, 3};
    return {options.method, k + 1, false, recall, 1.25};
  }

  void join(const RowIndex& index, std::size_t k, Collector& collector, Run& run) const {
    index.join(index.search_by(index, k + 1, {max_distance_of(options)}, collector, run));
  }

  Lists vertex_lists(Points points, std::size_t k, bool has_distances, Run& run) const {
    const auto index = build(std::move(points), plan_for(k), run);
    VertexLists lists(index->points(), k, has_distances, options.duplicates, run);
    join(*index, k, lists, run);
    return lists.take(is_squared(options.metric));
  }
};

/// Whether the input is ready-made lists, and not data to search.
template <class Input>
bool holds_lists(const Input& /*input*/, const MetricOptions& /*options*/) {
  return kIsLists<Input>;
}

template <class T>
bool holds_lists(const SparseView<T>& /*input*/, const MetricOptions& options) {
  return options.metric == Metric::precomputed;
}

template <class Pointer>
Searcher searcher_of(Pointer space, const SearchOptions& options, Run& run, bool expects_queries) {
  if (options.method == SearchMethod::automatic)
    space = sparse_if_mostly_zero(std::move(space), options.metric, expects_queries, run);
  return {std::move(space), build_index, options};
}

/// For the algorithms that measure pairs, to which a sparse matrix of distances is data.
template <class Input>
Searcher searcher_over(const Input& data, const SearchOptions& options, Run& run,
                       bool expects_queries = false) {
  return searcher_of(make_space(data, options, run), options, run, expects_queries);
}

template <class Input>
Searcher searcher_for(const Input& input, const SearchOptions& options, Run& run,
                      bool expects_queries = false) {
  if constexpr (!kIsLists<Input>) {
    if (!holds_lists(input, options)) return searcher_over(input, options, run, expects_queries);
  }
  return {};
}

}  // namespace nnclust::detail
