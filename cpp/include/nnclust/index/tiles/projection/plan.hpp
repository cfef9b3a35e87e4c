// Whether a projection pays for the cells that have yet to meet, and onto how many axes.
#pragma once

#include <algorithm>
#include <nnclust/index/tiles/projection/side.hpp>
#include <optional>
#include <vector>

namespace nnclust::detail {

/// Costs are in the time that a tile takes for one column of one pair.
class ProjectionPlanner {
 public:
  /// The most axes whose finding costs little beside scoring so many pairs; 0 if too few to try.
  static std::size_t most_axes(const TileSide& held, double pairs) {
    const Coordinates& values = held.source.values;
    const std::size_t draws = draws_for_axes(held);
    constexpr double kAffordableShare = 1.0 / 64;
    constexpr double kOrthogonalizingCost = 48;
    const double pairs_each = pairs / static_cast<double>(held.size());
    if (values.p != 2 || pairs_each < kCodingCost + kStep) return 0;
    std::size_t axes = std::min(values.dimensions() * 5 / 8, draws / 2) / kStep * kStep;
    const auto cost = [&](double count) {
      return count * (kOrthogonalizingCost * count + 4 * static_cast<double>(draws));
    };
    while (axes > 0 && cost(static_cast<double>(axes)) > kAffordableShare * pairs) axes -= kStep;
    return axes;
  }

  ProjectionPlanner(const TileSide& held, TileLimits held_limits, const TileSide& passing,
                    TileLimits passing_limits, Run& run)
      : held_(held),
        passing_(passing),
        held_draws_(draw(held, held_limits)),
        passing_draws_(draw(passing, passing_limits)),
        dimensions_(held.source.values.dimensions()),
        run_(run) {}

  /// For the pairs of cells that `is_due(held, passing)`.
  template <class IsDue>
  std::optional<Projection> plan(const IsDue& is_due) const {
    const std::vector<DrawnPair> pairs = pairs_to_score(is_due);
    const double weight =
        static_cast<double>(held_.size()) * static_cast<double>(passing_.size()) /
        static_cast<double>(held_draws_.points.size() * passing_draws_.points.size());
    const std::size_t most = most_axes(held_, weight * static_cast<double>(pairs.size()));
    if (most == 0) return std::nullopt;

    std::vector<Index> sample(draws_for_axes(held_));
    for (std::size_t i = 0, size = held_.size(); i < sample.size(); ++i)
      sample[i] = static_cast<Index>(scramble(i) % size);
    const FixedFrame frame{held_.source.values, mean_centre(), held_.scale,
                           std::max(held_.slack, passing_.slack)};
    const CodedRows axes = principal_axes(frame, held_.source, sample, most, run_);
    const std::size_t count =
        cheapest_count(count_hits(frame, Factor(axes, most, dimensions_), pairs), weight);
    if (count == 0) return std::nullopt;
    Factor leading(axes, count, dimensions_);
    const double stretch = leading.stretch(axes, run_);
    return Projection{frame, std::move(leading), stretch};
  }

 private:
  static constexpr std::size_t kStep = 16;
  static constexpr double kCodingCost = 64;  ///< For each column of a row.

  /// The sample is kept in several forms, so it must be small beside the rows.
  static std::size_t draws_for_axes(const TileSide& held) {
    return std::min<std::size_t>(held.size() / 20, 1024);
  }

  struct Draws {
    std::vector<Index> points;
    std::vector<std::size_t> cells;
    std::vector<float> limits;
  };

  struct DrawnPair {
    std::size_t held, passing;
    float limit;
  };

  static Draws draw(const TileSide& side, TileLimits limits) {
    constexpr std::size_t kDraws = 160;
    const std::size_t step = divide_up(side.size(), kDraws);
    Draws draws;
    for (std::size_t cell = 0; cell < side.cells.size(); ++cell) {
      const Range points = side.cells[cell].points;
      for (std::size_t point = round_up(points.begin, step); point < points.end; point += step) {
        draws.points.push_back(static_cast<Index>(point));
        draws.cells.push_back(cell);
        draws.limits.push_back(std::max(limits.of(point), 0.0F));
      }
    }
    return draws;
  }

