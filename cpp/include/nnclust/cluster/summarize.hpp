// Each cluster's size, medoid and diameter.
#pragma once

#include <algorithm>
#include <nnclust/cluster/api/by_distance.hpp>
#include <nnclust/core/group.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/index/choice.hpp>
#include <nnclust/index/tangents.hpp>
#include <nnclust/neighbors/neighbors.hpp>
#include <nnclust/spaces/make_space.hpp>
#include <numeric>
#include <optional>
#include <tuple>
#include <vector>

namespace nnclust {
namespace detail {

/// Measuring one member against all bounds, by the triangle inequality, every other member's total
/// and farthest distance. Members whose bounds cannot beat the best so far are never measured.
class ClusterMeasurer {
 public:
  /// The rows are in the order that breaks ties.
  ClusterMeasurer(const Space& space, CountedRows set, Run& run)
      : space_(space), set_(set), run_(run), distances_(set.size), open_(set.size) {
    for (std::size_t i = 0; i < set.size; ++i) open_[i] = {static_cast<Index>(i), 0, kInfinity};
    summary_.size = std::accumulate(set.counts, set.counts + set.size, 0);
  }

  ClusterSummary measure() {
    const std::vector<DistanceBounds> bounds = bound_totals(space_, set_, run_);
    const bool is_bounded = !bounds.empty();
    if (is_bounded) start_from(bounds);
    if (set_.size >= kRowsWorthBounding && Tangents::suit(space_)) {
      tangents_.emplace(space_, set_);
      summary_.diameter = diameter_of(space_, set_, run_);
      for (Open& open : open_) open.farthest = 0;
    }
    for (std::size_t step = 0; !open_.empty(); ++step) {
      if (tangents_ && step == kStepsOfTangents) {
        finish_by_masses();
        break;
      }
      const auto [member, total, farthest] =
          settle(is_bounded ? most_promising(step) : open_[scramble(step) % open_.size()]);
      if (tangents_) tangents_->touch(member, total);
      if (has_triangles() || is_bounded) prune(total, farthest);
    }
    summary_.medoid = set_.rows[medoid_];
    return summary_;
  }

 private:
  struct Open {
    Index member;
    double least_total;
    double farthest;  ///< At most.
  };

  static constexpr std::size_t kStepsOfTangents = 32;  ///< By then they have usually done.
  static constexpr std::size_t kFewestNearTies = 4096;
  static constexpr double kNearTie = 2e-6;  ///< Of the median distance, for each row.

  /// Measures an open member, and gives it with its total and its largest distance.
  std::tuple<Index, double, double> settle(Open& open) {
    const Index member = open.member;
    open = open_.back();
    open_.pop_back();
    const auto [total, farthest] = measure_from(member);
    summary_.diameter = std::max(summary_.diameter, farthest);
    if (std::pair(total, member) < std::pair(least_total_, medoid_))
      std::tie(least_total_, medoid_) = std::pair(total, member);
    return {member, total, farthest};
  }

  /// Closer bounds cost more, but leave fewer members for the next round.
  void finish_by_masses() {
    constexpr std::size_t kMostRounds = 16;
    const Masses masses(space_, set_, run_);
    // The median, since one outlier would make any difference look small.
    const double usual_distance = quantile(distances_, 0.5);
    double error = space_.length(usual_distance) * summary_.size * 0x1p-12;
    for (std::size_t round = 0; round < kMostRounds && open_.size() > 8; ++round, error /= 8) {
      const std::size_t terms = masses.bound(open_[0].member, error).terms;
      if (2 * terms > set_.size) break;
      run_.for_each(open_.size(), row_grain(8 * terms), [&](std::size_t at) {
        open_[at].least_total = masses.bound(open_[at].member, error).least_total;
      });
      settle(most_promising(0));
      const auto is_beaten = [&](const Open& open) { return open.least_total > least_total_; };
      open_.erase(std::remove_if(open_.begin(), open_.end(), is_beaten), open_.end());
      if (all_but_tie(kNearTie * usual_distance * summary_.size)) return;
    }
    while (!open_.empty()) settle(open_.back());
  }

  /// Only measuring every pair could then find the least total, by the luck of its rounding.
  bool all_but_tie(double margin) {
    return open_.size() > std::max(kFewestNearTies, set_.size / 8) &&
           most_promising(0).least_total >= least_total_ - margin;
  }

  bool has_triangles() const {
    return space_.traits().has_triangle_inequality && !space_.traits().squares_lengths;
  }

  void start_from(const std::vector<DistanceBounds>& bounds) {
    for (Open& open : open_)
      open = {open.member, bounds[open.member].least_total, bounds[open.member].farthest};
  }

