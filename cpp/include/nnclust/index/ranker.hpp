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
  explicit Ranker(Job& job)
      : job_(job),
        may_drop_(job.has_reach() || job.space.traits().has_strangers),
        list_(job.width()),
        list_distances_(job.width()) {}

  struct Scored {
    double distance;
    Index rank;
    Index point;

    bool operator<(const Scored& other) const {
      return distance != other.distance ? distance < other.distance : rank < other.rank;
    }
  };

  /// The candidates that can be in the point's list, at most `width` of them, in order.
  const Buffer<Scored>& rank(Index point, const Index* candidates, std::size_t count) {
    met_stranger_ = false;
    score(point, candidates, count);
    keep_best();
    return scored_;
  }

  /// Whether the last `rank` dropped a stranger.
  bool met_stranger() const { return met_stranger_; }

  /// Writes a point's list, given candidates that include all of it.
  void finish(Index point, const Index* candidates, std::size_t count) {
    rank(point, candidates, count);
    write_ranked(point);
  }

  /// As `finish`, for a method that took the nearest points without knowing which are strangers.
  void finish_nearest(Index point, const Index* candidates, std::size_t count,
                      bool met_stranger_before = false) {
    rank(point, candidates, count);
    const bool is_settled = scored_.size() == job_.width() && scored_.back().distance < 1;
    if (is_settled || !(met_stranger_ || met_stranger_before)) return write_ranked(point);
    finish_by_scan(point);
  }

  /// As `finish_nearest`, for exactly `width` points that are known to be in order with no ties.
  void finish_sorted(Index point, const Index* nearest) {
    if (may_drop_) return finish_nearest(point, nearest, job_.width());
    if (job_.request_.output == Output::lists) return write(point, nearest, nullptr, job_.width());
    measure_points(point, nearest, job_.width());
    write(point, nearest, distances_.data(), job_.width());
  }

  /// As `finish`, for candidates that include no stranger. Where no distances are wanted, only
  /// those whose bounds overlap are measured.
  void finish_bounded(Index point, Candidate* first, Candidate* last) {
    const bool measures_all = job_.request_.output != Output::lists || job_.has_reach();
    if (!measures_all)
      sort_nearly_sorted(first, last, last,
                         [](const Candidate& a, const Candidate& b) { return a.lower < b.lower; });
    std::size_t size = 0;
    while (first != last && size < job_.width()) {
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
      for (const Scored& scored : rank(point, run_.data(), run_.size())) {
        if (size == job_.width()) break;
        list_distances_[size] = scored.distance;
        list_[size++] = scored.point;
      }
    }
    write(point, list_.data(), list_distances_.data(), size);
  }

  /// Lists in row order lie scattered in memory; this fetches a point's ahead of the writing.
  void expect(Index point) const {
    if (job_.request_.output != Output::neighbors) return;
    const Neighbors& out = job_.lists_.storage;
    const std::size_t place = job_.row(point) * out.k;
    prefetch(&out.indices[place], out.k * sizeof(Index));
    prefetch(&out.distances[place], out.k * sizeof(double));
  }

  void finish_by_scan(Index point) {
    const Range targets = job_.targets_of(point);
    const std::size_t batch = std::max<std::size_t>(job_.width(), 256);
    scored_.clear();
    double worst = job_.reach(point);
    Index last_rank = INT32_MAX;
    for (std::size_t begin = targets.begin; begin < targets.end; begin += batch) {
      const std::size_t count = std::min(batch, targets.end - begin);
      const Index* ranks = &job_.ranks_[begin];
      if (worst == 0 && *std::min_element(ranks, ranks + count) > last_rank) continue;
      if (!measure(point, job_.rows() + begin, count)) break;
      for (std::size_t i = 0; i < count; ++i) {
        if (distances_[i] > worst || (distances_[i] == worst && ranks[i] > last_rank)) continue;
        const Scored other{distances_[i], ranks[i], static_cast<Index>(begin + i)};
        if (!is_stranger(point, other)) scored_.push_back(other);
      }
      if (scored_.size() < 2 * job_.width()) continue;
      keep_best();
      worst = scored_.back().distance;
      last_rank = scored_.back().rank;
    }
    keep_best();
    write_ranked(point);
    job_.run.poll();
  }

 private:
  /// Fills `distances_`, unless the point is empty and can list nothing.
  bool measure(Index point, const Index* rows, std::size_t count) {
    const Index row = job_.row(point);
    if (job_.space.traits().has_strangers && !job_.space.may_list(row, row)) return false;
    if (distances_.size() < count) distances_.resize(count);
    job_.space.distances(row, rows, count, distances_.data());
    return true;
  }

  bool is_stranger(Index point, const Scored& other) {
    const bool is_one = other.distance == 1 && job_.space.traits().has_strangers &&
                        !job_.space.may_list(job_.row(point), job_.row(other.point));
    met_stranger_ = met_stranger_ || is_one;
    return is_one;
  }

  bool measure_points(Index point, const Index* others, std::size_t count) {
    rows_.resize(count);
    for (std::size_t i = 0; i < count; ++i) rows_[i] = job_.row(others[i]);
    return measure(point, rows_.data(), count);
  }

  void score(Index point, const Index* candidates, std::size_t count) {
    scored_.resize(measure_points(point, candidates, count) ? count : 0);
    for (std::size_t i = 0; i < scored_.size(); ++i)
      scored_[i] = {distances_[i], job_.ranks_[candidates[i]], candidates[i]};
    if (!may_drop_) return;
    const double reach = job_.reach(point);
    const auto is_out = [&](const Scored& other) {
      return other.distance > reach || is_stranger(point, other);
    };
    scored_.erase(std::remove_if(scored_.begin(), scored_.end(), is_out), scored_.end());
  }

  /// Sorts as far as `kept`. Candidates are few or nearly in order, as a rule.
  template <class T, class Less>
  void sort_nearly_sorted(T* first, T* kept, T* last, Less less) const {
    if (insertion_sort(first, last, less, 512 + 2 * job_.width())) return;
    std::nth_element(first, kept, last, less);
    std::sort(first, kept, less);
  }

  void keep_best() {
    const std::size_t kept = std::min(scored_.size(), job_.width());
    sort_nearly_sorted(scored_.data(), scored_.data() + kept, scored_.data() + scored_.size(),
                       std::less<>());
    scored_.resize(kept);
  }

  void write_ranked(Index point) {
    for (std::size_t i = 0; i < scored_.size(); ++i) {
      list_[i] = scored_[i].point;
      list_distances_[i] = scored_[i].distance;
    }
    write(point, list_.data(), list_distances_.data(), scored_.size());
  }

  /// Null `distances` say that only the point itself is at 0, and that none are wanted.
  void write(Index point, const Index* nearest, const double* distances, std::size_t count) {
    std::size_t zeros = distances == nullptr ? 1 : 0;
    while (distances != nullptr && zeros < count && distances[zeros] == 0) ++zeros;
    if (!job_.expands_) return write_vertex(point, nearest, distances, count, zeros);

    const std::size_t room = job_.request_.k + 1;
    vertices_.resize(room);
    vertex_distances_.resize(room);
    std::size_t size = 0;
    std::size_t zero_vertices = 0;
    const Index* first_copies = job_.first_copies_.data();
    for (std::size_t i = 0; i < count && size < room; ++i) {
      Index vertex = first_copies[nearest[i]];
      do {
        vertex_distances_[size] = distances == nullptr ? 0 : distances[i];
        vertices_[size++] = vertex++;
      } while (vertex < first_copies[nearest[i] + 1] && size < room);
      if (i < zeros) zero_vertices = size;
    }
    for (Index vertex = first_copies[point]; vertex < first_copies[point + 1]; ++vertex) {
      write_vertex(vertex, vertices_.data(), vertex_distances_.data(), size, zero_vertices);
    }
  }

  void write_vertex(Index vertex, const Index* nearest, const double* distances, std::size_t count,
                    std::size_t zeros) {
    const std::size_t k = job_.request_.k;
    const Index* names = job_.names_;
    const std::size_t place = names == nullptr ? vertex : names[vertex];
    const auto found =
        static_cast<std::size_t>(std::find(nearest, nearest + zeros, vertex) - nearest);
    const std::size_t skipped = found < zeros ? 1 : 0;
    const std::size_t size = std::min(k, count - skipped);
    const std::size_t before = std::min(found, size);
    const auto copy_without_self = [&](const auto* from, auto* to, auto padding) {
      for (std::size_t i = 0; i < before; ++i) to[i] = from[i];
      std::copy(from + before + skipped, from + size + skipped, to + before);
      std::fill(to + size, to + k, padding);
    };

    Neighbors& out = job_.lists_.storage;
    Index* indices = &out.indices[place * k];
    copy_without_self(nearest, indices, kNone);
    for (std::size_t i = 0; names != nullptr && i < size; ++i) indices[i] = names[indices[i]];
    if (out.distances.empty()) {
      job_.lists_.zero_counts[place] = static_cast<Index>(zeros - skipped);
    } else {
      copy_without_self(distances, &out.distances[place * k], kInfinity);
    }
  }

  Job& job_;
  bool may_drop_;  ///< Whether exact distances can rule out a nearest point.

  bool met_stranger_ = false;
  Buffer<Index> rows_, run_, list_, vertices_;
  Buffer<double> distances_, list_distances_, vertex_distances_;
  Buffer<Scored> scored_;
};

}  // namespace nnclust::detail
