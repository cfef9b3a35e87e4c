// Each query's best rows so far, by their scores.
#pragma once

#include <algorithm>
#include <atomic>
#include <nnclust/core/memory.hpp>
#include <nnclust/core/run.hpp>
#include <nnclust/core/simd/vectors.hpp>
#include <thread>

namespace nnclust::detail {

/// A score is a squared distance between codes. This floor keeps every key a normal double.
inline constexpr float kLeastScore = 0x1p-20F;

/// One list, best first. A key is a score and then a row's number, and orders as a double would.
struct CandidateList {
  static constexpr float kOpen = 0x1p127F;  ///< The score of an empty place.

  static std::uint64_t key_of(float score, Index row) {
    return std::uint64_t{bit_cast<std::uint32_t>(score)} << 32 | static_cast<std::uint32_t>(row);
  }

  const std::uint64_t* keys;
  std::size_t width;

  Index row(std::size_t at) const { return static_cast<Index>(keys[at] & INT32_MAX); }
  float score(std::size_t at) const {
    return bit_cast<float>(static_cast<std::uint32_t>(keys[at] >> 32));
  }
  double length(std::size_t at) const { return std::sqrt(static_cast<double>(score(at))); }
  bool has(std::size_t at) const { return score(at) < kOpen; }
};

/// What a list holds does not depend on the order in which rows were offered.
class CandidateLists {
 public:
  /// Shared lists take offers from any thread, and keep the best of a row's several scores.
  enum class Access : std::uint8_t { one_thread, shared };

  struct Head {
    std::atomic<float> limit;
    std::atomic<bool> is_locked;
  };

  /// The width is rounded up to a whole vector of keys.
  CandidateLists(std::size_t count, std::size_t width, Access access, Run& run)
      : width_(round_up(width, kMaxLanes / 2)), access_(access) {
    require_memory(8 * static_cast<double>(count) * static_cast<double>(width_), "lower k",
                   "searching ", count, " rows for ", width, " candidates");
    heads_ = Buffer<Head>(count);
    keys_.resize(count * (width_ + 1));
    run.for_each(count, row_grain(width_), [&](std::size_t list) {
      heads_[list].limit.store(CandidateList::kOpen, std::memory_order_relaxed);
      heads_[list].is_locked.store(false, std::memory_order_relaxed);
      keys(list)[-1] = 0;
      std::fill_n(keys(list), width_, CandidateList::key_of(CandidateList::kOpen, INT32_MAX));
    });
  }

  std::size_t size() const { return heads_.size(); }
  std::size_t width() const { return width_; }
  void share() { access_ = Access::shared; }
  bool are_shared() const { return access_ == Access::shared; }
  CandidateList operator[](std::size_t list) const { return {&keys_[start_of(list)], width_}; }

  /// No higher score can enter the list.
  float limit(std::size_t list) const { return heads_[list].limit.load(std::memory_order_relaxed); }
  Head& head(std::size_t list) { return heads_[list]; }

  /// They follow a key of 0.
  std::uint64_t* keys(std::size_t list) { return &keys_[start_of(list)]; }

  void prefetch_list(std::size_t list) const {
    prefetch(&heads_[list]);
    prefetch(&keys_[start_of(list)], width_ * sizeof(std::uint64_t));
  }

 private:
  std::size_t start_of(std::size_t list) const { return list * (width_ + 1) + 1; }

  std::size_t width_;
  Access access_;
  Buffer<Head> heads_;
  Buffer<std::uint64_t> keys_;
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/inverted_file/candidates.inl"
#include <nnclust/core/simd/each_path.inl>
