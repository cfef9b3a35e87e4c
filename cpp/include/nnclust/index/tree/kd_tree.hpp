// A kd-tree whose points lie in the order of its leaves.
#pragma once

#include <algorithm>
#include <nnclust/core/group.hpp>
#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/index/norms.hpp>
#include <nnclust/index/tree/even_splits.hpp>
#include <nnclust/index/tree/nanoflann_tree.hpp>
#include <nnclust/index/tree/sample_cuts.hpp>
#include <nnclust/spaces/coordinate_rows.hpp>
#include <vector>

namespace nnclust::detail {

class KdTree {
 public:
  /// Over the given rows of the coordinates.
  KdTree(const Coordinates& coordinates, const Index* rows, std::size_t count, Run& run)
      : dimensions(coordinates.dimensions()),
        p(coordinates.p),
        size(count),
        order(count),
        points_(count * dimensions + kMaxLanes) {
    std::fill(points_.end() - kMaxLanes, points_.end(), 0);
    const auto read = [&](std::size_t i, std::vector<float>& room) {
      if (i + 32 < count) coordinates.prefetch(rows[i + 32]);
      coordinates.with_point(rows[i], room.data(),
                             [&](const auto* from) { copy_point(from, &points_[i * dimensions]); });
      order[i] = static_cast<Index>(i);
    };
    run.for_each_with(
        count, row_grain(dimensions), [&] { return std::vector<float>(dimensions); }, read);
    build(points_.data(), order.data(), {0, count}, nodes, run);
    measure_boxes(run);
  }

  std::size_t dimensions;
  double p;
  std::size_t size;
  Buffer<Index> order;  ///< For each point, its place among the given rows.
  std::vector<TreeNode> nodes;
  Buffer<Index> first_ranks;  ///< For each node, the lowest `order` of its points.

  const double* point(std::size_t index) const { return &points_[index * dimensions]; }

  Range points_of(std::size_t node) const {
    return {static_cast<std::size_t>(nodes[node].begin), static_cast<std::size_t>(nodes[node].end)};
  }

  /// The lowest corner of a node's points, followed by the highest.
  const double* box(std::size_t node) const { return &boxes_[node * 2 * dimensions]; }

  /// The highest nodes with at most `largest` points, in order.
  std::vector<std::size_t> branches(std::size_t largest) const {
    std::vector<std::size_t> found, pending{0};
    while (!pending.empty()) {
      const std::size_t at = pending.back();
      pending.pop_back();
      if (points_of(at).size() <= largest) {
        found.push_back(at);
      } else {
        pending.insert(pending.end(), {at + nodes[at].right, at + 1});
      }
    }
    return found;
  }

  /// From a point to the nearest place in a node's box. `corner` is room for one point.
  double distance_to(const double* from, std::size_t node, double* corner) const {
    const double* low = box(node);
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      corner[axis] = std::clamp(from[axis], low[axis], low[dimensions + axis]);
    }
    return point_distance(from, corner, dimensions, p);
  }

 private:
  static constexpr std::size_t kBucketSize = 2048;

  template <class T>
  void copy_point(const T* from, double* to) const {
    // A call to memcpy would cost more than the few values.
    if (dimensions > 3) {
      std::copy_n(from, dimensions, to);
      return;
    }
    to[0] = from[0];
    to[dimensions / 2] = from[dimensions / 2];
    to[dimensions - 1] = from[dimensions - 1];
  }

  /// Builds the subtree that fills `range`, from points that may lie there already.
  void build(const double* source, const Index* names, Range range, std::vector<TreeNode>& out,
             Run& run) {
    const MatrixView<double> points(source, range.size(), dimensions);
    if (points.rows <= kBucketSize) {
      return dimensions == 2   ? build_bucket<2>(points, names, range, out)
             : dimensions == 3 ? build_bucket<3>(points, names, range, out)
                               : build_bucket<0>(points, names, range, out);
    }

    const SampleCuts cuts(points, std::min(bit_width(points.rows / 600), 11));
    Buffer<std::uint16_t> bucket_of = cuts.buckets_of(points, run);
    const auto is_with_first = [&](std::uint16_t bucket) { return bucket == bucket_of[0]; };
    if (std::all_of(bucket_of.data(), bucket_of.data() + points.rows, is_with_first)) {
      // Distinct rows can share coordinates, as parallel ones do under cosine.
      for (std::size_t i = 0; i < points.rows; ++i) bucket_of[i] = i < points.rows / 2 ? 0 : 1;
    }
    Buffer<double> grouped(points.rows * dimensions);
    Buffer<Index> grouped_names(points.rows);
    const auto move = [&](std::size_t i, std::size_t place) {
      copy_point(points[i], &grouped[place * dimensions]);
      grouped_names[place] = names[i];
    };
    const auto starts = group_items(
        points.rows, cuts.buckets(), [&](std::size_t i) { return bucket_of[i]; }, move, run);

    std::vector<std::vector<TreeNode>> subtrees(cuts.buckets());
    run.for_each(subtrees.size(), 1, [&](std::size_t bucket) {
      const Range own{range.begin + starts[bucket], range.begin + starts[bucket + 1]};
      if (own)
        build(&grouped[starts[bucket] * dimensions], &grouped_names[starts[bucket]], own,
              subtrees[bucket], run);
    });
    join(subtrees, starts, {0, subtrees.size()}, out);
  }

