// The label table: disjoint sets that many threads may unite at once.
#pragma once

#include <atomic>
#include <nnclust/core/bits.hpp>
#include <nnclust/core/memory.hpp>
#include <nnclust/core/run.hpp>
#include <utility>

namespace nnclust::detail {

/// A set is named by its lowest member, so the names do not depend on the order of the unions.
class DisjointSets {
 public:
  DisjointSets(std::size_t count, Run& run) : parents_(count) {
    run.for_each(count, 4 * kLightGrain, [&](std::size_t i) {
      parents_[i].store(static_cast<Index>(i), std::memory_order_relaxed);
    });
  }

  /// One step towards the set's name: a cheap test that often shows two members are together.
  Index parent(Index member) const { return parents_[member].load(std::memory_order_relaxed); }

  void prefetch(Index member) const { detail::prefetch(&parents_[member]); }

  Index find(Index member) {
    for (Index above = parent(member); above != member; above = parent(member)) {
      const Index higher = parent(above);
      if (higher == above) return above;
      parents_[member].store(higher, std::memory_order_relaxed);
      member = higher;
    }
    return member;
  }

  /// Returns the name of the united set.
  Index unite(Index a, Index b) {
    while (true) {
      a = find(a);
      b = find(b);
      if (a == b) return a;
      if (a > b) std::swap(a, b);
      Index expected = b;
      if (parents_[b].compare_exchange_strong(expected, a, std::memory_order_relaxed)) return a;
    }
  }

  /// The name of each member's set.
  Buffer<Index> names(Run& run) {
    Buffer<Index> result(parents_.size());
    run.for_each(result.size(), 4 * kLightGrain,
                 [&](std::size_t i) { result[i] = find(static_cast<Index>(i)); });
    return result;
  }

 private:
  Buffer<std::atomic<Index>> parents_;
};

}  // namespace nnclust::detail
