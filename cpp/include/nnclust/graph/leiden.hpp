// Traag, Waltman and van Eck (2019): move vertices, refine the communities, coarsen, and repeat.
#pragma once

#include <nnclust/graph/local_moves.hpp>

namespace nnclust::detail {

/// One round of Leiden from `communities`. On the way back up, the vertices of each level move once
/// more (Rotta and Noack 2011), which gains about what a second round would, at less cost.
template <class W>
Grouping improve(const WeightedGraph<W>& graph, Grouping communities, const MoveRules& rules,
                 Run& run) {
  // Coarser levels finish the work, so a level need not converge on the way down.
  constexpr int kPassesDown = 2;
  constexpr int kPassesUp = 20;
  communities = LocalMoves<W>(graph, std::move(communities), rules, run).settle(kPassesDown);
  const MoveRules inside{rules.resolution, 0, communities.of.data()};
  Grouping pieces = LocalMoves<W>(graph, singletons(graph.size()), inside, run).pair_off();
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
  return LocalMoves<W>(graph, std::move(communities), rules, run).settle(kPassesUp);
}

/// Every community is connected.
inline Grouping find_communities(const FineGraph& graph, double resolution, Run& run) {
  run.begin_stage("finding communities");
  const Grouping found = improve(graph, singletons(graph.size()), {resolution}, run);
  Grouping connected = connected_pieces(graph, found, run);
  run.end_stage();
  return connected;
}

}  // namespace nnclust::detail
