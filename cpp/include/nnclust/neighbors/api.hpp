// The searches, as callers see them.
#pragma once

#include <memory>
#include <nnclust/core/graph.hpp>
#include <nnclust/core/matrix.hpp>
#include <nnclust/neighbors/graph.hpp>
#include <type_traits>

namespace nnclust {

/// Each row's k nearest others, nearest first. Short lists end in index -1 at distance infinity.
struct Neighbors {
  std::size_t rows = 0;
  std::size_t k = 0;
  Buffer<Index> indices{};     ///< rows x k.
  Buffer<double> distances{};  ///< rows x k; empty for lists that came without them.
  /// If not 0, these are lists of queries, and name this many rows of other data.
  std::size_t targets = 0;
  double recall = 1;  ///< The search's estimate; 1 if it was exact, or was not ours.
  /// What the algorithms read. Where no row repeats, its lists are the two arrays above, and it
  /// holds none; otherwise those are spelled out from it.
  NeighborGraph graph{};
};

namespace detail {

class QuerySearcher;

/// For the overloads that take queries where others take options.
template <class Queries>
using IfQueries = std::enable_if_t<!std::is_base_of_v<RunOptions, Queries>>;

}  // namespace detail

/// Each distinct row's k nearest others, which every algorithm that works by k takes in place of
/// the data. `input` is a `MatrixView`, `PackedBits`, `SparseView`, `CondensedView` or `Space`;
/// from `Neighbors` or another graph, it takes the first k columns.
template <class Input>
NeighborGraph neighbor_graph(const Input& input, std::optional<Index> k = {},
                             const SearchOptions& options = {});

/// The same, with a list for each row.
template <class Input>
Neighbors knn(const Input& input, std::optional<Index> k = {}, const SearchOptions& options = {});

/// Built once, and then searched by any number of threads. It copies the data, except for a
/// `Space`, which must outlive it. Copies of an index share everything.
class SearchIndex {
 public:
  /// Of the options, `max_distance` is left to each search.
  template <class Input>
  explicit SearchIndex(const Input& data, const SearchOptions& options = {});

  std::size_t size() const { return size_; }

  /// For each query, the k nearest rows of the data. The queries are of the data's kind; for
  /// precomputed distances, they hold a row of distances to the data each.
  template <class Queries>
  Neighbors knn(const Queries& queries, std::optional<Index> k = {},
                double max_distance = kInfinity, const RunOptions& options = {}) const;

  /// For each query, every row within `max_distance`, nearest first.
  template <class Queries>
  Graph<double> radius_neighbors(const Queries& queries, double max_distance,
                                 const RunOptions& options = {}) const;

  const detail::QuerySearcher& searcher() const { return *searcher_; }

 private:
  std::shared_ptr<const void> storage_;
  std::shared_ptr<const detail::QuerySearcher> searcher_;
  std::size_t size_ = 0;
};

/// `SearchIndex::knn` in one call, with no copy of the data.
template <class Input, class Queries, class = detail::IfQueries<Queries>>
Neighbors knn(const Input& data, std::optional<Index> k, const Queries& queries,
              const SearchOptions& options = {});

/// For each row, every other within `max_distance`, inclusive, nearest first; the weights are the
/// distances. `input` is anything that `knn` takes, except `Neighbors`.
template <class Input>
Graph<double> radius_neighbors(const Input& input, double max_distance,
                               const SearchOptions& options = {});

/// `SearchIndex::radius_neighbors` in one call, with no copy of the data.
template <class Input, class Queries, class = detail::IfQueries<Queries>>
Graph<double> radius_neighbors(const Input& data, double max_distance, const Queries& queries,
                               const SearchOptions& options = {});

/// Lists as faiss, pynndescent or cuML return them, with or without distances. A row may name
/// itself in any column; if the rows do as a rule, the lists are one shorter than the arrays. Index
/// -1 and infinite distances are padding.
template <class Integer, class Real = double>
Neighbors neighbors_from_arrays(MatrixView<Integer> indices, MatrixView<Real> distances = {},
                                const RunOptions& options = {});

/// Likewise for the lists of queries, which name the `targets` rows of other data.
template <class Integer, class Real = double>
Neighbors query_neighbors_from_arrays(std::size_t targets, MatrixView<Integer> indices,
                                      MatrixView<Real> distances = {},
                                      const RunOptions& options = {});

/// Lists from a square sparse matrix of distances. A stored 0 is a copy, the diagonal is no
/// neighbour, and ties keep their stored order. Without `k`, lists are as long as the fullest row.
template <class T>
Neighbors neighbors_from_sparse(SparseView<T> graph, std::optional<Index> k = {},
                                const RunOptions& options = {});

}  // namespace nnclust
