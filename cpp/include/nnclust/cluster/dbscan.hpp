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

/// The weight of one row: a power of two, which leaves whole weights exact, and small enough that
/// no sum overflows.
inline std::int64_t unit_weight(const std::vector<double>& sample_weight, Index min_pts) {
  return std::int64_t{1} << (sample_weight.empty()
                                 ? 0
                                 : std::max(0, 61 - bit_width(sample_weight.size() * min_pts)));
}

/// One search both counts and links. A pair that comes before both of its points are known to be
/// core waits for the end; if too many wait, a second search brings them again.
class DensityLinker final : public PairCollector {
 public:
  DensityLinker(const RadiusJoin& join, Index min_pts, const std::vector<double>& sample_weight,
                Run& run)
      : PairCollector(join.most_kept()),
        join_(join),
        run_(run),
        unit_(unit_weight(sample_weight, min_pts)),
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
    return join_.rows_where([&](Index point) { return is_core(point); });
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

/// For a large `min_pts`, which few of the pairs would settle. Bounds find the core points, those
/// alone are linked, and each other point looks for the nearest.
class CoresFirst final : Collector {
 public:
  static constexpr Index kLeastMinPts = 128;

  CoresFirst(const RadiusJoin& join, const CountBounds& bounds, const PointWeights& weights,
             std::int64_t needed, Run& run)
      : join_(join),
        bounds_(bounds),
        weights_(weights),
        needed_(needed),
        run_(run),
        is_core_(join.size(), 0) {
    std::vector<CountBounds::Branch> branches;
    divide(bounds.whole(), branches);
    run.for_each(
        branches.size(), 1, [&](std::size_t at) { mark_cores(branches[at]); }, "finding cores");
  }

  Labels labels(const Searcher& searcher) {
    const Points& points = join_.points();
    Buffer<Index> by_rank(points.size()), cores, others;
    for (Index point = 0; point < static_cast<Index>(points.size()); ++point)
      by_rank[points.ranks()[point]] = point;
    for (const Index point : by_rank)
      (is_core_[point] != 0 ? cores : others).push_back(points.row(point));
    if (cores.empty()) return Labels(join_.space().size(), kNone);
    const RadiusJoin of_cores(searcher, Points(join_.space(), std::move(cores)), join_.radius(),
                              run_);
    cores_ = &of_cores.points();
    labels_ = DensityLinker(of_cores, 1, {}, run_).labels();
    if (!others.empty())
      find_nearest(
          of_cores.index(),
          {join_.space(), others.data(), others.size(), *cores_, 1, {join_.radius()}, *this, run_});
    return relabel(join_.by_row([&](Index point) { return labels_[points.row(point)]; }));
  }

  std::vector<Index> cores() const {
    return join_.rows_where([&](Index point) { return is_core_[point] != 0; });
  }

 private:
  void divide(CountBounds::Branch branch, std::vector<CountBounds::Branch>& parts) const {
    if (64 * run_.threads() * branch.points.size() < join_.size() || !bounds_.can_halve(branch))
      return parts.push_back(std::move(branch));
    for (CountBounds::Branch& half : bounds_.halves(branch)) divide(std::move(half), parts);
  }

  void mark_cores(const CountBounds::Branch& branch) {
    run_.poll();
    if (branch.most < needed_) return;
    if (branch.least < needed_ && bounds_.can_halve(branch)) {
      for (const CountBounds::Branch& half : bounds_.halves(branch)) mark_cores(half);
      return;
    }
    for (std::size_t point = branch.points.begin; point < branch.points.end; ++point) {
      is_core_[point] = weights_.of(point) > 0 &&
                        (branch.least >= needed_ || bounds_.count(branch, point) >= needed_);
    }
  }

  void collect(Query query, const Index* nearest, const double* /*distances*/,
               std::size_t count) override {
    labels_[query.row] = count > 0 ? labels_[cores_->row(nearest[0])] : kNone;
  }

  const RadiusJoin& join_;
  const CountBounds& bounds_;
  const PointWeights& weights_;
  std::int64_t needed_;
  Run& run_;
  Buffer<std::uint8_t> is_core_;
  const Points* cores_ = nullptr;
  Labels labels_;  ///< By the first row of each point.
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
  if (min_pts >= CoresFirst::kLeastMinPts) {
    const std::int64_t unit = unit_weight(options.sample_weight, min_pts);
    const PointWeights weights(join, options.sample_weight, static_cast<double>(unit), min_pts,
                               run);
    if (const std::optional<CountBounds> bounds = weights.bounds_in(join)) {
      CoresFirst found(join, *bounds, weights, min_pts * unit, run);
      return {found.labels(searcher), wants_cores ? found.cores() : std::vector<Index>()};
    }
  }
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
