// The one tie rule: turns any method's candidates into exact lists.
#pragma once

#include <algorithm>
#include <nnclust/index/search.hpp>
#include <vector>

namespace nnclust::detail {

/// Bounds are in any unit that rises with distance.
struct Candidate {
  float lower;
  float upper;
  Index point;
};

/// One for each thread.
class Ranker {
 public:
  explicit Ranker(const Search& search)
      : search_(search),
        points_(search.points),
        wants_distances_(search.collector.wants_distances()),
        may_drop_(search.reach.is_limited() || search.from.traits().has_strangers),
        list_(search.width),
        list_distances_(search.width) {}

  struct Scored {
    double distance;
    Index rank;
    Index point;

    bool operator<(const Scored& other) const {
      return distance != other.distance ? distance < other.distance : rank < other.rank;
    }
  };

  /// The candidates that can be in the query's list, at most `width` of them, in order.
  const Buffer<Scored>& rank(Index query, const Index* candidates, std::size_t count) {
    met_stranger_ = false;
    score(query, candidates, count);
    keep_best();
    return scored_;
  }

  /// Whether the last `rank` dropped a stranger.
  bool met_stranger() const { return met_stranger_; }

  /// Writes a query's list, given candidates that include all of it.
  void finish(Index query, const Index* candidates, std::size_t count) {
    rank(query, candidates, count);
    write_ranked(query);
  }

  /// As `finish`, for a method that took the nearest points without knowing which are strangers.
  void finish_nearest(Index query, const Index* candidates, std::size_t count,
                      bool met_stranger_before = false) {
    rank(query, candidates, count);
    const bool is_settled = scored_.size() == search_.width && scored_.back().distance < 1;
    if (is_settled || !(met_stranger_ || met_stranger_before)) return write_ranked(query);
    finish_by_scan(query);
  }

  /// As `finish_nearest`, for exactly `width` points that are known to be in order with no ties.
  void finish_sorted(Index query, const Index* nearest) {
    if (may_drop_) return finish_nearest(query, nearest, search_.width);
    if (!wants_distances_) return write(query, nearest, nullptr, search_.width);
    measure_points(query, nearest, search_.width);
    write(query, nearest, distances_.data(), search_.width);
  }

  /// As `finish`, for candidates that include no stranger. Where no distances are wanted, only
  /// those whose bounds overlap are measured.
  void finish_bounded(Index query, Candidate* first, Candidate* last) {
    const bool measures_all = wants_distances_ || search_.reach.is_limited();
    const auto is_lower = [](const Candidate& a, const Candidate& b) { return a.lower < b.lower; };
    if (!measures_all && !insertion_sort(first, last, is_lower, moves_to_try()))
      std::sort(first, last, is_lower);
    std::size_t size = 0;
    while (first != last && size < search_.width) {
      run_.clear();
      for (float upper = first->upper; first != last && (measures_all || !(first->lower > upper));
           ++first) {
        upper = std::max(upper, first->upper);
        run_.push_back(first->point);
      }
      if (run_.size() == 1 && !measures_all) {
        list_distances_[size] = size == 0 ? 0 : 1;  // all that matters is whether it is 0
        list_[size++] = run_[0];
        continue;
      }
      for (const Scored& scored : rank(query, run_.data(), run_.size())) {
        if (size == search_.width) break;
        list_distances_[size] = scored.distance;
        list_[size++] = scored.point;
      }
    }
    write(query, list_.data(), list_distances_.data(), size);
  }

  /// Distinct rows can be at distance 0, as nearly parallel ones are under cosine. Where many are,
  /// the first in tie order fill the list. Returns false, and soon, if they do not.
  bool finish_among_earliest(Index query) {
    constexpr std::size_t kBatch = 32;
    const Buffer<Index>& earliest = points_.earliest();
    std::size_t size = 0;
    for (std::size_t seen = 0; seen < earliest.size(); seen += kBatch) {
      if ((size + 1) * earliest.size() < 2 * seen * search_.width) return false;  // at this rate
      const std::size_t count = std::min(kBatch, earliest.size() - seen);
      if (!measure_points(query, &earliest[seen], count)) return false;
      for (std::size_t i = 0; i < count && size < search_.width; ++i) {
        list_[size] = earliest[seen + i];
        size += distances_[i] == 0 ? 1 : 0;
      }
      if (size < search_.width) continue;
      std::fill(list_distances_.begin(), list_distances_.end(), 0);
      write(query, list_.data(), list_distances_.data(), size);
      return true;
    }
    return false;
  }

  /// With `consider` and `finish_considered`, for candidates that come a few at a time.
  void begin(Index query) {
    scored_.clear();
    worst_ = {search_.reach_of(query), INT32_MAX, kNone};
  }

  /// No later candidate can enter the list, unless it comes before this one.
  const Scored& worst() const { return worst_; }

  void consider(Index query, Range points) {
    const Index* ranks = points_.ranks();
    const Index* rows = points_.rows() + points.begin;
    std::size_t count = points.size();
    const bool only_earlier = worst_.distance == 0;
    if (only_earlier) {
      run_.resize(count);
      count = 0;
      for (std::size_t point = points.begin; point < points.end; ++point) {
        run_[count] = static_cast<Index>(point);
        count += ranks[point] < worst_.rank ? 1 : 0;
      }
    }
    if (count == 0 ||
        !(only_earlier ? measure_points(query, run_.data(), count) : measure(query, rows, count)))
      return;
    for (std::size_t i = 0; i < count; ++i) {
      if (distances_[i] > worst_.distance) continue;
      const Index point = only_earlier ? run_[i] : static_cast<Index>(points.begin + i);
      const Scored other{distances_[i], ranks[point], point};
      if (other < worst_ && !is_stranger(query, other)) scored_.push_back(other);
    }
    if (scored_.size() < 2 * search_.width) return;
    keep_best();
    worst_ = scored_.back();
  }

