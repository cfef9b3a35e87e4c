// Parallel sorting by a sequence of integer keys.
#pragma once

#include <algorithm>
#include <array>
#include <mutex>
#include <nnclust/core/bits.hpp>
#include <nnclust/core/group.hpp>
#include <nnclust/core/memory.hpp>
#include <numeric>
#include <optional>
#include <vector>

namespace nnclust::detail {

struct Keyed {
  std::uint64_t key;
  Index item;
  std::uint16_t bucket;  ///< Scratch space for the sort.
  bool repeats;          ///< Set by `sort_items`: this item equals the one before it.
};

/// Stable, and linear on nearly sorted input. Returns false once it has spent `budget` moves.
template <class T, class Less>
bool insertion_sort(T* first, T* last, Less less, std::size_t budget = SIZE_MAX) {
  for (T* next = first; next != last; ++next) {
    if (next == first || !less(*next, next[-1])) continue;
    const T value = *next;
    T* hole = next;
    do {
      *hole = hole[-1];
      --hole;
    } while (hole != first && less(value, hole[-1]));
    *hole = value;
    const auto moves = static_cast<std::size_t>(next - hole);
    if (moves > budget) return false;
    budget -= moves;
  }
  return true;
}

/// A stable radix sort of `from` into `to`, from the highest digit that varies. Spoils `from`.
inline void radix_sort(Keyed* from, Keyed* to, std::size_t count) {
  constexpr std::size_t kFew = 24;
  const auto by_key = [](const Keyed& a, const Keyed& b) { return a.key < b.key; };
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (std::size_t i = 0; i < count; ++i) {
    low = std::min(low, from[i].key);
    high = std::max(high, from[i].key);
  }
  if (count <= kFew || low == high) {
    std::copy_n(from, count, to);
  } else {
    const int shift = std::max(0, bit_width(high - low) - std::min(bit_width(count) + 1, 14));
    std::vector<std::uint32_t> ends(((high - low) >> shift) + 2);
    std::uint32_t fullest = 0;
    for (std::size_t i = 0; i < count; ++i) {
      fullest = std::max(fullest, ++ends[((from[i].key - low) >> shift) + 1]);
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    for (std::size_t i = 0; i < count; ++i) to[ends[(from[i].key - low) >> shift]++] = from[i];
    for (std::size_t digit = 0, begin = 0; fullest > kFew && begin < count; begin = ends[digit++]) {
      const std::size_t size = ends[digit] - begin;
      if (size <= kFew) continue;
      std::copy_n(to + begin, size, from + begin);
      radix_sort(from + begin, to + begin, size);
    }
  }
  insertion_sort(to, to + count, by_key);
}

/// Stable. Sampled splitters make buckets that fit the cache however skewed the keys are.
inline void sort_by_key(Keyed* entries, std::size_t count, Run& run) {
  Buffer<Keyed> spare(count);
  if (count < kLightGrain) {
    std::copy_n(entries, count, spare.data());
    radix_sort(spare.data(), entries, count);
    return;
  }
  constexpr std::size_t kDraws = 4;
  const std::size_t buckets = std::size_t{1} << std::min(bit_width(count / 4096), 10);
  std::vector<std::uint64_t> splitters(buckets * kDraws);
  for (std::size_t draw = 0; draw < splitters.size(); ++draw) {
    splitters[draw] = entries[spread_sample(draw, splitters.size(), count)].key;
  }
  std::sort(splitters.begin(), splitters.end());

  // Several binary searches in step hide each other's latency.
  constexpr std::size_t kAbreast = 8;
  run.for_each(divide_up(count, kAbreast), kLightGrain / kAbreast, [&](std::size_t batch) {
    Keyed* first = entries + batch * kAbreast;
    const std::size_t last = std::min(kAbreast, count - batch * kAbreast) - 1;
    std::array<std::size_t, kAbreast> at{};
    for (std::size_t step = splitters.size() / 2; step >= kDraws; step /= 2) {
      for (std::size_t i = 0; i < kAbreast; ++i) {
        at[i] += step * (first[std::min(i, last)].key >= splitters[at[i] + step]);
      }
    }
    for (std::size_t i = 0; i <= last; ++i) {
      first[i].bucket = static_cast<std::uint16_t>(at[i] / kDraws);
    }
  });
  const auto starts = group_items(
      count, buckets, [&](std::size_t i) { return entries[i].bucket; },
      [&](std::size_t i, std::size_t place) { spare[place] = entries[i]; }, run);
  run.for_each(buckets, 1, [&](std::size_t bucket) {
    const std::size_t begin = starts[bucket];
    radix_sort(spare.data() + begin, entries + begin, starts[bucket + 1] - begin);
  });
}

/// Sorts by `key(item, 0)`, then by later keys, then by `compare`, a three-way comparison that
/// the keys must agree with. Equal items keep their order.
class ItemSorter {
 public:
  using Key = FunctionRef<std::uint64_t(Index item, std::size_t level)>;
  using Compare = FunctionRef<int(Index a, Index b)>;

  ItemSorter(std::size_t levels, Key key, Compare compare, Run& run)
      : levels_(levels), key_(key), compare_(compare), run_(run) {}

  void sort(Keyed* entries, std::size_t count, std::size_t level) {
    if (level >= levels_ || count <= 16) {
      sort_by_comparison(entries, count);
      return;
    }
    run_.for_each(count, kLightGrain,
                  [&](std::size_t i) { entries[i].key = key_(entries[i].item, level); });
    sort_by_key(entries, count, run_);

    const std::vector<Range> ties = find_ties(entries, count);
    const auto settle = [&](Range tie) { sort(entries + tie.begin, tie.size(), level + 1); };
    const std::size_t long_tie = std::max(kLightGrain, count / 8);
    run_.for_each(ties.size(), 1 + ties.size() * 2048 / count, [&](std::size_t i) {
      if (ties[i].size() < long_tie) settle(ties[i]);
    });
    for (const Range tie : ties) {
      if (tie.size() >= long_tie) settle(tie);
    }
  }

 private:
  std::vector<Range> find_ties(const Keyed* entries, std::size_t count) {
    std::vector<Range> ties;
    std::mutex mutex;
    run_.share(count - 1, kLightGrain, [&](Run::Ranges& ranges) {
      std::vector<Range> found;
      while (const Range range = ranges.next()) {
        for (std::size_t i = range.begin; i < range.end; ++i) {
          const std::uint64_t key = entries[i].key;
          if (entries[i + 1].key != key || (i > 0 && entries[i - 1].key == key)) continue;
          std::size_t end = i + 2;
          while (end < count && entries[end].key == key) ++end;
          found.push_back({i, end});
          i = end - 1;
        }
      }
      const std::lock_guard lock(mutex);
      ties.insert(ties.end(), found.begin(), found.end());
    });
    return ties;
  }

  void sort_by_comparison(Keyed* entries, std::size_t count) {
    // Marks repeats; says whether the entries are in order, as a stack of copies already is.
    const auto mark = [&] {
      for (std::size_t i = 1; i < count; ++i) {
        const int order = compare_(entries[i - 1].item, entries[i].item);
        if (order > 0) return false;
        entries[i].repeats = order == 0;
      }
      return true;
    };
    if (mark()) return;
    std::size_t comparisons = 0;
    std::sort(entries, entries + count, [&](const Keyed& a, const Keyed& b) {
      if (++comparisons % kLightGrain == 0) run_.poll();
      const int order = compare_(a.item, b.item);
      return order != 0 ? order < 0 : a.item < b.item;
    });
    entries[0].repeats = false;
    mark();
  }

  std::size_t levels_;
  Key key_;
  Compare compare_;
  Run& run_;
};

/// The items 0 to count - 1 in the order of `ItemSorter`.
inline Buffer<Keyed> sort_items(std::size_t count, std::size_t levels, ItemSorter::Key key,
                                ItemSorter::Compare compare, Run& run) {
  Buffer<Keyed> entries(count);
  run.for_each(count, kLightGrain,
               [&](std::size_t i) { entries[i] = {0, static_cast<Index>(i), 0, false}; });
  ItemSorter(levels, key, compare, run).sort(entries.data(), count, 0);
  return entries;
}

/// Each item's place in a sorted order.
inline Buffer<Index> places_in(const Buffer<Keyed>& order, Run& run) {
  Buffer<Index> places(order.size());
  run.for_each(order.size(), kLightGrain,
               [&](std::size_t at) { places[order[at].item] = static_cast<Index>(at); });
  return places;
}

template <class T>
int three_way(const T& a, const T& b) {
  return static_cast<int>(b < a) - static_cast<int>(a < b);
}

/// As `sort_items`, where the keys are all there is to compare.
inline Buffer<Keyed> sort_by_keys(std::size_t count, std::size_t levels, ItemSorter::Key key,
                                  Run& run) {
  const auto compare = [&](Index a, Index b) {
    int order = 0;
    for (std::size_t level = 0; order == 0 && level < levels; ++level)
      order = three_way(key(a, level), key(b, level));
    return order;
  };
  return sort_items(count, levels, key, compare, run);
}

/// Distinct hashes of the items' marks, to draw orders and samples by. Unlike places in an order,
/// they stay as they are when other items come or go. `place(item)` tells equal marks apart.
template <class Place>
Buffer<std::uint64_t> distinct_keys(Buffer<std::uint64_t> marks, Place place, Run& run) {
  const auto key = [&](Index item, std::size_t level) {
    return level == 0 ? marks[item] : static_cast<std::uint64_t>(place(item));
  };
  std::optional<std::uint64_t> last_mark;
  std::uint64_t repeats = 0;
  for (const Keyed& entry : sort_by_keys(marks.size(), 2, key, run)) {
    std::uint64_t& mark = marks[entry.item];
    repeats = mark == last_mark ? repeats + 1 : 0;
    last_mark = mark;
    mark = scramble(mark + repeats);
  }
  return marks;
}

/// The value with `share` of the values below it. There is at least one.
template <class Values>
double quantile(Values values, double share) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace nnclust::detail
