// The nearest rows of the data, for rows that are not in it.
#pragma once

#include <algorithm>
#include <memory>
#include <nnclust/neighbors/query_searcher.hpp>

namespace nnclust {
namespace detail {

using Storage = std::shared_ptr<const void>;

/// For the inputs whose spaces make their own copy, keep nothing, or are the caller's.
template <class Input>
const Input& lasting(const Input& input, const MetricOptions& /*options*/, Storage& /*storage*/) {
  return input;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <class T>
MatrixView<T> lasting(const MatrixView<T>& rows, const MetricOptions& options, Storage& storage) {
  if (options.metric == Metric::precomputed) return rows;
  check_shape(rows.values, rows.rows, rows.columns);
  const auto copy = std::make_shared<Buffer<T>>(rows.rows * rows.columns);
  for (std::size_t row = 0; row < rows.rows; ++row)
    std::copy_n(rows[row], rows.columns, copy->data() + row * rows.columns);
  storage = copy;
  return {copy->data(), rows.rows, rows.columns};
}

inline PackedBits lasting(const PackedBits& bits, const MetricOptions& options, Storage& storage) {
  const MatrixView<std::uint8_t> copy = lasting<std::uint8_t>(bits, options, storage);
  return {copy.values, copy.rows, copy.columns};
}

/// Frees the copy of dense rows that `space` has copied again, as bits or as sparse rows.
template <class Input>
void release_if_unread(const Input& /*input*/, const Space& /*space*/, Storage& /*storage*/) {}

template <class T>
void release_if_unread(const MatrixView<T>& /*rows*/, const Space& space, Storage& storage) {
  if (dynamic_cast<const DenseSpace*>(&space) == nullptr) storage.reset();
}

}  // namespace detail

template <class Input>
SearchIndex::SearchIndex(const Input& data, const SearchOptions& options) {
  using namespace detail;
  Run run(options);
  searcher_ = std::make_shared<QuerySearcher>(lasting(data, options, storage_), options,
                                              std::nullopt, kEndlessQueries, run);
  size_ = searcher_->size();
  release_if_unread(data, searcher_->space(), storage_);
}

template <class Queries>
Neighbors SearchIndex::knn(const Queries& queries, std::optional<Index> k, double max_distance,
                           const RunOptions& options) const {
  detail::Run run(options);
  return detail::to_neighbors(
      searcher_->search(queries, searcher_->resolve_k(k), max_distance, run).lists, run);
}

template <class Queries>
Graph<double> SearchIndex::radius_neighbors(const Queries& queries, double max_distance,
                                            const RunOptions& options) const {
  detail::Run run(options);
  return searcher_->search_within(queries, max_distance, run);
}

template <class Input, class Queries, class>
Neighbors knn(const Input& data, std::optional<Index> k, const Queries& queries,
              const SearchOptions& options) {
  using namespace detail;
  Run run(options);
  const QuerySearcher searcher(data, options, k, query_count(queries), run);
  return to_neighbors(
      searcher.search(queries, searcher.resolve_k(k), options.max_distance, run).lists, run);
}

}  // namespace nnclust
