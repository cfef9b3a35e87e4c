// Samples that do not depend on the order of the rows.
#pragma once

#include <algorithm>
#include <nnclust/index/points.hpp>
#include <vector>

namespace nnclust::detail {

/// The points in the order of hashes of their coordinates. Samples from its ends keep their other
/// members when a row comes or goes, and so the cells and the lists barely change.
class Shuffle {
 public:
  static Buffer<std::uint64_t> hashes(const Coordinates& coordinates, const Index* rows,
                                      std::size_t count, Run& run) {
    std::vector<std::uint32_t> factors(coordinates.dimensions());
    for (std::size_t axis = 0; axis < factors.size(); ++axis)
      factors[axis] = static_cast<std::uint32_t>(scramble(axis));
    const auto hash = [&](const auto* row) {
      std::uint64_t sum = 0;
      for (std::size_t axis = 0; axis < factors.size(); ++axis) {
        // Adding 0 turns -0 into 0.
        const std::uint64_t bits = bit_cast<std::uint64_t>(static_cast<double>(row[axis]) + 0.0);
        sum += std::uint64_t{static_cast<std::uint32_t>(bits ^ bits >> 32)} * factors[axis];
      }
      return scramble(sum);
    };
    Buffer<std::uint64_t> result(count);
    run.for_each_with(
        count, row_grain(factors.size()), [&] { return std::vector<float>(factors.size()); },
        [&](std::size_t point, std::vector<float>& room) {
          if (point + 2 < count) coordinates.prefetch(rows[point + 2]);
          result[point] = coordinates.with_point(rows[point], room.data(), hash);
        });
    return result;
  }

  Shuffle(const Points& points, Run& run) {
    const Buffer<std::uint64_t> draws =
        hashes(points.space().coordinates(), points.rows(), points.size(), run);
    const auto key = [&](Index point, std::size_t level) {
      return level == 0 ? draws[point] : static_cast<std::uint64_t>(point);
    };
    order_.reserve(points.size());
    for (const Keyed& entry : sort_by_keys(points.size(), 2, key, run))
      order_.push_back(entry.item);
  }

  Buffer<Index> first(std::size_t count) const {
    return {order_.data(), order_.data() + std::min(count, order_.size())};
  }
  Buffer<Index> last(std::size_t count) const {
    return {order_.data() + order_.size() - std::min(count, order_.size()),
            order_.data() + order_.size()};
  }

 private:
  Buffer<Index> order_;
};

}  // namespace nnclust::detail
