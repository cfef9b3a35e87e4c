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

/// Other kinds of queries count as one: they are never empty, nor searched approximately.
template <class Queries>
std::size_t query_count(const Queries& /*queries*/) {
  return 1;
}
template <class T>
std::size_t query_count(const MatrixView<T>& queries) {
  return queries.rows;
}
template <class T>
std::size_t query_count(const SparseView<T>& queries) {
  return queries.rows;
}
inline std::size_t query_count(const PackedBits& queries) { return queries.rows; }
inline std::size_t query_count(const Neighbors& queries) { return queries.rows; }
inline std::size_t query_count(const NeighborGraph& queries) { return queries.rows; }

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
  /// For about that many `queries`, or `kEndlessQueries`. Rows whose `weights` are 0 are never
  /// listed.
  template <class Input>
  QuerySearcher(const Input& data, const SearchOptions& options, std::optional<Index> k,
                std::size_t queries, Run& run, const std::vector<double>& weights = {})
      : searcher_(numbered_if_stored(data, options, run)),
        plan_(searcher_.plan_for(resolve_k(k), std::max<std::size_t>(queries, 1))),
        first_(searcher_.build(weighed_points(space(), weights, run), plan_, run), options, run),
        approximate_(dynamic_cast<const ApproximateSearch*>(first_.index.get())) {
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
    if (query_count(queries) == 0) return {lists_of(nullptr, k, reach, run)};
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
    if (query_count(queries) == 0) return {Buffer<std::int64_t>(1, 0), {}, {}, size()};
    const NamedIndex& own = exact(run);
    return radius_lists_of(*query_space(searcher_, queries, run), *own.index, own.stacks, radius,
                           run);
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
  struct NamedIndex {
    NamedIndex(std::unique_ptr<RowIndex> built, const SearchOptions& options, Run& run)
        : index(std::move(built)), stacks(index->points(), options.duplicates, run) {}

    std::unique_ptr<RowIndex> index;
    Stacks stacks;
  };

  /// Beside an approximate index, it is built when a search first needs it.
  const NamedIndex& exact(Run& run) const {
    if (approximate_ == nullptr) return first_;
    return exact_.get(0, [&] {
      IndexPlan plan = plan_;
      plan.recall = 1;
      return std::make_unique<NamedIndex>(
          searcher_.build(approximate_->points().in_tie_order(), plan, run), searcher_.options,
          run);
    });
  }

  /// `from` is null if there are no queries.
  NeighborGraph lists_of(const Space* from, std::size_t k, double reach, Run& run) const {
    NeighborGraph found;
    found.rows = from != nullptr ? from->size() : 0;
    found.targets = size();
    found.metric = searcher_.options.metric;
    ListCollector lists(found.rows, k, Output::lists_with_distances, first_.stacks.naming(),
                        ListCollector::Owners::queries);
    Buffer<Index> rows = counting(found.rows);
    const auto search_in = [&](const RowIndex& index) {
      const Points& points = index.points();
      return Search{*from,   rows.data(), rows.size(), points, std::min(k, points.size()),
                    {reach}, lists,       run};
    };
    if (approximate_ != nullptr && !rows.empty()) {
      const ApproximateSearch::Outcome outcome = approximate_->search(search_in(*approximate_));
      found.recall = outcome.recall;
      rows.assign(outcome.unsettled.begin(), outcome.unsettled.end());
    }
    if (!rows.empty()) {
      const NamedIndex& own = exact(run);
      lists.name_by(own.stacks.naming());
      find_nearest(*own.index, search_in(*own.index));
    }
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
  IndexPlan plan_;
  NamedIndex first_;
  const ApproximateSearch* approximate_;  ///< The first index, if it is one.
  Memo<NamedIndex> exact_;
  std::vector<Index> empty_rows_;  ///< In tie order.
};

}  // namespace nnclust::detail
