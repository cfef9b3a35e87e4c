// Karypis, Han and Kumar (1999): cut the neighbour graph into small parts, then merge those whose
// connection resembles their insides.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <nnclust/cluster/api/by_neighbors.hpp>
#include <nnclust/graph/absorption.hpp>
#include <nnclust/graph/bisection.hpp>
#include <nnclust/graph/core_distances.hpp>
#include <nnclust/graph/partners.hpp>
#include <nnclust/neighbors/weighted.hpp>
#include <vector>

namespace nnclust {
namespace detail {

using Part = PartCutter::Part;

/// A listed neighbour at distance d adds 1 / (1 + d / m), where m is the median of the rows' mean
/// distances; so a mutual pair counts twice. Whole numbers make every sum exact in any order.
inline Graph<std::int64_t> similarity_graph(const NeighborGraph& lists, const Grouping& numbers,
                                            Run& run) {
  constexpr double kResolution = 1 << 14;
  std::vector<double> means;
  for (std::size_t vertex = 0; vertex < lists.size; ++vertex) {
    const std::size_t count = lists.count(vertex);
    if (count > 0) means.push_back(total_distance(lists, vertex) / static_cast<double>(count));
  }
  const double median = means.empty() ? 1 : quantile(std::move(means), 0.5);
  const CoreDistances cores(lists, run);
  const ReverseLists reverse(lists, run);
  const auto edges_of = [&](Index vertex, auto add) {
    const auto link = [&](Index other, double distance) {
      if (!cores.is_cut_off(vertex, other, distance))
        add(other, 1 + static_cast<std::int64_t>(kResolution / (1 + distance / median)));
    };
    for (std::size_t at = 0, count = lists.count(vertex); at < count; ++at)
      link(lists[vertex][at], lists.distance(vertex, at));
    for (const auto* lister = reverse.begin(vertex); lister != reverse.end(vertex); ++lister) {
      if (lister->position != 0)
        link(lister->vertex, lists.distance(lister->vertex, lister->position - 1));
    }
  };
  return contract<std::int64_t>(numbers, edges_of, run);
}

/// Bisects the largest part until all are small enough and there are enough of them.
inline std::vector<Part> cut_into_parts(PartCutter& cutter, std::size_t size, double min_size,
                                        std::size_t n_clusters, Run& run) {
  const auto smaller = [](const Part& a, const Part& b) {
    return a.size() != b.size() ? a.size() < b.size() : a[0] > b[0];
  };
  const double too_large = std::max(2.0, min_size * static_cast<double>(size));
  std::vector<Part> parts;
  std::size_t done = 0;
  const auto add_components = [&](const Part& vertices) {
    for (Part& part : cutter.components(vertices)) {
      done += static_cast<double>(part.size()) < too_large ? part.size() : 0;
      parts.push_back(std::move(part));
      std::push_heap(parts.begin(), parts.end(), smaller);
    }
    run.set_done(std::min(done, size), size);
  };
  run.begin_stage("partitioning");
  Part all(size);
  std::iota(all.begin(), all.end(), 0);
  add_components(all);
  while (static_cast<double>(parts.front().size()) >= too_large || parts.size() < n_clusters) {
    std::pop_heap(parts.begin(), parts.end(), smaller);
    const Part largest = std::move(parts.back());
    parts.pop_back();
    const std::vector<std::uint8_t> sides = cutter.bisect(largest, 0.25).sides;
    std::array<Part, 2> halves;
    for (std::size_t i = 0; i < largest.size(); ++i) halves[sides[i]].push_back(largest[i]);
    for (const Part& half : halves) add_components(half);
  }
  std::sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) { return a[0] < b[0]; });
  run.end_stage();
  return parts;
}

/// Relative interconnectivity times relative closeness to the power alpha.
class ChameleonScore {
 public:
  ChameleonScore(std::vector<Part> parts, PartCutter& cutter, double alpha)
      : parts_(std::move(parts)), insides_(parts_.size()), cutter_(cutter), alpha_(alpha) {}

  double rate(Index a, Index b, const Cut& cut) {
    const Inside x = inside(a);
    const Inside y = inside(b);
    if (x.weight + y.weight == 0) return 1e9 + cut.weight;  // two single points go first
    const double interconnectivity = cut.weight / ((x.weight + y.weight) / 2);
    const auto size_a = static_cast<double>(parts_[a].size());
    const auto size_b = static_cast<double>(parts_[b].size());
    const double mean = (baseline::rounded(size_a * x.mean) + baseline::rounded(size_b * y.mean)) /
                        (size_a + size_b);
    const double closeness = cut.weight / cut.connectivity / mean;
    return std::max(std::log(interconnectivity) + baseline::rounded(alpha_ * std::log(closeness)),
                    -DBL_MAX);
  }

