// The graph that `leiden` and `auto_cluster` work on. docs/auto-cluster.md gives its weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/graph/core_distances.hpp>
#include <nnclust/graph/weighted_graph.hpp>
#include <nnclust/graph/weights.hpp>
#include <nnclust/neighbors/graph.hpp>
#include <nnclust/neighbors/vertex_sample.hpp>
#include <vector>

namespace nnclust::detail {

/// About the sum of the normalised weights at a vertex.
inline constexpr double kRowVolume = 1 << 20;

/// One over the root of each position in a list, then 0 for a row that is not in it.
inline std::vector<double> position_weights(std::size_t k) {
  std::vector<double> weights(k + 1, 0);
  for (std::size_t at = 0; at < k; ++at) weights[at] = 1 / std::sqrt(static_cast<double>(at + 1));
  return weights;
}

/// Of a listed pair, from both of its lists.
struct Affinity {
  std::uint32_t weight
      : 16;  ///< The connectivity times the squared Jaccard overlap; 0 for no edge.
  std::uint32_t connectivity
      : 14;  ///< Less for later positions, across a gap, and for unlike radii.
  std::uint32_t is_mutual : 1;
  std::uint32_t is_close : 1;  ///< Each has the other in the first kCloseShare of its list.
};

class Affinities {
 public:
  /// If `radii` is not null, pairs of unlike radius weigh less.
  Affinities(const NeighborGraph& lists, const double* radii, Run& run)
      : lists_(lists),
        entries_(lists.size * lists.k),
        lister_counts_(lists.size),
        scales_(lists.size) {
    lists_.distances = nullptr;
    weigh_pairs(lists, radii, run);
    sum_degrees(run);
  }

  std::size_t size() const { return lists_.size; }

  /// Calls `visit(other, affinity)` for each edge in the vertex's own list.
  template <class Visit>
  void for_each_listed(Index vertex, Visit visit) const {
    const Index* list = lists_[vertex];
    const Affinity* entries = &entries_[vertex * lists_.k];
    for (std::size_t at = 0, k = lists_.k; at < k; ++at) {
      if (entries[at].weight != 0) visit(list[at], entries[at]);
    }
  }

  /// The weight over the roots of both degrees, so that hubs do not draw everything in.
  std::uint32_t normalised(Index a, Index b, Affinity affinity) const {
    return 1 + static_cast<std::uint32_t>(scales_[a] * scales_[b] *
                                          static_cast<float>(affinity.weight));
  }

 protected:
  std::size_t k() const { return lists_.k; }

  /// Of the edges that list the vertex one way.
  Index lister_count(std::size_t vertex) const { return lister_counts_[vertex]; }

  void prefetch_listed(std::size_t vertex) const {
    prefetch(lists_[vertex], k() * sizeof(Index));
    prefetch(&entries_[vertex * k()], k() * sizeof(Affinity));
  }

 private:
  static constexpr double kWeightUnit = 1 << 14;
  static constexpr double kConnectivityUnit = 1 << 12;

  struct Degree {
    std::atomic<std::int64_t> listers, weight;
  };