  /// For the medoid and for the diameter in turn.
  Open& most_promising(std::size_t step) {
    return *std::min_element(open_.begin(), open_.end(), [&](const Open& a, const Open& b) {
      return step % 2 == 0 ? a.least_total < b.least_total : a.farthest > b.farthest;
    });
  }

  /// The total and the largest distance. Batches are fixed, so the sum is the same on any threads.
  std::pair<double, double> measure_from(Index member) {
    const std::size_t batch = 4 * row_grain(space_.traits().cost);
    parts_.resize(divide_up(set_.size, batch));
    run_.for_each(parts_.size(), 1, [&](std::size_t part) {
      const std::size_t begin = part * batch;
      const std::size_t end = std::min(set_.size, begin + batch);
      space_.distances(set_.rows[member], set_.rows + begin, end - begin, &distances_[begin]);
      double total = 0;
      double farthest = 0;
      for (std::size_t i = begin; i < end; ++i) {
        total += baseline::rounded(distances_[i] * set_.counts[i]);
        farthest = std::max(farthest, distances_[i]);
      }
      parts_[part] = {total, farthest};
    });
    std::pair<double, double> result{0, 0};
    for (const auto& [total, farthest] : parts_)
      result = {result.first + total, std::max(result.second, farthest)};
    return result;
  }

  void prune(double total, double farthest) {
    constexpr double kRounding = 1 + 1e-7;  // docs/error-bounds.md#totals
    std::size_t kept = 0;
    for (Open open : open_) {
      if (has_triangles()) {
        const double distance = distances_[open.member];
        open.least_total = std::max(
            open.least_total, std::abs(total - distance * summary_.size) - total * (kRounding - 1));
        open.farthest = std::min(open.farthest, (distance + farthest) * kRounding);
      }
      if (tangents_)
        open.least_total = std::max(open.least_total, tangents_->least_total(open.member));
      open_[kept] = open;
      kept +=
          open.least_total <= least_total_ * kRounding || open.farthest > summary_.diameter ? 1 : 0;
    }
    open_.resize(kept);
  }

  const Space& space_;
  CountedRows set_;
  std::optional<Tangents> tangents_;
  Run& run_;
  Buffer<double> distances_;
  Buffer<Open> open_;
  std::vector<std::pair<double, double>> parts_;
  ClusterSummary summary_{0, 0, 0, 0};
  double least_total_ = kInfinity;
  Index medoid_ = 0;
};

inline std::vector<ClusterSummary> summarize_space(const Space& space, const Labels& labels,
                                                   Run& run) {
  check_label_count(labels, space.size());
  space.require_symmetry(run);
  const Buffer<Keyed> sorted = sort_rows(space, run);
  Buffer<Index> stacks(sorted.size());
  for (std::size_t at = 0; at < sorted.size(); ++at)
    stacks[at] = sorted[at].repeats ? stacks[at - 1] : static_cast<Index>(at);
  const auto label_key = [&](Index at, std::size_t /*level*/) {
    return static_cast<std::uint64_t>(std::max(labels[sorted[at].item], kNone) + std::int64_t{1});
  };
  const Buffer<Keyed> by_label = sort_by_keys(sorted.size(), 1, label_key, run);

  std::vector<Index> rows, counts;
  std::vector<Range> clusters;
  for (std::size_t i = 0; i < by_label.size(); ++i) {
    const Index at = by_label[i].item;
    if (labels[sorted[at].item] < 0) continue;
    if (!by_label[i].repeats) clusters.push_back({rows.size(), rows.size()});
    if (!by_label[i].repeats || stacks[at] != stacks[by_label[i - 1].item]) {
      rows.push_back(sorted[at].item);
      counts.push_back(0);
      ++clusters.back().end;
    }
    ++counts.back();
  }

  std::vector<ClusterSummary> result(clusters.size());
  const auto measure = [&](std::size_t i) {
    const std::size_t first = clusters[i].begin;
    result[i] =
        ClusterMeasurer(space, {&rows[first], &counts[first], clusters[i].size()}, run).measure();
    result[i].cluster = labels[rows[first]];
  };
  // A cluster that would hold up one thread gets them all.
  const auto is_huge = [&](std::size_t i) { return clusters[i].size() > rows.size() / 4; };
  run.for_each(
      clusters.size(), 1 + clusters.size() * 64 / (rows.size() + 1),
      [&](std::size_t i) {
        if (!is_huge(i)) measure(i);
      },
      "measuring clusters");
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    if (is_huge(i)) measure(i);
  }
  return result;
}

}  // namespace detail

template <class Input>
std::vector<ClusterSummary> summarize(const Input& input, const Labels& labels,
                                      const DistanceOptions& options) {
  using namespace detail;
  Run run(options);
  const SpacePtr space = make_space(input, options, run);
  require_every_pair(*space);
  return summarize_space(*space, labels, run);
}

}  // namespace nnclust
