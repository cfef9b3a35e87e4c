// Chooses a step of a dendrogram by the length of a random walk's description (Rosvall and
// Bergstrom 2008), at a Markov time (Kheirkhahzadeh, Lancichinetti and Rosvall 2016).
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/graph/dendrogram.hpp>
#include <vector>

namespace nnclust::detail {

/// How a walk flows through the clusters of each merge.
class MergeFlows {
 public:
  /// `cuts` has each edge in one direction or the other, and `volumes` counts it at both ends.
  MergeFlows(const Dendrogram& tree, const Graph<Cut>& cuts, const std::vector<double>& volumes)
      : total_(std::max(1.0, std::accumulate(volumes.begin(), volumes.end(), 0.0))) {
    std::vector<Flow> flows(tree.leaves);
    for (std::size_t leaf = 0; leaf < tree.leaves; ++leaf) {
      flows[leaf].volume = volumes[leaf];
      for (auto at = cuts.starts[leaf]; at < cuts.starts[leaf + 1]; ++at) {
        flows[leaf].exit += cuts.weights[at].weight;
        flows[cuts.indices[at]].exit += cuts.weights[at].weight;
        exits_ += 2 * cuts.weights[at].weight;
      }
    }
    for (const auto& [a, b, cut] : tree.merges) {
      steps_.push_back({flows[a], flows[b], cut});
      flows[a] = steps_.back().merged();
    }
  }

  /// The resolution below which modularity gains from the merge; 0 past the last.
  double resolution(std::size_t step) const {
    if (step >= steps_.size() || steps_[step].cut == 0) return 0;
    return steps_[step].cut * total_ / steps_[step].a.volume / steps_[step].b.volume;
  }

  /// The share of the walk's moves that leave their cluster, at the highest modularity.
  double leak() const {
    double exits = exits_;
    for (std::size_t step = 0; resolution(step) > 1; ++step) exits -= 2 * steps_[step].cut;
    return exits / total_;
  }

  /// The number of merges after which the description is shortest.
  std::size_t shortest_description(double markov_time) const {
    const auto entropy = [&](double flow) {
      return flow > 0 ? baseline::rounded(flow / total_ * std::log(flow / total_)) : 0;
    };
    const auto cost = [&](Flow flow) {
      const double exit = baseline::rounded(markov_time * flow.exit);
      return entropy(exit + flow.volume) - 2 * entropy(exit);
    };
    double exits = exits_;
    double in_clusters = 0;
    std::pair<double, std::size_t> best{entropy(markov_time * exits), 0};
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      exits -= 2 * steps_[step].cut;
      in_clusters += cost(steps_[step].merged()) - cost(steps_[step].a) - cost(steps_[step].b);
      best = std::min(best, {entropy(markov_time * exits) + in_clusters, step + 1});
    }
    return best.second;
  }

 private:
  struct Flow {
    double volume = 0;
    double exit = 0;
  };
  struct Step {
    Flow a, b;
    double cut;

    Flow merged() const { return {a.volume + b.volume, a.exit + b.exit - 2 * cut}; }
  };

  double total_;
  double exits_ = 0;
  std::vector<Step> steps_;
};

}  // namespace nnclust::detail
