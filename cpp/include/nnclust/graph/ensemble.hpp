// Several runs of Louvain on one graph, which differ only in their order of visits. What one run
// finds is partly chance; what most find is not (Poulin and Théberge 2018).
#pragma once

#include <algorithm>
#include <nnclust/core/tuning.hpp>
#include <nnclust/graph/affinity_graph.hpp>
#include <nnclust/graph/local_moves.hpp>
#include <vector>

namespace nnclust::detail {

/// Communities of a graph's vertices by Louvain's method, and the graph of the communities.
struct Louvain {
  Grouping groups;
  CoarseGraph graph;

  /// The first level.
  template <class G>
  Louvain(const G& fine, const MoveRules& rules, int passes, Run& run)
      : groups(LocalMoves(fine, singletons(fine.size()), rules, run).settle(passes)),
        graph(coarsen<std::int64_t>(fine, groups, run)) {}

  /// Adds levels, of one pass each, until one joins few communities.
  void coarsen_further(const MoveRules& rules, Run& run) {
    for (bool has_joined_many = true; has_joined_many;) {
      const Grouping larger = LocalMoves(graph, singletons(graph.size()), rules, run).settle(1);
      has_joined_many = 4 * larger.count < 3 * graph.size();
      groups = compose(std::move(groups), larger);
      graph = coarsen<std::int64_t>(graph, larger, run);
    }
  }
};

/// Seeds for the runs to share, far finer than the communities of `resolution`. No vote can mend
/// their mistakes, so they have only a few rows each, unless there would be too many.
/// `let_go()` is called once the edges are no longer needed.
template <class LetGo>
Louvain small_communities(const AffinityGraph& graph, double resolution, LetGo let_go, Run& run) {
  constexpr int kPasses = 3;  // later ones move few vertices
  const double of_list_size = static_cast<double>(graph.size()) / kMostNeighbors;
  const MoveRules rules{
      std::max(std::min(of_list_size, kSeedResolution), kHighestResolution * resolution)};
  Louvain seeds(graph, rules, kPasses, run);
  let_go();
  if (of_list_size > kSeedResolution) seeds.coarsen_further(rules, run);
  return seeds;
}

class Ensemble {
 public:
  /// The resolutions descend, and at each a run goes on from its communities at the one before.
  Ensemble(const CoarseGraph& graph, const std::vector<double>& resolutions, Run& run)
      : levels_(resolutions.size()),
        ballots_(kRuns * levels_),
        communities_(graph.size() * ballots_) {
    const auto search = [&](std::size_t member) {
      MoveRules rules{resolutions.front()};
      rules.salt = member + 1;
      // Runs of a single pass differ more than thorough ones, so their vote is smoother.
      Louvain found(graph, rules, 1, run);
      for (std::size_t level = 0; level < levels_; ++level) {
        rules.resolution = resolutions[level];
        found.coarsen_further(rules, run);
        for (std::size_t vertex = 0; vertex < graph.size(); ++vertex)
          communities_[vertex * ballots_ + member * levels_ + level] = found.groups.of[vertex];
      }
    };
    run.for_each(kRuns, 1, search, "voting");
  }

  /// The share of the runs and resolutions in which two vertices have one community, with one
  /// vote to spare, so that no edge vanishes.
  double together(Index a, Index b) const {
    const Index *of_a = &communities_[a * ballots_], *of_b = &communities_[b * ballots_];
    std::uint32_t votes = 0;
    for (std::size_t ballot = 0; ballot < ballots_; ++ballot)
      votes += of_a[ballot] == of_b[ballot] ? 1 : 0;
    return (votes + 1) / static_cast<double>(ballots_ + 1);
  }

 private:
  std::size_t levels_, ballots_;
  Buffer<Index> communities_;  ///< By vertex, then run, then resolution.
};

}  // namespace nnclust::detail
