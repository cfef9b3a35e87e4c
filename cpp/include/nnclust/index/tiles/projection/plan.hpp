// Whether a projection pays for the cells that have yet to be joined, and onto how many axes.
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
  static std::size_t most_axes(const TileSide& database, double pairs) {
    const Coordinates& values = database.source.values;
    const std::size_t draws = draws_for_axes(database);
    constexpr double kAffordableShare = 1.0 / 64;
    constexpr double kOrthogonalizingCost = 48;
    const double pairs_each = pairs / static_cast<double>(database.size());
    if (values.p != 2 || pairs_each < kCodingCost + kStep) return 0;
    std::size_t axes = std::min(values.dimensions() * 3 / 4, draws / 2) / kStep * kStep;
    const auto cost = [&](double count) {
      return count * (kOrthogonalizingCost * count + 4 * static_cast<double>(draws));
    };
    while (axes > 0 && cost(static_cast<double>(axes)) > kAffordableShare * pairs) axes -= kStep;
    return axes;
  }

  ProjectionPlanner(const TileSide& database, TileLimits database_limits, const TileSide& query,
                    TileLimits query_limits, Run& run)
      : database_(database),
        query_(query),
        database_draws_(draw(database, database_limits)),
        query_draws_(draw(query, query_limits)),
        dimensions_(database.source.values.dimensions()),
        run_(run) {}

  /// For the pairs of cells that `is_due(database, query)`.
  template <class IsDue>
  std::optional<Projection> plan(const IsDue& is_due) const {
    const std::vector<DrawnPair> pairs = pairs_to_score(is_due);
    const double weight =
        static_cast<double>(database_.size()) * static_cast<double>(query_.size()) /
        static_cast<double>(database_draws_.points.size() * query_draws_.points.size());
    const std::size_t most = most_axes(database_, weight * static_cast<double>(pairs.size()));
    if (most == 0) return std::nullopt;

    std::vector<Index> sample(draws_for_axes(database_));
    for (std::size_t i = 0, size = database_.size(); i < sample.size(); ++i)
      sample[i] = static_cast<Index>(scramble(i) % size);
    const FixedCoding coding{database_.source.values, mean_centre(), database_.scale,
                             std::max(database_.slack, query_.slack)};
    const CodedRows axes = principal_axes(coding, database_.source, sample, most, run_);
    const CodedRows database = code(coding, database_, database_draws_);
    const CodedRows query = code(coding, query_, query_draws_);

    const auto dimensions = static_cast<double>(dimensions_);
    const double all_pairs = weight * static_cast<double>(pairs.size());
    double least_cost = all_pairs * (dimensions + kBoundingCost) / kLeastGain;
    std::optional<std::size_t> best;
    for (const std::size_t count : counts_to_try(most)) {
      const double screening = cost_of_screening(count, all_pairs);
      if (screening > least_cost) continue;
      const std::size_t hits =
          count_hits({coding, axes, count, database, run_}, database, query, pairs);
      const double cost =
          screening + weight * static_cast<double>(hits) * (kHitCost + kRescoringCost * dimensions);
      if (cost > least_cost) continue;
      least_cost = cost;
      best = count;
    }
    if (!best) return std::nullopt;
    return Projection(coding, axes, *best, database, run_);
  }

 private:
  static constexpr std::size_t kStep = ByteCodes::kMixed;
  static constexpr double kBoundingCost = 16;  ///< For a pair in a tile, beyond its columns.
  static constexpr double kHitCost = 500, kRescoringCost = 4;
  static constexpr double kLeastGain = 1.2;
  static constexpr double kCodingCost = 64;  ///< For each column of a row.

  /// The sample is kept in several forms, so it must be small beside the rows.
  static std::size_t draws_for_axes(const TileSide& database) {
    return std::min<std::size_t>(database.size() / 20, 1024);
  }

  struct Draws {
    std::vector<Index> points;
    std::vector<std::size_t> cells;
    std::vector<float> limits;
  };

  struct DrawnPair {
    std::size_t database, query;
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

  /// Those that a `CellJoin` would not rule out by the database cell's radius.
  template <class IsDue>
  std::vector<DrawnPair> pairs_to_score(const IsDue& is_due) const {
    std::vector<DrawnPair> pairs;
    for (std::size_t b = 0; b < query_draws_.points.size(); ++b) {
      const std::vector<double> point =
          query_.source.values.point(query_.source.rows[query_draws_.points[b]]);
      for (std::size_t a = 0; a < database_draws_.points.size(); ++a) {
        if (!is_due(database_draws_.cells[a], query_draws_.cells[b])) continue;
        const TileSide::Cell& cell = database_.cells[database_draws_.cells[a]];
        const float length = std::sqrt(std::max(database_draws_.limits[a], query_draws_.limits[b]));
        if (point_distance(point.data(), cell.centre, dimensions_, 2) * database_.scale <=
            cell.radius + length)
          pairs.push_back({a, b, length});
      }
    }
    return pairs;
  }

  std::vector<double> mean_centre() const {
    std::vector<double> centre(dimensions_);
    const auto count = static_cast<double>(database_draws_.cells.size());
    for (const std::size_t cell : database_draws_.cells) {
      for (std::size_t axis = 0; axis < dimensions_; ++axis)
        centre[axis] += database_.cells[cell].centre[axis] / count;
    }
    if (database_.source.values.are_floats()) {
      for (double& value : centre) value = static_cast<float>(value);
    }
    return centre;
  }

  CodedRows code(const FixedCoding& coding, const TileSide& side, const Draws& draws) const {
    return coding.code(side.source, draws.points.data(), draws.points.size(), run_);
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
    const auto bytes_each = static_cast<double>(Projection::bytes_each_for(count, dimensions_));
    const auto rows =
        static_cast<double>(database_.size() + (&database_ == &query_ ? 0 : query_.size()));
    if (2 * dimensions + bytes_each > room_for_each_row(rows)) return kInfinity;
    return rows * (dimensions * (static_cast<double>(count) + kCodingCost) +
                   bytes_each * 2 * kCodingCost) +
           pairs * (bytes_each + kBoundingCost) / 2;
  }

  /// How many of the drawn pairs the projection cannot rule out.
  std::size_t count_hits(const Projection& projection, const CodedRows& database_rows,
                         const CodedRows& query_rows, const std::vector<DrawnPair>& pairs) const {
    const ByteCodes database = projection.to_bytes(database_rows, run_);
    const ByteCodes query = projection.to_bytes(query_rows, run_);
    const double rounding = database.largest_move() + query.largest_move();
    return std::count_if(pairs.begin(), pairs.end(), [&](const DrawnPair& pair) {
      const double reach = pair.length * projection.stretch() + rounding;
      return database.squared_distance(pair.database, query[pair.query]) <= reach * reach;
    });
  }

  /// In bytes. Those who keep narrow rows are short of memory, so a projection takes little more
  /// than the rows do, and never much of the machine's.
  double room_for_each_row(double rows) const {
    const auto bytes =
        std::visit([](const auto& view) { return view.columns * sizeof(*view.values); },
                   database_.source.values.values);
    return std::min(1.25 * static_cast<double>(bytes), memory_limit() / 4 / rows);
  }

  const TileSide& database_;
  const TileSide& query_;
  Draws database_draws_, query_draws_;
  std::size_t dimensions_;
  Run& run_;
};

}  // namespace nnclust::detail
