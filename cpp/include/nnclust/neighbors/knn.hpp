// Nearest neighbours, and the lists that every algorithm starts from.
#pragma once

#include <nnclust/neighbors/copies.hpp>
#include <nnclust/neighbors/import.hpp>
#include <nnclust/neighbors/lists.hpp>
#include <nnclust/neighbors/searcher.hpp>

namespace nnclust {
namespace detail {

/// The lists that an input holds, if it is not data to search.
struct ReadyMade {
  NeighborsView view;
  Neighbors imported{};  ///< What `view` shows, unless the caller owns that.
};

template <class Input>
ReadyMade ready_made(const Input& /*data*/, ListLength /*length*/,
                     const SearchOptions& /*options*/) {
  return {};
}

inline ReadyMade ready_made(const NeighborsView& view, ListLength /*length*/,
                            const SearchOptions& /*options*/) {
  return {view};
}

inline ReadyMade ready_made(const Neighbors& lists, ListLength /*length*/,
                            const SearchOptions& /*options*/) {
  return {lists.view()};
}

template <class T>
ReadyMade ready_made(const SparseView<T>& graph, ListLength length, const SearchOptions& options) {
  Neighbors imported = neighbors_from_sparse(graph, length.k, options);
  const NeighborsView view = imported.view();
  return {view, std::move(imported)};
}

/// From the searcher, or else from the input.
template <class Input>
Lists lists_for(const Input& input, const Searcher& searcher, ListLength length, Output output,
                const SearchOptions& options, Run& run) {
  if (searcher) return searcher.lists(length, output, run);
  ReadyMade given = ready_made(input, length, options);
  Lists lists = lists_from(given.view, length, options, run);
  if (lists.storage.rows == 0) lists.storage = std::move(given.imported);
  return lists;
}

template <class Input>
Lists lists_for(const Input& input, ListLength length, Output output, const SearchOptions& options,
                Run& run) {
  return lists_for(input, searcher_for(input, options, run), length, output, options, run);
}

}  // namespace detail

/// Each row's k nearest other rows. `input` is a `MatrixView`, `PackedBits`, `SparseView`,
/// `CondensedView` or `Space`; from `Neighbors`, it takes the first k columns.
template <class Input>
Neighbors knn(const Input& input, std::optional<Index> k = {}, const SearchOptions& options = {}) {
  using namespace detail;
  Run run(options);
  const Searcher searcher = searcher_for(input, options, run);
  if (!searcher) {
    const ReadyMade given = ready_made(input, k, options);
    const std::size_t columns = usable_k(given.view, k, options);
    check_lists(given.view, run);
    return trim(given.view, columns, max_distance_of(options), run);
  }
  return searcher.neighbors(resolve_k(k, searcher.space->size()), run);
}

}  // namespace nnclust
