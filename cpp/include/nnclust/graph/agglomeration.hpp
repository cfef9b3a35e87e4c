// The merge loop: keeps merging the linked pair that a score rates highest.
#pragma once

#include <algorithm>
#include <nnclust/core/disjoint_sets.hpp>
#include <nnclust/graph/sparse_graph.hpp>
#include <optional>
#include <queue>
#include <vector>

namespace nnclust::detail {

/// Sums over the edges between two clusters.
struct Cut {
  double weight = 0;
  double contact = 0;    ///< The number of edges, in whatever way the score counts them.
  double log_radii = 0;  ///< Each edge's contact times the sum of the log radii at its ends.
  double overlap = 0;    ///< Each edge's contact times the squared Jaccard overlap of its lists.

  Cut& operator+=(const Cut& other) {
    weight += other.weight;
    contact += other.contact;
    log_radii += other.log_radii;
    overlap += other.overlap;
    return *this;
  }
};

/// After it, `a` stands for both.
struct Merge {
  Index a, b;
};

/// The rating of a pair that must not merge as it stands.
inline constexpr double kNever = -kInfinity;

/// A score has `double rate(a, b, cut)`, for a < b, and `void merge(a, b, cut)`, after which a
/// stands for both. Equal ratings go to the lowest pair.
template <class Score>
class Agglomeration {
 public:
  /// A cut is the sum of the graph's edges in both directions.
  Agglomeration(const Graph<Cut>& graph, Score& score, Run& run)
      : score_(score),
        run_(run),
        sets_(graph.size(), run),
        links_(graph.size()),
        versions_(graph.size()),
        places_(graph.size(), kNone) {
    std::vector<std::size_t> incoming(graph.size());
    for (const Index other : graph.indices) ++incoming[other];
    for (std::size_t a = 0; a < graph.size(); ++a)
      links_[a].reserve(incoming[a] + graph.starts[a + 1] - graph.starts[a]);
    for (std::size_t a = 0; a < graph.size(); ++a) {
      if (a % 4096 == 0) run.poll();
      graph.for_each_edge(a, [&](Index b, const Cut& cut) {
        links_[a].push_back({b, cut});
        links_[b].push_back({static_cast<Index>(a), cut});
      });
    }
    rate_again();
  }

  /// For when the score has changed its mind about pairs that it had refused.
  void rate_again() {
    for (std::size_t cluster = 0; cluster < links_.size(); ++cluster)
      propose(static_cast<Index>(cluster));
  }

  /// Makes the best merge and returns it, unless none is left.
  std::optional<Merge> step() {
    while (!proposals_.empty()) {
      const Proposal best = proposals_.top();
      proposals_.pop();
      if (versions_[best.owner] != best.owner_version) continue;
      if (versions_[best.partner] != best.partner_version) {
        propose(best.owner);
        continue;
      }
      const auto [a, b] = best.pair();
      score_.merge(a, b, best.cut);
      sets_.unite(a, b);
      ++versions_[a];
      ++versions_[b];
      if (links_[a].size() < links_[b].size()) links_[a].swap(links_[b]);
      links_[a].insert(links_[a].end(), links_[b].begin(), links_[b].end());
      std::vector<Neighbor>().swap(links_[b]);
      propose(a);
      return Merge{a, b};
    }
    return std::nullopt;
  }

  /// The merges until no pair may.
  std::vector<Merge> finish() {
    std::vector<Merge> merges;
    while (const std::optional<Merge> merge = step()) merges.push_back(*merge);
    return merges;
  }

 private:
  struct Neighbor {
    Index cluster;  ///< It may have merged into another since.
    Cut cut;
  };

  /// A cluster's best pair. Of any two clusters, the one changed last has seen the other as it is,
  /// so the best proposal that is still current is the best pair of all.
  struct Proposal {
    double rating;
    Index owner, partner;
    std::uint32_t owner_version, partner_version;
    Cut cut;

    std::pair<Index, Index> pair() const { return std::minmax(owner, partner); }
    bool operator<(const Proposal& other) const {
      return rating != other.rating ? rating < other.rating : pair() > other.pair();
    }
  };

  void gather_links(Index cluster) {
    std::vector<Neighbor>& links = links_[cluster];
    std::size_t kept = 0;
    for (const Neighbor link : links) {
      const Index other = sets_.find(link.cluster);
      if (other == cluster) continue;
      if (places_[other] != kNone) {
        links[places_[other]].cut += link.cut;
      } else {
        places_[other] = static_cast<Index>(kept);
        links[kept++] = {other, link.cut};
      }
    }
    links.resize(kept);
    for (const Neighbor& link : links) places_[link.cluster] = kNone;
  }

  void propose(Index cluster) {
    run_.poll();
    gather_links(cluster);
    std::optional<Proposal> best;
    for (const auto& [other, cut] : links_[cluster]) {
      const double rating = score_.rate(std::min(cluster, other), std::max(cluster, other), cut);
      const Proposal proposal{rating, cluster, other, versions_[cluster], versions_[other], cut};
      if (rating > kNever && (!best || *best < proposal)) best = proposal;
    }
    if (best) proposals_.push(*best);
  }

  Score& score_;
  Run& run_;
  DisjointSets sets_;
  std::vector<std::vector<Neighbor>> links_;
  std::vector<std::uint32_t> versions_;
  std::vector<Index> places_;
  std::priority_queue<Proposal> proposals_;
};

}  // namespace nnclust::detail
