// Exact nearest neighbours, and the lists that every algorithm starts from.
#pragma once

#include <nnclust/neighbors/import.hpp>
#include <nnclust/neighbors/lists.hpp>
#include <nnclust/neighbors/search.hpp>
#include <nnclust/spaces/make_space.hpp>

namespace nnclust {
namespace detail {

inline Lists search_for(const Space& space, ListLength length, Output output,
                        const SearchOptions& options, Run& run) {
  return search(space, {resolve_k(length, space.size()), output}, options, run);
}

/// The lists for any input. `Output::neighbors` also copies them into `Lists::storage`.
template <class Input>
Lists lists_for(const Input& input, ListLength length, Output output, const SearchOptions& options,
                Run& run) {
  return search_for(*make_space(input, options, run), length, output, options, run);
}

inline Lists lists_for(const NeighborsView& view, ListLength length, Output output,
                       const SearchOptions& options, Run& run) {
  if (output != Output::neighbors) return lists_from(view, length, options, run);
  const std::size_t k = usable_k(view, length, options);
  check_lists(view, run);
  Lists lists;
  lists.storage = trim(view, k, max_distance_of(options), run);
  return lists;
}

inline Lists lists_for(const Neighbors& neighbors, ListLength length, Output output,
                       const SearchOptions& options, Run& run) {
  return lists_for(neighbors.view(), length, output, options, run);
}

template <class T>
Lists lists_for(const SparseView<T>& input, ListLength length, Output output,
                const SearchOptions& options, Run& run) {
  if (options.metric != Metric::precomputed)
    return search_for(*make_space(input, options, run), length, output, options, run);
  Neighbors stored = neighbors_from_sparse(input, length.k, options);
  Lists lists = lists_for(stored, length, output, options, run);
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
