// Finds the cluster whose farthest member is nearest to a row.
#pragma once

#include <algorithm>
#include <nnclust/cluster/diameter/ball_forest.hpp>
#include <nnclust/cluster/diameter/screens.hpp>
#include <optional>
#include <vector>

namespace nnclust::detail {

/// Only a cluster whose founder is within the diameter can take a row. The one that looks nearest
/// is examined, a ball at a time, until it drops behind another or its bounds show that it wins.
class ProximitySearch {
 public:
  struct Choice {
    Index cluster;
    double to_founder;
  };

  /// `screens` may be null; if not, the caller keeps them at the row in hand.
  ProximitySearch(const Space& space, double diameter, ClusterScreens* screens = nullptr)
      : diameter_(diameter), forest_(space), screens_(screens) {}

  const Buffer<Index>& founders() const { return founders_; }

  /// Returns the new cluster's number.
  Index found(Index row) {
    founders_.push_back(row);
    clusters_.emplace_back();
    return static_cast<Index>(clusters_.size() - 1);
  }

  void join(Choice choice, Index row) {
    forest_.insert(&clusters_[choice.cluster], founders_[choice.cluster], row, choice.to_founder);
  }

  /// For a row of `from`. `suggested` holds at least the clusters whose founders are near enough.
  std::optional<Choice> nearest(const Space& from, Index row, const std::vector<Index>& suggested,
                                Run& run) {
    const Query query{from, row, run};
    find_contenders(query, suggested);
    heaps_used_ = 0;
    while (!contenders_.empty()) {
      std::pop_heap(contenders_.begin(), contenders_.end(), std::greater<>());
      Contender& leader = contenders_.back();
      const Contender rival =
          contenders_.size() > 1 ? contenders_.front() : Contender{diameter_, INT32_MAX, kNone, 0};
      if (beats(leader, rival, query)) return Choice{leader.cluster, leader.to_founder};
      if (leader.proximity > diameter_) {
        contenders_.pop_back();
      } else {
        std::push_heap(contenders_.begin(), contenders_.end(), std::greater<>());
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t kUsualBall = 16;  ///< The distances that opening one takes.

  struct Query {
    const Space& from;
    Index row;
    Run& run;
  };

  struct Contender {
    double proximity;  ///< At least: the farthest member measured so far, or a screen's bound.
    Index cluster;
    Index heap;  ///< Its closed balls, in `heaps_`; kNone before the first is opened.
    double to_founder;

    bool operator>(const Contender& other) const {
      return proximity != other.proximity ? proximity > other.proximity : cluster > other.cluster;
    }
  };
  using ClosedBall = std::pair<double, BallForest::Ball*>;

  void spend(std::size_t distances, const Query& query) {
    work_ += (distances + 1) * query.from.traits().cost;
    if (work_ < 1'000'000) return;
    work_ = 0;
    query.run.poll();
  }

  void find_contenders(const Query& query, const std::vector<Index>& suggested) {
    contenders_.clear();
    rows_.clear();
    for (const Index cluster : suggested) {
      const double least = screens_ != nullptr ? screens_->range(cluster).least : 0;
      if (least > diameter_) {
        screens_->charge(cluster, kUsualBall);
        continue;
      }
      contenders_.push_back({least, cluster, kNone, 0});
      rows_.push_back(founders_[cluster]);
      prefetch(&clusters_[cluster]);
    }
    distances_.resize(rows_.size());
    query.from.distances(query.row, rows_.data(), rows_.size(), distances_.data());
    spend(rows_.size() + 16, query);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Contender own = contenders_[i];
      contenders_[kept] = {std::max(own.proximity, distances_[i]), own.cluster, kNone,
                           distances_[i]};
      kept += distances_[i] <= diameter_ ? 1 : 0;
    }
    contenders_.resize(kept);
    std::make_heap(contenders_.begin(), contenders_.end(), std::greater<>());
  }

  bool beats(Contender& leader, const Contender& rival, const Query& query) {
    const bool is_new = leader.heap == kNone;
    if (is_new) leader.heap = static_cast<Index>(heaps_used_++);
    if (heaps_.size() < heaps_used_) heaps_.emplace_back();
    std::vector<ClosedBall>& closed = heaps_[leader.heap];
    const double safe = query.from.length(rival.proximity);
    const auto keep_closed = [&](BallForest::Ball& ball, double distance) {
      closed.emplace_back(forest_.bound(ball, query.from, distance), &ball);
      std::push_heap(closed.begin(), closed.end());
    };
    if (is_new) closed.clear();
    if (is_new && clusters_[leader.cluster].content != kNone)
      keep_closed(clusters_[leader.cluster], leader.to_founder);

    const double most = screens_ != nullptr ? screens_->range(leader.cluster).most : kInfinity;
    if (is_new && most < kInfinity)
      leader.proximity = std::max(leader.proximity, screens_->to_latecomers(leader.cluster));
    if (leader > rival) return false;
    if (most < rival.proximity) return true;

    while (!closed.empty() && closed.front().first >= safe) {
      std::pop_heap(closed.begin(), closed.end());
      BallForest::Ball& ball = *closed.back().second;
      closed.pop_back();
      leader.proximity = std::max(
          leader.proximity, forest_.open(ball, query.from, query.row, diameter_, keep_closed));
      spend(kUsualBall, query);
      if (screens_ != nullptr) screens_->charge(leader.cluster, kUsualBall);
      if (leader > rival) return false;
    }
    return true;
  }

  double diameter_;
  BallForest forest_;
  ClusterScreens* screens_;
  Buffer<Index> founders_;
  std::vector<BallForest::Ball> clusters_;
  std::size_t work_ = 0;

  Buffer<Index> rows_;
  Buffer<double> distances_;
  std::vector<Contender> contenders_;
  std::vector<std::vector<ClosedBall>> heaps_;
  std::size_t heaps_used_ = 0;
};

}  // namespace nnclust::detail
