// Neighbour lists from other libraries.
#pragma once

#include <algorithm>
#include <nnclust/core/matrix.hpp>
#include <nnclust/core/sort.hpp>
#include <nnclust/neighbors/lists.hpp>
#include <vector>

namespace nnclust {
namespace detail {

struct OutsideEntry {
  std::int64_t index;
  double distance;
};

/// Drops padding and the row itself, checks the rest, and sorts it by distance, keeping the given
/// order among equals.
inline void clean_list(std::vector<OutsideEntry>& list, std::size_t row, std::size_t rows,
                       std::vector<bool>& listed) {
  // Libraries that expand the square return tiny negative values for copies.
  double largest = 0;
  for (const auto& [index, distance] : list) {
    if (index != kNone && distance < kInfinity) largest = std::max(largest, distance);
  }
  const double rounding = 1e-6 * std::max(largest, 1.0);

  std::size_t kept = 0;
  for (const auto [index, distance] : list) {
    if (index == kNone || distance == kInfinity) continue;
    if (index < 0 || static_cast<std::size_t>(index) >= rows) {
      reject("row ", row, " lists index ", index, ", but there are ", rows, " rows; pad with -1");
    }
    if (listed[index]) reject("row ", row, " lists index ", index, " twice");
    if (!(distance >= -rounding))
      reject("row ", row, " has distance ", distance, "; ", kDistanceRule);
    listed[index] = true;
    if (static_cast<std::size_t>(index) != row) list[kept++] = {index, std::max(distance, 0.0)};
  }
  list.resize(kept);
  listed[row] = false;
  for (const OutsideEntry& entry : list) listed[entry.index] = false;

  const auto nearer = [](const OutsideEntry& a, const OutsideEntry& b) {
    return a.distance < b.distance;
  };
  if (!std::is_sorted(list.begin(), list.end(), nearer))
    std::stable_sort(list.begin(), list.end(), nearer);
}

/// Keeps the nearest k of what `read(row, list)` gives for each row.
template <class Read>
Neighbors import_lists(std::size_t rows, std::size_t k, bool has_distances, Read read) {
  if (k == 0) reject("the lists name no neighbours but the rows themselves");
  require_memory(12.0 * static_cast<double>(rows) * static_cast<double>(k), "give a smaller k",
                 rows, " lists of ", k, " neighbours");
  Neighbors result{rows, k, Buffer<Index>(rows * k, kNone), {}, {}, {}};
  if (has_distances) result.distances.assign(rows * k, kInfinity);
  std::vector<OutsideEntry> list;
  std::vector<bool> listed(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    list.clear();
    read(row, list);
    clean_list(list, row, rows, listed);
    for (std::size_t at = 0; at < std::min(k, list.size()); ++at) {
      result.indices[row * k + at] = static_cast<Index>(list[at].index);
      if (has_distances) result.distances[row * k + at] = list[at].distance;
    }
  }
  return result;
}

}  // namespace detail

/// Lists as faiss, pynndescent or cuML return them, with or without distances. A row may name
/// itself in any column; if any row does, the lists are one shorter than the arrays. Index -1 and
/// infinite distances are padding.
template <class Integer, class Real = double>
Neighbors neighbors_from_arrays(MatrixView<Integer> indices, MatrixView<Real> distances = {}) {
  detail::check_shape(indices.values, indices.rows, indices.columns);
  const bool has_distances = distances.values != nullptr;
  if (has_distances && (distances.rows != indices.rows || distances.columns != indices.columns)) {
    detail::reject("indices are ", indices.rows, " x ", indices.columns, " but distances are ",
                   distances.rows, " x ", distances.columns);
  }
  // Any row, not all: one with many copies may miss itself.
  bool any_names_itself = false;
  bool look_like_similarities = has_distances;
  for (std::size_t row = 0; row < indices.rows; ++row) {
    const Integer* end = indices[row] + indices.columns;
    const Integer* self = std::find(indices[row], end, static_cast<Integer>(row));
    if (self == end) continue;
    any_names_itself = true;
    if (!look_like_similarities) continue;
    const Real own = distances[row][self - indices[row]];
    look_like_similarities =
        own > 0 && own < kInfinity &&
        std::is_sorted(distances[row], distances[row] + indices.columns, std::greater<>());
  }
  if (any_names_itself && look_like_similarities) {
    detail::reject(
        "the values fall along each row, from above 0 at the row itself, so they look like "
        "similarities; pass distances, such as 1 - similarity, or none");
  }
  const std::size_t k = indices.columns - (any_names_itself ? 1 : 0);
  return detail::import_lists(indices.rows, k, has_distances, [&](std::size_t row, auto& list) {
    for (std::size_t at = 0; at < indices.columns; ++at) {
      list.push_back(
          {static_cast<std::int64_t>(indices[row][at]), has_distances ? distances[row][at] : 0.0});
    }
  });
}

/// Lists from a square sparse matrix of distances. A stored 0 is a copy, the diagonal is ignored,
/// and the index breaks ties. Without `k`, the lists are as long as the fullest row.
template <class T>
Neighbors neighbors_from_sparse(SparseView<T> graph, std::optional<Index> k = {}) {
  if (graph.rows != graph.columns) {
    detail::reject("a graph of distances is square, but this one is ", graph.rows, " x ",
                   graph.columns);
  }
  detail::check_cells(graph, [](T value) { return !std::isnan(value); }, detail::kDistanceRule);
  std::size_t longest = 0;
  bool are_all_alike = true;
  bool any_names_itself = false;
  for (std::size_t row = 0; row < graph.rows; ++row) {
    const std::int64_t* first = graph.indices + graph.starts[row];
    const std::int64_t* last = graph.indices + graph.starts[row + 1];
    const bool names_itself = std::binary_search(first, last, static_cast<std::int64_t>(row));
    any_names_itself = any_names_itself || names_itself;
    are_all_alike = are_all_alike && last - first == graph.starts[1] - graph.starts[0];
    longest = std::max<std::size_t>(longest, last - first - (names_itself ? 1 : 0));
  }
  // Rows of one length come from a k-nearest search, which says nothing of farther neighbours.
  const bool is_cut_short = are_all_alike && longest > 0;
  if (is_cut_short && any_names_itself) {
    longest = std::max<std::size_t>(graph.starts[1] - graph.starts[0] - 1, 1);
  }
  if (k) {
    detail::check_k(*k, graph.rows);
    if (is_cut_short && static_cast<std::size_t>(*k) > longest) {
      detail::reject("k=", *k, ", but the graph holds only ", longest,
                     " neighbours for each row; lower k, or build the graph with more");
    }
  }
  const std::size_t columns = k ? *k : std::max<std::size_t>(longest, 1);
  return detail::import_lists(graph.rows, columns, true, [&](std::size_t row, auto& list) {
    for (auto at = graph.starts[row]; at < graph.starts[row + 1]; ++at) {
      list.push_back({graph.indices[at], graph.values[at]});
    }
  });
}

}  // namespace nnclust
