// Round parts of a set of points, which settle and merge.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/cluster/segments/points.hpp>
#include <nnclust/graph/contraction.hpp>
#include <tuple>
#include <vector>

namespace nnclust::detail {

inline double least_weight_in(const Grouping& parts, const QuantisedPoints& points) {
  const std::vector<double> weights = sum_by_group(points.weights, parts);
  return *std::min_element(weights.begin(), weights.end());
}

/// A partition of points, with the centroid and weight of each part.
class Partition {
 public:
  Partition(const QuantisedPoints& points, Grouping parts)
      : points_(&points), parts_(std::move(parts)) {
    find_centroids();
  }

  std::size_t count() const { return parts_.count; }
  const Grouping& parts() const { return parts_; }

  /// Of these parts, the one whose centroid is nearest.
  Index nearest(const std::int16_t* point, const Buffer<Index>& among) const {
    std::pair<std::int32_t, Index> best{INT32_MAX, kNone};
    for (const Index part : among)
      best = std::min(best, {centroids_.squared_distance(part, point), part});
    return best.second;
  }

  Grouping nearest(const QuantisedPoints& points, Run& run) const {
    const Buffer<Index> all = singletons(count()).of;
    Grouping found{Buffer<Index>(points.size()), count()};
    run.for_each(points.size(), row_grain(count() * points.columns / 8),
                 [&](std::size_t point) { found.of[point] = nearest(points[point], all); });
    return found;
  }

  /// Lloyd's steps, as long as no part is left empty.
  void settle(Run& run) {
    constexpr int kMostSteps = 20;
    for (int step = 0; step < kMostSteps; ++step) {
      Grouping moved = nearest(*points_, run);
      if (moved.of == parts_.of || least_weight_in(moved, *points_) == 0) return;
      parts_ = std::move(moved);
      find_centroids();
    }
  }

  /// Joins the two parts that add the least variance (Ward 1963).
  void merge() {
    std::tuple<double, Index, Index> best{kInfinity, 0, 0};
    for (Index a = 0; a < static_cast<Index>(count()); ++a) {
      for (Index b = a + 1; b < static_cast<Index>(count()); ++b) {
        const auto x = static_cast<double>(centroids_.weights[a]);
        const auto y = static_cast<double>(centroids_.weights[b]);
        best =
            std::min(best, {centroids_.squared_distance(a, centroids_[b]) * x * y / (x + y), a, b});
      }
    }
    const auto [cost, kept, gone] = best;
    for (Index& part : parts_.of) part = part == gone ? kept : part - (part > gone ? 1 : 0);
    --parts_.count;
    find_centroids();
  }

  /// The sum of the rows' silhouettes (Rousseeuw 1987), with root mean squares for the mean
  /// distances, which a centroid and a variance then give.
  double silhouette() const {
    const QuantisedPoints& points = *points_;
    std::vector<double> variances(count());
    for (std::size_t point = 0; point < points.size(); ++point) {
      const Index own = parts_.of[point];
      variances[own] += static_cast<double>(points.weights[point] *
                                            points.squared_distance(point, centroids_[own]));
    }
    for (std::size_t part = 0; part < count(); ++part)
      variances[part] /= static_cast<double>(centroids_.weights[part]);
    double sum = 0;
    for (std::size_t point = 0; point < points.size(); ++point) {
      const auto own = static_cast<std::size_t>(parts_.of[point]);
      const auto size = static_cast<double>(centroids_.weights[own]);
      double inside = 0;
      double outside = kInfinity;
      for (std::size_t part = 0; part < count(); ++part) {
        const double mean_square =
            points.squared_distance(point, centroids_[part]) + variances[part];
        if (part == own) inside = std::sqrt(mean_square * size / std::max(size - 1, 1.0));
        if (part != own) outside = std::min(outside, std::sqrt(mean_square));
      }
      if (size > 1 && outside > 0) {
        sum += static_cast<double>(points.weights[point]) * (outside - inside) /
               std::max(inside, outside);
      }
    }
    return sum;
  }

 private:
  void find_centroids() {
    const std::size_t columns = points_->columns;
    std::vector<std::int64_t> sums(count() * columns);
    centroids_ = {columns, Buffer<std::int16_t>(sums.size()), std::vector<std::int64_t>(count())};
    for (std::size_t point = 0; point < points_->size(); ++point) {
      const std::int64_t weight = points_->weights[point];
      const std::int16_t* cells = (*points_)[point];
      std::int64_t* own = &sums[parts_.of[point] * columns];
      centroids_.weights[parts_.of[point]] += weight;
      for (std::size_t column = 0; column < columns; ++column)
        own[column] += weight * cells[column];
    }
    for (std::size_t at = 0; at < sums.size(); ++at)
      centroids_.cells[at] = static_cast<std::int16_t>(sums[at] / centroids_.weights[at / columns]);
  }

  const QuantisedPoints* points_;
  Grouping parts_;
  QuantisedPoints centroids_;
};

}  // namespace nnclust::detail
