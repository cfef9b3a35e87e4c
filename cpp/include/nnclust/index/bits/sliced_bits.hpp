// Fingerprints transposed, so that one pass over a query's set bits scores 512 of them.
#pragma once

#include <nnclust/core/floats.hpp>
#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/index/bits/bit_rows.hpp>
#include <vector>

namespace nnclust::detail {

inline constexpr std::size_t kBlockWords = 8;
inline constexpr std::size_t kBlockRows = 64 * kBlockWords;

struct BitHit {
  std::uint32_t member;  ///< The target's place in its block.
  std::uint32_t both;    ///< The bits that it shares with the query.
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/bits/sliced_bits.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust::detail {

class SlicedBits {
 public:
  /// A query's set bits, as offsets into a block. Padding points at an empty column.
  struct Query {
    const std::uint32_t* columns;
    std::uint32_t ones;
  };

  SlicedBits(const BitRows& rows, std::size_t capacity)
      : block_size_((rows.bits() + 1) * kBlockWords) {
    require_memory(
        static_cast<double>(block_size_ * 8) * static_cast<double>(divide_up(capacity, kBlockRows)),
        "pass a sparse matrix", "transposing fingerprints of ", divide_up(rows.bits(), 8),
        " bytes");
    words_.resize(divide_up(capacity, kBlockRows) * block_size_);
  }

  void clear(std::size_t block) { std::fill_n(&words_[block * block_size_], block_size_, 0); }

  /// Fetches one share of a block, of `lines` columns, ahead of its use.
  void prefetch_share(std::size_t block, std::size_t share, std::size_t lines) const {
    const std::size_t end = std::min(block_size_, (share + 1) * lines * kBlockWords);
    for (std::size_t at = share * lines * kBlockWords; at < end; at += kBlockWords)
      prefetch(&words_[block * block_size_ + at]);
  }
  std::size_t columns() const { return block_size_ / kBlockWords; }

  /// The block of `place` must have been cleared.
  void put(std::size_t place, Query row) {
    std::uint64_t* words = &words_[place / kBlockRows * block_size_ + place % kBlockRows / 64];
    std::for_each(row.columns, row.columns + row.ones,
                  [&](std::uint32_t column) { words[column] |= std::uint64_t{1} << place % 64; });
  }

  /// Reports the block's members that share `needed` bits or more, from 1 to `query.ones`, with the
  /// query. Returns the end of the report.
  NNCLUST_NOINLINE BitHit* match(std::size_t block, Query query, std::uint32_t needed,
                                 BitHit* hits) const {
    return with_simd([&](auto path) {
      return match_block(path, &words_[block * block_size_], query.columns, query.ones, needed,
                         hits);
    });
  }

  /// Calls `visit(member)` for exactly those within a distance below 1. `ones` are the members',
  /// and none is below `fewest`.
  template <class Visit>
  void match_within(std::size_t block, Query query, double distance, const std::uint32_t* ones,
                    std::uint32_t fewest, BitHit* room, Visit visit) const {
    // A target within the distance has at least this many bits set.
    const auto at_least = static_cast<std::uint32_t>((1 - distance) * query.ones);
    const std::uint32_t needed =
        bits_needed(float_above(distance), query.ones, std::max(fewest, at_least));
    if (needed > query.ones) return;
    for (const BitHit *hit = room, *end = match(block, query, needed, room); hit != end; ++hit) {
      if (tanimoto_distance(hit->both, query.ones, ones[hit->member]) <= distance)
        visit(hit->member);
    }
  }

  /// The fewest shared bits that can bring a target of `target_ones` or more within `limit`.
  static std::uint32_t bits_needed(float limit, std::size_t ones, std::size_t target_ones) {
    const double similarity = 1 - std::min(1.0, double{limit});
    return static_cast<std::uint32_t>(similarity / (1 + similarity) *
                                      static_cast<double>(ones + target_ones) * (1 - 1e-9)) +
           1;
  }

 private:
  std::size_t block_size_;
  Buffer<std::uint64_t> words_;  ///< By block, then column.
};

class QueryBatch {
 public:
  void assign(const BitRows& from, const Index* rows, std::size_t count) {
    std::size_t total = 1;
    for (std::size_t i = 0; i < count; ++i) total += round_up(from.ones(rows[i]), 8);
    columns_.resize(total);
    queries_.resize(count);
    std::uint32_t* next = columns_.data();
    for (std::size_t i = 0; i < count; ++i) {
      if (i + 2 < count) from.prefetch(rows[i + 2]);
      const std::uint32_t ones = from.ones(rows[i]);
      from.list<kBlockWords>(rows[i], next);
      std::fill(next + ones, next + round_up(ones, 8),
                static_cast<std::uint32_t>(from.bits() * kBlockWords));
      queries_[i] = {std::exchange(next, next + round_up(ones, 8)), ones};
    }
  }

  std::size_t size() const { return queries_.size(); }
  SlicedBits::Query operator[](std::size_t slot) const { return queries_[slot]; }

 private:
  std::vector<SlicedBits::Query> queries_;
  Buffer<std::uint32_t> columns_;
};

}  // namespace nnclust::detail
