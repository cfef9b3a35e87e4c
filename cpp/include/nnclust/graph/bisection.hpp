// Cuts sets of vertices in two, with the caller's graph partitioner.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <nnclust/graph/api.hpp>
#include <nnclust/graph/sparse_graph.hpp>
#include <vector>

namespace nnclust::detail {

class PartCutter {
 public:
  using Part = std::vector<Index>;

  struct Bisection {
    std::vector<std::uint8_t> sides;
    double weight = 0;
    double edges = 0;
  };

  PartCutter(const Graph<std::int64_t>& graph, const Bisector& bisector, Run& run)
      : graph_(graph), bisector_(bisector), run_(run), places_(graph.size(), kNone) {}

  /// Each in breadth-first order, which keeps neighbours close in the partitioner's memory.
  std::vector<Part> components(const Part& part) {
    for (const Index vertex : part) places_[vertex] = 0;
    std::vector<Part> result;
    for (const Index seed : part) {
      if (std::exchange(places_[seed], kNone) == kNone) continue;
      Part& reached = result.emplace_back(1, seed);
      for (std::size_t next = 0; next < reached.size(); ++next) {
        if (next % kLightGrain == 0) run_.poll();
        graph_.for_each_edge(reached[next], [&](Index other, std::int64_t /*weight*/) {
          if (std::exchange(places_[other], kNone) != kNone) reached.push_back(other);
        });
      }
    }
    return result;
  }

  /// The part is connected and has two vertices or more.
  Bisection bisect(const Part& part, double least_share) {
    const Graph<std::int64_t> graph = subgraph(part);
    Bisection result{bisector_(graph, least_share)};
    if (result.sides.size() != part.size()) {
      reject("the bisector returned ", result.sides.size(), " sides for ", part.size(),
             " vertices");
    }
    for (std::uint8_t& side : result.sides) side = side != 0 ? 1 : 0;
    const auto least =
        static_cast<std::size_t>(std::ceil(least_share * static_cast<double>(part.size())));
    balance(graph, std::min(least, part.size() / 2), result.sides);
    for (std::size_t vertex = 0; vertex < graph.size(); ++vertex) {
      graph.for_each_edge(vertex, [&](Index other, std::int64_t weight) {
        if (result.sides[vertex] != 0 || result.sides[other] == 0) return;
        result.weight += static_cast<double>(weight);
        result.edges += 1;
      });
    }
    run_.poll();
    return result;
  }

 private:
  Graph<std::int64_t> subgraph(const Part& part) {
    std::size_t most = 0;
    for (std::size_t i = 0; i < part.size(); ++i) {
      places_[part[i]] = static_cast<Index>(i);
      most += graph_.starts[part[i] + 1] - graph_.starts[part[i]];
    }
    Graph<std::int64_t> result{{0}, Buffer<Index>(most), Buffer<std::int64_t>(most)};
    std::int64_t size = 0;
    for (const Index vertex : part) {
      for (auto at = graph_.starts[vertex]; at < graph_.starts[vertex + 1]; ++at) {
        result.indices[size] = places_[graph_.indices[at]];
        result.weights[size] = graph_.weights[at];
        size += result.indices[size] != kNone ? 1 : 0;
      }
      result.starts.push_back(size);
    }
    result.indices.resize(size);
    result.weights.resize(size);
    for (const Index vertex : part) places_[vertex] = kNone;
    return result;
  }

  /// METIS takes the balance as a wish. This moves the cheapest vertices until it holds.
  static void balance(const Graph<std::int64_t>& graph, std::size_t least,
                      std::vector<std::uint8_t>& sides) {
    const auto ones = static_cast<std::size_t>(std::count(sides.begin(), sides.end(), 1));
    const std::uint8_t small_side = 2 * ones < sides.size() ? 1 : 0;
    const std::size_t small = std::min(ones, sides.size() - ones);
    if (small >= least) return;
    std::vector<std::pair<std::int64_t, std::size_t>> costs;
    for (std::size_t vertex = 0; vertex < sides.size(); ++vertex) {
      if (sides[vertex] == small_side) continue;
      std::int64_t cost = 0;
      graph.for_each_edge(vertex, [&](Index other, std::int64_t weight) {
        cost += sides[other] == small_side ? -weight : weight;
      });
      costs.emplace_back(cost, vertex);
    }
    std::sort(costs.begin(), costs.end());
    for (std::size_t i = 0; i < least - small; ++i) sides[costs[i].second] = small_side;
  }

  const Graph<std::int64_t>& graph_;
  const Bisector& bisector_;
  Run& run_;
  Buffer<Index> places_;  ///< kNone between calls.
};

}  // namespace nnclust::detail
