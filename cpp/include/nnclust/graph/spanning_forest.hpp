// The strongest links that keep the mutual-neighbour graph connected: Kruskal's algorithm.
#pragma once

#include <algorithm>
#include <cstring>
#include <mutex>
#include <nnclust/core/disjoint_sets.hpp>
#include <nnclust/core/sort.hpp>
#include <nnclust/graph/weights.hpp>

namespace nnclust::detail {

struct Link {
  Index a, b;
  double weight;
  double distance;
};

/// Links go by bands of weight. Most of a band is already connected by the bands above it, and is
/// dropped in parallel without being sorted.
template <class Result>
class ForestBuilder {
 public:
  ForestBuilder(const Lists& lists, const Weigher& weigh, bool breaks_ties, Run& run)
      : lists_(lists),
        weigh_(weigh),
        breaks_ties_(breaks_ties),
        run_(run),
        sets_(lists.size, run),
        bands_(lists.size * lists.k) {}

  Buffer<Link> build() {
    assign_bands();
    Buffer<Link> forest;
    forest.reserve(lists_.size);
    run_.begin_stage("merging");
    for (int band = kBands; band > 0 && forest.size() + 1 < lists_.size; --band) {
      run_.set_done(kBands - band, kBands);
      if (!is_used_[band]) continue;
      const Buffer<Link> links = in_order(open_links(band));
      for (std::size_t i = 0; i < links.size(); ++i) {
        if (i % kLightGrain == 0) run_.poll();
        if (i + 8 < links.size()) sets_.prefetch(links[i + 8].a);
        if (sets_.find(links[i].a) == sets_.find(links[i].b)) continue;
        sets_.unite(links[i].a, links[i].b);
        forest.push_back(links[i]);
      }
    }
    run_.end_stage();
    return forest;
  }

 private:
  static constexpr int kBands = 48;

  /// Whether two copies both list a third first, which then joins them before their own link could.
  bool meet_earlier(Index a, Index b) const {
    const Index first = lists_[a][0];
    return lists_[b][0] == first && lists_.copies(b) > 0 &&
           lists_.rank(first) < std::min(lists_.rank(a), lists_.rank(b));
  }

  /// Band 0 is no link. A mutual pair belongs to its later vertex.
  void assign_bands() {
    const double top = weigh_.largest();
    const double per_weight = top > 0 ? (kBands - 1) / top : 0;
    for_each_vertex<Result>(
        lists_, run_, "weighing pairs", [&](Index vertex, ListMatcher<Result>& matcher) {
          const std::size_t copies = lists_.copies(vertex);
          std::uint8_t* bands = &bands_[vertex * lists_.k];
          std::fill_n(bands, lists_.k, 0);
          const auto assign = [&](std::size_t at, double weight) {
            const int band =
                1 + static_cast<int>(weight > 0 ? std::min(weight, top) * per_weight : 0);
            bands[at] = static_cast<std::uint8_t>(band);
            if (!is_used_[band].load(std::memory_order_relaxed)) is_used_[band] = true;
          };
          for (std::size_t at = 0; at < copies; ++at) {
            if (at == 0 || !meet_earlier(vertex, lists_[vertex][at])) assign(at, top);
          }
          matcher.for_each_earlier(vertex, copies, [&](std::size_t at, Index other) {
            const auto overlap = matcher.overlap(vertex, other);
            assign(at, weigh_(vertex, other, overlap));
            bands[at] *= static_cast<std::uint8_t>(overlap.is_mutual());
          });
        });
  }

  /// The links of a band whose ends are not yet connected.
  Buffer<Link> open_links(int band) {
    Buffer<Link> links;
    std::mutex mutex;
    const std::size_t k = lists_.k;
    run_.share(lists_.size, 4 * row_grain(k), [&](Run::Ranges& ranges) {
      ListMatcher<Result> matcher(lists_);
      Buffer<Link> found;
      while (const Range range = ranges.next()) {
        const std::uint8_t* end = bands_.data() + range.end * k;
        for (const std::uint8_t* slot = bands_.data() + range.begin * k;; ++slot) {
          slot = static_cast<const std::uint8_t*>(std::memchr(slot, band, end - slot));
          if (slot == nullptr) break;
          const auto vertex = static_cast<Index>((slot - bands_.data()) / k);
          const std::size_t at = (slot - bands_.data()) % k;
          const Index other = lists_[vertex][at];
          if (sets_.find(vertex) == sets_.find(other)) continue;
          const double weight = at < lists_.copies(vertex)
                                    ? weigh_.largest()
                                    : weigh_(vertex, other, matcher.overlap(vertex, other));
          found.push_back({vertex, other, weight,
                           lists_.distances != nullptr ? lists_.distances_of(vertex)[at] : 0});
        }
      }
      const std::lock_guard lock(mutex);
      links.insert(links.end(), found.begin(), found.end());
    });
    return links;
  }

  /// Strongest first, then nearest, then by the tie order of the ends.
  Buffer<Link> in_order(Buffer<Link> links) {
    const auto weaker = [](const Link& x, const Link& y) { return x.weight < y.weight; };
    if (links.empty()) return links;
    const auto [weakest, strongest] = std::minmax_element(links.begin(), links.end(), weaker);
    const std::size_t first_level = weakest->weight == strongest->weight ? 1 : 0;
    const std::size_t levels = breaks_ties_ ? 3 : 1;
    if (first_level == levels) return links;
    if (links.size() > kMaxRows) throw TooLarge("over 2^31 pairs have the same weight; lower k");

    const auto key = [&](Index item, std::size_t level) {
      const Link& link = links[item];
      if (level + first_level == 0) return ~ordered_bits(link.weight);
      if (level + first_level == 1) return ordered_bits(link.distance);
      const auto a = static_cast<std::uint64_t>(lists_.rank(link.a));
      const auto b = static_cast<std::uint64_t>(lists_.rank(link.b));
      return std::min(a, b) << 32 | std::max(a, b);
    };
    const Buffer<Keyed> order = sort_by_keys(links.size(), levels - first_level, key, run_);
    Buffer<Link> sorted(links.size());
    run_.for_each(links.size(), kLightGrain,
                  [&](std::size_t i) { sorted[i] = links[order[i].item]; });
    return sorted;
  }

  const Lists& lists_;
  const Weigher& weigh_;
  bool breaks_ties_;
  Run& run_;
  DisjointSets sets_;
  Buffer<std::uint8_t> bands_;  ///< For each entry of each list.
  std::array<std::atomic<bool>, kBands + 1> is_used_{};
};

/// Strongest first; copies are linked at the largest weight. Unless `breaks_ties`, links of equal
/// weight come in no fixed order.
inline Buffer<Link> spanning_forest(const Lists& lists, const Weigher& weigh, bool breaks_ties,
                                    Run& run) {
  return weigh.with_overlap_type([&](auto empty) {
    return ForestBuilder<decltype(empty)>(lists, weigh, breaks_ties, run).build();
  });
}

}  // namespace nnclust::detail
