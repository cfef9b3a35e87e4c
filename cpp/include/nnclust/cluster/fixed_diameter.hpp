// Greedy clustering under a guarantee: no two members are more than a given distance apart.
#pragma once

#include <algorithm>
#include <nnclust/cluster/diameter/ball_forest.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/index/choice.hpp>
#include <nnclust/neighbors/neighbors.hpp>
#include <nnclust/spaces/make_space.hpp>
#include <numeric>
#include <optional>
#include <vector>

namespace nnclust {

struct FixedDiameterOptions : DistanceOptions {
  std::optional<std::uint64_t>
      random_state;  ///< Visit the rows in this seed's order, not their own.
};

namespace detail {

/// Only a cluster whose first member is within the diameter can take a row, so an index of first
/// members finds the contenders. The one that looks nearest is then examined, a ball at a time,
/// until it drops behind another or its bounds show that it wins.
class DiameterClustering {
 public:
  DiameterClustering(const Space& space, double diameter, Run& run)
      : space_(space),
        diameter_(diameter),
        run_(run),
        founders_(build_growing_index(space, diameter, run)),
        forest_(space) {}

  Labels labels(const Buffer<Index>& order) {
    Labels names(order.size());
    run_.begin_stage("placing rows");
    for (std::size_t first = 0; first < order.size(); first += GrowingIndex::kBatch) {
      const std::size_t count = std::min(GrowingIndex::kBatch, order.size() - first);
      run_.set_done(first, order.size());
      founders_->expect(&order[first], count);
      for (std::size_t slot = 0; slot < count; ++slot)
        names[order[first + slot]] = place(order[first + slot], slot);
    }
    run_.end_stage();
    return relabel(std::move(names));
  }

 private:
  struct Contender {
    double proximity;  ///< At least: the farthest member measured so far.
    Index cluster;
    Index
        heap;  ///< Its balls that are still closed, in `heaps_`; kNone before the first is opened.
    double to_founder;

    bool operator>(const Contender& other) const {
      return proximity != other.proximity ? proximity > other.proximity : cluster > other.cluster;
    }
  };
  using ClosedBall = std::pair<double, BallForest::Ball*>;

  Index place(Index row, std::size_t slot) {
    find_contenders(row, slot);
    if (const Contender* winner = choose(row)) {
      forest_.insert(&clusters_[winner->cluster], founders_->row(winner->cluster), row,
                     winner->to_founder);
      return winner->cluster;
    }
    founders_->add(row);
    clusters_.emplace_back();
    return static_cast<Index>(clusters_.size() - 1);
  }

  void spend(std::size_t distances) {
    work_ += (distances + 1) * space_.traits().cost;
    if (work_ < 1'000'000) return;
    work_ = 0;
    run_.poll();
  }

  void find_contenders(Index row, std::size_t slot) {
    suggested_.clear();
    founders_->suggest(row, slot, suggested_);
    rows_.resize(suggested_.size());
    distances_.resize(suggested_.size());
    for (std::size_t i = 0; i < suggested_.size(); ++i) {
      rows_[i] = founders_->row(suggested_[i]);
      prefetch(&clusters_[suggested_[i]]);
    }
    space_.distances(row, rows_.data(), rows_.size(), distances_.data());
    spend(rows_.size() + 16);
    contenders_.clear();
    for (std::size_t i = 0; i < suggested_.size(); ++i) {
      if (distances_[i] <= diameter_)
        contenders_.push_back({distances_[i], suggested_[i], kNone, distances_[i]});
    }
    std::make_heap(contenders_.begin(), contenders_.end(), std::greater<>());
  }

  const Contender* choose(Index row) {
    heaps_used_ = 0;
    while (!contenders_.empty()) {
      std::pop_heap(contenders_.begin(), contenders_.end(), std::greater<>());
      Contender& leader = contenders_.back();
      const Contender rival =
          contenders_.size() > 1 ? contenders_.front() : Contender{diameter_, INT32_MAX, kNone, 0};
      if (beats(leader, rival, row)) return &leader;
      if (leader.proximity > diameter_) {
        contenders_.pop_back();
      } else {
        std::push_heap(contenders_.begin(), contenders_.end(), std::greater<>());
      }
    }
    return nullptr;
  }

  bool beats(Contender& leader, const Contender& rival, Index row) {
    const bool is_new = leader.heap == kNone;
    if (is_new) leader.heap = static_cast<Index>(heaps_used_++);
    if (heaps_.size() < heaps_used_) heaps_.emplace_back();
    std::vector<ClosedBall>& closed = heaps_[leader.heap];
    const double safe = space_.length(rival.proximity);
    const auto keep_closed = [&](BallForest::Ball& ball, double distance) {
      closed.emplace_back(forest_.bound(ball, distance), &ball);
      std::push_heap(closed.begin(), closed.end());
    };
    if (is_new) closed.clear();
    if (is_new && clusters_[leader.cluster].content != kNone)
      keep_closed(clusters_[leader.cluster], leader.to_founder);

    while (!closed.empty() && closed.front().first >= safe) {
      std::pop_heap(closed.begin(), closed.end());
      BallForest::Ball& ball = *closed.back().second;
      closed.pop_back();
      leader.proximity =
          std::max(leader.proximity, forest_.open(ball, row, diameter_, keep_closed));
      spend(16);
      if (leader > rival) return false;
    }
    return true;
  }

  const Space& space_;
  double diameter_;
  Run& run_;
  std::unique_ptr<GrowingIndex> founders_;
  BallForest forest_;
  std::vector<BallForest::Ball> clusters_;
  std::size_t work_ = 0;

  std::vector<Index> suggested_;
  Buffer<Index> rows_;
  Buffer<double> distances_;
  std::vector<Contender> contenders_;
  std::vector<std::vector<ClosedBall>> heaps_;
  std::size_t heaps_used_ = 0;
};

inline Buffer<Index> visiting_order(std::size_t rows, std::optional<std::uint64_t> seed) {
  Buffer<Index> order(rows);
  std::iota(order.begin(), order.end(), 0);
  // std::shuffle differs between standard libraries.
  for (std::size_t last = rows; seed && last > 1; --last)
    std::swap(order[last - 1], order[scramble(scramble(*seed) + last) % last]);
  return order;
}

}  // namespace detail

/// Each row in turn joins the cluster whose farthest member is nearest, the older on a tie, if that
/// is within `diameter`, and otherwise starts a new one. `input` must give any pair's distance.
template <class Input>
Labels fixed_diameter(const Input& input, double diameter,
                      const FixedDiameterOptions& options = {}) {
  using namespace detail;
  diameter = distance_limit("diameter", diameter, options.metric);
  Run run(options);
  const SpacePtr space = make_space(input, options, run);
  space->require_symmetry(run);
  if (diameter >= space->traits().largest_distance) return Labels(space->size(), 0);
  return DiameterClustering(*space, diameter, run)
      .labels(visiting_order(space->size(), options.random_state));
}

}  // namespace nnclust
