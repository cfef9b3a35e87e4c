// The collectors, which lay a search's results out as lists.
#pragma once

#include <algorithm>
#include <nnclust/index/search.hpp>
#include <nnclust/neighbors/lists.hpp>

namespace nnclust::detail {

inline void require_room_for_lists(std::size_t lists, std::size_t k, bool has_distances) {
  require_memory((has_distances ? 12 : 4) * static_cast<double>(lists) * static_cast<double>(k),
                 "lower k", lists, " lists of k=", k, " neighbours");
}

/// Writes lists of points as lists of their copies, under whatever names the copies have.
class StackWriter {
 public:
  /// Point p's copies are called `firsts[p]` to `firsts[p + 1]`, or p if `firsts` is null; and
  /// then, if `names` is not null, what that says.
  StackWriter(Neighbors& out, const Index* firsts, const Index* names)
      : out_(out), firsts_(firsts), names_(names) {}

  Index name_of(Index copy) const { return names_ != nullptr ? names_[copy] : copy; }
  Range copies_of(Index point) const {
    if (firsts_ == nullptr)
      return {static_cast<std::size_t>(point), static_cast<std::size_t>(point) + 1};
    return {static_cast<std::size_t>(firsts_[point]), static_cast<std::size_t>(firsts_[point + 1])};
  }

  void prefetch_list(std::size_t list) const {
    prefetch(&out_.indices[list * out_.k], out_.k * sizeof(Index));
    prefetch(&out_.distances[list * out_.k], out_.k * sizeof(double));
  }

  /// Leaves out the copy `own`. Returns how many entries are at distance 0.
  std::size_t write(std::size_t list, Index own, const Index* points, const double* distances,
                    std::size_t count) const {
    std::size_t zeros = distances == nullptr ? 1 : 0;
    while (distances != nullptr && zeros < count && distances[zeros] == 0) ++zeros;
    const std::size_t k = out_.k;
    Index* indices = &out_.indices[list * k];
    double* lengths = out_.distances.empty() ? nullptr : &out_.distances[list * k];
    std::size_t size = 0;
    const auto append_copies = [&](std::size_t first, std::size_t last) {
      for (std::size_t at = first; at < last; ++at) {
        const Range copies = copies_of(points[at]);
        for (auto copy = static_cast<Index>(copies.begin);
             copy < static_cast<Index>(copies.end) && size < k; ++copy) {
          if (lengths != nullptr) lengths[size] = distances[at];
          indices[size] = copy;
          size += copy != own ? 1 : 0;
        }
      }
    };
    append_copies(0, zeros);
    const std::size_t at_zero = size;
    if (firsts_ != nullptr) {
      append_copies(zeros, count);
    } else {
      size = std::min(k, size + count - zeros);
      std::copy_n(points + zeros, size - at_zero, indices + at_zero);
      if (lengths != nullptr) std::copy_n(distances + zeros, size - at_zero, lengths + at_zero);
    }
    for (std::size_t at = 0; names_ != nullptr && at < size; ++at)
      indices[at] = names_[indices[at]];
    std::fill(indices + size, indices + k, kNone);
    if (lengths != nullptr) std::fill(lengths + size, lengths + k, kInfinity);
    return at_zero;
  }

 private:
  Neighbors& out_;
  const Index* firsts_;
  const Index* names_;
};

/// The copies of all the points, numbered in the points' order.
class CopyNumbers {
 public:
  /// If duplicates are merged, a point has only its first.
  CopyNumbers(const Points& points, Duplicates duplicates, Run& run) : points_(points) {
    if (!points.has_copies() || duplicates == Duplicates::merge) return;
    firsts_.resize(points.size() + 1);
    firsts_[0] = 0;
    run.for_each(points.size(), kLightGrain, [&](std::size_t point) {
      firsts_[point + 1] = static_cast<Index>(points.stack(point).size());
    });
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    rows_.resize(size());
    for_each_row(run, [&](Index row, std::size_t /*point*/, Index copy, Index /*rank*/) {
      rows_[copy] = row;
    });
  }

  std::size_t size() const { return firsts_.empty() ? points_.size() : firsts_.back(); }
  const Index* firsts() const { return firsts_.empty() ? nullptr : firsts_.data(); }
  const Index* rows() const { return firsts_.empty() ? points_.rows() : rows_.data(); }

  Index first(std::size_t point) const {
    return firsts_.empty() ? static_cast<Index>(point) : firsts_[point];
  }
  Index count(Range points) const { return first(points.end) - first(points.begin); }

