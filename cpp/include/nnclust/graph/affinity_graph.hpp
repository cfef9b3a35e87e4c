// The affinities as a symmetric graph, which `LocalMoves` and `coarsen` read as they do a
// `WeightedGraph`.
#pragma once

#include <nnclust/graph/affinity.hpp>

namespace nnclust::detail {

/// A vertex's edges are those of its own list, which stay where they are, and those of the vertices
/// that list it one way. A copy of them all would set the peak of memory.
class AffinityGraph : public Affinities {
 public:
  using Weight = std::uint32_t;

  Buffer<std::int64_t> volumes;  ///< These three are as in `WeightedGraph`.
  Buffer<std::uint64_t> keys;
  Buffer<Index> rows;

  /// Once it is made, the lists' distances are no longer needed. `link_listers` must follow.
  AffinityGraph(const NeighborGraph& lists, const double* radii, Run& run)
      : Affinities(lists, radii, run), keys(vertex_keys(lists, run)), rows(sizes_of(lists)) {}

  /// Whole, and with no radii.
  static AffinityGraph of(const NeighborGraph& lists, Run& run) {
    AffinityGraph graph(lists, nullptr, run);
    graph.link_listers(run);
    return graph;
  }

  void link_listers(Run& run) {
    listers_.starts.resize(size() + 1);
    listers_.starts[0] = 0;
    for (std::size_t vertex = 0; vertex < size(); ++vertex)
      listers_.starts[vertex + 1] = listers_.starts[vertex] + lister_count(vertex);
    listers_.indices.resize(listers_.starts.back());
    listers_.weights.resize(listers_.starts.back());
    std::vector<std::atomic<Index>> placed(size());
    volumes.resize(size());
    run.for_each(size(), row_grain(mean_degree()), [&](std::size_t at) {
      const auto vertex = static_cast<Index>(at);
      std::int64_t volume = 0;
      for_each_listed(vertex, [&](Index other, Affinity affinity) {
        const Weight weight = normalised(vertex, other, affinity);
        volume += weight;
        if (affinity.is_mutual) return;
        const auto place =
            listers_.starts[other] + placed[other].fetch_add(1, std::memory_order_relaxed);
        listers_.indices[place] = vertex;
        listers_.weights[place] = weight;
      });
      volumes[vertex] = volume;
    });
    run.for_each(size(), kLightGrain, [&](std::size_t vertex) {
      listers_.for_each_edge(vertex, [&](Index /*other*/, Weight own) { volumes[vertex] += own; });
    });
  }

  /// Frees them for a while; they are quickly made again.
  void unlink_listers() { listers_ = {}; }

  std::size_t mean_degree() const { return k() + listers_.indices.size() / size(); }

  /// Calls `visit(other, weight)`.
  template <class Visit>
  void for_each_edge(std::size_t at, Visit visit) const {
    const auto vertex = static_cast<Index>(at);
    for_each_listed(vertex, [&](Index other, Affinity affinity) {
      visit(other, normalised(vertex, other, affinity));
    });
    listers_.for_each_edge(vertex, visit);
  }

  void prefetch_edges(std::size_t vertex) const {
    prefetch_listed(vertex);
    listers_.prefetch_edges(vertex);
  }

 private:
  Graph<Weight> listers_;
};

}  // namespace nnclust::detail
