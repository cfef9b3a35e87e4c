// The merge loop: keeps merging the linked pair that a score rates highest.
#pragma once

#include <algorithm>
#include <nnclust/core/disjoint_sets.hpp>
#include <nnclust/graph/sparse_graph.hpp>
#include <optional>
#include <queue>
#include <vector>

namespace nnclust::detail {

/// Sums over the edges between two clusters. It has no initialisers, so that an array of them takes
/// memory only as it is filled.
struct Cut {
  double weight;
  double connectivity;  ///< The number of edges, in whatever way the score counts them.
  double log_radii;     ///< Each edge's connectivity times the sum of the log radii at its ends.
  double overlap;  ///< Each edge's connectivity times the squared Jaccard overlap of its lists.

  void add(const Cut& other, double sign) {
    weight += sign * other.weight;
    connectivity += sign * other.connectivity;
    log_radii += sign * other.log_radii;
    overlap += sign * other.overlap;
  }
  Cut& operator+=(const Cut& other) {
    add(other, 1);
    return *this;
  }
};

/// After it, `a` stands for both.
struct Merge {
  Index a, b;
};

/// The rating of a pair that must not merge as it stands.
inline constexpr double kNever = -kInfinity;

/// A hub that takes in its neighbours one by one changes all their ratings each time, so merging
/// strictly in order takes quadratic time. `nearly_strict` is strict until that shows; it needs
/// ratings that are not negative. See docs/auto-cluster.md#hubs.
enum class MergeOrder : std::uint8_t { strict, nearly_strict };

/// A score has `double rate(a, b, cut)`, for a < b, and `void merge(a, b, cut)`, after which a
/// stands for both. Equal ratings go to the lowest pair.
template <class Score>
class Agglomeration {
 public:
  /// A cut is the sum of the graph's edges in both directions. The sums are made in the graph
  /// itself, to spare a copy, and undone at the end; so they must be of whole numbers.
  Agglomeration(Graph<Cut>& graph, Score& score, MergeOrder order, Run& run)
      : score_(score),
        run_(run),
        sets_(graph.size(), run),
        cuts_(graph.weights),
        summed_into_(cuts_.size(), kNoEdge),
        links_(graph.size()),
        versions_(graph.size()),
        places_(graph.size(), kNone),
        rated_at_(graph.size()),
        strict_work_(order == MergeOrder::strict ? SIZE_MAX
                                                 : kLeastStrictWork + kWorkForEach * cuts_.size()) {
    if (cuts_.size() >= kNoEdge) reject("there are more than ", kNoEdge, " cuts to merge across");
    std::vector<std::size_t> incoming(graph.size());
    for (const Index other : graph.indices) ++incoming[other];
    for (std::size_t a = 0; a < graph.size(); ++a)
      links_[a].reserve(incoming[a] + graph.starts[a + 1] - graph.starts[a]);
    for (std::size_t a = 0; a < graph.size(); ++a) {
      if (a % 4096 == 0) run.poll();
      for (auto edge = static_cast<Edge>(graph.starts[a]); edge < graph.starts[a + 1]; ++edge) {
        links_[a].push_back({graph.indices[edge], edge});
        links_[graph.indices[edge]].push_back({static_cast<Index>(a), edge});
      }
    }
    rate_again();
  }

  Agglomeration(const Agglomeration&) = delete;
  Agglomeration& operator=(const Agglomeration&) = delete;

  /// An edge is summed into a lower one, so going up takes each out as it went in.
  ~Agglomeration() {
    for (std::size_t edge = 0; edge < cuts_.size(); ++edge) {
      if (summed_into_[edge] != kNoEdge) cuts_[summed_into_[edge]].add(cuts_[edge], -1);
    }
  }

  /// For when the score has changed its mind about pairs that it had refused.
  void rate_again() {
    waiting_ = {};
    for (std::size_t cluster = 0; cluster < links_.size(); ++cluster)
      propose(static_cast<Index>(cluster));
  }

