// Among wide rows, balls rule out few members. A cluster that has cost many distances is then
// screened in bulk, against all the rows that are about to be placed.
#pragma once

#include <algorithm>
#include <nnclust/index/choice.hpp>
#include <optional>
#include <vector>

namespace nnclust::detail {

class ClusterScreens {
 public:
  /// Rows are added in this `order`.
  ClusterScreens(const Space& space, const Buffer<Index>& order, double diameter, Run& run)
      : space_(space), order_(order), diameter_(diameter), run_(run) {}

  /// Adds the row in hand, and turns to the next.
  void add(Index cluster) {
    clusters_.resize(std::max<std::size_t>(clusters_.size(), cluster + 1));
    clusters_[cluster].members.push_back(order_[at_++]);
  }

  /// Notes distances that were measured without a screen.
  void charge(Index cluster, std::size_t distances) {
    Cluster& own = clusters_[cluster];
    if (at_ > own.charged_since + 2 * kWindow) own = {std::move(own.members), at_};
    own.charges += distances;
  }

  /// From the row in hand to the farthest member, or any distance above the diameter; unless the
  /// cluster is not worth screening.
  std::optional<double> proximity(Index cluster) {
    Cluster& own = clusters_[cluster];
    if (at_ - own.charged_since >= own.farthest.size()) {
      if (own.charges < 2 * kWindow + 2 * own.members.size()) return std::nullopt;
      own = {std::move(own.members), at_};
      own.screened = own.members.size();
      own.farthest = screen_farthest(space_, own.members, &order_[at_],
                                     std::min(kWindow, order_.size() - at_), diameter_, run_);
    }
    own.charges += own.members.size() / 4;  // about what the balls would have cost
    const std::vector<Index>& farthest = own.farthest[at_ - own.charged_since];
    const double among_screened = largest_distance(farthest.data(), farthest.size());
    if (among_screened > diameter_) return among_screened;
    return std::max(among_screened, largest_distance(own.members.data() + own.screened,
                                                     own.members.size() - own.screened));
  }

 private:
  /// How many rows a screen serves. Members that join meanwhile are measured one by one.
  static constexpr std::size_t kWindow = 512;

  struct Cluster {
    std::vector<Index> members;
    std::size_t charged_since = 0;  ///< A place in the order; that of the screen, if there is one.
    std::size_t charges = 0;
    std::size_t screened = 0;  ///< How many members the screen covers.
    std::vector<std::vector<Index>> farthest{};
  };

  double largest_distance(const Index* rows, std::size_t count) {
    distances_.resize(count);
    space_.distances(order_[at_], rows, count, distances_.data());
    return count == 0 ? 0 : *std::max_element(distances_.begin(), distances_.end());
  }

  const Space& space_;
  const Buffer<Index>& order_;
  double diameter_;
  Run& run_;
  std::size_t at_ = 0;
  std::vector<Cluster> clusters_;
  Buffer<double> distances_;
};

}  // namespace nnclust::detail
