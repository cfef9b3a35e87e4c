// Searches for rows that are not in the data.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/radius_lists.hpp>
#include <nnclust/neighbors/source.hpp>

namespace nnclust::detail {

struct QueryLists {
  NeighborGraph lists;
  SpacePtr space{};  ///< Of the queries; null if they came as lists.
};

template <class Queries>
bool has_no_rows(const Queries& /*queries*/) {
  return false;
}
template <class T>
bool has_no_rows(const MatrixView<T>& queries) {
  return queries.rows == 0;
}
template <class T>
bool has_no_rows(const SparseView<T>& queries) {
  return queries.rows == 0;
}
inline bool has_no_rows(const PackedBits& queries) { return queries.rows == 0; }
inline bool has_no_rows(const Neighbors& queries) { return queries.rows == 0; }
inline bool has_no_rows(const NeighborGraph& queries) { return queries.rows == 0; }

/// The lists that queries hold, if they are not data.
template <class Queries>
std::optional<NeighborGraph> query_lists_in(const Queries& queries, std::size_t /*k*/,
                                            const SearchOptions& options, Run& /*run*/) {
  return lists_in(queries, std::nullopt, options);
}

template <class T>
std::optional<NeighborGraph> query_lists_in(const SparseView<T>& graph, std::size_t k,
                                            const SearchOptions& options, Run& run) {
  if (options.metric != Metric::precomputed) return std::nullopt;
  return import_sparse(graph, graph.columns, run).nearest(k);
}

/// Of distances or lists, queries need only the number of rows.
template <class Input>
Searcher numbered_if_stored(const Input& data, const SearchOptions& options, Run& run) {
  const std::optional<NeighborGraph> lists = lists_in(data, 1, options);
  std::size_t rows = lists ? lists->rows : 0;
  if constexpr (!kIsLists<Input>) {
    if (!lists) {
      Searcher searcher = searcher_over(data, options, run, true);
      if (!searcher.space->traits().is_stored) return searcher;
      rows = searcher.space->size();
    }
  }
  const auto scan = [](Points points, const IndexPlan& /*plan*/,
                       Run& own) -> std::unique_ptr<RowIndex> {
    return std::make_unique<ScanIndex>(std::move(points), own);
  };
  return {own_space<NumberedSpace>(rows), scan, options};
}

/// The space of queries that come as data or as distances.
template <class Queries>
SpacePtr query_space(const Searcher& searcher, const Queries& queries, Run& run) {
  if (searcher.space->traits().is_stored && searcher.options.metric != Metric::precomputed)
    reject("the data came as Neighbors, so the queries must too; knn(X, k, queries=Q) gives them");
  return make_space(queries, searcher.options, run, searcher.space.get());
}

/// A query can list every row.
inline std::size_t resolve_query_k(std::optional<Index> k, std::size_t rows) {
  if (k && (*k < 1 || static_cast<std::size_t>(*k) > rows))
    reject_option("k", *k, " does not fit ", rows, " rows; use k from 1 to ", rows);
  return k.value_or(default_k(rows));
}

/// An index over data that the caller keeps alive and unchanged.
class QuerySearcher {
 public:
  enum class Use : std::uint8_t { once, often };

  /// Rows whose `weights` are 0 are never listed.
  template <class Input>
  QuerySearcher(const Input& data, const SearchOptions& options, std::optional<Index> k, Use use,
                Run& run, const std::vector<double>& weights = {})
      : searcher_(numbered_if_stored(data, options, run)),
        index_(searcher_.build(weighed_points(space(), weights, run),
                               {options.method, resolve_k(k), use == Use::often}, run)),
        stacks_(index_->points(), options.duplicates, run) {
    check_recall(options);
    searcher_.options.progress = nullptr;
    for (std::size_t row = 0; space().traits().has_strangers && row < size(); ++row) {
      if (space().is_empty(static_cast<Index>(row))) empty_rows_.push_back(static_cast<Index>(row));
    }
    std::stable_sort(empty_rows_.begin(), empty_rows_.end(),
                     [&](Index a, Index b) { return space().compare(a, b) < 0; });
  }