  /// Those that a meeting would not rule out by the held cell's radius.
  template <class IsDue>
  std::vector<DrawnPair> pairs_to_score(const IsDue& is_due) const {
    std::vector<DrawnPair> pairs;
    for (std::size_t b = 0; b < passing_draws_.points.size(); ++b) {
      const std::vector<double> point =
          passing_.source.values.point(passing_.source.rows[passing_draws_.points[b]]);
      for (std::size_t a = 0; a < held_draws_.points.size(); ++a) {
        if (!is_due(held_draws_.cells[a], passing_draws_.cells[b])) continue;
        const TileSide::Cell& cell = held_.cells[held_draws_.cells[a]];
        const float limit = std::max(held_draws_.limits[a], passing_draws_.limits[b]);
        if (point_distance(point.data(), cell.centre, dimensions_, 2) * held_.scale <=
            cell.radius + std::sqrt(limit))
          pairs.push_back({a, b, limit});
      }
    }
    return pairs;
  }

  std::vector<double> mean_centre() const {
    std::vector<double> centre(dimensions_);
    const auto count = static_cast<double>(held_draws_.cells.size());
    for (const std::size_t cell : held_draws_.cells) {
      for (std::size_t axis = 0; axis < dimensions_; ++axis)
        centre[axis] += held_.cells[cell].centre[axis] / count;
    }
    if (held_.source.values.are_floats()) {
      for (double& value : centre) value = static_cast<float>(value);
    }
    return centre;
  }

  /// How many of the pairs are still within their limit after 0 axes, and after each further step.
  std::vector<std::size_t> count_hits(const FixedFrame& frame, const Factor& axes,
                                      const std::vector<DrawnPair>& pairs) const {
    const auto project = [&](const TileSide& side, const Draws& draws) {
      return axes.times(frame.code(side.source, draws.points.data(), draws.points.size(), run_),
                        run_);
    };
    const Buffer<float> held = project(held_, held_draws_);
    const Buffer<float> passing = project(passing_, passing_draws_);
    std::vector<std::size_t> hits(axes.size() / kStep + 1);
    for (const DrawnPair& pair : pairs) {
      const float* a = &held[pair.held * axes.size()];
      const float* b = &passing[pair.passing * axes.size()];
      float sum = 0;
      for (std::size_t step = 0; !(sum > pair.limit); ++step) {
        ++hits[step];
        if (step + 1 == hits.size()) break;
        for (const float* end = a + kStep; a != end; ++a, ++b) sum += (*a - *b) * (*a - *b);
      }
    }
    return hits;
  }

  /// 0 if the tiles had better stay whole. Each drawn pair stands for `weight`.
  std::size_t cheapest_count(const std::vector<std::size_t>& hits, double weight) const {
    constexpr double kBoundingCost = 16;  // for a pair in a tile, beyond its columns
    constexpr double kHitCost = 500, kRescoringCost = 4;
    constexpr double kLeastGain = 1.2;
    const auto dimensions = static_cast<double>(dimensions_);
    const double pairs = weight * static_cast<double>(hits[0]);
    const auto rows =
        static_cast<double>(held_.size() + (&held_ == &passing_ ? 0 : passing_.size()));
    const double room = room_for_each_row(rows);
    std::pair<double, std::size_t> best{pairs * (dimensions + kBoundingCost) / kLeastGain, 0};
    for (std::size_t step = 1; step < hits.size(); ++step) {
      const auto count = static_cast<double>(step * kStep);
      if (2 * dimensions + 4 * count > room) break;
      const double cost =
          rows * dimensions * (count + kCodingCost) + pairs * (count + kBoundingCost) +
          weight * static_cast<double>(hits[step]) * (kHitCost + kRescoringCost * dimensions);
      best = std::min(best, {cost, step * kStep});
    }
    return best.second;
  }

  /// In bytes. Those who keep narrow rows are short of memory, so a projection takes little more
  /// than the rows do, and never much of the machine's.
  double room_for_each_row(double rows) const {
    const auto bytes =
        std::visit([](const auto& view) { return view.columns * sizeof(*view.values); },
                   held_.source.values.values);
    return std::min(1.25 * static_cast<double>(bytes), memory_limit() / 4 / rows);
  }

  const TileSide& held_;
  const TileSide& passing_;
  Draws held_draws_, passing_draws_;
  std::size_t dimensions_;
  Run& run_;
};

}  // namespace nnclust::detail
