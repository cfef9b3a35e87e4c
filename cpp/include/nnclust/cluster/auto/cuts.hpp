// Clusters from auto_cluster's tree: unaided, to a count, and at several levels.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/cluster/auto/tree.hpp>
#include <nnclust/graph/absorption.hpp>
#include <vector>

namespace nnclust::detail {

class TreeCutter {
 public:
  TreeCutter(const ClusterTree& tree, const NeighborGraph& lists, Run& run)
      : tree_(tree),
        lists_(lists),
        run_(run),
        flows_(tree.dendrogram, tree.cuts, tree.volumes),
        rows_(sum_by_group(tree.graph.rows, tree.seeds)),
        seeds_{lists, tree.seeds, tree.cuts, rows_} {}

  /// Clusters of fewer than `least_rows` join a neighbour.
  Grouping unaided(Index least_rows) const {
    CountedClusters found = gathered(tree_.unaided, least_rows);
    const std::size_t counted = found.counted();
    if (counted == 0) return {Buffer<Index>(lists_.size, 0), 1};
    return finish(std::move(found), counted, least_rows);
  }

  /// Nothing if neither the tree nor its small clusters together give so many of `least_rows`.
  std::optional<Grouping> to_count(std::size_t n_clusters, Index least_rows) const {
    const double quarter_share =
        std::accumulate(rows_.begin(), rows_.end(), 0.0) / static_cast<double>(4 * n_clusters);
    const double least =
        std::max<double>(least_rows, std::min<double>(quarter_share, kSmallestGroup));
    const std::vector<Merge>& merges = tree_.dendrogram.merges;
    for (const double unlinked : {least, static_cast<double>(least_rows)}) {
      auto next = merges.begin();
      const auto next_merge = [&] {
        return next == merges.end() ? std::nullopt : std::optional(*next++);
      };
      const CountRule rule{n_clusters, static_cast<double>(least_rows), unlinked};
      CountedClusters found = merge_while_enough_count(tree_.cuts, next_merge, rows_, rule, run_);
      if (found.are_enough) return finish(std::move(found), n_clusters, least_rows);
    }
    for (const std::size_t steps : {tree_.unaided, std::size_t{0}}) {
      CountedClusters found = gathered(steps, least_rows);
      if (found.counted() >= n_clusters) return finish(std::move(found), n_clusters, least_rows);
    }
    return std::nullopt;
  }

  /// Nested, coarse to fine, with `middle`, the unaided clusters, among them. Their numbers grow by
  /// half from one to the next.
  std::vector<Grouping> levels(const Grouping& middle) const {
    constexpr std::size_t kMostLevels = 8;
    constexpr std::size_t kMostCoarser = 3;
    std::vector<Grouping> levels = coarser_than(middle, kMostCoarser);
    levels.push_back(middle);
    std::size_t count = middle.count;
    while (levels.size() < kMostLevels && count < tree_.seeds.count) {
      count = std::min(tree_.seeds.count, divide_up(3 * count, 2));
      Grouping finer = split(levels.back(), tree_.seeds.count - count);
      if (finer.count > levels.back().count) levels.push_back(std::move(finer));
    }
    return levels;
  }

 private:
  /// Refining at the next merge's own resolution would leave the clusters about to merge in the
  /// balance, and their border free to drift.
  static constexpr double kResolutionShare = 0.7;

  /// The clusters after `steps` merges, once those of fewer than `least_rows` have joined others.
  CountedClusters gathered(std::size_t steps, Index least_rows) const {
    CountedClusters found{tree_.dendrogram.after(steps), {}, steps};
    for (const double rows : sum_by_group(rows_, found.clusters))
      found.counts.push_back(rows >= least_rows);
    if (found.counted() == found.clusters.count) return found;
    return Absorption(seeds_, std::move(found), least_rows, run_).gather();
  }

  /// Borders move to where modularity is higher. In wide data whole pieces may move; in few
  /// dimensions they would cross the necks.
  Grouping finish(CountedClusters found, std::size_t n_clusters, Index least_rows) const {
    const MoveRules rules{kResolutionShare * flows_.resolution(found.steps), least_rows};
    Grouping clusters =
        compose(tree_.seeds, absorb_to_count(seeds_, std::move(found), n_clusters, run_));
    if (rules.resolution == 0) return clusters;
    if (tree_.is_wide) return improve(tree_.graph, std::move(clusters), rules, run_);
    return move_borders(std::move(clusters), rules);
  }

