// Ertöz, Steinbach and Kumar (2003): DBSCAN over shared-neighbour links.
#pragma once

#include <algorithm>
#include <atomic>
#include <nnclust/cluster/api/by_neighbors.hpp>
#include <nnclust/cluster/linking.hpp>
#include <nnclust/cluster/thresholds/choice.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/neighbors/source.hpp>
#include <vector>

namespace nnclust {
namespace detail {

/// Copies form a stack that acts as one: it is core if any member is, and takes any member's best
/// link.
class DensityClustering {
 public:
  DensityClustering(const NeighborGraph& lists, const LinkRule& rule, Run& run)
      : lists_(lists),
        eps_(rule.strength),
        min_pts_(rule.min_pts),
        run_(run),
        sets_(lists.size, run),
        is_core_(lists.size) {}

  Labels labels(bool border_points) {
    find_cores();
    for_each_vertex(lists_, run_, "linking", [&](Index vertex, ListMatcher<>& matcher) {
      const auto takes_part = [&](Index other) { return is_core(other); };
      if (is_core(vertex))
        unite_linked(lists_, vertex, eps_, Pairs::mutual, takes_part, matcher, sets_);
    });
    Buffer<Index> names = sets_.names(run_);
    const std::vector<BorderLink> borders =
        border_points ? best_border_links() : std::vector<BorderLink>();
    run_.for_each(lists_.size, kLightGrain, [&](std::size_t vertex) {
      if (is_core(static_cast<Index>(vertex))) return;
      const Index core = borders.empty() ? kNone : borders[stacks_[vertex]].core;
      names[vertex] = core == kNone ? kNone : names[core];
    });
    return relabel(by_row(lists_, names, run_));
  }

 private:
  struct BorderLink {
    Index core = kNone;
    std::uint16_t strength = 0;
    std::uint16_t position = 0;
  };

  bool is_core(Index vertex) const {
    return is_core_[stacks_[vertex]].load(std::memory_order_relaxed);
  }

  /// 0 if it is no link.
  Index link_strength(Index vertex, Index other, ListMatcher<>& matcher) const {
    const Overlap overlap = matcher.overlap(vertex, other);
    return overlap.is_mutual() && overlap.strength() >= eps_.between(lists_, vertex, other)
               ? overlap.strength()
               : 0;
  }

  void find_cores() {
    // A copy is linked to those that it lists even if their lists have no room for it.
    std::vector<std::atomic<Index>> unlisted_copies(lists_.size);
    run_.for_each(lists_.size, row_grain(lists_.k), [&](std::size_t at) {
      const auto vertex = static_cast<Index>(at);
      unite_copies(lists_, vertex, sets_);
      std::for_each(lists_[vertex], lists_[vertex] + lists_.copies(vertex), [&](Index copy) {
        if (unlisted_copies[copy] >= min_pts_) return;
        if (std::count(lists_[copy], lists_[copy] + lists_.k, vertex) == 0) ++unlisted_copies[copy];
      });
    });
    stacks_ = sets_.names(run_);

    for_each_vertex(lists_, run_, "counting links", [&](Index vertex, ListMatcher<>& matcher) {
      const std::size_t copies = lists_.copies(vertex);
      std::int64_t count = std::int64_t{1} + static_cast<Index>(copies) + unlisted_copies[vertex];
      for (std::size_t at = copies; at < lists_.k && count < min_pts_; ++at) {
        const Index other = lists_[vertex][at];
        if (other != kNone) count += link_strength(vertex, other, matcher) > 0 ? 1 : 0;
      }
      if (count >= min_pts_) is_core_[stacks_[vertex]].store(true, std::memory_order_relaxed);
    });
  }

  /// By stack.
  std::vector<BorderLink> best_border_links() {
    std::vector<BorderLink> links(lists_.size);
    for_each_vertex(lists_, run_, nullptr, [&](Index vertex, ListMatcher<>& matcher) {
      for (std::size_t at = 0; at < lists_.k && !is_core(vertex); ++at) {
        const Index other = lists_[vertex][at];
        if (other == kNone || !is_core(other)) continue;
        const Index strength = link_strength(vertex, other, matcher);
        if (strength <= links[vertex].strength) continue;
        links[vertex] = {other, static_cast<std::uint16_t>(strength),
                         static_cast<std::uint16_t>(at)};
      }
    });
    const auto order = [&](const BorderLink& link) {
      return std::tuple(-link.strength, link.position, lists_.rank(link.core));
    };
    for (std::size_t vertex = 0; vertex < lists_.size; ++vertex) {
      BorderLink& best = links[stacks_[vertex]];
      if (links[vertex].core == kNone) continue;
      if (best.core == kNone || order(links[vertex]) < order(best)) best = links[vertex];
    }
    return links;
  }

  const NeighborGraph& lists_;
  Threshold eps_;
  Index min_pts_;
  Run& run_;
  DisjointSets sets_;
  Buffer<Index> stacks_;
  std::vector<std::atomic<bool>> is_core_;  ///< By stack.
};

}  // namespace detail

template <class Input>
SnnDensityClusters snn_density_with_thresholds(const Input& input, std::optional<Index> k,
                                               Threshold eps, std::optional<Index> min_pts,
                                               const SnnDensityOptions& options) {
  using namespace detail;
  check_threshold("eps", eps, k);
  require_at_least("min_pts", min_pts.value_or(1), 1);
  Run run(options);
  const NeighborGraph graph = GraphSource(input, {k}, options, run).with_copies(Output::lists);
  const LinkRule rule = link_rule("eps", graph, eps, min_pts, Pairs::mutual, run);
  return {DensityClustering(graph, rule, run).labels(options.border_points),
          static_cast<Index>(graph.k), rule.strength, rule.min_pts};
}

template <class Input>
Labels snn_density(const Input& input, std::optional<Index> k, Threshold eps,
                   std::optional<Index> min_pts, const SnnDensityOptions& options) {
  return snn_density_with_thresholds(input, k, eps, min_pts, options).labels;
}

}  // namespace nnclust