  /// Makes the best merge and returns it, unless none is left.
  std::optional<Merge> step() {
    for (wake_hubs(); !proposals_.empty(); wake_hubs()) {
      const Proposal best = proposals_.top();
      proposals_.pop();
      if (versions_[best.owner] != best.owner_version) continue;
      if (versions_[best.partner] != best.partner_version) {
        propose_or_wait(best.owner, best.rating);
        continue;
      }
      const auto [a, b] = best.pair();
      score_.merge(a, b, cuts_[best.edge]);
      sets_.unite(a, b);
      ++versions_[a];
      ++versions_[b];
      ++merges_;
      if (links_[a].size() < links_[b].size()) {
        links_[a].swap(links_[b]);
        rated_at_[a] = rated_at_[b];
      }
      links_[a].insert(links_[a].end(), links_[b].begin(), links_[b].end());
      std::vector<Link>().swap(links_[b]);
      propose_or_wait(a);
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
  using Edge = std::uint32_t;
  static constexpr Edge kNoEdge = UINT32_MAX;

  /// Work is counted in ratings. Without hubs, all of it comes to under 20 for each edge.
  static constexpr std::size_t kWorkForEach = 64, kLeastStrictWork = 1 << 20;
  /// Once the order is no longer strict, a rating that has fallen no further keeps its turn.
  static constexpr double kNearlyAsGood = 0.875;

  struct Link {
    Index cluster;  ///< It may have merged into another since.
    Edge edge;
  };

  /// A cluster's best pair. Of any two clusters, the one changed last has seen the other as it is,
  /// so the best proposal that is still current is the best pair of all.
  struct Proposal {
    double rating;
    Index owner, partner;
    std::uint32_t owner_version, partner_version;
    Edge edge;

    std::pair<Index, Index> pair() const { return std::minmax(owner, partner); }
    bool operator<(const Proposal& other) const {
      return rating != other.rating ? rating < other.rating : pair() > other.pair();
    }
  };

  struct WaitingHub {
    std::size_t due;  ///< In merges.
    Index cluster;
    std::uint32_t version;

    bool operator<(const WaitingHub& other) const {
      return std::pair(due, cluster) > std::pair(other.due, other.cluster);
    }
  };

  /// Leaves one link to each neighbour. If the neighbour has summed the edges already, all but one
  /// of them are spent.
  void gather_links(Index cluster) {
    std::vector<Link>& links = links_[cluster];
    std::size_t kept = 0;
    for (const Link link : links) {
      const Index other = sets_.find(link.cluster);
      if (other == cluster) continue;
      if (places_[other] == kNone) {
        places_[other] = static_cast<Index>(kept);
        links[kept++] = {other, link.edge};
        prefetch(&cuts_[link.edge]);
        continue;
      }
      Edge& own = links[places_[other]].edge;
      if (summed_into_[link.edge] != kNoEdge) continue;
      if (summed_into_[own] != kNoEdge) {
        own = link.edge;
        continue;
      }
      const Edge higher = std::max(own, link.edge);
      own = summed_into_[higher] = std::min(own, link.edge);
      cuts_[own] += cuts_[higher];
    }
    links.resize(kept);
    for (const Link& link : links) places_[link.cluster] = kNone;
  }

  /// While a hub waits, its neighbours still propose to it.
  void propose_or_wait(Index cluster, double earlier_rating = kNever) {
    if (work_ <= strict_work_) return propose(cluster);
    const std::size_t due = rated_at_[cluster] + links_[cluster].size() / kWorkForEach;
    if (due <= merges_) return propose(cluster, earlier_rating);
    waiting_.push({due, cluster, versions_[cluster]});
  }

  void wake_hubs() {
    while (!waiting_.empty() && (waiting_.top().due <= merges_ || proposals_.empty())) {
      const WaitingHub hub = waiting_.top();
      waiting_.pop();
      if (versions_[hub.cluster] == hub.version) propose(hub.cluster);
    }
  }

  void propose(Index cluster, double turn_to_keep = kNever) {
    run_.poll();
    work_ += links_[cluster].size();
    rated_at_[cluster] = merges_;
    gather_links(cluster);
    Proposal best{kNever, cluster, kNone, versions_[cluster], 0, kNoEdge};
    for (const auto& [other, edge] : links_[cluster]) {
      const double rating =
          score_.rate(std::min(cluster, other), std::max(cluster, other), cuts_[edge]);
      if (rating > best.rating || (rating == best.rating && other < best.partner))
        best = {rating, cluster, other, best.owner_version, versions_[other], edge};
    }
    if (best.rating >= kNearlyAsGood * turn_to_keep)
      best.rating = std::max(best.rating, turn_to_keep);
    if (best.partner != kNone) proposals_.push(best);
  }

  Score& score_;
  Run& run_;
  DisjointSets sets_;
  Buffer<Cut>& cuts_;
  Buffer<Edge> summed_into_;
  std::vector<std::vector<Link>> links_;
  std::vector<std::uint32_t> versions_;
  std::vector<Index> places_;
  std::priority_queue<Proposal> proposals_;

  std::vector<std::size_t> rated_at_;  ///< For each cluster, how many merges had been made then.
  std::size_t strict_work_, work_ = 0, merges_ = 0;
  std::priority_queue<WaitingHub> waiting_;
};

}  // namespace nnclust::detail