  void finish_considered(Index query) {
    keep_best();
    write_ranked(query);
    search_.run.poll();
  }

  void finish_by_scan(Index query) {
    const std::size_t batch = std::max<std::size_t>(search_.width, 256);
    begin(query);
    for (std::size_t first = 0; first < points_.size(); first += batch)
      consider(query, {first, std::min(first + batch, points_.size())});
    finish_considered(query);
  }

  /// As `finish_by_scan`, given the distance to every point.
  void finish_measured(Index query, const double* distances) {
    scored_.clear();
    const double reach = search_.reach_of(query);
    for (Index point = 0; point < static_cast<Index>(points_.size()) && !is_empty(query); ++point) {
      const Scored other{distances[point], points_.ranks()[point], point};
      if (other.distance <= reach && !is_stranger(query, other)) scored_.push_back(other);
    }
    finish_considered(query);
  }

 private:
  bool is_empty(Index query) const {
    return search_.from.traits().has_strangers && search_.from.is_empty(search_.rows[query]);
  }

  /// Fills `distances_`, unless the query is empty and can list nothing.
  bool measure(Index query, const Index* rows, std::size_t count) {
    if (is_empty(query)) return false;
    if (distances_.size() < count) distances_.resize(count);
    search_.from.distances(search_.rows[query], rows, count, distances_.data());
    return true;
  }

  bool is_stranger(Index query, const Scored& other) {
    const bool is_one = other.distance == 1 && search_.from.traits().has_strangers &&
                        !search_.from.may_list(search_.rows[query], points_.row(other.point));
    met_stranger_ = met_stranger_ || is_one;
    return is_one;
  }

  bool measure_points(Index query, const Index* others, std::size_t count) {
    rows_.resize(count);
    for (std::size_t i = 0; i < count; ++i) rows_[i] = points_.row(others[i]);
    return measure(query, rows_.data(), count);
  }

  void score(Index query, const Index* candidates, std::size_t count) {
    scored_.resize(measure_points(query, candidates, count) ? count : 0);
    for (std::size_t i = 0; i < scored_.size(); ++i)
      scored_[i] = {distances_[i], points_.ranks()[candidates[i]], candidates[i]};
    if (!may_drop_) return;
    const double reach = search_.reach_of(query);
    const auto is_out = [&](const Scored& other) {
      return other.distance > reach || is_stranger(query, other);
    };
    scored_.erase(std::remove_if(scored_.begin(), scored_.end(), is_out), scored_.end());
  }

  /// Candidates are few or nearly in order, as a rule, which suits an insertion sort.
  std::size_t moves_to_try() const { return 512 + 2 * search_.width; }

  static void sort_first(Scored* first, Scored* kept, Scored* last) {
    std::nth_element(first, kept, last);
    std::sort(first, kept);
  }

  void keep_best() {
    const std::size_t kept = std::min(scored_.size(), search_.width);
    Scored* const first = scored_.data();
    Scored* const last = first + scored_.size();
    const auto is_nearer = [](const Scored& a, const Scored& b) { return a.distance < b.distance; };
    if (insertion_sort(first, last, is_nearer, moves_to_try())) {
      for (Scored *tied = first, *end = first; tied < first + kept; tied = end) {
        while (end != last && end->distance == tied->distance) ++end;
        if (end - tied > 1) order_ties(tied, std::min(end, first + kept), end);
      }
    } else {
      sort_first(first, first + kept, last);
    }
    scored_.resize(kept);
  }

  /// As far as `kept`. Their ranks are distinct and in no order, so counting the lower ones beats
  /// branching.
  static void order_ties(Scored* first, Scored* kept, Scored* last) {
    constexpr std::size_t kMostToCount = 128, kAbreast = 8;
    const auto count = static_cast<std::size_t>(last - first);
    if (count > kMostToCount) return sort_first(first, kept, last);
    Index ranks[kMostToCount], points[kMostToCount];
    std::fill_n(ranks + (count - 1) / kAbreast * kAbreast, kAbreast, 0);
    for (std::size_t i = 0; i < count; ++i) {
      ranks[i] = first[i].rank;
      points[i] = first[i].point;
    }
    for (std::size_t at = 0; at < count; at += kAbreast) {
      Index places[kAbreast] = {};
      for (std::size_t other = 0; other < count; ++other) {
        for (std::size_t i = 0; i < kAbreast; ++i)
          places[i] += ranks[other] < ranks[at + i] ? 1 : 0;
      }
      for (std::size_t i = 0; i < std::min(kAbreast, count - at); ++i) {
        first[places[i]].rank = ranks[at + i];
        first[places[i]].point = points[at + i];
      }
    }
  }

  void write_ranked(Index query) {
    for (std::size_t i = 0; i < scored_.size(); ++i) {
      list_[i] = scored_[i].point;
      list_distances_[i] = scored_[i].distance;
    }
    write(query, list_.data(), list_distances_.data(), scored_.size());
  }

  void write(Index query, const Index* nearest, const double* distances, std::size_t count) {
    search_.collector.collect({query, search_.rows[query]}, nearest, distances, count);
  }

  const Search& search_;
  const Points& points_;
  bool wants_distances_;
  bool may_drop_;  ///< Whether exact distances can rule out a nearest point.

  bool met_stranger_ = false;
  Scored worst_{};
  Buffer<Index> rows_, run_, list_;
  Buffer<double> distances_, list_distances_;
  Buffer<Scored> scored_;
};

}  // namespace nnclust::detail
