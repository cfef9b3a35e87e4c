// Single linkage among the parts of a graph that no edge joins.
#pragma once

#include <algorithm>
#include <nnclust/graph/contraction.hpp>
#include <nnclust/neighbors/graph.hpp>
#include <nnclust/neighbors/vertex_sample.hpp>
#include <tuple>
#include <vector>

namespace nnclust::detail {

/// Between two vertices.
struct Bridge {
  Index a, b;
  double distance;
};

/// Bridges come from the listed neighbours and then, if the data is at hand, from searches among a
/// few rows of each part. So those are gaps between samples, a little wider than the true ones.
class BridgeFinder {
 public:
  BridgeFinder(const NeighborGraph& lists, const Grouping& parts, Run& run)
      : lists_(lists), parts_(parts), run_(run), sets_(parts.count, run) {}

  /// A spanning forest of the parts, shortest first.
  std::vector<Bridge> spanning() && {
    keep_shortest(listed());
    while (lists_.search_among && !is_done() && keep_shortest(sampled(1))) {
    }
    sort(bridges_);
    return std::move(bridges_);
  }

  /// The part of it that the lists alone give.
  std::vector<Bridge> listed_spanning() && {
    keep_shortest(listed());
    return std::move(bridges_);
  }

  /// From each part to the few nearest, shortest first.
  std::vector<Bridge> to_nearest_few() && {
    std::vector<Bridge> found = lists_.search_among ? sampled(8) : listed();
    sort(found);
    return found;
  }

 private:
  bool is_done() const { return bridges_.size() + 1 == parts_.count; }
  Index joined_part(Index vertex) { return sets_.find(parts_.of[vertex]); }

  void sort(std::vector<Bridge>& bridges) const {
    const auto key = [&](const Bridge& bridge) {
      const Index a = lists_.rank(bridge.a);
      const Index b = lists_.rank(bridge.b);
      return std::tuple(bridge.distance, std::min(a, b), std::max(a, b));
    };
    std::sort(bridges.begin(), bridges.end(), [&](const Bridge& x, const Bridge& y) {
      return x.distance != y.distance ? x.distance < y.distance : key(x) < key(y);
    });
  }

  std::vector<Bridge> listed() const {
    std::vector<Bridge> found;
    for (Index vertex = 0; parts_.count > 1 && vertex < static_cast<Index>(lists_.size); ++vertex)
      offer_list(lists_, vertex, [](Index same) { return same; }, found);
    return found;
  }

  template <class VertexOf>
  void offer_list(const Lists& lists, Index entry, VertexOf vertex_of,
                  std::vector<Bridge>& out) const {
    const Index own = vertex_of(entry);
    for (std::size_t at = 0, count = lists.count(entry); at < count; ++at) {
      const Index other = vertex_of(lists[entry][at]);
      if (parts_.of[other] != parts_.of[own])
        out.push_back({own, other, lists.distance(entry, at)});
    }
  }

  /// Returns whether any joined two parts.
  bool keep_shortest(std::vector<Bridge> offered) {
    sort(offered);
    const std::size_t before = bridges_.size();
    for (const Bridge& bridge : offered) {
      if (joined_part(bridge.a) == joined_part(bridge.b)) continue;
      sets_.unite(parts_.of[bridge.a], parts_.of[bridge.b]);
      bridges_.push_back(bridge);
    }
    return bridges_.size() > before;
  }

  /// Lists are longer than the samples of so many `parts`, so each leads out of its own.
  std::vector<Bridge> sampled(std::size_t parts) {
    const Buffer<Index> rows = first_rows(lists_);
    const std::size_t draws =
        std::clamp<std::size_t>(1024 / (parts_.count - bridges_.size()), 1, 32);
    Buffer<Index> sizes(parts_.count, 0), firsts(parts_.count, kNone), taken(parts_.count, 0);
    for (Index vertex = 0; vertex < static_cast<Index>(lists_.size); ++vertex) {
      Index& first = firsts[joined_part(vertex)];
      if (first == kNone || lists_.rank(vertex) < lists_.rank(first)) first = vertex;
      ++sizes[joined_part(vertex)];
    }
    const std::vector<Index> sample = vertices_where(lists_, [&](Index vertex) {
      const Index part = joined_part(vertex);
      return vertex == firsts[part] || is_sampled(lists_, vertex, draws - 1, sizes[part]);
    });
    Buffer<Index> sample_rows;
    for (const Index vertex : sample) {
      sample_rows.push_back(rows[vertex]);
      ++taken[joined_part(vertex)];
    }
    const std::size_t k = parts * *std::max_element(taken.begin(), taken.end()) + 8;
    const Lists found = lists_.search_among(sample_rows, k, run_);
    std::vector<Bridge> offered;
    for (Index entry = 0; entry < static_cast<Index>(found.size); ++entry)
      offer_list(found, entry, [&](Index some) { return sample[found.rank(some)]; }, offered);
    return offered;
  }

  const NeighborGraph& lists_;
  const Grouping& parts_;
  Run& run_;
  DisjointSets sets_;
  std::vector<Bridge> bridges_;
};

}  // namespace nnclust::detail
