// Neighbour lists as the algorithms read them.
#pragma once

#include <nnclust/core/labels.hpp>
#include <nnclust/neighbors/check.hpp>
#include <nnclust/neighbors/neighbors.hpp>

namespace nnclust::detail {

/// Lists are over vertices. After a search these are the rows in the search's own order, where
/// neighbours are close in memory; with merged duplicates they are the distinct rows.
struct Lists {
  std::size_t size = 0;  ///< Vertices.
  std::size_t rows = 0;
  std::size_t k = 0;
  std::size_t stride = 0;
  std::size_t outsiders =
      0;  ///< Numbers from `size` on that lists name, but that have no list here.

  bool are_squared = false;  ///< See `Neighbors`.

  const Index* indices = nullptr;
  const double* distances = nullptr;  ///< May be null.
  const Index* ranks = nullptr;  ///< Each vertex's place in the order that breaks ties, or null.

  Neighbors storage;            ///< Owns the arrays above, unless the caller does.
  Buffer<Index> zero_counts;    ///< Stands in for `distances`: how many neighbours are at 0.
  Buffer<Index> vertex_of_row;  ///< Empty if vertex i is row i.

  Lists() = default;
  Lists(Lists&&) = default;
  Lists& operator=(Lists&&) = default;

  void point_at(const NeighborsView& view) {
    size = view.rows;
    k = stride = view.k;
    indices = view.indices;
    distances = view.distances;
    ranks = view.ranks;
    are_squared = view.are_squared;
  }

  std::size_t offset(std::size_t vertex) const { return vertex * stride; }
  const Index* operator[](std::size_t vertex) const { return indices + offset(vertex); }
  const double* distances_of(std::size_t vertex) const { return distances + offset(vertex); }
  bool has_list(Index entry) const { return static_cast<std::uint32_t>(entry) < size; }
  Index rank(Index vertex) const { return ranks != nullptr ? ranks[vertex] : vertex; }
  Index vertex(std::size_t row) const {
    return vertex_of_row.empty() ? static_cast<Index>(row) : vertex_of_row[row];
  }

  /// How many of a vertex's neighbours, from the first, are at distance 0.
  std::size_t copies(std::size_t vertex) const {
    if (!zero_counts.empty()) return std::min<std::size_t>(zero_counts[vertex], k);
    std::size_t count = 0;
    while (distances != nullptr && count < k && distances_of(vertex)[count] == 0 &&
           (*this)[vertex][count] != kNone)
      ++count;
    return count;
  }

  std::size_t count(std::size_t vertex) const {
    std::size_t listed = k;
    while (listed > 0 && (*this)[vertex][listed - 1] == kNone) --listed;
    return listed;
  }

  /// The position of `other` in the vertex's list, or k.
  std::size_t position(Index vertex, Index other) const {
    const Index* list = (*this)[vertex];
    const auto length = static_cast<std::uint32_t>(k);
    std::uint32_t from_end = 0;
    for (std::uint32_t at = 0; at < length; ++at) from_end += list[at] == other ? length - at : 0;
    return length - from_end;
  }

  /// Lists without distances are taken to space their neighbours evenly.
  double distance(std::size_t vertex, std::size_t at) const {
    return distances != nullptr ? distances_of(vertex)[at] : static_cast<double>(at + 1);
  }

  /// The distance as a length, which grows in step with the data's scale.
  double length(std::size_t vertex, std::size_t at) const {
    return are_squared ? std::sqrt(distance(vertex, at)) : distance(vertex, at);
  }

  /// Gives each row its vertex's cluster name, ready for `relabel`.
  Labels by_row(const Buffer<Index>& names, Run& run) const {
    Labels result(rows);
    run.for_each(rows, 4 * kLightGrain, [&](std::size_t row) { result[row] = names[vertex(row)]; });
    return result;
  }
};

/// The k that the caller gave, if any, or an algorithm's own rule in the number of rows. Ready-made
/// lists that are shorter than a rule asks for are used whole.
struct ListLength {
  std::optional<Index> k;
  Index (*rule)(std::size_t rows) = nullptr;

