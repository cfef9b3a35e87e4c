// Cosine, Euclidean and Tanimoto distances between sparse rows.
#pragma once

#include <algorithm>
#include <nnclust/spaces/fingerprints.hpp>
#include <nnclust/spaces/metric.hpp>
#include <nnclust/spaces/space.hpp>
#include <nnclust/spaces/sums.hpp>
#include <vector>

namespace nnclust::detail {

class SparseSpace final : public Space {
 public:
  struct Entry {
    std::uint32_t term;  ///< The column, or its rank among those in use if there are very many.
    std::uint32_t sum;   ///< The running sum it goes into, so that results equal the dense ones.
    double value;
  };

  struct Row {
    const Entry* first;
    const Entry* last;
    double scale;
    double squares;  ///< Of the values times `scale`.

    const Entry* begin() const { return first; }
    const Entry* end() const { return last; }
    std::size_t size() const { return last - first; }
    double norm() const { return std::sqrt(squares) / scale; }
  };

  template <class T>
  SparseSpace(SparseView<T> matrix, Metric metric, Run& run)
      : Space(matrix.rows), metric_(metric), rows_(matrix.rows) {
    if (metric == Metric::tanimoto) {
      check_cells(matrix, is_bit, kBitRule);
    } else {
      check_cells(matrix, is_usable, kUsableRule);
    }
    copy_rows(matrix, run);
    std::size_t longest = 0;
    for (const Row& row : rows_) longest = std::max(longest, row.size());
    traits_.squares_lengths = metric == Metric::cosine;
    traits_.has_strangers = metric != Metric::euclidean;
    traits_.slack = metric == Metric::cosine ? cosine_slack(8 * longest)
                                             : std::numeric_limits<double>::denorm_min();
    const bool has_negatives = std::any_of(matrix.values, matrix.values + entries_.size(),
                                           [](T value) { return value < 0; });
    if (metric != Metric::euclidean) traits_.largest_distance = has_negatives ? 2 : 1;
    traits_.key_levels = 1;
    traits_.cost = 10 + 4 * entries_.size() / size();
  }

  Metric metric() const { return metric_; }
  std::size_t terms() const { return terms_; }
  const Row& row(Index index) const { return rows_[index]; }

  /// Calls `visit(term, weight)`. Two rows' weights multiply and sum to a *score*: their cosine, or
  /// under Tanimoto their number of common columns. No weight is so small that a product is zero.
  template <class Visit>
  void for_each_weight(Index index, Visit visit) const {
    const Row& own = rows_[index];
    const double shrink = 1 / std::sqrt(own.squares);
    for (const Entry& entry : own) {
      const auto weight = static_cast<float>(entry.value * own.scale * shrink);
      visit(entry.term, metric_ == Metric::tanimoto ? 1
                        : std::abs(weight) < 1e-18F ? 1e-18F
                                                    : weight);
    }
  }

  /// How far a cosine or Tanimoto distance from such a score can be off.
  float score_error(Index index) const {
    return static_cast<float>(rows_[index].size() + 8) * 0x1p-23F;
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    const Row& own = rows_[from];
    TermFilter filter{};
    for (const Entry& entry : own) filter[entry.term / 64 % filter.size()] |= bit_of(entry.term);
    for (std::size_t i = 0; i < count; ++i) prefetch(rows_[to[i]].first, 128);
    for (std::size_t i = 0; i < count; ++i) out[i] = between(own, filter, rows_[to[i]]);
  }

  double length(double distance) const override {
    return metric_ == Metric::cosine ? cosine_chord(distance) : distance;
  }

  bool may_list(Index a, Index b) const override {
    const Row& other = rows_[b];
    return std::any_of(rows_[a].begin(), rows_[a].end(), [&](const Entry& entry) {
      return std::binary_search(other.begin(), other.end(), entry,
                                [](const Entry& x, const Entry& y) { return x.term < y.term; });
    });
  }

  int compare(Index a, Index b) const override {
    const auto same = [](const Entry& x, const Entry& y) {
      return x.term == y.term && x.value == y.value;
    };
    const auto [x, y] =
        std::mismatch(rows_[a].first, rows_[a].last, rows_[b].first, rows_[b].last, same);
    const std::uint64_t term_a = x == rows_[a].last ? UINT64_MAX : x->term;
    const std::uint64_t term_b = y == rows_[b].last ? UINT64_MAX : y->term;
    if (term_a == term_b) return term_a == UINT64_MAX ? 0 : three_way(x->value, y->value);
    return term_a < term_b ? three_way(x->value, 0.0) : three_way(0.0, y->value);
  }

  /// The first entry's sign, then its column, then the leading bits of its value.
  std::uint64_t sort_key(Index index, std::size_t /*level*/) const override {
    constexpr std::uint64_t kEmpty = std::uint64_t{1} << 32;
    if (rows_[index].size() == 0) return kEmpty << 30;
    const Entry& first = *rows_[index].first;
    return (first.value < 0 ? first.term : 2 * kEmpty - first.term) << 30 |
           ordered_bits(first.value) >> 34;
  }