  /// Calls `visit(row, point, copy, the row's place in tie order)`.
  template <class Visit>
  void for_each_row(Run& run, Visit visit) const {
    run.for_each(points_.size(), kLightGrain, [&](std::size_t point) {
      const Range stack = points_.stack(point);
      for (std::size_t at = stack.begin; at < stack.end; ++at) {
        const auto copy =
            static_cast<Index>(firsts_.empty() ? point : firsts_[point] + (at - stack.begin));
        visit(points_.copy_at(point, at), point, copy, static_cast<Index>(at));
      }
    });
  }

 private:
  const Points& points_;
  Buffer<Index> firsts_, rows_;
};

/// A self-join's lists in the index's own order, where neighbours are close in memory.
class VertexLists final : public Collector {
 public:
  VertexLists(const Points& points, std::size_t k, bool has_distances, Duplicates duplicates,
              Run& run)
      : copies_(points, duplicates, run), writer_(lists_.storage, copies_.firsts(), nullptr) {
    const std::size_t size = copies_.size();
    lists_.storage = {size, k, Buffer<Index>(size * k),
                      Buffer<double>(has_distances ? size * k : 0), Buffer<Index>(size)};
    lists_.zero_counts.resize(has_distances ? 0 : size);
    lists_.rows = points.space().size();
    lists_.vertex_of_row.resize(lists_.rows);
    copies_.for_each_row(run, [&](Index row, std::size_t /*point*/, Index copy, Index rank) {
      lists_.vertex_of_row[row] = copy;
      if (row == copies_.rows()[copy]) lists_.storage.ranks[copy] = rank;
    });
  }

  bool wants_distances() const override { return lists_.zero_counts.empty(); }

  void collect(Query query, const Index* points, const double* distances,
               std::size_t count) override {
    const Range own = writer_.copies_of(query.number);
    for (std::size_t copy = own.begin; copy < own.end; ++copy) {
      const std::size_t zeros =
          writer_.write(copy, static_cast<Index>(copy), points, distances, count);
      if (!lists_.zero_counts.empty()) lists_.zero_counts[copy] = static_cast<Index>(zeros);
    }
  }

  Lists take(bool are_squared) {
    lists_.storage.are_squared = are_squared;
    lists_.point_at(lists_.storage.view());
    return std::move(lists_);
  }

 private:
  Lists lists_;
  CopyNumbers copies_;
  StackWriter writer_;
};

/// Lists by row, which name rows: of a self-join, or of queries.
class RowLists final : public Collector {
 public:
  RowLists(Neighbors& out, const CopyNumbers& copies, bool is_join)
      : writer_(out, copies.firsts(), copies.rows()), is_join_(is_join) {}

  void expect(Query query) const override { writer_.prefetch_list(query.row); }

  void collect(Query query, const Index* points, const double* distances,
               std::size_t count) override {
    if (!is_join_) {
      writer_.write(query.row, kNone, points, distances, count);
      return;
    }
    const Range own = writer_.copies_of(query.number);
    for (auto copy = static_cast<Index>(own.begin); copy < static_cast<Index>(own.end); ++copy)
      writer_.write(writer_.name_of(copy), copy, points, distances, count);
  }

 private:
  StackWriter writer_;
  bool is_join_;
};

/// Hands each list to two collectors.
class BothCollectors final : public Collector {
 public:
  BothCollectors(Collector& first, Collector& second) : first_(first), second_(second) {}

  void expect(Query query) const override { first_.expect(query); }
  void collect(Query query, const Index* points, const double* distances,
               std::size_t count) override {
    first_.collect(query, points, distances, count);
    second_.collect(query, points, distances, count);
  }

 private:
  Collector& first_;
  Collector& second_;
};

inline Neighbors empty_lists(std::size_t rows, std::size_t k, Metric metric) {
  require_room_for_lists(rows, k, true);
  return {rows, k, Buffer<Index>(rows * k), Buffer<double>(rows * k), {}, {}, is_squared(metric)};
}

/// Gives each later copy of a point the list that was written for its first.
inline void copy_lists_to_stacks(const Points& points, Neighbors& out, Run& run) {
  run.for_each(points.has_copies() ? points.size() : 0, row_grain(out.k), [&](std::size_t point) {
    const std::size_t first = points.row(point) * out.k;
    for (std::size_t at = points.stack(point).begin + 1; at < points.stack(point).end; ++at) {
      std::copy_n(&out.indices[first], out.k, &out.indices[points.copy_at(point, at) * out.k]);
      std::copy_n(&out.distances[first], out.k, &out.distances[points.copy_at(point, at) * out.k]);
    }
  });
}

}  // namespace nnclust::detail
