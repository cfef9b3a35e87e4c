// Neighbour lists as sorted sets, and their intersection: Jarvis and Patrick's own comparison.
#pragma once

#include <algorithm>
#include <nnclust/core/run.hpp>
#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/neighbors/lists.hpp>

namespace nnclust::detail {

/// Above every row.
inline constexpr Index kPastEnd = INT32_MAX;

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/graph/sorted_sets.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust::detail {

/// Every list, sorted by index.
class SortedSets {
 public:
  SortedSets(const Lists& lists, Run& run)
      : k_(lists.k), members_(lists.size * k_), sizes_(lists.size) {
    run.for_each(lists.size, row_grain(8 * k_), [&](std::size_t vertex) {
      Index* set = &members_[vertex * k_];
      sizes_[vertex] = static_cast<Index>(lists.count(vertex));
      std::sort(set, std::copy_n(lists[vertex], sizes_[vertex], set));
    });
  }

  const Index* operator[](std::size_t vertex) const { return &members_[vertex * k_]; }
  std::size_t size_of(std::size_t vertex) const { return sizes_[vertex]; }

 private:
  std::size_t k_;
  Buffer<Index> members_, sizes_;
};

/// One list, to be intersected with many. Unlike a table of marks, it takes no memory for each row.
class HeldSet {
 public:
  void hold(const Index* list, std::size_t size) {
    size_ = size;
    members_.assign(size + kMaxLanes, kPastEnd);
    std::sort(members_.data(), std::copy_n(list, size, members_.data()));
  }

  bool contains(Index row) const {
    return std::binary_search(members_.data(), members_.data() + size_, row);
  }

  std::size_t common_with(const SortedSets& sets, Index vertex) const {
    return with_simd([&](auto path) {
      return count_common(path, members_.data(), size_, sets[vertex], sets.size_of(vertex));
    });
  }

 private:
  Buffer<Index> members_;
  std::size_t size_ = 0;
};

}  // namespace nnclust::detail
