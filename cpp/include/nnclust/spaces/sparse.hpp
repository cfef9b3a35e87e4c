// Sparse rows, under any of their metrics.
#pragma once

#include <algorithm>
#include <nnclust/spaces/space.hpp>
#include <nnclust/spaces/sparse_metrics.hpp>
#include <vector>

namespace nnclust::detail {

class SparseSpace final : public Space {
 public:
  template <class T>
  SparseSpace(SparseView<T> matrix, Metric metric, const SparseSpace* target, Run& run)
      : Space(matrix.rows, target), metric_(metric), columns_(matrix.columns), rows_(matrix.rows) {
    check_columns(columns_, others().columns_);
    with_sparse_metric(metric,
                       [&](auto policy) { check_cells(matrix, policy.accepts, policy.kRule); });
    if (target == nullptr) choose_terms(matrix);
    copy_rows(matrix, run);
    for (const SparseRow& row : rows_) longest_ = std::max(longest_, row.size());
    const bool has_negatives = std::any_of(matrix.values, matrix.values + entries_.size(),
                                           [](T value) { return value < 0; });
    with_sparse_metric(metric, [&](auto policy) {
      traits_.has_strangers = policy.kHasStrangers;
      policy.describe(traits_, std::max(longest_, others().longest_),
                      has_negatives || others().traits_.largest_distance == 2);
    });
    traits_.has_named_metric = true;
    traits_.key_levels = 1;
    traits_.cost = 10 + 4 * entries_.size() / size();
  }

  Metric metric() const { return metric_; }
  std::size_t terms() const { return others().terms_; }
  const SparseRow& row(Index index) const { return rows_[index]; }

  /// Calls `visit(term, weight)`; see sparse_metrics.hpp.
  template <class Policy, class Visit>
  void for_each_weight(Index index, Visit visit) const {
    const SparseRow& own = rows_[index];
    const double shrink = 1 / std::sqrt(own.squares);
    for (const SparseEntry& entry : own)
      visit(entry.term,
            Policy::weight(entry.value, static_cast<float>(entry.value * own.scale * shrink)));
  }

  /// For sizes that are multiplied by `scale`. See docs/error-bounds.md#sparse-rows.
  ScoreError score_error(Index index, double scale) const {
    return {static_cast<double>(rows_[index].size() + 8) * 0x1p-23, traits_.slack * scale};
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    const FilteredRow own(rows_[from]);
    const SparseRow* rows = others().rows_.data();
    for (std::size_t i = 0; i < count; ++i) prefetch(rows[to[i]].first, 128);
    with_sparse_metric(metric_, [&](auto policy) {
      for (std::size_t i = 0; i < count; ++i)
        out[i] = policy.distance(rows_[from], rows[to[i]], own.common_with(rows[to[i]]));
    });
  }

  double length(double distance) const override {
    return traits_.squares_lengths ? cosine_chord(distance) : distance;
  }

  bool is_empty(Index index) const override {
    return traits_.has_strangers && rows_[index].size() == 0;
  }

  bool may_list(Index a, Index b) const override {
    const SparseRow& other = others().rows_[b];
    return std::any_of(rows_[a].begin(), rows_[a].end(), [&](const SparseEntry& entry) {
      return std::binary_search(
          other.begin(), other.end(), entry,
          [](const SparseEntry& x, const SparseEntry& y) { return x.term < y.term; });
    });
  }

  int compare(Index a, Index b) const override {
    const auto same = [](const SparseEntry& x, const SparseEntry& y) {
      return x.term == y.term && x.value == y.value;
    };
    const SparseRow& own = rows_[a];
    const SparseRow& other = others().rows_[b];
    const auto [x, y] = std::mismatch(own.first, own.last, other.first, other.last, same);
    const std::uint64_t term_a = x == own.last ? UINT64_MAX : x->term;
    const std::uint64_t term_b = y == other.last ? UINT64_MAX : y->term;
    if (term_a == term_b) return term_a == UINT64_MAX ? 0 : three_way(x->value, y->value);
    return term_a < term_b ? three_way(x->value, 0.0) : three_way(0.0, y->value);
  }

  /// The first entry's sign, then its column, then the leading bits of its value.
  std::uint64_t sort_key(Index index, std::size_t /*level*/) const override {
    constexpr std::uint64_t kEmpty = std::uint64_t{1} << 32;
    if (rows_[index].size() == 0) return kEmpty << 30;
    const SparseEntry& first = *rows_[index].first;
    return (first.value < 0 ? first.term : 2 * kEmpty - first.term) << 30 |
           ordered_bits(first.value) >> 34;
  }

 private:
  const SparseSpace& others() const { return static_cast<const SparseSpace&>(target()); }

  /// Columns are renumbered if a table of them would outgrow the data.
  template <class T>
  void choose_terms(SparseView<T> matrix) {
    const auto stored = static_cast<std::size_t>(matrix.starts[size()]);
    is_renumbered_ = matrix.columns > stored;
    if (is_renumbered_) {
      in_use_.assign(matrix.indices, matrix.indices + stored);
      std::sort(in_use_.begin(), in_use_.end());
      in_use_.erase(std::unique(in_use_.begin(), in_use_.end()), in_use_.end());
    }
    terms_ = is_renumbered_ ? 2 * in_use_.size() + 1 : matrix.columns;
    if (std::max(stored, terms_) > UINT32_MAX)
      reject("the matrix stores ", stored,
             " values; the limit is 2^32 - 1, or half that in as many columns");
  }

  /// Columns in use get the odd numbers, which leaves the even ones between them for queries.
  std::uint32_t term_of(std::int64_t column) const {
    if (!is_renumbered_) return static_cast<std::uint32_t>(column);
    const auto next = std::lower_bound(in_use_.begin(), in_use_.end(), column);
    return static_cast<std::uint32_t>(2 * (next - in_use_.begin()) +
                                      (next != in_use_.end() && *next == column ? 1 : 0));
  }

  /// Drops stored zeros.
  template <class T>
  void copy_rows(SparseView<T> matrix, Run& run) {
    const auto tail = static_cast<std::int64_t>(matrix.columns - matrix.columns % kRunningSums);
    entries_.resize(matrix.starts[size()]);
    run.for_each(size(), row_grain(4 * entries_.size() / size()), [&](std::size_t index) {
      SparseEntry* const first = entries_.data() + matrix.starts[index];
      SparseEntry* last = first;
      double largest = 0;
      for (auto at = matrix.starts[index]; at < matrix.starts[index + 1]; ++at) {
        if (matrix.values[at] == 0) continue;
        const std::int64_t column = matrix.indices[at];
        const std::size_t sum = column < tail ? column % kRunningSums : kRunningSums;
        *last++ = {others().term_of(column), static_cast<std::uint32_t>(sum), matrix.values[at]};
        largest = std::max<double>(largest, std::abs(matrix.values[at]));
      }
      SparseRow& own = rows_[index] = {first, last, unit_scale(largest), 0, 0};
      SparseSums squares;
      for (const SparseEntry& entry : own) {
        own.total += entry.value;
        squares.add(entry.sum, (entry.value * own.scale) * (entry.value * own.scale));
      }
      own.squares = squares.total();
    });
  }

  Metric metric_;
  std::size_t columns_;
  std::size_t terms_ = 0;
  std::size_t longest_ = 0;
  bool is_renumbered_ = false;
  std::vector<std::int64_t> in_use_;
  Buffer<SparseEntry> entries_;
  Buffer<SparseRow> rows_;
};

}  // namespace nnclust::detail