  void merge(Index a, Index b, const Cut& /*cut*/) {
    if (parts_[a].size() < parts_[b].size()) insides_[a] = insides_[b];
    parts_[a].insert(parts_[a].end(), parts_[b].begin(), parts_[b].end());
    Part().swap(parts_[b]);
  }

 private:
  struct Inside {
    double weight = 0;
    double mean = 0;
    std::size_t size = 0;  ///< Of the cluster, when it was bisected.
  };

  /// Of a cluster's own bisection into near halves. That is made anew only when the cluster has
  /// grown by a twentieth, or each stray row that joins would cost a bisection of it all.
  Inside inside(Index cluster) {
    const Part& part = parts_[cluster];
    Inside& known = insides_[cluster];
    if (part.size() >= 2 && 20 * part.size() > 21 * known.size) {
      const PartCutter::Bisection own = cutter_.bisect(part, 0.485);
      known = {own.weight, own.weight / own.edges, part.size()};
    }
    return known;
  }

  std::vector<Part> parts_;
  std::vector<Inside> insides_;
  PartCutter& cutter_;
  double alpha_;
};

inline Index chameleon_k(std::size_t rows) {
  return static_cast<Index>(std::clamp<std::size_t>(rows - 1, 1, 10));
}

/// The vertices are `ranked_by_distances`, so that neither row order nor search order can matter.
inline Labels chameleon_labels(const NeighborGraph& lists, Index n_clusters,
                               const Bisector& bisector, const ChameleonOptions& options,
                               Run& run) {
  check_count(n_clusters, lists.size);
  Grouping groups{Buffer<Index>(lists.ranks.get(), lists.ranks.get() + lists.size), lists.size};
  const Graph<std::int64_t> graph = similarity_graph(lists, groups, run);
  PartCutter cutter(graph, bisector, run);
  std::vector<Part> parts = cut_into_parts(cutter, graph.size(), options.min_size, n_clusters, run);

  Grouping by_part{Buffer<Index>(graph.size()), parts.size()};
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const Index vertex : parts[part]) by_part.of[vertex] = static_cast<Index>(part);
  }
  const auto edges_of = [&](Index vertex, auto add) {
    for (auto at = graph.starts[vertex];
         at < graph.starts[vertex + 1] && graph.indices[at] < vertex; ++at) {
      add(graph.indices[at], Cut{static_cast<double>(graph.weights[at]), 1, 0, 0});
    }
  };
  groups = compose(std::move(groups), by_part);

  ChameleonScore score(std::move(parts), cutter, options.alpha);
  const double least =
      options.absorb * static_cast<double>(lists.rows) / static_cast<double>(n_clusters);
  const CountRule rule{static_cast<std::size_t>(n_clusters), least,
                       std::min(least, static_cast<double>(lists.k + 1))};
  Graph<Cut> cuts = contract<Cut>(by_part, edges_of, run);
  const std::vector<double> rows = sum_by_group(sizes_of(lists), groups);
  run.begin_stage("merging");
  CountedClusters found;
  {
    Agglomeration loop(cuts, score, MergeOrder::strict, run);
    found = merge_while_enough_count(cuts, [&] { return loop.step(); }, rows, rule, run);
  }
  const Grouping clusters =
      absorb_to_count({lists, groups, cuts, rows}, std::move(found), n_clusters, run);
  run.end_stage();
  return relabel(by_row(lists, compose(groups, clusters).of, run));
}

}  // namespace detail

template <class Input>
Labels chameleon(const Input& input, Index n_clusters, const Bisector& bisector,
                 const ChameleonOptions& options) {
  using namespace detail;
  require_at_least("n_clusters", n_clusters, 1);
  if (!bisector) reject("the bisector is empty");
  if (!(options.min_size > 0 && options.min_size <= 1)) {
    reject_option("min_size", options.min_size,
                  " is not a share of the rows; use a number above 0 and at most 1");
  }
  if (!is_finite_and_not_negative(options.alpha))
    reject_option("alpha", options.alpha, " must be finite and not negative");
  if (!(options.absorb >= 0 && options.absorb <= 1))
    reject_option("absorb", options.absorb, " must be from 0 to 1");
  Run run(options);
  const GraphSource source(input, {options.k, chameleon_k}, options, run);
  NeighborGraph graph = source.distinct();
  graph = source.merged(graph, group_copies(graph, 0, run));
  return chameleon_labels(ranked_by_distances(std::move(graph), run), n_clusters, bisector, options,
                          run);
}

}  // namespace nnclust
