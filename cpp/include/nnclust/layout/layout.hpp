// A map of the rows in two dimensions. docs/seeing.md explains the method.
#pragma once

#include <nnclust/graph/affinity_graph.hpp>
#include <nnclust/layout/start.hpp>
#include <nnclust/neighbors/weighted.hpp>
#include <tuple>
#include <vector>

namespace nnclust {
namespace detail {

/// Each vertex joins the neighbour that it has most weight with, for that one's rows.
template <class G>
Grouping along_heaviest_edges(const G& graph, Run& run) {
  DisjointSets sets(graph.size(), run);
  run.for_each(graph.size(), row_grain(graph.mean_degree()), [&](std::size_t at) {
    const auto vertex = static_cast<Index>(at);
    std::tuple<double, std::uint64_t, Index> best{0, 0, vertex};
    graph.for_each_edge(vertex, [&](Index other, std::int64_t weight) {
      best = std::max(best,
                      {static_cast<double>(weight) / graph.rows[other], graph.keys[other], other});
    });
    sets.unite(vertex, std::get<2>(best));
  });
  return number_by_appearance(sets.names(run));
}

/// Small groups of vertices find their places first, which leaves the vertices few steps to take.
class LayoutMaker {
 public:
  LayoutMaker(const NeighborGraph& lists, Run& run)
      : lists_(lists),
        run_(run),
        graph_(AffinityGraph::of(lists, run)),
        spread_(0.6F * std::sqrt(std::sqrt(static_cast<float>(lists.size)))) {
    const auto key = [&](Index vertex, std::size_t /*level*/) { return graph_.keys[vertex]; };
    for (const Keyed& entry : sort_by_keys(lists.size, 1, key, run))
      shuffled_.push_back(entry.item);
    // A vertex is pushed about as hard as it is pulled, and one with no edges is pushed too.
    const std::int64_t mean =
        1 + std::accumulate(graph_.volumes.begin(), graph_.volumes.end(), std::int64_t{0}) /
                static_cast<std::int64_t>(lists.size);
    for (const std::int64_t volume : graph_.volumes)
      charges_.push_back(1.5 * static_cast<double>(volume + mean));
  }

  /// Of the vertices.
  Buffer<Point> places() const {
    run_.begin_stage("laying out");
    const Grouping groups = small_groups();
    const Buffer<Point> of_groups = places_of(groups);
    Buffer<Point> start(lists_.size);
    for (std::size_t vertex = 0; vertex < lists_.size; ++vertex)
      start[vertex] = jittered(of_groups[groups.of[vertex]], graph_.keys[vertex]);
    // Small data can afford the steps that untangle it.
    const std::size_t steps = std::clamp<std::size_t>(2'000'000 / lists_.size, 40, 300);
    Buffer<Point> result =
        ForceLayout(graph_, start, charges_, shuffled_, kReach * spread_, run_).settle(steps, 0.7F);
    run_.end_stage();
    return result;
  }

 private:
  static constexpr std::size_t kPivots =
      64;                              ///< With 32, the gaps between classes vary twice as much.
  static constexpr float kReach = 24;  ///< In spreads.

  static Point jittered(Point point, std::uint64_t key) {
    const auto offset = [](std::uint64_t bits) {
      return (static_cast<float>(bits & 0xFFFF) - 0x8000) * 0x1p-18F;
    };
    return {point.x + offset(key), point.y + offset(key >> 16)};
  }

  /// Of about a dozen vertices, and numbered in the shuffled order, which the rows' order cannot
  /// change.
  Grouping small_groups() const {
    const Grouping small = along_heaviest_edges(graph_, run_);
    const Grouping groups =
        compose(small, along_heaviest_edges(coarsen<std::int64_t>(graph_, small, run_), run_));
    Grouping numbers{Buffer<Index>(groups.count, kNone), 0};
    for (const Index vertex : shuffled_) {
      Index& own = numbers.of[groups.of[vertex]];
      if (own == kNone) own = static_cast<Index>(numbers.count++);
    }
    return compose(groups, numbers);
  }

  Buffer<Point> places_of(const Grouping& groups) const {
    const CoarseGraph coarse = coarsen<std::int64_t>(graph_, groups, run_);
    Buffer<Index> drawn = compose({shuffled_, lists_.size}, groups).of;
    const Buffer<Index> pivots(drawn.data(), drawn.data() + std::min(kPivots, drawn.size()));
    Buffer<Point> start = place_by_paths(GroupPaths(lists_, groups, coarse, run_), pivots, run_);
    for (std::size_t group = 0; group < groups.count; ++group) {
      const Point scaled{baseline::rounded(start[group].x * spread_),
                         baseline::rounded(start[group].y * spread_)};
      start[group] = jittered(scaled, scramble(coarse.keys[group]));
    }
    // Long steps untangle many groups, but would only shuffle a few.
    const float rate = std::min(0.03F * spread_ * spread_, 3.0F);
    return ForceLayout(coarse, start, sum_by_group(charges_, groups), std::move(drawn),
                       kReach * spread_, run_)
        .settle(150, rate);
  }

  const NeighborGraph& lists_;
  Run& run_;
  AffinityGraph graph_;
  float spread_;  ///< Of the start.
  Buffer<Index> shuffled_;
  std::vector<double> charges_;
};

inline Index layout_k(std::size_t rows) { return std::min<Index>(affinity_k(rows), 10); }

inline std::vector<Point> layout_of(const NeighborGraph& graph, Run& run) {
  const Buffer<Point> places = LayoutMaker(graph, run).places();
  std::vector<Point> points(graph.rows);
  for (std::size_t row = 0; row < graph.rows; ++row) points[row] = places[graph.vertex(row)];
  return points;
}

}  // namespace detail

template <class Input>
std::vector<Point> layout(const Input& input, const SearchOptions& common) {
  const WeightedOptions options = detail::approximate_by_default(common);
  detail::Run run(options);
  detail::GraphSource source(input, {{}, detail::layout_k}, options, run);
  return detail::layout_of(detail::weighted_graph(source, {}, run), run);
}

}  // namespace nnclust
