// Joins the clusters that are too small to count to others, by their links and then by distance.
#pragma once

#include <algorithm>
#include <functional>
#include <nnclust/graph/bridges.hpp>
#include <nnclust/graph/merge_to_count.hpp>
#include <queue>
#include <vector>

namespace nnclust::detail {

/// Joins each cluster that does not count to the one that it is most strongly linked to.
struct AbsorptionScore {
  std::vector<double> rows;
  std::vector<bool> counts;
  double rows_to_count;

  double rate(Index a, Index b, const Cut& cut) const {
    return counts[a] && counts[b] ? kNever : cut.weight / std::min(rows[a], rows[b]);
  }
  void merge(Index a, Index b, const Cut& /*cut*/) {
    rows[a] += std::exchange(rows[b], 0);
    counts[a] = counts[a] || counts[b] || rows[a] >= rows_to_count;
  }
};

/// Groups of a neighbour graph's vertices, with the cuts between them and the rows in each.
struct LinkedGroups {
  const NeighborGraph& neighbors;
  const Grouping& groups;
  const Graph<Cut>& cuts;
  const std::vector<double>& rows;
};

class Absorption {
 public:
  /// `found` are clusters of the groups. Links are followed at once. Small clusters that reach
  /// `rows_to_count` together count from then on.
  Absorption(const LinkedGroups& linked, CountedClusters found, double rows_to_count, Run& run)
      : linked_(linked),
        found_(std::move(found)),
        run_(run),
        state_{sum_by_group(linked.rows, found_.clusters), found_.counts, rows_to_count},
        sets_(found_.clusters.count, run),
        cluster_of_(compose(linked.groups, found_.clusters)) {
    for (const Merge& merge : merge_groups(linked.cuts, found_.clusters, state_, run))
      sets_.unite(merge.a, merge.b);
  }

  /// Small clusters with no links join whatever is near, by preference each other, until they
  /// count.
  CountedClusters gather() && {
    while (left().size() > std::max<std::size_t>(counted(), 1) && join_nearest()) {
    }
    const std::vector<Index> names = left();
    const Grouping joined = joined_clusters();
    found_.counts.assign(joined.count, false);
    for (const Index name : names) found_.counts[joined.of[name]] = state_.counts[name];
    found_.clusters = compose(std::move(found_.clusters), joined);
    return std::move(found_);
  }

  /// Ends with `n_clusters` of those that count, and no others. Clusters merge across the shortest
  /// bridges; where all are equally far, the smallest merge.
  Grouping to_count(std::size_t n_clusters) && {
    if (left().size() > n_clusters) cross_bridges(n_clusters);
    using Entry = std::pair<double, Index>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> smallest;
    for (const Index cluster : left()) {
      if (state_.counts[cluster]) smallest.emplace(state_.rows[cluster], cluster);
    }
    while (smallest.size() > n_clusters) {
      const Index first = smallest.top().second;
      smallest.pop();
      const Index both = join(first, smallest.top().second);
      smallest.pop();
      smallest.emplace(state_.rows[both], both);
    }
    for (const Index cluster : left()) {
      if (!state_.counts[cluster]) join(smallest.top().second, cluster);
    }
    return compose(std::move(found_.clusters), joined_clusters());
  }

 private:
  Grouping joined_clusters() { return number_by_appearance(sets_.names(run_)); }
  Index cluster_at(Index vertex) { return sets_.find(cluster_of_.of[vertex]); }

  std::vector<Index> left() {
    std::vector<Index> names;
    for (Index cluster = 0; cluster < static_cast<Index>(cluster_of_.count); ++cluster) {
      if (sets_.find(cluster) == cluster) names.push_back(cluster);
    }
    return names;
  }

  std::size_t counted() {
    const std::vector<Index> names = left();
    return std::count_if(names.begin(), names.end(),
                         [&](Index name) { return state_.counts[name]; });
  }

  Index join(Index a, Index b) {
    const auto [low, high] = std::minmax({sets_.find(a), sets_.find(b)});
    state_.merge(sets_.unite(low, high), high, {});
    return low;
  }

