// Whether a projection pays for the cells that have yet to meet, and onto how many axes.
#pragma once

#include <algorithm>
#include <nnclust/index/tiles/projection/side.hpp>
#include <optional>
#include <vector>

namespace nnclust::detail {

/// Costs are in the time that a 16-bit tile takes for one column of one pair.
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
    std::size_t axes = std::min(values.dimensions() * 3 / 4, draws / 2) / kStep * kStep;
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
    const CodedRows held = code(frame, held_, held_draws_);
    const CodedRows passing = code(frame, passing_, passing_draws_);

    const auto dimensions = static_cast<double>(dimensions_);
    const double all_pairs = weight * static_cast<double>(pairs.size());
    double least_cost = all_pairs * (dimensions + kBoundingCost) / kLeastGain;
    std::optional<std::size_t> best;
    for (const std::size_t count : counts_to_try(most)) {
      const double screening = cost_of_screening(count, all_pairs);
      if (screening > least_cost) continue;
      const std::size_t hits = count_hits({frame, axes, count, held, run_}, held, passing, pairs);
      const double cost =
          screening + weight * static_cast<double>(hits) * (kHitCost + kRescoringCost * dimensions);
      if (cost > least_cost) continue;
      least_cost = cost;
      best = count;
    }
    if (!best) return std::nullopt;
    return Projection(frame, axes, *best, held, run_);
  }

 private:
  static constexpr std::size_t kStep = ByteCodes::kMixed;
  static constexpr double kBoundingCost = 16;  ///< For a pair in a tile, beyond its columns.
  static constexpr double kHitCost = 500, kRescoringCost = 4;
  static constexpr double kLeastGain = 1.2;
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
    float length;  ///< The longer of their limits.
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
        const float length = std::sqrt(std::max(held_draws_.limits[a], passing_draws_.limits[b]));
        if (point_distance(point.data(), cell.centre, dimensions_, 2) * held_.scale <=
            cell.radius + length)
          pairs.push_back({a, b, length});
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

  CodedRows code(const FixedFrame& frame, const TileSide& side, const Draws& draws) const {
    return frame.code(side.source, draws.points.data(), draws.points.size(), run_);
  }

  /// Of axes, each about a fifth above the last.
  std::vector<std::size_t> counts_to_try(std::size_t most) const {
    std::vector<std::size_t> counts;
    for (std::size_t count = kStep; count <= most; count += round_up(count / 6, kStep))
      counts.push_back(count);
    if (dimensions_ <= ByteCodes::kWidest) counts.push_back(Projection::kAllColumns);
    return counts;
  }

  /// Infinite if there is no room for the codes.
  double cost_of_screening(std::size_t count, double pairs) const {
    const auto dimensions = static_cast<double>(dimensions_);
    const auto width = static_cast<double>(Projection::width_for(count, dimensions_));
    const auto rows =
        static_cast<double>(held_.size() + (&held_ == &passing_ ? 0 : passing_.size()));
    if (2 * dimensions + width > room_for_each_row(rows)) return kInfinity;
    return rows *
               (dimensions * (static_cast<double>(count) + kCodingCost) + width * 2 * kCodingCost) +
           pairs * (width + kBoundingCost) / 2;
  }

  /// How many of the drawn pairs the projection cannot rule out.
  std::size_t count_hits(const Projection& projection, const CodedRows& held_rows,
                         const CodedRows& passing_rows, const std::vector<DrawnPair>& pairs) const {
    const ByteCodes held = projection.to_bytes(held_rows, run_);
    const ByteCodes passing = projection.to_bytes(passing_rows, run_);
    const double rounding = held.largest_move() + passing.largest_move();
    return std::count_if(pairs.begin(), pairs.end(), [&](const DrawnPair& pair) {
      const double reach = pair.length * projection.stretch() + rounding;
      return held.squared_distance(pair.held, passing[pair.passing]) <= reach * reach;
    });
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
