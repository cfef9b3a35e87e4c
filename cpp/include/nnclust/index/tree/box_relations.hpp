// Whether all, some or none of the pairs between two boxes are within a radius.
#pragma once

#include <nnclust/index/pair_filter.hpp>
#include <nnclust/index/tree/kd_tree.hpp>

namespace nnclust::detail {

enum class Relation : std::uint8_t { within, across, beyond };

class BoxRelations {
 public:
  /// Of the boxes in `tree`.
  BoxRelations(const KdTree& tree, Shell shell)
      : tree_(tree),
        scale_(unit_scale(shell.outer)),
        // The floor stands for powers that underflow.
        inner_power_(add(0, shell.inner * scale_) - 1e-300),
        outer_power_(add(0, shell.outer * scale_) + 1e-300) {}

  /// To the box from `low` to `high`, which may be one point.
  Relation between(const double* low, const double* high, std::size_t node) const {
    const double* box = tree_.box(node);
    double nearest = 0, farthest = 0;
    for (std::size_t axis = 0; axis < tree_.dimensions; ++axis) {
      const double up = (box[axis] - high[axis]) * scale_;
      const double down = (low[axis] - box[tree_.dimensions + axis]) * scale_;
      nearest = add(nearest, std::max({up, down, 0.0}));
      farthest = add(farthest, -std::min(up, down));
    }
    return nearest > outer_power_    ? Relation::beyond
           : farthest < inner_power_ ? Relation::within
                                     : Relation::across;
  }

  Relation between(const KdTree& other, std::size_t its_node, std::size_t node) const {
    return between(other.box(its_node), other.box(its_node) + other.dimensions, node);
  }

 private:
  double add(double sum, double gap) const {
    const double p = tree_.p;
    if (p == 2) return sum + gap * gap;
    return p == 1 ? sum + gap : p == kInfinity ? std::max(sum, gap) : sum + std::pow(gap, p);
  }

  const KdTree& tree_;
  double scale_, inner_power_, outer_power_;
};

}  // namespace nnclust::detail
