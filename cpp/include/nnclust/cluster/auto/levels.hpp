// Coarser and finer clusterings around one cut of auto_cluster's tree.
#pragma once

#include <algorithm>
#include <nnclust/cluster/auto/cuts.hpp>
#include <vector>

namespace nnclust::detail {

inline constexpr std::size_t kMostLevels = 8;
inline constexpr std::size_t kMostCoarserLevels = 3;

class LevelMaker {
 public:
  LevelMaker(const ClusterTree& tree, const NeighborGraph& lists, Run& run)
      : tree_(tree), lists_(lists), run_(run) {}

  /// Nested, coarse to fine, with the cut among them. Their numbers grow by
  /// half from one to the next.
  std::vector<Grouping> around(const TreeCut& cut) const {
    std::vector<Grouping> levels = coarser_than(cut, kMostCoarserLevels);
    levels.push_back(cut.clusters);
    std::size_t count = cut.clusters.count;
    while (levels.size() < kMostLevels && count < tree_.seeds.count) {
      // A count can have merged parts that no edge joins, which the tree never does.
      const std::size_t components = tree_.seeds.count - tree_.dendrogram.merges.size();
      count = std::clamp(divide_up(3 * count, 2), components, tree_.seeds.count);
      Grouping finer = split(levels.back(), tree_.seeds.count - count);
      if (finer.count > levels.back().count) levels.push_back(std::move(finer));
    }
    return levels;
  }

 private:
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
    return move_borders(tree_.graph, number_by_appearance(std::move(names)), 1, level.of.data(),
                        run_);
  }

  /// Whole clusters merge as the tree merges them, and then across listed bridges.
  std::vector<Grouping> coarser_than(const TreeCut& cut, std::size_t most) const {
    const Grouping& middle = cut.clusters;
    const Grouping start = tree_.dendrogram.after(cut.steps);
    const Buffer<Index> homes = homes_in(middle, start);
    std::vector<Bridge> joins;
    for (std::size_t step = cut.steps; step < tree_.dendrogram.merges.size(); ++step)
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
};

}  // namespace nnclust::detail
