// Each cluster's members as nested balls, for bounding the distance to the farthest of them.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <nnclust/spaces/coordinate_rows.hpp>
#include <vector>

namespace nnclust::detail {

/// A ball holds a plain list until a query has to look inside it, so the inside of a cluster, where
/// the farthest member never is, stays unsorted.
class BallForest {
 public:
  /// Besides its centre, which its owner keeps.
  struct Ball {
    double radius = 0;      ///< A length.
    Index content = kNone;  ///< Its place in `lists_` or `forks_`.
    bool is_fork = false;
  };

  explicit BallForest(const Space& space)
      : space_(space), prunes_(space.traits().has_triangle_inequality) {}

  /// No row in the ball is farther, as a length, from a query that is `distance` from its centre.
  double bound(const Ball& ball, const Space& from, double distance) const {
    return prunes_ ? (space_.length(distance) + ball.radius) * (1 + 1e-12) +
                         3 * std::max(space_.traits().slack, from.traits().slack)
                   : kInfinity;
  }

  /// Adds a row that is `distance` from the centre.
  void insert(Ball* ball, Index centre, Index row, double distance) {
    while (distance != 0 || space_.compare(centre, row) != 0) {
      ball->radius = std::max(ball->radius, space_.length(distance));
      if (!ball->is_fork) return list_of(*ball).push_back(row);
      Fork& fork = forks_[ball->content];
      std::array<double, kFanOut> distances{};
      space_.distances(row, fork.centres.data(), fork.size, distances.data());
      const auto nearest =
          std::min_element(distances.data(), distances.data() + fork.size) - distances.data();
      ball = &fork.balls[nearest];
      centre = fork.centres[nearest];
      distance = distances[nearest];
    }
  }

  /// Measures what a ball holds directly, and calls `visit(inner_ball, distance)` for each ball
  /// within. Returns the largest distance, or any above `enough`. The query is a row of `from`.
  template <class Visit>
  double open(Ball& ball, const Space& from, Index query, double enough, Visit visit) {
    if (!ball.is_fork && prunes_ && lists_[ball.content].size() > kLongestList) split(ball);
    std::array<double, kLongestList> distances;
    double largest = 0;
    if (ball.is_fork) {
      Fork& fork = forks_[ball.content];
      from.distances(query, fork.centres.data(), fork.size, distances.data());
      largest = *std::max_element(distances.data(), distances.data() + fork.size);
      for (std::size_t i = 0; i < fork.size && largest <= enough; ++i) {
        if (fork.balls[i].content != kNone) visit(fork.balls[i], distances[i]);
      }
      return largest;
    }
    const std::vector<Index>& rows = lists_[ball.content];
    for (std::size_t at = 0; at < rows.size() && largest <= enough; at += kLongestList) {
      const std::size_t count = std::min(kLongestList, rows.size() - at);
      from.distances(query, &rows[at], count, distances.data());
      for (std::size_t i = 0; i < count; ++i) largest = std::max(largest, distances[i]);
    }
    return largest;
  }

 private:
  static constexpr std::size_t kFanOut = 8;
  static constexpr std::size_t kLongestList = 32;

  struct Fork {
    std::array<Index, kFanOut> centres{};
    std::size_t size = 0;
    std::array<Ball, kFanOut> balls;
  };

  std::vector<Index>& list_of(Ball& ball) {
    if (ball.content == kNone) {
      ball.content = static_cast<Index>(lists_.size());
      lists_.emplace_back().reserve(6);
    }
    return lists_[ball.content];
  }

  /// Each centre is the row farthest from those before it, which also makes them good first
  /// guesses.
  void split(Ball& ball) {
    const std::vector<Index> rows = std::move(lists_[ball.content]);
    ball = {ball.radius, static_cast<Index>(forks_.size()), true};
    Fork& fork = forks_.emplace_back();
    std::vector<double> distances(rows.size());
    std::vector<double> nearest(rows.size());
    std::vector<std::size_t> owners(rows.size());
    space_.distances(rows[0], rows.data(), rows.size(), nearest.data());
    for (; fork.size < kFanOut; ++fork.size) {
      const auto farthest = std::max_element(nearest.begin(), nearest.end()) - nearest.begin();
      if (fork.size > 0 && nearest[farthest] == 0) break;
      fork.centres[fork.size] = rows[farthest];
      space_.distances(rows[farthest], rows.data(), rows.size(), distances.data());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        // Tied rows are spread over the balls, or they would all land in the first ball.
        const bool takes_tie = distances[i] == nearest[i] && i % (fork.size + 1) == 0;
        if (fork.size > 0 && distances[i] >= nearest[i] && !takes_tie) continue;
        nearest[i] = distances[i];
        owners[i] = fork.size;
      }
    }
    for (std::size_t i = 0; i < rows.size(); ++i)
      insert(&fork.balls[owners[i]], fork.centres[owners[i]], rows[i], nearest[i]);
  }

  const Space& space_;
  bool prunes_;
  std::vector<std::vector<Index>> lists_;
  std::deque<Fork> forks_;
};

}  // namespace nnclust::detail
