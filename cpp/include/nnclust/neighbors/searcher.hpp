// The data, for the algorithms that search it more than once.
#pragma once

#include <nnclust/index/choice.hpp>
#include <nnclust/spaces/make_space.hpp>

namespace nnclust::detail {

/// Empty if the input was ready-made lists.
struct Searcher {
  SpacePtr space;
  /// A pointer, so that only the file that makes a searcher compiles the search.
  Lists (*search)(const Space&, const Request&, const SearchOptions&, Run&) = nullptr;
  SearchOptions options{};

  explicit operator bool() const { return space != nullptr; }

  Lists lists(ListLength length, Output output, Run& run) const {
    return search(*space, {resolve_k(length, space->size()), output}, options, run);
  }

  /// Lists among `rows`, which are in tie order. Only they have vertices; ranks count among them.
  Lists lists_among(const Buffer<Index>& rows, std::size_t k, Run& run) const {
    return search(*space, {k, Output::lists_with_distances, 0, nullptr, &rows}, options, run);
  }

  Searcher merging_duplicates() const {
    Searcher merging = *this;
    merging.options.duplicates = Duplicates::merge;
    return merging;
  }
};

template <class Input>
Searcher searcher_for(const Input& input, const SearchOptions& options, Run& run) {
  return {make_space(input, options, run), search, options};
}

template <class T>
Searcher searcher_for(const SparseView<T>& input, const SearchOptions& options, Run& run) {
  if (options.metric == Metric::precomputed) return {};
  return {make_space(input, options, run), search, options};
}

inline Searcher searcher_for(const NeighborsView& /*view*/, const SearchOptions& /*options*/,
                             Run& /*run*/) {
  return {};
}

inline Searcher searcher_for(const Neighbors& /*lists*/, const SearchOptions& /*options*/,
                             Run& /*run*/) {
  return {};
}

}  // namespace nnclust::detail
