// The least few of some scores, with no branch on a score.
#pragma once

#include <algorithm>
#include <nnclust/core/bits.hpp>
#include <nnclust/core/memory.hpp>
#include <nnclust/core/simd/hints.hpp>

namespace nnclust::detail {

/// A key is a positive score whose last bits give way to its position. Such floats are in the
/// order of their bits.
class Tournament {
 public:
  static std::int32_t mask_for(std::size_t scores) { return (1 << bit_width(scores - 1)) - 1; }

  explicit Tournament(std::size_t scores)
      : scores_(static_cast<std::int32_t>(scores)),
        mask_(mask_for(scores)),
        tree_(2 * leaves(), INT32_MAX) {}

  /// Writes the `count` least keys, in order. It is inlined to get its caller's instruction set.
  NNCLUST_INLINE void take_least(const float* scores, std::size_t count, std::int32_t* least) {
    // The level of s nodes starts at s.
    std::int32_t* tree = tree_.data();
    const std::size_t size_of_last = leaves();
    for (std::int32_t at = 0, end = scores_, mask = mask_; at < end; ++at)
      tree[size_of_last + at] = (bit_cast<std::int32_t>(scores[at]) & ~mask) | at;
    for (std::size_t size = size_of_last / 2; size > 0; size /= 2) {
      for (std::size_t i = 0; i < size; ++i)
        tree[size + i] = std::min(tree[2 * size + i], tree[3 * size + i]);
    }
    for (std::int32_t winner = tree[1];;) {
      *least++ = winner;
      if (--count == 0) return;
      const auto leaf = static_cast<std::size_t>(winner);
      winner = INT32_MAX;
      for (std::size_t size = size_of_last; size > 1; size /= 2) {
        const std::size_t node = size + (leaf & (size - 1));
        tree[node] = winner;
        winner = std::min(winner, tree[node ^ (size / 2)]);
      }
    }
  }

 private:
  std::size_t leaves() const { return static_cast<std::size_t>(mask_) + 1; }

  std::int32_t scores_, mask_;
  Buffer<std::int32_t> tree_;
};

}  // namespace nnclust::detail