  void weigh_pairs(const NeighborGraph& lists, const double* radii, Run& run) {
    const std::size_t k = lists.k;
    const std::size_t close =
        static_cast<std::size_t>(std::ceil(kCloseShare * static_cast<double>(k)));
    const Weigher jaccard(lists, Weight::jaccard, run);
    const std::vector<double> by_position = position_weights(k);
    const CoreDistances cores(lists, run);

    // `back` is the vertex's position in the other's list, or k.
    const auto weigh = [&](Index vertex, std::size_t at, std::size_t back, Overlap overlap) {
      const Index other = lists[vertex][at];
      // Given distances may be asymmetric, so a mutual pair goes by its earlier position.
      const bool by_other = back < at || (back == at && lists.rank(other) < lists.rank(vertex));
      const double distance = lists.distance(by_other ? other : vertex, std::min(at, back));
      const double gap = cores.is_cut_off(vertex, other, distance)
                             ? 0
                             : across_gap(cores.of_pair(vertex, other), distance,
                                          std::min(at, back), lists.are_squared);
      double connectivity = (by_position[at] + by_position[back]) * gap;
      if (radii != nullptr) {
        const double ratio =
            std::min(radii[vertex], radii[other]) / std::max(radii[vertex], radii[other]);
        connectivity *= ratio <= 1 ? ratio * ratio : 0;
      }
      const double shared = jaccard(vertex, other, overlap);
      const auto weight =
          1 + static_cast<std::uint32_t>(kWeightUnit * connectivity * shared * shared);
      return Affinity{gap < kWidestGap ? 0 : weight,
                      1 + static_cast<std::uint32_t>(kConnectivityUnit * connectivity), back < k,
                      std::max(at, back) < close};
    };

    // A mutual pair is weighed by its later vertex, for both. What is then left is not mutual.
    run.for_each(lists.size, row_grain(k),
                 [&](std::size_t vertex) { std::fill_n(&entries_[vertex * k], k, Affinity{}); });
    for_each_vertex(lists, run, "weighing pairs", [&](Index vertex, ListMatcher<>& matcher) {
      matcher.for_each_earlier(vertex, 0, [&](std::size_t at, Index other) {
        const std::size_t back = lists.position(other, vertex);
        const Affinity affinity = weigh(vertex, at, back, matcher.overlap(vertex, other));
        entries_[vertex * k + at] = affinity;
        if (back < k) entries_[other * k + back] = affinity;
      });
    });
    for_each_vertex(lists, run, nullptr, [&](Index vertex, ListMatcher<>& matcher) {
      for (std::size_t at = 0, count = lists.count(vertex); at < count; ++at) {
        Affinity& entry = entries_[vertex * k + at];
        if (entry.connectivity == 0)
          entry = weigh(vertex, at, k, matcher.overlap(vertex, lists[vertex][at]));
      }
    });
  }

  /// 1, unless a neighbour is farther than even a line of points would put it at its position.
  static double across_gap(double core, double distance, std::size_t at, bool is_squared) {
    const double ratio = core < distance ? core / distance : 1;
    const double share =
        std::min(1.0, static_cast<double>(at + 1) * ratio * (is_squared ? 1 : ratio));
    return share * share;
  }

  void sum_degrees(Run& run) {
    constexpr auto kRelaxed = std::memory_order_relaxed;
    Buffer<Degree> degrees(lists_.size);
    run.for_each(lists_.size, row_grain(lists_.k), [&](std::size_t vertex) {
      std::int64_t weight = 0;
      for_each_listed(static_cast<Index>(vertex),
                      [&](Index /*other*/, Affinity affinity) { weight += affinity.weight; });
      degrees[vertex].listers.store(0, kRelaxed);
      degrees[vertex].weight.store(weight, kRelaxed);
    });
    run.for_each(lists_.size, row_grain(lists_.k), [&](std::size_t vertex) {
      for_each_listed(static_cast<Index>(vertex), [&](Index other, Affinity affinity) {
        if (affinity.is_mutual) return;
        degrees[other].listers.fetch_add(1, kRelaxed);
        degrees[other].weight.fetch_add(affinity.weight, kRelaxed);
      });
    });
    run.for_each(lists_.size, kLightGrain, [&](std::size_t vertex) {
      const auto degree = static_cast<double>(degrees[vertex].weight.load(kRelaxed));
      lister_counts_[vertex] = static_cast<Index>(degrees[vertex].listers.load(kRelaxed));
      scales_[vertex] = static_cast<float>(std::sqrt(kRowVolume / std::max(degree, 1.0)));
    });
  }

  Lists lists_;
  Buffer<Affinity> entries_;  ///< For each entry of each list.
  Buffer<Index> lister_counts_;
  Buffer<float> scales_;
};

}  // namespace nnclust::detail