  ListLength(std::optional<Index> given) : k(given) {}
  explicit ListLength(Index (*own_rule)(std::size_t)) : rule(own_rule) {}
};

inline std::size_t resolve_k(ListLength length, std::size_t rows) {
  const Index k = length.k.value_or((length.rule != nullptr ? length.rule : default_k)(rows));
  check_k(k, rows);
  return k;
}

/// Copies the lists of the first copies, renumbered, and leaves the other copies out.
inline void keep_originals(const NeighborsView& view, Lists& lists) {
  Neighbors& kept = lists.storage;
  kept = {0, view.k, {}, {}, {}, {}, view.are_squared};
  lists.vertex_of_row.resize(view.rows);
  const auto is_original = [&](std::size_t row) {
    return view.originals[row] == static_cast<Index>(row);
  };
  for (std::size_t row = 0; row < view.rows; ++row) {
    lists.vertex_of_row[row] = is_original(row) ? static_cast<Index>(kept.rows++)
                                                : lists.vertex_of_row[view.originals[row]];
  }
  for (std::size_t row = 0; row < view.rows; ++row) {
    if (!is_original(row)) continue;
    if (view.ranks != nullptr) kept.ranks.push_back(view.ranks[row]);
    for (std::size_t at = row * view.k; at < (row + 1) * view.k; ++at) {
      kept.indices.push_back(view.indices[at] == kNone ? kNone
                                                       : lists.vertex_of_row[view.indices[at]]);
      if (view.distances != nullptr) kept.distances.push_back(view.distances[at]);
    }
  }
  lists.point_at(kept.view());
}

/// A copy of the first k columns, in which entries beyond `max_distance` become padding.
inline Neighbors trim(const NeighborsView& view, std::size_t k, double max_distance, Run& run) {
  Neighbors result{view.rows, k, Buffer<Index>(view.rows * k), {}, {}, {}, view.are_squared};
  result.targets = view.targets;
  result.recall = view.recall;
  if (view.distances != nullptr) result.distances.resize(view.rows * k);
  if (view.ranks != nullptr) result.ranks.assign(view.ranks, view.ranks + view.rows);
  if (view.originals != nullptr)
    result.originals.assign(view.originals, view.originals + view.rows);
  run.for_each(view.rows, row_grain(k), [&](std::size_t row) {
    for (std::size_t at = 0, from = row * view.k, to = row * k; at < k; ++at, ++from, ++to) {
      const bool is_far = view.distances != nullptr && view.distances[from] > max_distance;
      result.indices[to] = is_far ? kNone : view.indices[from];
      if (view.distances != nullptr)
        result.distances[to] = is_far ? kInfinity : view.distances[from];
    }
  });
  if (view.distinct) {
    result.distinct = std::make_shared<Neighbors>(
        trim(*view.distinct, std::min(k, view.distinct->k), max_distance, run));
    result.distinct_of_row.assign(view.distinct_of_row, view.distinct_of_row + view.rows);
  }
  return result;
}

/// Checks that ready-made lists can answer a request, and returns its k.
inline std::size_t usable_k(const NeighborsView& view, ListLength length,
                            const SearchOptions& options) {
  const std::optional<Index> k = length.k;
  check_recall(options);
  if (view.rows == 0 || view.k == 0) reject("the Neighbors are empty");
  if (k && (*k < 1 || static_cast<std::size_t>(*k) > view.k)) {
    reject_option("k", *k, " does not fit lists of ", view.k, " neighbours; use k from 1 to ",
                  view.k, ", or search again with a larger k");
  }
  if (max_distance_of(options) < kInfinity && view.distances == nullptr) {
    reject("max_distance needs distances, and these Neighbors have none");
  }
  if (options.duplicates == Duplicates::merge && view.originals == nullptr) {
    reject_option("duplicates", "'merge' changes the search; pass it to knn, or pass the data");
  }
  if (length.rule != nullptr) return std::min<std::size_t>(view.k, length.rule(view.rows));
  return k ? *k : view.k;
}

inline Lists lists_from(NeighborsView view, ListLength length, const SearchOptions& options,
                        Run& run) {
  if (view.targets != 0)
    reject(
        "these Neighbors are of queries, and list the rows of other data; pass them to predict or "
        "assign");
  const std::size_t columns = usable_k(view, length, options);
  check_lists(view, run);
  Lists lists;
  lists.rows = view.rows;
  Neighbors trimmed;
  if (options.max_distance < kInfinity) {
    trimmed = trim(view, columns, max_distance_of(options), run);
    view = trimmed.view();
  }
  if (view.originals != nullptr) {
    keep_originals(view, lists);
  } else {
    lists.point_at(view);
    lists.storage = std::move(trimmed);
  }
  lists.k = columns;
  return lists;
}

}  // namespace nnclust::detail