  template <std::size_t kFixed>
  void build_bucket(MatrixView<double> points, const Index* names, Range range,
                    std::vector<TreeNode>& out) {
    const NanoflannTree<kFixed> tree(points, EvenSplits<kFixed>::kMostPoints);
    std::vector<std::uint32_t> leaf_order = tree.order();
    EvenSplits<kFixed> splits(points, leaf_order.data(), range.begin);
    tree.append_nodes(out, [&](Range leaf) {
      splits.append({range.begin + leaf.begin, range.begin + leaf.end}, out);
    });
    Buffer<double> sorted(points.rows * dimensions);
    Buffer<Index> sorted_names(points.rows);
    for (std::size_t i = 0; i < points.rows; ++i) {
      copy_point(points[leaf_order[i]], &sorted[i * dimensions]);
      sorted_names[i] = names[leaf_order[i]];
    }
    std::copy(sorted.begin(), sorted.end(), &points_[range.begin * dimensions]);
    std::copy(sorted_names.begin(), sorted_names.end(), &order[range.begin]);
  }

  /// Appends the nodes above and within a run of buckets, of which some are empty.
  static void join(const std::vector<std::vector<TreeNode>>& subtrees,
                   const std::vector<std::size_t>& starts, Range buckets,
                   std::vector<TreeNode>& out) {
    if (buckets.size() == 1) {
      out.insert(out.end(), subtrees[buckets.begin].begin(), subtrees[buckets.begin].end());
      return;
    }
    const std::size_t middle = (buckets.begin + buckets.end) / 2;
    if (starts[middle] == starts[buckets.begin])
      return join(subtrees, starts, {middle, buckets.end}, out);
    if (starts[middle] == starts[buckets.end])
      return join(subtrees, starts, {buckets.begin, middle}, out);
    const std::size_t own = out.size();
    out.emplace_back();
    join(subtrees, starts, {buckets.begin, middle}, out);
    const auto right = static_cast<Index>(out.size() - own);
    join(subtrees, starts, {middle, buckets.end}, out);
    out[own] = {out[own + 1].begin, out[own + right].end, right};
  }

  void measure_boxes(Run& run) {
    first_ranks.resize(nodes.size());
    boxes_.resize(nodes.size() * 2 * dimensions + kMaxLanes);
    std::fill(boxes_.end() - kMaxLanes, boxes_.end(), 0);
    run.for_each(nodes.size(), row_grain(kLeafSize * dimensions), [&](std::size_t node) {
      if (nodes[node].right != 0) return;
      first_ranks[node] =
          *std::min_element(&order[nodes[node].begin], order.data() + nodes[node].end);
      for (std::size_t axis = 0; axis < dimensions; ++axis) {
        double low = kInfinity;
        double high = -kInfinity;
        for (Index i = nodes[node].begin; i < nodes[node].end; ++i) {
          low = std::min(low, point(i)[axis]);
          high = std::max(high, point(i)[axis]);
        }
        boxes_[node * 2 * dimensions + axis] = low;
        boxes_[(node * 2 + 1) * dimensions + axis] = high;
      }
    });
    for (std::size_t node = nodes.size(); node-- > 0;) {
      if (nodes[node].right == 0) continue;
      first_ranks[node] = std::min(first_ranks[node + 1], first_ranks[node + nodes[node].right]);
      const double* left = box(node + 1);
      const double* right = box(node + nodes[node].right);
      double* own = &boxes_[node * 2 * dimensions];
      for (std::size_t axis = 0, high = dimensions; axis < dimensions; ++axis, ++high) {
        own[axis] = std::min(left[axis], right[axis]);
        own[high] = std::max(left[high], right[high]);
      }
    }
  }

  Buffer<double> points_;
  Buffer<double> boxes_;
};

}  // namespace nnclust::detail
