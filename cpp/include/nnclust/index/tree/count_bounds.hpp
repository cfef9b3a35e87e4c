// Bounds on the weight within a radius of each point, refined only where a caller needs more. With
// thousands of points in each ball, most are settled long before they are counted.
#pragma once

#include <array>
#include <functional>
#include <nnclust/index/tree/box_relations.hpp>
#include <vector>

namespace nnclust::detail {

class CountBounds {
 public:
  /// Some points, each of which has from `least` to `most` within the radius, its own included.
  struct Branch {
    Range points;
    std::int64_t least, most;
    std::size_t node;
    std::vector<std::size_t> across;  ///< The nodes that make the difference.
  };

  /// The tree is in the order of the points.
  CountBounds(const KdTree& tree, const Points& points, double radius,
              std::function<std::int64_t(Range)> weight_of)
      : tree_(tree),
        points_(points),
        radius_(radius),
        relations_(tree, Shell(points.space(), points.space(), radius)) {
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      weights_.push_back(weight_of(tree.points_of(node)));
      untaken_.push_back(tree.points_of(node).size());
    }
    weight_of_ = std::move(weight_of);
  }

  Branch whole() const { return {tree_.points_of(0), 0, weights_[0], 0, {0}}; }
  bool can_halve(const Branch& branch) const { return tree_.nodes[branch.node].right != 0; }

  std::array<Branch, 2> halves(const Branch& branch) const {
    return {part_of(branch, branch.node + 1),
            part_of(branch, branch.node + tree_.nodes[branch.node].right)};
  }

  /// Exactly, for one of the branch's points.
  std::int64_t count(const Branch& branch, std::size_t point) const {
    std::int64_t sum = branch.least;
    for (const std::size_t node : branch.across) {
      visit_within(
          point, node, [](std::size_t /*node*/) { return false; },
          [&](Range some) { sum += weight_of_(some); });
    }
    return sum;
  }

  /// The mean count of a few points.
  double usual_count() const {
    constexpr std::size_t kDraws = 8;
    double sum = 0;
    for (std::size_t draw = 0; draw < kDraws; ++draw)
      sum += static_cast<double>(count(whole(), spread_sample(draw, kDraws, points_.size())));
    return sum / kDraws;
  }

  /// Gives `owners` that are kNone, and within the radius of the point, to that point.
  void take_within(std::size_t point, Buffer<Index>& owners) {
    const auto take = [&](Range some) {
      for (std::size_t other = some.begin; other < some.end; ++other) {
        if (owners[other] != kNone) continue;
        owners[other] = static_cast<Index>(point);
        count_as_taken(other);
      }
    };
    visit_within(point, 0, [&](std::size_t node) { return untaken_[node] == 0; }, take);
  }

  bool is_taken(const Branch& branch) const { return untaken_[branch.node] == 0; }

 private:
  Branch part_of(const Branch& branch, std::size_t node) const {
    Branch part{tree_.points_of(node), branch.least, branch.least, node, {}};
    for (const std::size_t other : branch.across) sort_into(part, other);
    return part;
  }

  void sort_into(Branch& branch, std::size_t other) const {
    const Relation relation = relations_.between(tree_, branch.node, other);
    if (relation == Relation::beyond) return;
    const std::size_t right = tree_.nodes[other].right;
    if (relation == Relation::across && right != 0 &&
        2 * tree_.points_of(other).size() > branch.points.size()) {
      sort_into(branch, other + 1);
      return sort_into(branch, other + right);
    }
    branch.most += weights_[other];
    if (relation == Relation::within) branch.least += weights_[other];
    if (relation == Relation::across) branch.across.push_back(other);
  }

  /// Calls `visit(points)` for those of a node that are within the radius of the point.
  template <class Skips, class Visit>
  void visit_within(std::size_t point, std::size_t node, Skips skips, Visit visit) const {
    if (skips(node)) return;
    const Relation relation = relations_.between(tree_.point(point), tree_.point(point), node);
    const Range others = tree_.points_of(node);
    if (relation != Relation::across) return relation == Relation::within ? visit(others) : void();
    if (const std::size_t right = tree_.nodes[node].right) {
      visit_within(point, node + 1, skips, visit);
      return visit_within(point, node + right, skips, visit);
    }
    double distances[kLeafSize];
    points_.space().distances(points_.row(point), points_.rows() + others.begin, others.size(),
                              distances);
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (distances[i] <= radius_) visit(Range{others.begin + i, others.begin + i + 1});
    }
  }

  void count_as_taken(std::size_t point) {
    for (std::size_t node = 0;;) {
      --untaken_[node];
      const std::size_t right = node + tree_.nodes[node].right;
      if (right == node) return;
      node = point < tree_.points_of(right).begin ? node + 1 : right;
    }
  }

  const KdTree& tree_;
  const Points& points_;
  double radius_;
  BoxRelations relations_;
  std::function<std::int64_t(Range)> weight_of_;
  std::vector<std::int64_t> weights_;  ///< Of the nodes.
  std::vector<std::size_t> untaken_;   ///< Points, in each node.
};

}  // namespace nnclust::detail
