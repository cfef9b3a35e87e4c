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
  Buffer<std::int32_t> words;  ///< Panels of the held rows; passing ones by row, XOR `kByteFlip`.
  Buffer<std::int32_t> squares;
  Buffer<std::int32_t> half_sums;  ///< Of the held rows.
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

/// Takes the place of a `TileScorer` in a meeting. Its rows are coded already, so it needs no
/// source, and its hits name points. One for each thread.
class ByteScorer {
 public:
  static constexpr std::size_t kPassing = TileScorer::kPassing;

  ByteScorer(const ByteCodes& held_codes, const ByteCodes& passing_codes)
      : held_codes_(held_codes), passing_codes_(passing_codes), words_(held_codes.words()) {
    centre_.code.assign(4 * round_up(words_, kMaxLanes), 0);
    passing.points.assign(kPassing, 0);
    passing.squares.assign(kPassing, 0);
    passing.words.assign(kPassing * words_ + kMaxLanes, 0);
  }

  ByteRows passing;
  Buffer<float> held_limits;
  std::array<float, 2 * kPassing> passing_limits{};

  /// Its coordinates are whole numbers.
  void set_centre(const double* centre) {
    centre_.squares = 0;
    for (std::size_t at = 0; at < held_codes_.width(); ++at) {
      centre_.code[at] = static_cast<std::int8_t>(centre[at]);
      centre_.squares += centre_.code[at] * centre_.code[at];
    }
    with_simd([&](auto path) { sum_halves(path, words_, centre_); });
  }

  void hold(const RowsOf& /*source*/, const Index* points, std::size_t count) {
    const std::size_t padded = round_up(count, 2 * kPanelStride);
    held_.count = count;
    held_.points.assign(points, points + count);
    held_.squares.assign(padded, 0);
    held_.half_sums.assign(padded, 0);
    held_limits.assign(padded, -kNoLimit);
    Buffer<std::int32_t> rows(padded * words_, 0);
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(&rows[i * words_], held_codes_[points[i]], held_codes_.width());
      held_.squares[i] = held_codes_.squares(points[i]);
      held_.half_sums[i] = half_sums(held_codes_[points[i]], words_);
    }
    lay_out_panels(rows.data(), words_, count, words_, held_.words);
    hits_.resize(count * kPassing);
  }

  void admit(const RowsOf& /*source*/, const Index* points, std::size_t count, const float* reach) {
    with_simd([&](auto path) {
      admit_bytes(path, passing_codes_, centre_, points, count, reach, passing);
    });
  }

  std::pair<TileHit*, TileHit*> find_hits() {
    const HitReport report{held_limits.data(), passing_limits.data(), hits_.data()};
    return {hits_.data(), with_simd([&](auto path) {
              return score_bytes(path, held_, passing, words_, report);
            })};
  }

 private:
  const ByteCodes& held_codes_;
  const ByteCodes& passing_codes_;
  std::size_t words_;
  ByteCentre centre_;
  ByteRows held_;
  Buffer<TileHit> hits_;
};

}  // namespace nnclust::detail