  const Searcher& searcher() const { return searcher_; }
  const Space& space() const { return *searcher_.space; }
  std::size_t size() const { return space().size(); }

  std::size_t resolve_k(std::optional<Index> k) const { return resolve_query_k(k, size()); }

  /// Queries that come as lists give fewer than k columns if that is all they have.
  template <class Queries>
  QueryLists search(const Queries& queries, std::size_t k, double max_distance, Run& run) const {
    const SearchOptions& options = searcher_.options;
    const double reach = distance_limit("max_distance", max_distance, options.metric);
    if (has_no_rows(queries)) return {lists_of(nullptr, k, reach, run)};
    const std::optional<NeighborGraph> given = query_lists_in(queries, k, options, run);
    if constexpr (!kIsLists<Queries>) {
      if (!given) {
        const SpacePtr from = query_space(searcher_, queries, run);
        return {lists_of(from.get(), k, reach, run), from};
      }
    }
    return {accepted(*given, k, reach, run)};
  }

  template <class Queries>
  Graph<double> search_within(const Queries& queries, double max_distance, Run& run) const {
    const double radius = distance_limit("max_distance", max_distance, searcher_.options.metric);
    if (has_no_rows(queries)) return {Buffer<std::int64_t>(1, 0), {}, {}, size()};
    return radius_lists_of(*query_space(searcher_, queries, run), *index_, stacks_, radius, run);
  }

  /// As `search`, but an empty query, which is a stranger to every row, lists one that it equals.
  template <class Queries>
  QueryLists search_for_labels(const Queries& queries, std::size_t k, double max_distance,
                               Run& run) const {
    QueryLists found = search(queries, k, max_distance, run);
    if (found.space == nullptr || empty_rows_.empty()) return found;
    const Space& from = *found.space;
    Buffer<Index> indices = unshare(std::move(found.lists.indices), from.size() * k);
    Buffer<double> distances = unshare(std::move(found.lists.distances), from.size() * k);
    for (Index query = 0; query < static_cast<Index>(from.size()); ++query) {
      if (!from.is_empty(query)) continue;
      const auto equal =
          std::partition_point(empty_rows_.begin(), empty_rows_.end(),
                               [&](Index row) { return from.compare(query, row) > 0; });
      if (equal == empty_rows_.end() || from.compare(query, *equal) != 0) continue;
      indices[query * k] = *equal;
      distances[query * k] = 0;
    }
    found.lists.set_lists(from.size(), k, share(std::move(indices)), share(std::move(distances)));
    return found;
  }

 private:
  /// `from` is null if there are no queries.
  NeighborGraph lists_of(const Space* from, std::size_t k, double reach, Run& run) const {
    NeighborGraph found;
    found.rows = from != nullptr ? from->size() : 0;
    found.targets = size();
    found.metric = searcher_.options.metric;
    ListCollector lists(found.rows, k, Output::lists_with_distances, stacks_.naming(),
                        ListCollector::Owners::queries);
    const Buffer<Index> rows = counting(found.rows);
    const Points& points = index_->points();
    if (from != nullptr)
      find_nearest(*index_, {*from,
                             rows.data(),
                             rows.size(),
                             points,
                             std::min(k, points.size()),
                             {reach},
                             lists,
                             run});
    return lists.into(std::move(found));
  }

  NeighborGraph accepted(const NeighborGraph& given, std::size_t k, double reach, Run& run) const {
    if (given.targets == 0) {
      reject(
          "these Neighbors list each other, and not the data; the lists of queries come from "
          "knn(X, k, queries=Q), or from Neighbors.from_arrays with n_targets");
    }
    if (given.targets != size())
      reject("the queries' lists are among ", given.targets, " rows, but the data has ", size());
    check_graph(given, run);
    return trimmed(given, std::min(k, given.k), reach, run);
  }

  Searcher searcher_;
  std::unique_ptr<RowIndex> index_;
  Stacks stacks_;
  std::vector<Index> empty_rows_;  ///< In tie order.
};

}  // namespace nnclust::detail
