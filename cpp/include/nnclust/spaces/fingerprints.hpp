// Tanimoto distances between rows of bits.
#pragma once

#include <cstring>
#include <nnclust/spaces/space.hpp>
#include <nnclust/spaces/sums.hpp>

namespace nnclust::detail {

inline constexpr CellRule kBitRule{
    "tanimoto takes only 0 and 1",
    "for counts use metric='minmax', and wrap fingerprints packed 8 bits to a byte in PackedBits"};

class FingerprintSpace final : public Space {
 public:
  FingerprintSpace(PackedBits bits, const FingerprintSpace* target, Run& run)
      : Space(bits.rows, target), bits_(bits) {
    check_shape(bits.values, bits.rows, bits.columns);
    count_bits(run);
  }

  template <class T>
  FingerprintSpace(MatrixView<T> matrix, const FingerprintSpace* target, Run& run)
      : Space(matrix.rows, target) {
    check_cells(matrix, [](T value) { return is_bit(value); }, kBitRule, run);
    pack(matrix.columns, run, [&](std::size_t row, auto set) {
      for (std::size_t column = 0; column < matrix.columns; ++column) {
        set(column, matrix[row][column] != 0);
      }
    });
  }

  template <class T>
  FingerprintSpace(SparseView<T> matrix, const FingerprintSpace* target, Run& run)
      : Space(matrix.rows, target) {
    check_cells(matrix, is_bit, kBitRule);
    pack(matrix.columns, run, [&](std::size_t row, auto set) {
      for (auto at = matrix.starts[row]; at < matrix.starts[row + 1]; ++at) {
        set(matrix.indices[at], matrix.values[at] != 0);
      }
    });
  }

  const PackedBits& bits() const { return bits_; }
  std::size_t ones(Index row) const { return ones_[row]; }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    for (std::size_t i = 0; i < count; ++i) {
      if (i + 4 < count) prefetch(others().bits_[to[i + 4]], bits_.columns);
      out[i] = tanimoto_distance(common(bits_[from], others().bits_[to[i]]), ones_[from],
                                 others().ones_[to[i]]);
    }
  }

  bool may_list(Index a, Index b) const override {
    return common(bits_[a], others().bits_[b]) != 0;
  }
  bool is_empty(Index row) const override { return ones_[row] == 0; }

  int compare(Index a, Index b) const override {
    return std::memcmp(bits_[a], others().bits_[b], bits_.columns);
  }

  std::uint64_t sort_key(Index row, std::size_t level) const override {
    std::uint64_t key = 0;
    for (std::size_t at = 8 * level; at < std::min(8 * level + 8, bits_.columns); ++at) {
      key = key << 8 | bits_[row][at];
    }
    return key;
  }

 private:
  const FingerprintSpace& others() const { return static_cast<const FingerprintSpace&>(target()); }

  std::size_t common(const std::uint8_t* a, const std::uint8_t* b) const {
    return with_simd([&](auto path) { return common_bits(path, a, b, bits_.columns); });
  }

  /// The first column goes in a byte's highest bit, so that bytes sort as the columns do.
  template <class ReadRow>
  void pack(std::size_t columns, Run& run, ReadRow read_row) {
    columns_ = columns;
    if (others().columns_ != 0) check_columns(columns, others().columns_);
    const std::size_t bytes = divide_up(columns, 8);
    packed_.assign(size() * bytes, 0);
    run.for_each(size(), row_grain(columns), [&](std::size_t row) {
      std::uint8_t* packed = &packed_[row * bytes];
      read_row(row, [packed](std::size_t column, bool is_set) {
        packed[column / 8] |= static_cast<int>(is_set) << (7 - column % 8);
      });
    });
    bits_ = PackedBits(packed_.data(), size(), bytes);
    count_bits(run);
  }

  void count_bits(Run& run) {
    constexpr std::size_t kMaxBytes = std::size_t{1} << 24;
    if (bits_.columns > kMaxBytes) {
      reject("a fingerprint has ", bits_.columns, " bytes; the limit is ", kMaxBytes,
             ", so pass a sparse matrix");
    }
    check_columns(bits_.columns, others().bits_.columns, "bytes");
    ones_.resize(size());
    run.for_each(size(), row_grain(bits_.columns / 8), [&](std::size_t row) {
      ones_[row] = static_cast<std::uint32_t>(common(bits_[row], bits_[row]));
    });
    traits_.has_named_metric = traits_.has_strangers = true;
    traits_.largest_distance = 1;
    traits_.key_levels = std::min<std::size_t>(divide_up(bits_.columns, 8), 4);
    traits_.cost = 4 + bits_.columns / 16;
  }

  std::size_t columns_ = 0;  ///< Before packing; 0 if they came packed.
  Buffer<std::uint8_t> packed_;
  PackedBits bits_;
  Buffer<std::uint32_t> ones_;
};

}  // namespace nnclust::detail
