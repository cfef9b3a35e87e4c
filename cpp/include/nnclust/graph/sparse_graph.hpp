// Builds a weighted graph in parallel.
#pragma once

#include <algorithm>
#include <nnclust/core/graph.hpp>
#include <nnclust/core/run.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

template <class W>
struct Edges {
  Buffer<Index> indices;
  Buffer<W> weights;

  std::size_t size() const { return indices.size(); }
  void add(Index index, W weight) {
    indices.push_back(index);
    weights.push_back(weight);
  }
};

/// `make_filler()` gives each thread a function `fill(item, edges)`, which appends the edges of
/// vertex `vertex_of(item)`. Items go in whichever order is kindest to the cache.
template <class W, class VertexOf, class MakeFiller>
Graph<W> build_graph(std::size_t size, std::size_t grain, VertexOf vertex_of,
                     MakeFiller make_filler, Run& run, const char* stage = nullptr) {
  Graph<W> graph;
  graph.starts.resize(size + 1);
  graph.starts[0] = 0;
  std::vector<Edges<W>> batches(divide_up(size, grain));
  const auto worker = [&](Run::Ranges& ranges) {
    auto fill = make_filler();
    Edges<W> edges;
    while (const Range range = ranges.next()) {
      edges.indices.clear();
      edges.weights.clear();
      for (std::size_t item = range.begin; item < range.end; ++item) {
        const std::size_t before = edges.size();
        fill(static_cast<Index>(item), edges);
        graph.starts[vertex_of(item) + 1] = static_cast<std::int64_t>(edges.size() - before);
      }
      batches[range.begin / grain] = edges;
    }
  };
  run.share(size, grain, worker, stage);

  std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());
  graph.indices.resize(graph.starts.back());
  graph.weights.resize(graph.starts.back());
  const auto move_batch = [&](std::size_t batch) {
    const Edges<W> edges = std::move(batches[batch]);
    for (std::size_t item = batch * grain, at = 0; item < std::min(size, (batch + 1) * grain);
         ++item) {
      const std::int64_t start = graph.starts[vertex_of(item)];
      const std::int64_t count = graph.starts[vertex_of(item) + 1] - start;
      std::copy_n(edges.indices.data() + at, count, graph.indices.data() + start);
      std::copy_n(edges.weights.data() + at, count, graph.weights.data() + start);
      at += count;
    }
  };
  // A large graph moves in parts, so that it is never held twice.
  constexpr std::size_t kBytesInAPart = std::size_t{32} << 20;
  const std::size_t bytes = graph.indices.size() * (sizeof(Index) + sizeof(W));
  const std::size_t parts = std::min<std::size_t>(1 + bytes / kBytesInAPart, 8);
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t first = part * batches.size() / parts;
    run.for_each((part + 1) * batches.size() / parts - first, 1,
                 [&](std::size_t batch) { move_batch(first + batch); });
    return_freed_memory(bytes / parts);
  }
  return graph;
}

}  // namespace nnclust::detail
