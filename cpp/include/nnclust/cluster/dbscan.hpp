// Ester, Kriegel, Sander and Xu (1996): clusters of rows that have many others within a distance.
#pragma once

#include <algorithm>
#include <nnclust/cluster/api/by_distance.hpp>
#include <nnclust/core/disjoint_sets.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/neighbors/radius_search.hpp>
#include <vector>

namespace nnclust {
namespace detail {

/// One search both counts and links. A pair that comes before both of its points are known to be
/// core waits for the end; if too many wait, a second search brings them again.
class DensityLinker final : public PairCollector {
 public:
  DensityLinker(const RadiusJoin& join, Index min_pts, const std::vector<double>& sample_weight,
                Run& run)
      : PairCollector(join.most_kept()),
        join_(join),
        run_(run),
        unit_(sample_weight.empty() ? 1 : finest_unit(sample_weight.size(), min_pts)),
        weights_(join, sample_weight, static_cast<double>(unit_), min_pts, run),
        missing_(join.size()),
        linked_until_(join.size()),
        sets_(join.size(), run),
        nearest_cores_(join.size(), run) {
    run.for_each(join.size(), 4 * kLightGrain, [&](std::size_t point) {
      // A row of no weight is not there, and so is never core.
      missing_[point].store(
          weights_.of(point) > 0 ? min_pts * unit_ - weights_.of(point) : INT64_MAX, kRelaxed);
      linked_until_[point].store(static_cast<Index>(point), kRelaxed);
    });
  }

  Labels labels() {
    join_.find(*this);
    is_counting_ = false;
    std::vector<Buffer<Pair>> waiting = take_kept();
    run_.for_each(waiting.size(), row_grain(join_.size()), [&](std::size_t batch) {
      collect(waiting[batch].data(), waiting[batch].data() + waiting[batch].size());
    });
    run_.begin_stage("linking");
    if (!has_kept_all()) run_.within_stage([&] { join_.find(*this); });
    run_.end_stage();
    return relabel(join_.by_row([&](Index point) {
      const Index core = is_core(point) ? point : nearest_cores_[point];
      return core == kNone ? kNone : sets_.find(core);
    }));
  }

  /// After `labels`.
  std::vector<Index> cores() const {
    const std::vector<Index> flags =
        join_.by_row([&](Index point) { return is_core(point) ? 1 : 0; });
    std::vector<Index> rows;
    for (Index row = 0; row < static_cast<Index>(flags.size()); ++row) {
      if (flags[row] != 0) rows.push_back(row);
    }
    return rows;
  }

  Pair* collect(Pair* first, Pair* last) override {
    for (const Pair* pair = first; is_counting_ && pair != last; ++pair) {
      if (!is_core(pair->a)) missing_[pair->a].fetch_sub(weights_.of(pair->b), kRelaxed);
      if (!is_core(pair->b)) missing_[pair->b].fetch_sub(weights_.of(pair->a), kRelaxed);
    }
    Pair* waiting = first;
    for (; first != last; ++first) {
      const auto [a, b] = *first;
      if (is_core(a) && is_core(b)) {
        if (sets_.parent(a) != sets_.parent(b)) sets_.unite(a, b);
      } else if (is_counting_) {
        *waiting++ = *first;
      } else if (is_core(a) != is_core(b)) {
        const Index border = is_core(a) ? b : a;
        nearest_cores_.offer_nearest(border, border == a ? b : a, join_.space(),
                                     join_.points().row(border), join_.points());
      }
    }
    return waiting;
  }

  bool is_settled(Range a, Range b) override {
    return is_linked(a) && is_linked(b) &&
           sets_.find(static_cast<Index>(a.begin)) == sets_.find(static_cast<Index>(b.begin));
  }

  bool collect_all(Range a, Range b) override {
    const bool is_one = a.begin == b.begin;
    if (!becomes_core(a, b) || (!is_one && !becomes_core(b, a))) return false;
    link_all(a);
    link_all(b);
    sets_.unite(static_cast<Index>(a.begin), static_cast<Index>(b.begin));
    return true;
  }

 private:
  static constexpr auto kRelaxed = std::memory_order_relaxed;

  /// A power of two, which leaves whole weights exact, and small enough that no sum overflows.
  static std::int64_t finest_unit(std::size_t rows, Index min_pts) {
    return std::int64_t{1} << std::max(0, 61 - bit_width(rows * min_pts));
  }

  bool is_core(std::size_t point) const { return missing_[point].load(kRelaxed) <= 0; }
  std::size_t linked_until(std::size_t point) const { return linked_until_[point].load(kRelaxed); }

  /// Whether the points are all core, and in one set.
  bool is_linked(Range points) {
    const std::size_t known = linked_until(points.begin);
    std::size_t end = known;
    while (end < points.end && is_core(end) &&
           sets_.find(static_cast<Index>(end)) == sets_.find(static_cast<Index>(points.begin)))
      end = std::max(end + 1, linked_until(end));
    if (end > known) linked_until_[points.begin].store(static_cast<Index>(end), kRelaxed);
    return end >= points.end;
  }

  /// Whether every one of the points is core, once the `others` are counted.
  bool becomes_core(Range points, Range others) const {
    for (std::size_t point = linked_until(points.begin); point < points.end; ++point) {
      const std::int64_t own = points.begin == others.begin ? weights_.of(point) : 0;
      if (missing_[point].load(kRelaxed) > (is_counting_ ? weights_.of(others) - own : 0))
        return false;
    }
    return true;
  }

  void link_all(Range points) {
    for (std::size_t point = linked_until(points.begin); point < points.end;
         point = std::max(point + 1, linked_until(point))) {
      missing_[point].store(0, kRelaxed);
      sets_.unite(static_cast<Index>(points.begin), static_cast<Index>(point));
    }
    if (linked_until(points.begin) < points.end)
      linked_until_[points.begin].store(static_cast<Index>(points.end), kRelaxed);
  }

  const RadiusJoin& join_;
  Run& run_;
  std::int64_t unit_;  ///< The weight of one row.
  PointWeights weights_;
  bool is_counting_ = true;
  Buffer<std::atomic<std::int64_t>> missing_;  ///< How much more weight would make each point core.
  /// The points from each up to this one are core and in one set, which once so stays so.
  Buffer<std::atomic<Index>> linked_until_;
  DisjointSets sets_;
  BestPoints nearest_cores_;
};

template <class Input>
DbscanClusters find_dense_clusters(const Input& input, double eps, Index min_pts,
                                   const WeightedOptions& options, bool wants_cores) {
  eps = distance_limit("eps", eps, options.metric);
  require_at_least("min_pts", min_pts, 1);
  Run run(options);
  const Searcher searcher = searcher_over(input, options, run);
  searcher.space->require_symmetry(run);
  check_weights(options.sample_weight, searcher.space->size(), false);
  const RadiusJoin join(searcher, points_in_any_order(*searcher.space, min_pts, run), eps, run);
  DensityLinker linker(join, min_pts, options.sample_weight, run);
  return {linker.labels(), wants_cores ? linker.cores() : std::vector<Index>()};
}

}  // namespace detail

template <class Input>
Labels dbscan(const Input& input, double eps, Index min_pts, const WeightedOptions& options) {
  return detail::find_dense_clusters(input, eps, min_pts, options, false).labels;
}

template <class Input>
DbscanClusters dbscan_with_cores(const Input& input, double eps, Index min_pts,
                                 const WeightedOptions& options) {
  return detail::find_dense_clusters(input, eps, min_pts, options, true);
}

}  // namespace nnclust
