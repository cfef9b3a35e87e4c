// Rows as sets of bits, whose Tanimoto distance is the rows' own.
#pragma once

#include <algorithm>
#include <memory>
#include <nnclust/spaces/fingerprints.hpp>
#include <nnclust/spaces/sparse.hpp>
#include <numeric>
#include <optional>
#include <vector>

namespace nnclust::detail {

/// Fingerprints; or small counts in unary, where a count of c sets the first c bits of its column.
/// Common bits are then the sum of the minima.
class BitRows {
 public:
  /// Nothing for other spaces, or where bits would take far more room than the counts.
  static std::optional<BitRows> of(const Space& space) {
    constexpr double kMostBitsForAnEntry = 512;
    if (const auto* packed = dynamic_cast<const FingerprintSpace*>(&space))
      return BitRows(packed, nullptr, nullptr, 8 * packed->bits().columns);
    const auto* counts = dynamic_cast<const SparseSpace*>(&space);
    if (counts == nullptr || counts->metric() != Metric::minmax || !are_small_counts(*counts))
      return std::nullopt;
    std::vector<std::uint64_t> firsts(counts->terms() + 1, 0);
    double entries = 0;
    for (Index row = 0; row < static_cast<Index>(space.size()); ++row) {
      for (const SparseEntry& entry : counts->row(row))
        firsts[entry.term + 1] =
            std::max(firsts[entry.term + 1], static_cast<std::uint64_t>(entry.value));
      entries += static_cast<double>(counts->row(row).size());
    }
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    const std::size_t bits = firsts.back();
    if (static_cast<double>(bits) >
        std::min(kMostOnes, kMostBitsForAnEntry * entries / static_cast<double>(space.size())))
      return std::nullopt;
    return BitRows(nullptr, counts,
                   std::make_shared<const std::vector<std::uint64_t>>(std::move(firsts)), bits);
  }

  /// The rows of a space of queries, in the same bits, if they can be.
  std::optional<BitRows> like_these(const Space& from) const {
    if (packed_ != nullptr)
      return BitRows(static_cast<const FingerprintSpace*>(&from), nullptr, nullptr, bits_);
    const auto* counts = static_cast<const SparseSpace*>(&from);
    if (counts != counts_ && !are_small_counts(*counts)) return std::nullopt;
    return BitRows(nullptr, counts, firsts_, bits_);
  }

  std::size_t bits() const { return bits_; }

  std::uint32_t ones(Index row) const {
    return static_cast<std::uint32_t>(packed_ != nullptr ? static_cast<double>(packed_->ones(row))
                                                         : counts_->row(row).total);
  }

  void prefetch(Index row) const {
    if (packed_ != nullptr) return detail::prefetch(packed_->bits()[row], packed_->bits().columns);
    detail::prefetch(counts_->row(row).first, 1 + counts_->row(row).size() * sizeof(SparseEntry));
  }

  /// Writes the row's bits, times `kUnit`, and may spoil one more place. A query's counts may pass
  /// the data's; those get `bits()`.
  template <std::uint32_t kUnit>
  NNCLUST_INLINE void list(Index row, std::uint32_t* out) const {
    if (packed_ == nullptr) {
      for (const SparseEntry& entry : counts_->row(row)) {
        const std::uint64_t first = (*firsts_)[entry.term], end = (*firsts_)[entry.term + 1];
        for (std::uint64_t bit = first; bit < first + static_cast<std::uint32_t>(entry.value);
             ++bit)
          *out++ = static_cast<std::uint32_t>(bit < end ? bit : bits_) * kUnit;
      }
      return;
    }
    const std::uint8_t* bytes = packed_->bits()[row];
    const std::size_t size = packed_->bits().columns;
    for (std::size_t at = 0; at < size; at += 8) {
      std::uint64_t word = 0;
      if (at + 8 <= size) {
        std::memcpy(&word, bytes + at, 8);
      } else {
        for (std::size_t byte = size; byte > at; --byte) word = word << 8 | bytes[byte - 1];
      }
      // A word has a few bits as a rule, and a branch on each would be a coin toss.
      do {
        for (std::size_t i = 0; i < 4; ++i, word &= word - 1) {
          *out = static_cast<std::uint32_t>(8 * at + lowest_one(word | std::uint64_t{1} << 63)) *
                 kUnit;
          out += word != 0 ? 1 : 0;
        }
      } while (word != 0);
    }
  }

 private:
  static constexpr double kMostOnes = 1 << 24;
  using Firsts = std::shared_ptr<const std::vector<std::uint64_t>>;

  BitRows(const FingerprintSpace* packed, const SparseSpace* counts, Firsts firsts,
          std::size_t bits)
      : packed_(packed), counts_(counts), firsts_(std::move(firsts)), bits_(bits) {}

  static bool are_small_counts(const SparseSpace& space) {
    constexpr double kLargestMean = 32;  // past which an inverted index is faster
    double total = 0, entries = 0;
    for (Index index = 0; index < static_cast<Index>(space.size()); ++index) {
      const SparseRow& row = space.row(index);
      const auto is_whole = [](const SparseEntry& entry) {
        return entry.value == static_cast<std::int32_t>(entry.value);
      };
      if (row.total > kMostOnes || !std::all_of(row.begin(), row.end(), is_whole)) return false;
      total += row.total;
      entries += static_cast<double>(row.size());
    }
    return total <= kLargestMean * entries;
  }

  const FingerprintSpace* packed_;
  const SparseSpace* counts_;
  Firsts firsts_;  ///< By term, its first bit.
  std::size_t bits_;
};

}  // namespace nnclust::detail
