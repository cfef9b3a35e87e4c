// A growing index for fingerprints, for distances below 1.
#pragma once

#include <nnclust/core/floats.hpp>
#include <nnclust/index/bits/sliced_bits.hpp>
#include <nnclust/index/growing.hpp>
#include <vector>

namespace nnclust::detail {

class GrowingBits final : public BatchedGrowingIndex {
 public:
  GrowingBits(BitRows bits, std::size_t capacity, double distance, Run& run)
      : bits_(std::move(bits)), distance_(distance), run_(run), sliced_(bits_, capacity) {}

  void add(Index row) override {
    const std::size_t member = rows_.size();
    if (member % kBlockRows == 0) sliced_.clear(member / kBlockRows);
    batch_.assign(bits_, &row, 1);
    sliced_.put(member, batch_[0]);
    ones_.push_back(bits_.ones(row));
    if (ones_.back() == 0) empty_member_ = static_cast<Index>(member);
    GrowingIndex::add(row);
  }

 private:
  void screen(const Index* rows, std::size_t count) override {
    std::vector<Match> of_empty_rows;
    batch_.assign(bits_, rows, count);
    for (std::size_t slot = 0; slot < count; ++slot) {
      if (batch_[slot].ones == 0 && empty_member_ != kNone)
        of_empty_rows.push_back({slot, empty_member_});
    }
    record(of_empty_rows);
    run_.share(divide_up(rows_.size(), kBlockRows), 4, [&](Run::Ranges& ranges) {
      std::vector<Match> matches;
      while (const Range range = ranges.next()) {
        for (std::size_t block = range.begin; block < range.end; ++block) {
          screen_block(block, matches);
        }
      }
      record(matches);
    });
  }

  void screen_block(std::size_t block, std::vector<Match>& matches) const {
    const std::size_t first = block * kBlockRows;
    const std::uint32_t fewest =
        *std::min_element(&ones_[first], ones_.data() + std::min(first + kBlockRows, ones_.size()));
    const std::size_t lines = divide_up(sliced_.columns(), batch_.size());
    BitHit hits[kBlockRows];
    for (std::size_t slot = 0; slot < batch_.size(); ++slot) {
      if (first + kBlockRows < rows_.size()) sliced_.prefetch_share(block + 1, slot, lines);
      sliced_.match_within(block, batch_[slot], distance_, &ones_[first], fewest, hits,
                           [&](std::uint32_t member) {
                             matches.push_back({slot, static_cast<Index>(first + member)});
                           });
    }
  }

  BitRows bits_;
  double distance_;
  Run& run_;
  SlicedBits sliced_;
  QueryBatch batch_;
  std::vector<std::uint32_t> ones_;
  Index empty_member_ = kNone;
};

}  // namespace nnclust::detail
