// Each listed pair's strength, measured once, as one of a few levels.
#pragma once

#include <algorithm>
#include <array>
#include <nnclust/cluster/thresholds/threshold.hpp>
#include <nnclust/core/disjoint_sets.hpp>
#include <nnclust/graph/overlap.hpp>
#include <nnclust/index/pairs.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

using Level = std::uint8_t;  ///< 0 is no link.

/// A level is a strength, scaled to 64 if k is more. A pair below a `given` threshold is at 0, and
/// copies are at the top.
class LinkLevels {
 public:
  static constexpr std::size_t kMost = 64;

  LinkLevels(const Lists& lists, const Threshold& given, Pairs pairs, Run& run)
      : lists_(lists),
        top_(static_cast<Level>(std::min(lists.k, kMost))),
        is_symmetric_(pairs == Pairs::mutual),
        is_given_(given),
        run_(run),
        levels_(lists.size * lists.k) {
    measure(given);
  }

  Level top() const { return top_; }
  /// Whether the level is a threshold to try, and can give other clusters than the one above it.
  bool is_candidate(Level level) const {
    return is_given_ ? level == 1
                     : level == top_ || is_used_[level].load(std::memory_order_relaxed);
  }

  Index least_strength(Level level) const {
    return static_cast<Index>(divide_up(level * lists_.k, top_));
  }

  /// For each of `min_pts`, ascending: the highest level at which each vertex is core.
  std::vector<Buffer<Level>> core_levels(const std::vector<Index>& min_pts) const {
    std::vector<Buffer<Level>> cores(min_pts.size(), Buffer<Level>(lists_.size, top_));
    run_.for_each(
        min_pts.back() > 1 ? lists_.size : 0, row_grain(2 * lists_.k), [&](std::size_t vertex) {
          std::array<std::uint16_t, kMost + 1> counts{};
          std::for_each(of(vertex), of(vertex) + lists_.k, [&](Level level) { ++counts[level]; });
          Level level = top_;
          Index links = counts[level];
          for (std::size_t i = 0; i < min_pts.size(); ++i) {
            while (links + 1 < min_pts[i] && level > 0) links += counts[--level];
            cores[i][vertex] = level;
          }
        });
    return cores;
  }

  /// The earliest of the vertex's strongest links to those that are core at `level`. It has one.
  Index strongest_core_link(Index vertex, Level level, const Level* cores) const {
    const Index* list = lists_[vertex];
    const Level* levels = of(vertex);
    std::uint32_t best = 0;  // the level, and then the place from the end
    for (std::uint32_t at = 0; at < lists_.k; ++at)
      best = std::max(
          best, (levels[at] << 16 | (UINT16_MAX - at)) * (cores[std::max(list[at], 0)] >= level));
    return list[UINT16_MAX - (best & UINT16_MAX)];
  }

  /// Links, grouped by the highest level at which they hold and both ends are core.
  struct Links {
    Buffer<Pair> pairs;
    std::array<std::uint32_t, kMost + 2> starts{};

    const Pair* begin(Level level) const { return pairs.data() + starts[level]; }
    const Pair* end(Level level) const { return pairs.data() + starts[level + 1]; }
  };

  /// For each stretch of vertices. Most links close a cycle within their stretch, and are dropped
  /// while it is in the cache. `borders` gets the highest level at which each has a core link.
  std::vector<Links> spanning_links(const Level* cores, Level* borders) const {
    const std::size_t grain = 2 * row_grain(lists_.k);
    std::vector<Links> stretches(divide_up(lists_.size, grain));
    run_.share(lists_.size, grain, [&](Run::Ranges& ranges) {
      Buffer<Link> found(std::min(grain, lists_.size) * lists_.k + 1);
      Links sorted{Buffer<Pair>(found.size())};
      while (const Range range = ranges.next()) {
        sort_by_level(found.data(), find_links(range, cores, borders, found.data()), sorted);
        stretches[range.begin / grain] = without_cycles(sorted, range);
      }
    });
    return stretches;
  }

 private:
  struct Link {
    Pair pair;
    std::uint32_t level;
  };

  const Level* of(std::size_t vertex) const { return &levels_[vertex * lists_.k]; }
  Level* of(std::size_t vertex) { return &levels_[vertex * lists_.k]; }

