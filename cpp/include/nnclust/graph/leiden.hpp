// Traag, Waltman and van Eck (2019): move vertices, refine the communities, coarsen, and repeat.
#pragma once

#include <nnclust/graph/ensemble.hpp>

namespace nnclust::detail {

/// One round of Leiden from `communities`. On the way back up, the vertices of each level move once
/// more (Rotta and Noack 2011), which gains about what a second round would, at less cost.
template <class G>
Grouping improve(const G& graph, Grouping communities, const MoveRules& rules, Run& run) {
  // Coarser levels finish the work, so a level need not converge on the way down.
  constexpr int kPassesDown = 2;
  communities = LocalMoves<G>(graph, std::move(communities), rules, run).settle(kPassesDown);
  const MoveRules inside{rules.resolution, 0, communities.of.data()};
  Grouping pieces = LocalMoves<G>(graph, singletons(graph.size()), inside, run).pair_off();
  // Around a hub, few vertices pair off at each level.
  if (pieces.count > graph.size() - graph.size() / 16)
    pieces = connected_pieces(graph, communities, run);
  if (pieces.count < graph.size()) {
    Grouping of_pieces{Buffer<Index>(pieces.count), communities.count};
    for (std::size_t vertex = 0; vertex < graph.size(); ++vertex)
      of_pieces.of[pieces.of[vertex]] = communities.of[vertex];
    of_pieces = with_coarsened(graph, pieces, run, [&](const auto& coarse) {
      return improve(coarse, std::move(of_pieces), rules, run);
    });
    communities = compose(std::move(pieces), of_pieces);
  }
  return LocalMoves<G>(graph, std::move(communities), rules, run).settle(kSettlingPasses);
}

/// Every community is connected.
inline Grouping find_communities(const FineGraph& graph, double resolution, Run& run) {
  run.begin_stage("finding communities");
  const Grouping found = improve(graph, singletons(graph.size()), {resolution}, run);
  Grouping connected = connected_pieces(graph, found, run);
  run.end_stage();
  return connected;
}

/// As `find_communities`, but steadier, since it starts from the borders that most runs draw.
inline Grouping vote_on_communities(const AffinityGraph& graph, double resolution, Run& run) {
  Louvain seeds = small_communities(graph, resolution, [] {}, run);
  const Ensemble ensemble(seeds.graph, {resolution}, run);
  run.begin_stage("finding communities");
  // An edge that half of the runs cut keeps its weight, so the resolution keeps its meaning.
  CoarseGraph& voted = seeds.graph;
  run.for_each(
      voted.size(), row_grain(kRuns * voted.indices.size() / voted.size()), [&](std::size_t seed) {
        for (auto at = voted.starts[seed]; at < voted.starts[seed + 1]; ++at) {
          const double together = ensemble.together(static_cast<Index>(seed), voted.indices[at]);
          voted.weights[at] = std::llround(2 * together * static_cast<double>(voted.weights[at]));
        }
      });
  const MoveRules rules{resolution};
  Grouping found =
      compose(std::move(seeds.groups), improve(voted, singletons(voted.size()), rules, run));
  found = connected_pieces(graph, improve(graph, std::move(found), rules, run), run);
  run.end_stage();
  return found;
}

}  // namespace nnclust::detail
