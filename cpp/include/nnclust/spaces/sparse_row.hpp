// A sparse row, and sums over two of them that equal the dense sums bit for bit.
#pragma once

#include <algorithm>
#include <array>
#include <nnclust/spaces/sums.hpp>
#include <numeric>

namespace nnclust::detail {

struct SparseEntry {
  std::uint32_t
      term;           ///< The column, or a smaller number in the same order if there are very many.
  std::uint32_t sum;  ///< The running sum it goes into.
  double value;
};

struct SparseRow {
  const SparseEntry* first;
  const SparseEntry* last;
  double scale;
  double squares;  ///< Of the values times `scale`.
  double total;    ///< Of the values.

  const SparseEntry* begin() const { return first; }
  const SparseEntry* end() const { return last; }
  std::size_t size() const { return last - first; }
  double norm() const { return std::sqrt(squares) / scale; }
};

class SparseSums {
 public:
  void add(std::uint32_t sum, double product) {
    if (sum >= kRunningSums)
      tail_[tail_size_++] = baseline::rounded(product);
    else
      running_[sum] += baseline::rounded(product);
  }
  double total() const {
    return std::accumulate(tail_.data(), tail_.data() + tail_size_, total_of(running_.data()));
  }

 private:
  std::array<double, kRunningSums> running_{};
  std::array<double, kRunningSums> tail_{};
  std::size_t tail_size_ = 0;
};

/// Calls `visit(sum, value in a, value in b)` for each column that either row uses.
template <class Visit>
void for_each_in_either(const SparseRow& a, const SparseRow& b, Visit visit) {
  for (const SparseEntry *x = a.first, *y = b.first; x != a.last || y != b.last;) {
    const bool in_a = y == b.last || (x != a.last && x->term <= y->term);
    const bool in_b = x == a.last || (y != b.last && y->term <= x->term);
    visit(in_a ? x->sum : y->sum, in_a ? x->value : 0.0, in_b ? y->value : 0.0);
    x += in_a ? 1 : 0;
    y += in_b ? 1 : 0;
  }
}

/// What two rows have in common.
struct CommonColumns {
  std::size_t count = 0;
  SparseSums dot;  ///< Of the scaled values.
  double minima = 0;
};

/// A row that is to meet many. A bit for each of its terms, modulo 1024, rules out most of theirs
/// without a search.
class FilteredRow {
 public:
  explicit FilteredRow(const SparseRow& row) : row_(row) {
    for (const SparseEntry& entry : row) filter_[word_of(entry.term)] |= bit_of(entry.term);
  }

  CommonColumns common_with(const SparseRow& other) const {
    CommonColumns common;
    const SparseEntry* x = row_.first;
    for (const SparseEntry& y : other) {
      if ((filter_[word_of(y.term)] & bit_of(y.term)) == 0) continue;
      while (x + 1 != row_.last && x->term < y.term) ++x;
      if (x->term != y.term) continue;
      ++common.count;
      common.minima += std::min(x->value, y.value);
      common.dot.add(y.sum, (x->value * row_.scale) * (y.value * other.scale));
    }
    return common;
  }

 private:
  static constexpr std::size_t kWords = 16;
  static std::size_t word_of(std::uint32_t term) { return term / 64 % kWords; }
  static std::uint64_t bit_of(std::uint32_t term) { return std::uint64_t{1} << term % 64; }

  const SparseRow& row_;
  std::array<std::uint64_t, kWords> filter_{};
};

}  // namespace nnclust::detail
