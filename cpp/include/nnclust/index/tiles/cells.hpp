// Groups nearby rows into cells, so that far cells need never be compared.
#pragma once

#include <algorithm>
#include <array>
#include <nnclust/core/group.hpp>
#include <nnclust/index/tiles/scorer.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

/// Points index `rows`, which index the space.
class CellMaker {
 public:
  CellMaker(const Space& space, const Index* rows, std::size_t count, Run& run)
      : space_(space),
        coordinates_(space.coordinates()),
        rows_(rows),
        run_(run),
        scale_(typical_scale(count)) {}

  /// The power of two that brings the typical gap between rows near 1.
  double scale() const { return scale_; }

  /// Reorders `points` by cell, and appends the cells, which count from `offset`.
  void divide(Index* points, std::size_t count, std::size_t offset,
              std::vector<Range>& cells) const {
    const std::vector<Index> chosen =
        count > kLargestCell
            ? sample(points, count, std::clamp<std::size_t>(count / kUsualCell, 4, 256))
            : ends_of_a_gap(points, count);
    if (chosen.empty()) return cells.push_back({offset, offset + count});
    const std::size_t pivots = chosen.size();
    const Buffer<Index> nearest = nearest_pivots(points, count, chosen);
    const Buffer<Index> before(points, points + count);
    const auto starts = group_items(
        count, pivots, [&](std::size_t i) { return nearest[i]; },
        [&](std::size_t i, std::size_t place) { points[place] = before[i]; }, run_);

    std::vector<std::vector<Range>> parts(pivots);
    run_.for_each(pivots, 1, [&](std::size_t pivot) {
      const std::size_t begin = starts[pivot];
      const std::size_t size = starts[pivot + 1] - begin;
      if (size > 0 && size <= count - count / 16)
        return divide(points + begin, size, offset + begin, parts[pivot]);
      // The pivots could not tell these rows apart.
      const std::size_t pieces = divide_up(size, kLargestCell);
      for (std::size_t piece = 0; piece < pieces; ++piece) {
        parts[pivot].push_back(
            {offset + begin + piece * size / pieces, offset + begin + (piece + 1) * size / pieces});
      }
    });
    for (const auto& part : parts) cells.insert(cells.end(), part.begin(), part.end());
  }

  /// In each column, the mean of the middle half of a sample, which outliers do not move.
  void find_centre(const Index* points, std::size_t count, double* centre) const {
    constexpr std::size_t kDraws = 16, kAxes = 64;
    std::array<std::vector<double>, kDraws> drawn;
    for (std::size_t draw = 0; draw < kDraws; ++draw)
      drawn[draw] = coordinates_.point(rows_[points[spread_sample(draw, kDraws, count)]]);
    const std::size_t dimensions = coordinates_.dimensions();
    const bool in_floats = coordinates_.are_floats();
    double sorted[kDraws][kAxes];
    for (std::size_t first = 0; first < dimensions; first += kAxes) {
      const std::size_t axes = std::min(kAxes, dimensions - first);
      for (std::size_t draw = 0; draw < kDraws; ++draw) {
        std::copy_n(&drawn[draw][first], axes, sorted[draw]);
        for (std::size_t high = draw; high > 0; --high) {
          for (std::size_t axis = 0; axis < axes; ++axis) {
            const double a = sorted[high - 1][axis], b = sorted[high][axis];
            sorted[high - 1][axis] = std::min(a, b);
            sorted[high][axis] = std::max(b, a);
          }
        }
      }
      for (std::size_t axis = 0; axis < axes; ++axis) {
        double mean = 0;
        for (std::size_t draw = kDraws / 4; draw < 3 * kDraws / 4; ++draw)
          mean += sorted[draw][axis] * 2 / kDraws;
        centre[first + axis] = in_floats ? static_cast<float>(mean) : mean;
      }
    }
  }

 private:
  static constexpr std::size_t kUsualCell = 400;
  static constexpr std::size_t kLargestCell = 1024;

  void read(Index point, double* out) const {
    const std::vector<double> values = coordinates_.point(rows_[point]);
    std::copy(values.begin(), values.end(), out);
  }

  double typical_scale(std::size_t count) const {
    const std::size_t dimensions = coordinates_.dimensions();
    std::vector<double> a(dimensions), b(dimensions), gaps;
    for (std::size_t draw = 0; draw < 15; ++draw) {
      const std::size_t point = spread_sample(draw, 15, count);
      read(static_cast<Index>(point), a.data());
      read(static_cast<Index>((point + 1) % count), b.data());
      gaps.push_back(point_distance(a.data(), b.data(), dimensions, coordinates_.p));
    }
    std::sort(gaps.begin(), gaps.end());
    const double scale = unit_scale(gaps[gaps.size() / 2]);
    return coordinates_.are_floats() ? std::clamp(scale, 0x1p-126, 0x1p126) : scale;
  }

  static std::vector<Index> sample(const Index* points, std::size_t count, std::size_t draws) {
    std::vector<Index> chosen(draws);
    for (std::size_t draw = 0; draw < draws; ++draw)
      chosen[draw] = points[spread_sample(draw, draws, count)];
    return chosen;
  }

  /// Two far points, if the cell seems to hold tight groups far apart: no one centre is then near
  /// enough to them all for close bounds.
  std::vector<Index> ends_of_a_gap(const Index* points, std::size_t count) const {
    constexpr std::size_t kDraws = 12;
    if (count < 8 * kDraws) return {};
    const std::vector<Index> drawn = sample(points, count, kDraws);
    std::array<Index, kDraws> rows{};
    for (std::size_t i = 0; i < kDraws; ++i) rows[i] = rows_[drawn[i]];
    std::array<double, kDraws> distances{};
    for (std::size_t from = 0; from < 3; ++from) {
      space_.distances(rows[from], rows.data(), kDraws, distances.data());
      const auto farthest =
          std::max_element(distances.begin(), distances.end()) - distances.begin();
      const double spread = space_.length(distances[farthest]);
      const auto is_close = [&](double distance) { return space_.length(distance) < spread / 6; };
      if (std::count_if(distances.begin(), distances.end(), is_close) > 3)
        return {drawn[from], drawn[farthest]};
    }
    return {};
  }

  Buffer<Index> nearest_pivots(const Index* points, std::size_t count,
                               const std::vector<Index>& chosen) const {
    std::vector<double> centre(coordinates_.dimensions());
    find_centre(points, count, centre.data());

    Buffer<Index> nearest(count);
    run_.share(count, 16 * TileScorer::kQueryBatch, [&](Run::Ranges& ranges) {
      TileScorer scorer(space_, scale_);
      scorer.set_centre(centre.data());
      const RowsOf source{coordinates_, rows_};
      scorer.set_database(source, chosen.data(), chosen.size());
      while (const Range range = ranges.next())
        scorer.stream_queries(source, points, range,
                              [&](std::size_t first) { scorer.find_nearest(&nearest[first]); });
    });
    return nearest;
  }

  const Space& space_;
  const Coordinates& coordinates_;
  const Index* rows_;
  Run& run_;
  double scale_;
};

}  // namespace nnclust::detail
