// The last levels of a kd-tree. They cut at whole packets of queries, so that each packet is a
// compact cell and most leaves are full.
#pragma once

#include <algorithm>
#include <array>
#include <nnclust/core/matrix.hpp>
#include <nnclust/index/tree/nanoflann_tree.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

inline constexpr std::size_t kLeafSize = 32;

/// `kFixed` is the number of dimensions where it is worth knowing at compile time, otherwise 0.
template <std::size_t kFixed>
class EvenSplits {
 public:
  static constexpr std::size_t kMostPoints = 256;

  /// `order` names the points that have the places from `offset` on, in the whole tree.
  EvenSplits(MatrixView<double> points, std::uint32_t* order, std::size_t offset)
      : points_(points), order_(order), offset_(offset) {}

  /// Reorders the points in those places, and appends their subtree.
  void append(Range places, std::vector<TreeNode>& nodes) {
    const std::size_t own = nodes.size();
    nodes.push_back({static_cast<Index>(places.begin), static_cast<Index>(places.end), 0});
    if (places.size() <= kLeafSize) return order_packets(places);
    const std::size_t middle = split(places);
    append({places.begin, middle}, nodes);
    nodes[own].right = static_cast<Index>(nodes.size() - own);
    append({middle, places.end}, nodes);
  }

 private:
  static constexpr std::size_t kPacket = 8;

  void order_packets(Range places) {
    if (places.begin / kPacket == (places.end - 1) / kPacket) return;
    const std::size_t middle = split(places);
    order_packets({places.begin, middle});
    order_packets({middle, places.end});
  }

  /// Near the middle, at a multiple of the largest of 32, 16 and 8 that leaves even halves.
  static std::size_t middle_of(Range places) {
    const std::size_t half = places.begin + places.size() / 2;
    std::size_t unit = kLeafSize;
    while (unit > kPacket && 2 * unit > places.size() + kPacket) unit /= 2;
    const std::size_t middle = (half + unit / 2) / unit * unit;
    return middle <= places.begin ? middle + unit : middle >= places.end ? middle - unit : middle;
  }

  struct Axis {
    const double* values;  ///< Of the first point.
    double origin, extent;
  };

  std::size_t columns() const { return kFixed != 0 ? kFixed : points_.columns; }

  Axis widest_axis(const std::uint32_t* order, std::size_t count) const {
    Axis widest{points_.values, 0, 0};
    for (const double* values = points_.values; values != points_.values + columns(); ++values) {
      double low = kInfinity, high = -kInfinity;
      for (std::size_t i = 0; i < count; ++i) {
        low = std::min(low, values[order[i] * columns()]);
        high = std::max(high, values[order[i] * columns()]);
      }
      if (high - low > widest.extent) widest = {values, low, high - low};
    }
    return widest;
  }

  /// By a counting sort, which has no branches to mispredict. It need not be exact, since the boxes
  /// are measured afterwards.
  std::size_t split(Range places) {
    std::uint32_t* order = order_ + (places.begin - offset_);
    const std::size_t count = places.size();
    const Axis axis = widest_axis(order, count);
    if (!(axis.extent > 1e-300 && axis.extent < kInfinity)) return middle_of(places);

    const double scale = static_cast<double>(count - 1) / axis.extent;
    std::fill_n(cursors_.data(), count + 1, 0);
    for (std::size_t i = 0; i < count; ++i) {
      before_[i] = order[i];
      bins_[i] =
          static_cast<std::uint32_t>((axis.values[order[i] * columns()] - axis.origin) * scale);
      ++cursors_[bins_[i] + 1];
    }
    std::partial_sum(cursors_.data(), cursors_.data() + count, cursors_.data());
    for (std::size_t i = 0; i < count; ++i) order[cursors_[bins_[i]]++] = before_[i];
    return places.begin + beside_a_crowd(middle_of(places) - places.begin, count);
  }

  /// A cut through a full bin, as of equal values, would leave two boxes that overlap.
  std::size_t beside_a_crowd(std::size_t middle, std::size_t count) const {
    if (count <= kLeafSize) return middle;
    const std::uint32_t* end = std::upper_bound(cursors_.data(), cursors_.data() + count, middle);
    const std::size_t below = end == cursors_.data() ? 0 : end[-1], above = *end;
    if (above - below <= count / 8) return middle;
    return below > count - above ? below : above;
  }

  MatrixView<double> points_;
  std::uint32_t* order_;
  std::size_t offset_;
  std::array<std::uint32_t, kMostPoints + 1> cursors_{}, bins_{}, before_{};
};

}  // namespace nnclust::detail
