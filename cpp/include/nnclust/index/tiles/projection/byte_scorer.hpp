// The squared distances between two sets of byte codes, a register tile at a time.
#pragma once

#include <array>
#include <cstring>
#include <nnclust/index/tiles/projection/byte_codes.hpp>
#include <nnclust/index/tiles/scorer.hpp>

namespace nnclust::detail {

/// Some codes, padded to whole tiles.
struct ByteRows {
  std::size_t count = 0;
  Buffer<Index> points;
  Buffer<std::int32_t> words;  ///< Panels of the database rows; queries by row, XOR `kByteFlip`.
  Buffer<std::int32_t> squares;
  Buffer<std::int32_t> half_sums;  ///< Of the database rows.
};

struct ByteCentre {
  Buffer<std::int8_t> code;  ///< Zeros pad it to whole vectors.
  std::int32_t squares = 0;
  std::int32_t half_sums[kMaxLanes] = {};  ///< Of the words that fall in each lane.
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/tiles/projection/byte_scorer.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust::detail {

/// Takes the place of a `TileScorer` in a `CellJoin`. Its rows are coded already, so it needs no
/// source, and its hits name points. One for each thread.
class ByteScorer {
 public:
  static constexpr std::size_t kQueryBatch = TileScorer::kQueryBatch;

  ByteScorer(const ByteCodes& database_codes, const ByteCodes& query_codes)
      : database_codes_(database_codes), query_codes_(query_codes), words_(database_codes.words()) {
    centre_.code.assign(4 * round_up(words_, kMaxLanes), 0);
    query.points.assign(kQueryBatch, 0);
    query.squares.assign(kQueryBatch, 0);
    query.words.assign(kQueryBatch * words_ + kMaxLanes, 0);
  }

  ByteRows query;
  Buffer<float> database_limits;
  std::array<float, 2 * kQueryBatch> query_limits{};

  /// Its coordinates are whole numbers.
  void set_centre(const double* centre) {
    centre_.squares = 0;
    for (std::size_t at = 0; at < database_codes_.bytes_each(); ++at) {
      centre_.code[at] = static_cast<std::int8_t>(centre[at]);
      centre_.squares += centre_.code[at] * centre_.code[at];
    }
    with_simd([&](auto path) { sum_halves(path, words_, centre_); });
  }

  void set_database(const RowsOf& /*source*/, const Index* points, std::size_t count) {
    const std::size_t padded = round_up(count, 2 * kPanelStride);
    database_.count = count;
    database_.points.assign(points, points + count);
    database_.squares.assign(padded, 0);
    database_.half_sums.assign(padded, 0);
    database_limits.assign(padded, -kNoLimit);
    Buffer<std::int32_t> rows(padded * words_, 0);
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(&rows[i * words_], database_codes_[points[i]], database_codes_.bytes_each());
      database_.squares[i] = database_codes_.squares(points[i]);
      database_.half_sums[i] = half_sums(database_codes_[points[i]], words_);
    }
    lay_out_panels(rows.data(), words_, count, words_, database_.words);
    hits_.resize(count * kQueryBatch);
  }

  void admit(const RowsOf& /*source*/, const Index* points, std::size_t count, const float* reach) {
    with_simd(
        [&](auto path) { admit_bytes(path, query_codes_, centre_, points, count, reach, query); });
  }

  std::pair<TileHit*, TileHit*> find_hits() {
    const HitReport report{database_limits.data(), query_limits.data(), hits_.data()};
    return {hits_.data(), with_simd([&](auto path) {
              return score_bytes(path, database_, query, words_, report);
            })};
  }

 private:
  const ByteCodes& database_codes_;
  const ByteCodes& query_codes_;
  std::size_t words_;
  ByteCentre centre_;
  ByteRows database_;
  Buffer<TileHit> hits_;
};

}  // namespace nnclust::detail