  void measure(const Threshold& given) {
    std::vector<Level> by_strength(lists_.k + 1);
    for (std::size_t strength = 0; strength <= lists_.k; ++strength)
      by_strength[strength] = static_cast<Level>(strength * top_ / lists_.k);
    run_.for_each(lists_.size, row_grain(lists_.k),
                  [&](std::size_t vertex) { std::fill_n(of(vertex), lists_.k, 0); });
    for_each_vertex(lists_, run_, "weighing pairs", [&](Index vertex, ListMatcher<>& matcher) {
      const auto level_of = [&](Index other) {
        const Index strength = matcher.overlap(vertex, other).strength();
        Level level = by_strength[strength];
        if (is_given_)
          level = strength >= given.between(lists_, vertex, other) ? std::max<Level>(level, 1) : 0;
        if (!is_used_[level].load(std::memory_order_relaxed)) is_used_[level] = true;
        return level;
      };
      if (!is_symmetric_) {
        std::transform(lists_[vertex], lists_[vertex] + lists_.count(vertex), of(vertex), level_of);
        return;
      }
      matcher.for_each_earlier(vertex, 0, [&](std::size_t at, Index other) {
        const std::size_t back = lists_.position(other, vertex);
        if (back < lists_.k) of(vertex)[at] = of(other)[back] = level_of(other);
      });
    });
    run_.for_each(lists_.size, kLightGrain, [&](std::size_t vertex) {
      std::fill_n(of(vertex), lists_.copies(vertex), top_);
    });
  }

  /// Returns the end of the links. A mutual pair is left to its later vertex.
  Link* find_links(Range vertices, const Level* cores, Level* borders, Link* next) const {
    for (auto vertex = static_cast<Index>(vertices.begin);
         vertex < static_cast<Index>(vertices.end); ++vertex) {
      const Index* list = lists_[vertex];
      const Level* levels = of(vertex);
      const std::uint32_t core = cores[vertex];
      const Index last = is_symmetric_ && lists_.copies(vertex) == 0 ? vertex : INT32_MAX;
      std::uint32_t border = 0;
      for (std::size_t at = 0, k = lists_.k; at < k; ++at) {
        const Index other = list[at];
        const std::uint32_t level = std::min(levels[at], cores[std::max(other, 0)]);
        border = std::max(border, level);
        *next = {{vertex, other}, std::min(level, core)};
        next += static_cast<int>(next->level != 0) & static_cast<int>(other < last);
      }
      borders[vertex] = static_cast<Level>(border);
    }
    return next;
  }

  static void sort_by_level(const Link* first, const Link* last, Links& sorted) {
    sorted.starts = {};
    for (const Link* link = first; link != last; ++link) ++sorted.starts[link->level];
    std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
    for (; first != last; ++first) sorted.pairs[--sorted.starts[first->level]] = first->pair;
  }

  /// Spoils `links`.
  Links without_cycles(Links& links, Range vertices) const {
    DisjointSets sets(vertices.size(), run_);
    const auto first = static_cast<Index>(vertices.begin);
    Pair* const end = links.pairs.data() + links.starts.back();
    Pair* kept = end;
    Links spanning;
    for (Level level = top_; level > 0; --level) {
      for (const Pair *pair = links.end(level), *stop = links.begin(level); pair != stop;) {
        const Pair ends = *--pair;
        const Index a = ends.a - first, b = ends.b - first;
        if (static_cast<std::size_t>(b) < vertices.size()) {
          if (sets.parent(a) == sets.parent(b) || sets.find(a) == sets.find(b)) continue;
          sets.unite(a, b);
        }
        *--kept = ends;
      }
      spanning.starts[level] = static_cast<std::uint32_t>(end - kept);
    }
    spanning.pairs.assign(kept, end);
    for (std::uint32_t& start : spanning.starts)
      start = static_cast<std::uint32_t>(end - kept) - start;
    return spanning;
  }

  const Lists& lists_;
  Level top_;
  bool is_symmetric_, is_given_;
  Run& run_;
  Buffer<Level> levels_;  ///< For each entry of each list.
  std::array<std::atomic<bool>, kMost + 1> is_used_{};
};

}  // namespace nnclust::detail
