// Where a radius search sends its pairs. They stream by, and only those that are asked for are
// kept.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <nnclust/core/memory.hpp>
#include <nnclust/core/run.hpp>
#include <vector>

namespace nnclust::detail {

/// In a self-join, two distinct points, in either order. Otherwise a query's row, then a point.
struct Pair {
  Index a, b;
};

/// A bit for each pair between two short stretches of points.
inline constexpr std::size_t kMostMarked = 32;
using Marks = std::array<std::uint32_t, kMostMarked>;

/// Hears of each pair once, from any thread. This base class keeps them all.
class PairCollector {
 public:
  /// Once there are more than `most_kept` to keep, it drops them all.
  explicit PairCollector(std::size_t most_kept) : most_kept_(most_kept) {}
  PairCollector(const PairCollector&) = delete;
  PairCollector& operator=(const PairCollector&) = delete;
  virtual ~PairCollector() = default;

  /// Moves the pairs that are to be kept to the front, and returns their end.
  virtual Pair* collect(Pair* /*first*/, Pair* last) { return last; }

  // Three shortcuts that a self-join may offer. The stretches of points are equal or apart.

  /// Whether no pair between them can matter any more.
  virtual bool is_settled(Range /*a*/, Range /*b*/) { return false; }

  /// Every pair between them is within the radius. Returns false to have them listed.
  virtual bool collect_all(Range /*a*/, Range /*b*/) { return false; }

  /// Bit j of `marks[i]` says so of point i of `a` and point j of `b`. Returns false likewise.
  virtual bool collect_marked(Range /*a*/, Range /*b*/, const Marks& /*marks*/) { return false; }

  void keep(Buffer<Pair> batch) {
    if (batch.empty()) return;
    const std::lock_guard lock(mutex_);
    offered_ += batch.size();
    if (!has_kept_all()) return overflow();
    kept_.push_back(std::move(batch));
  }

  bool has_kept_all() const { return offered_ <= most_kept_; }

  /// In batches, and in no fixed order.
  std::vector<Buffer<Pair>> take_kept() { return std::move(kept_); }

 protected:
  virtual void overflow() { kept_.clear(); }

  /// Returns whether the pairs that the caller takes in bulk would be too many to keep anyway.
  bool overflows_with(std::size_t count) {
    if (count > most_kept_) offered_ = most_kept_ + 1;
    return !has_kept_all();
  }

 private:
  std::size_t most_kept_;
  std::atomic<std::size_t> offered_{0};
  std::mutex mutex_;
  std::vector<Buffer<Pair>> kept_;
};

}  // namespace nnclust::detail
