// The nearest codes among those that meet, a register tile at a time.
#pragma once

#include <atomic>
#include <cstring>
#include <nnclust/index/approximate/codes.hpp>
#include <nnclust/index/tiles/scorer.hpp>
#include <thread>

namespace nnclust::detail {

/// For each code from `first` on, the nearest of all that it has met, in whatever order it met
/// them. A key is a squared distance and then a code's number; each list follows a key of 0.
class CodeLists {
 public:
  struct Head {
    std::atomic<std::int32_t> limit;
    std::atomic<bool> is_locked;
  };

  /// The width is rounded up to a whole vector of keys.
  CodeLists(std::size_t count, std::size_t width) : width_(round_up(width, kMaxLanes / 2)) {
    require_memory(8 * static_cast<double>(count) * static_cast<double>(width_), "lower k",
                   "searching ", count, " rows for ", width, " candidates");
    heads_ = Buffer<Head>(count);
    keys_.resize(count * (width_ + 1));
  }

  void open(std::size_t first, Run& run) {
    first_ = first;
    run.for_each(heads_.size(), row_grain(width_), [&](std::size_t slot) {
      heads_[slot].limit.store(kOpen, std::memory_order_relaxed);
      heads_[slot].is_locked.store(false, std::memory_order_relaxed);
      keys_[slot * (width_ + 1)] = 0;
      std::fill_n(&keys_[slot * (width_ + 1) + 1], width_, std::uint64_t{kOpen} << 32 | UINT32_MAX);
    });
  }

  std::size_t width() const { return width_; }
  Head& head(std::size_t code) { return heads_[code - first_]; }
  std::uint64_t* keys(std::size_t code) { return &keys_[start_of(code)]; }
  std::int32_t limit(std::size_t code) const {
    return heads_[code - first_].limit.load(std::memory_order_relaxed);
  }

  void prefetch_list(std::size_t code) const {
    prefetch(&heads_[code - first_]);
    prefetch(&keys_[start_of(code)], width_ * sizeof(std::uint64_t));
  }

  /// kNone past the end of a short list.
  Index nearest(std::size_t code, std::size_t at) const {
    return static_cast<Index>(keys_[start_of(code) + at] & UINT32_MAX);
  }
  double length(std::size_t code, std::size_t at) const {
    return std::sqrt(static_cast<double>(keys_[start_of(code) + at] >> 32));
  }

 private:
  /// Above every squared distance, and still the bits of a finite float.
  static constexpr std::int32_t kOpen = 0x7F00'0000;

  std::size_t start_of(std::size_t code) const { return (code - first_) * (width_ + 1) + 1; }

  std::size_t width_, first_ = 0;
  Buffer<Head> heads_;
  Buffer<std::uint64_t> keys_;
};

struct HeldCodes {
  Buffer<Index> names;
  CodeLists* lists = nullptr;
  Buffer<std::int32_t> panels, squares, limits;
  Buffer<std::int32_t> room;  ///< For rows on their way into the panels, or passing.
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/approximate/nearest.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust::detail {

/// Holds some codes while others pass. Either side may keep lists, or have null. One for each
/// thread.
class CodeMeeting {
 public:
  void hold(const Codes& codes, const Index* names, std::size_t count, CodeLists* lists) {
    const std::size_t padded = round_up(count, 2 * kPanelStride);
    held_.names.assign(names, names + count);
    held_.lists = lists;
    held_.squares.assign(padded, 0);
    held_.limits.assign(padded, 0);
    held_.room.resize(padded * codes.words());
    std::fill(held_.room.data() + count * codes.words(), held_.room.data() + held_.room.size(), 0);
    const std::size_t bytes = codes.words() * sizeof(std::int32_t);
    for (std::size_t i = 0; i < count; ++i) {
      if (i + 4 < count) prefetch(codes[names[i + 4]], bytes);
      std::memcpy(&held_.room[i * codes.words()], codes[names[i]], bytes);
      held_.squares[i] = codes.squares(names[i]);
      if (lists != nullptr) held_.limits[i] = lists->limit(names[i]);
    }
    lay_out_panels(held_.room.data(), codes.words(), count, codes.words(), held_.panels);
  }

  void pass(const Codes& codes, const Index* names, std::size_t count, CodeLists* lists, Run& run) {
    constexpr std::size_t kBetweenPolls = 64 * TileScorer::kPassing;
    for (std::size_t first = 0; first < count; first += kBetweenPolls) {
      run.poll();
      with_simd([&](auto path) {
        meet_codes(path, held_, codes, names + first, std::min(kBetweenPolls, count - first),
                   lists);
      });
    }
  }

 private:
  HeldCodes held_;
};

/// Calls `use(code, lists)` for each of `codes`, once its list holds the `width` nearest of
/// `targets`.
template <class Use>
void for_each_nearest(const Codes& codes, const Codes& targets, std::size_t width, Run& run,
                      Use use, const char* stage = nullptr) {
  constexpr std::size_t kBatch = 4 * TileScorer::kPassing;
  const Buffer<Index> all = counting(std::max(codes.size(), targets.size()));
  const auto worker = [&](Run::Ranges& ranges) {
    CodeMeeting meeting;
    CodeLists lists(kBatch, width);
    meeting.hold(targets, all.data(), targets.size(), nullptr);
    while (const Range range = ranges.next()) {
      lists.open(range.begin, run);
      meeting.pass(codes, &all[range.begin], range.size(), &lists, run);
      for (std::size_t code = range.begin; code < range.end; ++code) use(code, lists);
    }
  };
  run.share(codes.size(), kBatch, worker, stage);
}

/// For a few codes, their `width` nearest among many.
inline CodeLists nearest_of_few(const Codes& few, const Codes& many, std::size_t width, Run& run) {
  CodeLists lists(few.size(), width);
  lists.open(0, run);
  // In tie order the rows would come ever nearer, and each would enter the list.
  const Buffer<Index> order = shuffled(counting(many.size()), 0);
  const Buffer<Index> own = counting(few.size());
  run.share(many.size(), 2048, [&](Run::Ranges& ranges) {
    CodeMeeting meeting;
    meeting.hold(few, own.data(), own.size(), &lists);
    while (const Range range = ranges.next())
      meeting.pass(many, &order[range.begin], range.size(), nullptr, run);
  });
  return lists;
}

}  // namespace nnclust::detail
