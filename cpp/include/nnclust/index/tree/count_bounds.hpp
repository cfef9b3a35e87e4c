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
    for (std::size_t node = 0; node < tree.nodes.size(); ++node)
      weights_.push_back(weight_of(tree.points_of(node)));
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
    for (const std::size_t node : branch.across) sum += weight_within(point, node);
    return sum;
  }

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

  /// The weight of a node's points that are within the radius of the point.
  std::int64_t weight_within(std::size_t point, std::size_t node) const {
    const Relation relation = relations_.between(tree_.point(point), tree_.point(point), node);
    if (relation != Relation::across) return relation == Relation::within ? weights_[node] : 0;
    if (const std::size_t right = tree_.nodes[node].right)
      return weight_within(point, node + 1) + weight_within(point, node + right);
    const Range others = tree_.points_of(node);
    double distances[kLeafSize];
    points_.space().distances(points_.row(point), points_.rows() + others.begin, others.size(),
                              distances);
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (distances[i] <= radius_) sum += weight_of_({others.begin + i, others.begin + i + 1});
    }
    return sum;
  }

  const KdTree& tree_;
  const Points& points_;
  double radius_;
  BoxRelations relations_;
  std::function<std::int64_t(Range)> weight_of_;
  std::vector<std::int64_t> weights_;  ///< Of the nodes.
};

}  // namespace nnclust::detail