  void cross_bridges(std::size_t n_clusters) {
    const Grouping parts = compose(cluster_of_, joined_clusters());
    const std::vector<Bridge> bridges = BridgeFinder(linked_.neighbors, parts, run_).spanning();
    std::size_t count = counted();
    if (!linked_.neighbors.search_among && n_clusters > 1)
      require_distances(bridges, count > n_clusters);
    for (const Bridge& bridge : bridges) {
      const Index a = cluster_at(bridge.a), b = cluster_at(bridge.b);
      const bool both_count = state_.counts[a] && state_.counts[b];
      if (a == b || (both_count && count == n_clusters)) continue;
      count -= both_count ? 1 : 0;
      join(a, b);
    }
  }

  /// Lists do not say how far apart their components are. That matters if clusters that count must
  /// merge, or if a whole component is too small to count; lone rows aside.
  void require_distances(const std::vector<Bridge>& bridges, bool must_merge_counted) {
    DisjointSets components(cluster_of_.count, run_);
    for (const Bridge& bridge : bridges)
      components.unite(cluster_at(bridge.a), cluster_at(bridge.b));
    std::vector<double> rows(cluster_of_.count);
    std::vector<bool> counts(cluster_of_.count);
    for (const Index cluster : left()) {
      rows[components.find(cluster)] += state_.rows[cluster];
      if (state_.counts[cluster]) counts[components.find(cluster)] = true;
    }
    std::size_t large = 0;
    bool must_merge = must_merge_counted;
    for (std::size_t component = 0; component < rows.size(); ++component) {
      large += rows[component] > 1 ? 1 : 0;
      must_merge = must_merge || (rows[component] > 1 && !counts[component]);
    }
    if (!must_merge || large < 2) return;
    reject("these lists fall into ", large,
           " unlinked parts, and lack the distances between them, "
           "which decide what to merge; pass the data");
  }

  /// Nearest first; but a cluster that counts already is taken to be some times as far, or the
  /// first to count would draw in all the rest. Returns whether any joined.
  bool join_nearest() {
    constexpr double kFartherIfCounted = 4;
    const Grouping parts = compose(cluster_of_, joined_clusters());
    const std::vector<Bridge> bridges =
        BridgeFinder(linked_.neighbors, parts, run_).to_nearest_few();
    if (!linked_.neighbors.search_among) require_distances(bridges, false);
    const auto cost_of = [&](const Bridge& bridge) {
      const bool counts =
          state_.counts[cluster_at(bridge.a)] || state_.counts[cluster_at(bridge.b)];
      return bridge.distance * (counts ? kFartherIfCounted : 1);
    };
    using Entry = std::pair<double, std::size_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> cheapest;
    for (std::size_t at = 0; at < bridges.size(); ++at) cheapest.emplace(cost_of(bridges[at]), at);
    bool has_joined = false;
    while (!cheapest.empty()) {
      const auto [cost, at] = cheapest.top();
      cheapest.pop();
      const Index a = cluster_at(bridges[at].a), b = cluster_at(bridges[at].b);
      if (a == b || (state_.counts[a] && state_.counts[b])) continue;
      if (cost_of(bridges[at]) > cost) {  // one of them has come to count
        cheapest.emplace(cost_of(bridges[at]), at);
        continue;
      }
      join(a, b);
      has_joined = true;
    }
    return has_joined;
  }

  const LinkedGroups& linked_;
  CountedClusters found_;
  Run& run_;
  AbsorptionScore state_;
  DisjointSets sets_;
  Grouping cluster_of_;  ///< For each vertex, as found.
};

/// Exactly `n_clusters` clusters of the groups: see `Absorption::to_count`.
inline Grouping absorb_to_count(const LinkedGroups& linked, CountedClusters found,
                                std::size_t n_clusters, Run& run) {
  if (found.clusters.count == n_clusters && found.counted() == n_clusters)
    return std::move(found.clusters);
  return Absorption(linked, std::move(found), kInfinity, run).to_count(n_clusters);
}

}  // namespace nnclust::detail
