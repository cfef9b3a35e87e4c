// Clusters from auto_cluster's tree: unaided, or to a count.
#pragma once

#include <algorithm>
#include <nnclust/cluster/auto/tree.hpp>
#include <nnclust/graph/absorption.hpp>
#include <vector>

namespace nnclust::detail {

struct TreeCut {
  Grouping clusters;      ///< Of the vertices.
  std::size_t steps = 0;  ///< The merges that it began with.
};

/// Seeds straddle borders a little, so each vertex moves to the cluster that it is most tied to.
/// None shrinks below `least_rows`, or the smallest group. `within` is as in `MoveRules`.
inline Grouping move_borders(const AffinityGraph& graph, Grouping clusters, Index least_rows,
                             const Index* within, Run& run) {
  const MoveRules rules{0, std::max<Index>(least_rows, kSmallestGroup), within};
  return LocalMoves(graph, std::move(clusters), rules, run).settle(kSettlingPasses);
}

class TreeCutter {
 public:
  TreeCutter(const ClusterTree& tree, const NeighborGraph& lists, Run& run)
      : tree_(tree),
        run_(run),
        rows_(sum_by_group(tree.graph.rows, tree.seeds)),
        seeds_{lists, tree.seeds, tree.cuts, rows_} {}

  /// Clusters of fewer than `least_rows` join a neighbour.
  TreeCut unaided(Index least_rows) const {
    CountedClusters found = gathered(tree_.unaided, least_rows);
    const std::size_t counted = found.counted();
    if (counted == 0) return {{Buffer<Index>(tree_.graph.size(), 0), 1}, tree_.unaided};
    return finish(std::move(found), counted, least_rows);
  }

  /// Nothing if neither the tree nor its small clusters together give so many of `least_rows`.
  std::optional<TreeCut> to_count(std::size_t n_clusters, Index least_rows) const {
    const double least = least_rows;
    const double all_rows = std::accumulate(rows_.begin(), rows_.end(), 0.0);
    const double large = std::max(least, kLeastShare * all_rows / static_cast<double>(n_clusters));
    // A small cluster, however far off, gives way to larger ones; but none is split for that.
    CountedClusters found = merged({n_clusters, large, large});
    if (found.are_enough && found.steps >= tree_.unaided)
      return finish(std::move(found), n_clusters, least_rows);
    for (const double unlinked :
         {std::max(least, std::min<double>(large, kSmallestGroup)), least}) {
      found = merged({n_clusters, least, unlinked});
      if (found.are_enough) return finish(std::move(found), n_clusters, least_rows);
    }
    for (const std::size_t steps : {tree_.unaided, std::size_t{0}}) {
      found = gathered(steps, least_rows);
      if (found.counted() >= n_clusters) return finish(std::move(found), n_clusters, least_rows);
    }
    return std::nullopt;
  }

 private:
  CountedClusters merged(const CountRule& rule) const {
    const std::vector<Merge>& merges = tree_.dendrogram.merges;
    auto next = merges.begin();
    const auto next_merge = [&] {
      return next == merges.end() ? std::nullopt : std::optional(*next++);
    };
    return merge_while_enough_count(tree_.cuts, next_merge, rows_, rule, run_);
  }

  /// The clusters after `steps` merges, once those of fewer than `least_rows` have joined others.
  CountedClusters gathered(std::size_t steps, Index least_rows) const {
    CountedClusters found{tree_.dendrogram.after(steps), {}, steps};
    for (const double rows : sum_by_group(rows_, found.clusters))
      found.counts.push_back(rows >= least_rows);
    if (found.counted() == found.clusters.count) return found;
    return Absorption(seeds_, std::move(found), least_rows, run_).gather();
  }

  TreeCut finish(CountedClusters found, std::size_t n_clusters, Index least_rows) const {
    const std::size_t steps = found.steps;
    Grouping clusters =
        compose(tree_.seeds, absorb_to_count(seeds_, std::move(found), n_clusters, run_));
    return {move_borders(tree_.graph, std::move(clusters), least_rows, nullptr, run_), steps};
  }

  const ClusterTree& tree_;
  Run& run_;
  std::vector<double> rows_;  ///< Of the seeds.
  LinkedGroups seeds_;
};

}  // namespace nnclust::detail