  /// The Euclidean distance of rows with no column in common. It depends on their norms alone,
  /// which spares a search from trying them all.
  static double apart(const Row& a, const Row& b) {
    const double sum = a.squares / a.scale / a.scale + b.squares / b.scale / b.scale;
    return is_safe_sum(sum) ? std::sqrt(sum) : std::hypot(a.norm(), b.norm());
  }

 private:
  /// A bit for each term of a row, modulo 1024: it rules out most terms without a search.
  using TermFilter = std::array<std::uint64_t, 16>;
  static std::uint64_t bit_of(std::uint32_t term) { return std::uint64_t{1} << term % 64; }

  struct Sums {
    std::array<double, kRunningSums> running{};
    std::array<double, kRunningSums> tail{};
    std::size_t tail_size = 0;

    void add(std::uint32_t sum, double product) {
      (sum < kRunningSums ? running[sum] : tail[tail_size++]) += baseline::rounded(product);
    }
    double total() const {
      return std::accumulate(tail.data(), tail.data() + tail_size, total_of(running.data()));
    }
  };

  template <class Visit>
  static void for_each_in_either(const Row& a, const Row& b, Visit visit) {
    for (const Entry *x = a.first, *y = b.first; x != a.last || y != b.last;) {
      const bool in_a = y == b.last || (x != a.last && x->term <= y->term);
      const bool in_b = x == a.last || (y != b.last && y->term <= x->term);
      visit(in_a ? x->sum : y->sum, in_a ? x->value : 0.0, in_b ? y->value : 0.0);
      x += in_a ? 1 : 0;
      y += in_b ? 1 : 0;
    }
  }

  double between(const Row& a, const TermFilter& in_a, const Row& b) const {
    Sums dot;
    std::size_t both = 0;
    const Entry* x = a.first;
    for (const Entry& y : b) {
      if ((in_a[y.term / 64 % in_a.size()] & bit_of(y.term)) == 0) continue;
      while (x + 1 != a.last && x->term < y.term) ++x;
      if (x->term != y.term) continue;
      ++both;
      dot.add(y.sum, (x->value * a.scale) * (y.value * b.scale));
    }
    if (metric_ == Metric::cosine) return cosine_distance(dot.total(), a.squares, b.squares);
    if (metric_ == Metric::tanimoto) return tanimoto_distance(both, a.size(), b.size());
    return both == 0 ? apart(a, b) : euclidean(a, b);
  }

  static double euclidean(const Row& a, const Row& b) {
    double largest = 0;
    const auto squares = [&](double scale) {
      Sums sums;
      for_each_in_either(a, b, [&](std::uint32_t sum, double in_a, double in_b) {
        const double gap = (in_a - in_b) * scale;
        largest = std::max(largest, std::abs(gap));
        sums.add(sum, gap * gap);
      });
      return sums.total();
    };
    const double sum = squares(1);
    if (is_safe_sum(sum)) return std::sqrt(sum);
    const double scale = unit_scale(largest);
    return std::sqrt(squares(scale)) / scale;
  }

  /// Drops stored zeros, and renumbers the columns if a table of them would outgrow the data.
  template <class T>
  void copy_rows(SparseView<T> matrix, Run& run) {
    const auto stored = static_cast<std::size_t>(matrix.starts[size()]);
    if (stored > UINT32_MAX) reject("the matrix stores ", stored, " values; the limit is 2^32 - 1");
    std::vector<std::int64_t> in_use;
    const bool renumber = matrix.columns > stored;
    if (renumber) {
      in_use.assign(matrix.indices, matrix.indices + stored);
      std::sort(in_use.begin(), in_use.end());
      in_use.erase(std::unique(in_use.begin(), in_use.end()), in_use.end());
    }
    terms_ = renumber ? in_use.size() : matrix.columns;
    const auto tail = static_cast<std::int64_t>(matrix.columns - matrix.columns % kRunningSums);

    entries_.resize(stored);
    run.for_each(size(), row_grain(4 * stored / size()), [&](std::size_t index) {
      Entry* const first = entries_.data() + matrix.starts[index];
      Entry* last = first;
      double largest = 0;
      for (auto at = matrix.starts[index]; at < matrix.starts[index + 1]; ++at) {
        if (matrix.values[at] == 0) continue;
        const std::int64_t column = matrix.indices[at];
        const std::int64_t term =
            renumber ? std::lower_bound(in_use.begin(), in_use.end(), column) - in_use.begin()
                     : column;
        const std::size_t sum = column < tail ? column % kRunningSums : kRunningSums;
        *last++ = {static_cast<std::uint32_t>(term), static_cast<std::uint32_t>(sum),
                   matrix.values[at]};
        largest = std::max<double>(largest, std::abs(matrix.values[at]));
      }
      Row& own = rows_[index] = {first, last, unit_scale(largest), 0};
      Sums squares;
      for (const Entry& entry : own) {
        squares.add(entry.sum, (entry.value * own.scale) * (entry.value * own.scale));
      }
      own.squares = squares.total();
    });
  }

  Metric metric_;
  std::size_t terms_ = 0;
  Buffer<Entry> entries_;
  Buffer<Row> rows_;
};

}  // namespace nnclust::detail
