// The local scale against which a gap is measured, and the gaps that cut off a stack of copies.
#pragma once

#include <algorithm>
#include <nnclust/core/tuning.hpp>
#include <nnclust/neighbors/graph.hpp>
#include <vector>

namespace nnclust::detail {

/// How far each vertex must look to find the smallest group.
class CoreDistances {
 public:
  CoreDistances(const NeighborGraph& lists, Run& run)
      : cores_(lists.size), stack_gap_(lists.are_squared ? kStackGap * kStackGap : kStackGap) {
    run.for_each(lists.size, kLightGrain, [&](std::size_t vertex) {
      const std::size_t count = std::min(lists.count(vertex), kSmallestGroup - 1);
      cores_[vertex] = count == 0 ? kInfinity : lists.distance(vertex, count - 1);
    });
    if (lists.weights != nullptr) find_stacks(lists, run);
  }

  double of_pair(Index a, Index b) const { return std::max(cores_[a], cores_[b]); }

  bool is_cut_off(Index a, Index b, double distance) const {
    return !is_stacked_.empty() && (is_stacked_[a] | is_stacked_[b]) != 0 &&
           distance > of_pair(a, b) * stack_gap_;
  }

 private:
  /// A stack outweighs the usual vertex around it by the smallest group. Marks the stacks and the
  /// vertices next to them, whose cores become those of their surroundings.
  void find_stacks(const NeighborGraph& lists, Run& run) {
    is_stacked_.assign(lists.size, 0);
    const Buffer<double> own_cores = cores_;
    const auto visit = [&](std::size_t vertex, std::vector<double>& values) {
      const Index* list = lists[vertex];
      const std::size_t count = lists.count(vertex);
      const auto median_of = [&](auto value_of) {
        values.resize(count);
        std::transform(list, list + count, values.begin(), value_of);
        std::nth_element(values.data(), &values[count / 2], values.data() + count);
        return values[count / 2];
      };
      Index heaviest = lists.weight(vertex);
      double distance = 0;
      for (std::size_t at = 0; at < std::min(count, kSmallestGroup - 2); ++at) {
        if (lists.weight(list[at]) <= heaviest) continue;
        heaviest = lists.weight(list[at]);
        distance = lists.distance(vertex, at);
      }
      const double share = heaviest / static_cast<double>(kSmallestGroup);
      if (count == 0 || share < 1 ||
          share < median_of([&](Index other) { return lists.weight(other); }))
        return;
      is_stacked_[vertex] = 1;
      cores_[vertex] =
          std::min(cores_[vertex],
                   std::max(distance, median_of([&](Index other) { return own_cores[other]; })));
    };
    run.for_each_with(lists.size, row_grain(lists.k), [] { return std::vector<double>(); }, visit);
  }

  Buffer<double> cores_;
  Buffer<std::uint8_t> is_stacked_;
  double stack_gap_;
};

}  // namespace nnclust::detail
