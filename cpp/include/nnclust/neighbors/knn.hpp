// Exact nearest neighbours, and the lists that every algorithm starts from.
#pragma once

#include <nnclust/neighbors/import.hpp>
#include <nnclust/neighbors/lists.hpp>
#include <nnclust/neighbors/search.hpp>
#include <nnclust/spaces/make_space.hpp>

namespace nnclust {
namespace detail {

inline Lists search_for(const Space& space, std::optional<Index> k, Output output,
                        const SearchOptions& options, Run& run) {
  const Index count = k.value_or(default_k(space.size()));
  check_k(count, space.size());
  return search(space, {static_cast<std::size_t>(count), output}, options, run);
}

/// The lists for any input. `Output::neighbors` also copies them into `Lists::storage`.
template <class Input>
Lists lists_for(const Input& input, std::optional<Index> k, Output output,
                const SearchOptions& options, Run& run) {
  return search_for(*make_space(input, options, run), k, output, options, run);
}

inline Lists lists_for(const NeighborsView& view, std::optional<Index> k, Output output,
                       const SearchOptions& options, Run& run) {
  if (output != Output::neighbors) return lists_from(view, k, options, run);
  Lists lists;
  lists.storage = trim(view, usable_k(view, k, options), options.max_distance, run);
  return lists;
}

inline Lists lists_for(const Neighbors& neighbors, std::optional<Index> k, Output output,
                       const SearchOptions& options, Run& run) {
  return lists_for(neighbors.view(), k, output, options, run);
}

template <class T>
Lists lists_for(const SparseView<T>& input, std::optional<Index> k, Output output,
                const SearchOptions& options, Run& run) {
  if (options.metric != Metric::precomputed)
    return search_for(*make_space(input, options, run), k, output, options, run);
  Neighbors stored = neighbors_from_sparse(input, k);
  Lists lists = lists_for(stored, k, output, options, run);
  if (lists.storage.rows == 0) lists.storage = std::move(stored);
  return lists;
}

}  // namespace detail

/// Each row's k nearest other rows. `input` is a `MatrixView`, `PackedBits`, `SparseView`,
/// `CondensedView` or `Space`; from `Neighbors`, it takes the first k columns.
template <class Input>
Neighbors knn(const Input& input, std::optional<Index> k = {}, const SearchOptions& options = {}) {
  using namespace detail;
  Run run(options);
  return std::move(lists_for(input, k, Output::neighbors, options, run).storage);
}

}  // namespace nnclust
