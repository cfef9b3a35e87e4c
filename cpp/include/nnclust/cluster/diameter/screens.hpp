// Among wide rows, balls rule out few members. A cluster that has cost many distances is then
// screened in bulk, against a whole window of the rows that are about to be placed.
#pragma once

#include <algorithm>
#include <nnclust/index/choice.hpp>
#include <vector>

namespace nnclust::detail {

class ClusterScreens {
 public:
  /// Rows are added in this `order`.
  ClusterScreens(const Space& space, const Buffer<Index>& order, double diameter, Run& run)
      : space_(space), order_(order), diameter_(diameter), run_(run) {}

  /// Adds the row in hand, and turns to the next.
  void add(Index cluster) {
    if (static_cast<std::size_t>(cluster) == clusters_.size()) clusters_.emplace_back();
    clusters_[cluster].members.push_back(order_[at_++]);
    if (at_ % kWindow == 0 && at_ < order_.size()) screen_costly_clusters();
  }

  /// Notes distances that a screen would have saved.
  void charge(Index cluster, std::size_t distances) { clusters_[cluster].charges += distances; }

  /// From the row in hand to the farthest of the members that were screened.
  DistanceRange range(Index cluster) const {
    const Index screen = clusters_[cluster].screen;
    return screen == kNone ? DistanceRange{0, kInfinity} : screens_[screen][at_ % kWindow];
  }

  /// The largest distance to those that have joined since.
  double to_latecomers(Index cluster) {
    const Cluster& own = clusters_[cluster];
    distances_.assign(own.members.size() - own.screened + 1, 0);
    space_.distances(order_[at_], own.members.data() + own.screened, distances_.size() - 1,
                     distances_.data());
    return *std::max_element(distances_.begin(), distances_.end());
  }

 private:
  static constexpr std::size_t kWindow = 512;
  static constexpr std::size_t kScreeningCost = 8;  ///< For each member, in distances.

  struct Cluster {
    std::vector<Index> members;
    std::size_t charges = 0;   ///< In this window.
    std::size_t screened = 0;  ///< How many members its screen covers.
    Index screen = kNone;
  };

  /// About what the balls would have cost, for the rows that the cluster could take.
  static std::size_t charges_spared(const std::vector<DistanceRange>& ranges, std::size_t members) {
    const auto is_near = [](DistanceRange range) { return range.least < kInfinity; };
    return std::count_if(ranges.begin(), ranges.end(), is_near) * members / 2;
  }

  void screen_costly_clusters() {
    std::vector<Cluster*> costly;
    for (Cluster& own : clusters_) {
      if (own.screen != kNone) own.charges += charges_spared(screens_[own.screen], own.screened);
      const bool is_costly =
          std::exchange(own.charges, 0) > kScreeningCost * own.members.size() + kWindow / 2;
      own.screen = is_costly ? static_cast<Index>(costly.size()) : kNone;
      own.screened = own.members.size();
      if (is_costly) costly.push_back(&own);
    }
    if (costly.empty()) return;
    screens_.resize(std::max(screens_.size(), costly.size()));
    const std::size_t count = std::min(kWindow, order_.size() - at_);
    run_.for_each_with(
        costly.size(), 1,
        [&] { return FarthestBounds(space_, &order_[at_], count, diameter_, run_); },
        [&](std::size_t i, FarthestBounds& bounds) {
          bounds.bound(costly[i]->members, screens_[i]);
        });
  }

  const Space& space_;
  const Buffer<Index>& order_;
  double diameter_;
  Run& run_;
  std::size_t at_ = 0;
  std::vector<Cluster> clusters_;
  std::vector<std::vector<DistanceRange>> screens_;
  Buffer<double> distances_;
};

}  // namespace nnclust::detail
