// The columns of a wide matrix, such as genes, that set each cluster apart from the other rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/group.hpp>
#include <nnclust/core/labels.hpp>
#include <vector>

namespace nnclust::detail {

struct Marker {
  Index cluster = 0;
  Index column = 0;
  double effect = 0;  ///< The difference of the means, in standard deviations within both sides.
  double errors = 0;  ///< That difference in standard errors, had the rows been drawn by chance.
  double mean = 0, mean_elsewhere = 0;
  double share = 0, share_elsewhere = 0;  ///< Of the rows in which it is not 0.
};

/// `for_each_cell(row, visit)` calls `visit(column, value)`, and may leave out zeros.
template <class ForEachCell>
class MarkerFinder {
 public:
  MarkerFinder(const Labels& labels, std::size_t columns, ForEachCell for_each_cell, Run& run)
      : labels_(labels), for_each_cell_(for_each_cell), totals_(columns), run_(run) {
    constexpr std::size_t kParts = 8;  // not the threads, whose number must not change a sum
    std::vector<std::vector<Sums>> parts(kParts, totals_);
    run.for_each(kParts, 1, [&](std::size_t part) {
      const std::size_t end = (part + 1) * labels.size() / kParts;
      for (std::size_t row = part * labels.size() / kParts; row < end; ++row) add(row, parts[part]);
    });
    for (const std::vector<Sums>& part : parts) {
      for (std::size_t column = 0; column < columns; ++column) totals_[column].add(part[column], 1);
    }
  }

  /// By cluster, strongest first. A column that is low counts half: it says less about its rows.
  std::vector<Marker> strongest(std::size_t clusters, std::size_t most) const {
    Buffer<Index> members(labels_.size());
    const auto starts = list_by_group(
        clusters + 1, [&](std::size_t row) { return labels_[row] + 1; }, members, run_);
    most = std::min(most, totals_.size());
    std::vector<Marker> found(clusters * most);
    run_.for_each(clusters, 1, [&](std::size_t cluster) {
      std::vector<Sums> sums(totals_.size());
      for (std::size_t at = starts[cluster + 1]; at < starts[cluster + 2]; ++at)
        add(members[at], sums);
      std::vector<Marker> all;
      all.reserve(sums.size());
      for (std::size_t column = 0; column < sums.size(); ++column)
        all.push_back(
            compare(cluster, column, sums[column], starts[cluster + 2] - starts[cluster + 1]));
      const auto rank = [](const Marker& one) {
        return std::pair(std::min(-one.effect, one.effect / 2), one.column);
      };
      std::partial_sort_copy(all.begin(), all.end(), &found[cluster * most],
                             &found[cluster * most] + most,
                             [&](const Marker& a, const Marker& b) { return rank(a) < rank(b); });
    });
    return found;
  }

 private:
  struct Sums {
    double values = 0, squares = 0, filled = 0;

    void add(const Sums& other, double sign) {
      values += sign * other.values;
      squares += sign * other.squares;
      filled += sign * other.filled;
    }
    double variance(double rows) const {
      return std::max(0.0, squares / rows - values * values / (rows * rows));
    }
  };

  void add(std::size_t row, std::vector<Sums>& sums) const {
    for_each_cell_(row, [own = sums.data()](std::size_t column, double value) {
      own[column].add({value, value * value, value != 0 ? 1.0 : 0.0}, 1);
    });
  }

  Marker compare(std::size_t cluster, std::size_t column, const Sums& inside,
                 std::size_t size) const {
    const auto all = static_cast<double>(labels_.size());
    const auto rows = static_cast<double>(size);
    const double others = all - rows;
    Sums outside = totals_[column];
    outside.add(inside, -1);
    Marker marker{static_cast<Index>(cluster), static_cast<Index>(column)};
    const double variance = totals_[column].variance(all);
    // Less than this is the sums' rounding, in a column of one value.
    const double least = 1e-12 * totals_[column].squares / all;
    if (!(variance > least && variance < kInfinity) || rows == 0 || others == 0) return marker;
    marker.mean = inside.values / rows;
    marker.mean_elsewhere = outside.values / others;
    marker.share = inside.filled / rows;
    marker.share_elsewhere = outside.filled / others;
    const double difference = marker.mean - marker.mean_elsewhere;
    const double within = (inside.variance(rows) + outside.variance(others)) / 2;
    marker.effect = difference / std::sqrt(std::max(within, variance / 100));
    marker.errors = difference / std::sqrt(variance * (1 / rows + 1 / others));
    return marker;
  }

  const Labels& labels_;
  ForEachCell for_each_cell_;
  std::vector<Sums> totals_;
  Run& run_;
};

}  // namespace nnclust::detail
