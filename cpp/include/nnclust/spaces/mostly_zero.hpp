// Dense rows that are better kept as sparse ones.
#pragma once

#include <memory>
#include <nnclust/spaces/dense.hpp>
#include <nnclust/spaces/sparse.hpp>
#include <numeric>

namespace nnclust::detail {

template <class T>
SpacePtr sparse_space_of(MatrixView<T> rows, Metric metric, const SparseSpace* target, Run& run) {
  check_shape(rows.values, rows.rows, rows.columns);
  const auto is_stored = [](T value) { return value != 0; };
  Buffer<std::int64_t> starts(rows.rows + 1, 0);
  run.for_each(rows.rows, row_grain(rows.columns), [&](std::size_t row) {
    std::uint32_t count = 0;
    for (std::size_t column = 0; column < rows.columns; ++column)
      count += is_stored(rows[row][column]) ? 1 : 0;
    starts[row + 1] = count;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<std::int64_t> columns(starts.back());
  Buffer<double> values(starts.back());
  run.for_each(rows.rows, row_grain(rows.columns), [&](std::size_t row) {
    const T* cells = rows[row];
    const std::int64_t end = starts[row + 1];
    for (std::int64_t at = starts[row], column = 0; at < end; ++column) {
      columns[at] = column;  // without a branch: the next column overwrites a zero's
      at += is_stored(cells[column]) ? 1 : 0;
    }
    for (std::int64_t at = starts[row]; at < end; ++at) values[at] = cells[columns[at]];
  });
  const SparseView<double> sparse{starts.data(), columns.data(), values.data(), rows.rows,
                                  rows.columns};
  return own_space<SparseSpace>(sparse, metric, target, run);
}

/// Among rows that are mostly zero, most pairs tie, and only an inverted index can pass them over.
/// It is taken where its distances are the same to the last bit: under cosine, and for 0 and 1
/// if no queries will come, since those may hold other values.
inline SpacePtr sparse_if_mostly_zero(SpacePtr space, Metric metric, bool expects_queries,
                                      Run& run) {
  constexpr std::size_t kCellsForEachEntry = 32;
  const bool may_be_same =
      metric == Metric::cosine || (metric == Metric::euclidean && !expects_queries);
  const auto* dense = dynamic_cast<const DenseSpace*>(space.get());
  if (!may_be_same || dense == nullptr) return space;
  const auto convert = [&](const auto& rows) {
    const std::size_t most = rows.rows * rows.columns / kCellsForEachEntry;
    std::size_t entries = 0;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (row % 1024 == 0) run.poll();
      std::uint32_t stored = 0, ones = 0;
      for (std::size_t column = 0; column < rows.columns; ++column) {
        stored += rows[row][column] != 0 ? 1 : 0;
        ones += rows[row][column] == 1 ? 1 : 0;
      }
      entries += stored;
      if (entries > most || (metric == Metric::euclidean && ones != stored)) return space;
    }
    return sparse_space_of(rows, metric, nullptr, run);
  };
  return std::visit(convert, dense->rows());
}

}  // namespace nnclust::detail