  Grouping move_borders(Grouping clusters, const MoveRules& rules) const {
    constexpr int kPasses = 10;
    return LocalMoves<std::uint32_t>(tree_.graph, std::move(clusters), rules, run_).settle(kPasses);
  }

  /// The cluster of `level` that each group of seeds mostly lies in.
  Buffer<Index> homes_in(const Grouping& level, const Grouping& groups) const {
    Grouping vertices = compose(tree_.seeds, groups);
    Buffer<Index> members(lists_.size), homes(groups.count);
    const auto starts = list_by_group(
        groups.count, [&](std::size_t vertex) { return vertices.of[vertex]; }, members, run_);
    std::vector<std::pair<Index, std::uint64_t>> votes(level.count);  // rows, and the highest key
    for (std::size_t group = 0; group < groups.count; ++group) {
      Index& home = homes[group] = level.of[members[starts[group]]];
      for (std::size_t at = starts[group]; at < starts[group + 1]; ++at) {
        auto& vote = votes[level.of[members[at]]];
        vote = {vote.first + 1, std::max(vote.second, tree_.graph.keys[members[at]])};
        if (vote > votes[home]) home = level.of[members[at]];
      }
      for (std::size_t at = starts[group]; at < starts[group + 1]; ++at)
        votes[level.of[members[at]]] = {};
    }
    return homes;
  }

  /// The clusters after `steps` merges, within those of `level`. A vertex that has moved away from
  /// its seed starts in the heaviest piece of its new cluster.
  Grouping split(const Grouping& level, std::size_t steps) const {
    const Grouping pieces = tree_.dendrogram.after(steps);
    const Buffer<Index> homes = homes_in(level, pieces);
    const std::vector<double> volumes = sum_by_group(tree_.volumes, pieces);
    Buffer<Index> heaviest(level.count, kNone);
    for (Index piece = 0; piece < static_cast<Index>(pieces.count); ++piece) {
      Index& best = heaviest[homes[piece]];
      if (best == kNone || volumes[piece] > volumes[best]) best = piece;
    }
    Buffer<Index> names = compose(tree_.seeds, pieces).of;
    for (std::size_t vertex = 0; vertex < names.size(); ++vertex) {
      const Index own = level.of[vertex];
      if (homes[names[vertex]] != own)
        names[vertex] =
            heaviest[own] != kNone ? heaviest[own] : static_cast<Index>(pieces.count) + own;
    }
    const MoveRules rules{kResolutionShare * flows_.resolution(steps), 1, level.of.data()};
    return move_borders(number_by_appearance(std::move(names)), rules);
  }

  /// Whole clusters of `middle` merge as the tree merges them, and then across listed bridges.
  std::vector<Grouping> coarser_than(const Grouping& middle, std::size_t most) const {
    const Grouping start = tree_.dendrogram.after(tree_.unaided);
    const Buffer<Index> homes = homes_in(middle, start);
    std::vector<Bridge> joins;
    for (std::size_t step = tree_.unaided; step < tree_.dendrogram.merges.size(); ++step)
      joins.push_back({tree_.dendrogram.merges[step].a, tree_.dendrogram.merges[step].b, 0});

    std::vector<Grouping> levels;
    DisjointSets sets(middle.count, run_);
    std::size_t count = middle.count;
    std::size_t wanted = 2 * count / 3;
    const auto join_all = [&](const std::vector<Bridge>& pairs) {
      for (const Bridge& pair : pairs) {
        const Index a = sets.find(homes[start.of[pair.a]]);
        const Index b = sets.find(homes[start.of[pair.b]]);
        if (a == b || wanted < 2 || levels.size() == most) continue;
        sets.unite(a, b);
        if (--count > wanted) continue;
        levels.insert(levels.begin(), compose(middle, number_by_appearance(sets.names(run_))));
        wanted = 2 * count / 3;
      }
    };
    join_all(joins);
    if (wanted < 2 || levels.size() == most) return levels;
    const Grouping components = compose(tree_.seeds, components_of(tree_.cuts, run_));
    joins = BridgeFinder(lists_, components, run_).listed_spanning();
    for (Bridge& bridge : joins) bridge = {tree_.seeds.of[bridge.a], tree_.seeds.of[bridge.b], 0};
    join_all(joins);
    return levels;
  }

  const ClusterTree& tree_;
  const NeighborGraph& lists_;
  Run& run_;
  MergeFlows flows_;
  std::vector<double> rows_;  ///< Of the seeds.
  LinkedGroups seeds_;
};

}  // namespace nnclust::detail
