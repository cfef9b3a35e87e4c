// Distances for some pairs only, such as a radius search gives. The others are beyond any radius.
#pragma once

#include <algorithm>
#include <nnclust/spaces/precomputed.hpp>

namespace nnclust::detail {

/// With a target, row i holds distances from query i. Without, a pair may be stored either way
/// round.
class DistanceGraph final : public StoredSpace {
 public:
  template <class T>
  DistanceGraph(SparseView<T> graph, const Space* target) : StoredSpace(graph.rows, target) {
    if (graph.columns != this->target().size())
      reject("a graph of distances needs a column for each of the ", this->target().size(),
             " rows, but has ", graph.columns);
    check_cells(graph, is_rounded_distance, kDistanceRule);
    starts_.assign(graph.starts, graph.starts + size() + 1);
    columns_.assign(graph.indices, graph.indices + starts_.back());
    values_.assign(graph.values, graph.values + starts_.back());
    traits_.is_partial = true;
    for (Index row = 0; target == nullptr && row < static_cast<Index>(size()); ++row) {
      if (stored(row, row) > kOutsideRounding && stored(row, row) < kInfinity)
        reject_cell(row, row, stored(row, row),
                    "a row is at 0 from itself, so pass distances, and not similarities");
    }
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = stored(from, to[i]);
      if (&target() == this) out[i] = from == to[i] ? 0 : std::min(out[i], stored(to[i], from));
    }
  }

  /// Calls `visit(column)` for the row's pairs; without a target, each pair comes from one row
  /// only.
  template <class Visit>
  void for_each_stored(Index row, Visit visit) const {
    for (auto at = starts_[row]; at < starts_[row + 1]; ++at) {
      const Index other = columns_[at];
      if (&target() != this || other > row || stored(other, row) == kInfinity) visit(other);
    }
  }

 private:
  double stored(Index row, Index column) const {
    const Index* last = columns_.data() + starts_[row + 1];
    const Index* found = std::lower_bound(columns_.data() + starts_[row], last, column);
    return found != last && *found == column ? std::max(0.0, values_[found - columns_.data()])
                                             : kInfinity;
  }

  Buffer<std::int64_t> starts_;
  Buffer<Index> columns_;
  Buffer<double> values_;
};

}  // namespace nnclust::detail
