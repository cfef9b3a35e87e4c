// Butina (1999): the rows with the most neighbours become centroids, and take those neighbours.
#pragma once

#include <algorithm>
#include <nnclust/cluster/api/by_distance.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/neighbors/radius_search.hpp>
#include <numeric>
#include <vector>

namespace nnclust {
namespace detail {

/// Counts the rows within the radius of each point, and keeps the pairs while they are few.
class NeighborCounter final : public PairCollector {
 public:
  NeighborCounter(const RadiusJoin& join, const PointWeights& weights)
      : PairCollector(join.most_kept()),
        join_(join),
        weights_(weights),
        counts_(join.size()),
        steps_(join.size() + 1) {}

  Pair* collect(Pair* first, Pair* last) override {
    for (const Pair* pair = first; pair != last;) {
      const Index own = pair->a;
      Index met = 0;
      for (; pair != last && pair->a == own; ++pair) {
        met += rows_of(pair->b);
        counts_[pair->b].fetch_add(rows_of(own), kRelaxed);
      }
      counts_[own].fetch_add(met, kRelaxed);
    }
    return has_kept_all() ? last : first;
  }

  bool collect_all(Range a, Range b) override {
    if (!overflows_with(a.size() * b.size() / 2)) return false;
    add_to_each(a, rows_of(b));
    if (a.begin != b.begin) add_to_each(b, rows_of(a));
    for (std::size_t point = a.begin; a.begin == b.begin && point < a.end; ++point)
      counts_[point].fetch_sub(rows_of(point), kRelaxed);
    return true;
  }

  bool collect_marked(Range a, Range b, const Marks& marks) override {
    if (has_kept_all()) return false;
    std::array<Index, kMostMarked> rows_of_b{}, met_by_b{};
    for (std::size_t j = 0; j < b.size(); ++j) rows_of_b[j] = rows_of(b.begin + j);
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (marks[i] == 0) continue;
      const Index own = rows_of(a.begin + i);
      Index met = 0;
      for (std::size_t j = 0; j < kMostMarked; ++j) {
        const Index all_or_none = (marks[i] & kBits[j]) != 0 ? -1 : 0;
        met += rows_of_b[j] & all_or_none;
        met_by_b[j] += own & all_or_none;
      }
      counts_[a.begin + i].fetch_add(met, kRelaxed);
    }
    for (std::size_t j = 0; j < b.size(); ++j)
      counts_[b.begin + j].fetch_add(met_by_b[j], kRelaxed);
    return true;
  }

  /// The points with the most rows first, and then in tie order. Those of no weight come last.
  Buffer<Index> order(Run& run) const {
    Buffer<std::uint64_t> keys(join_.size());
    std::int64_t in_bulk = 0;
    for (std::size_t point = 0; point < keys.size(); ++point) {
      in_bulk += steps_[point].load(kRelaxed);
      const std::int64_t count =
          rows_of(point) == 0 ? 0 : in_bulk + counts_[point].load(kRelaxed) + rows_of(point);
      keys[point] =
          static_cast<std::uint64_t>(INT32_MAX - count) << 32 | join_.points().ranks()[point];
    }
    const Buffer<Keyed> sorted = sort_by_keys(
        keys.size(), 1, [&](Index point, std::size_t /*level*/) { return keys[point]; }, run);
    Buffer<Index> points(keys.size());
    for (std::size_t at = 0; at < points.size(); ++at) points[at] = sorted[at].item;
    return points;
  }

 private:
  static constexpr auto kRelaxed = std::memory_order_relaxed;

  /// A table, since the oldest vectors cannot shift each lane by its own count.
  static constexpr Marks kBits = [] {
    Marks bits{};
    for (std::size_t j = 0; j < kMostMarked; ++j) bits[j] = std::uint32_t{1} << j;
    return bits;
  }();

  template <class Points>
  Index rows_of(Points points) const {
    return static_cast<Index>(weights_.of(points));
  }

  void add_to_each(Range points, Index rows) {
    steps_[points.begin].fetch_add(rows, kRelaxed);
    steps_[points.end].fetch_sub(rows, kRelaxed);
  }

  const RadiusJoin& join_;
  const PointWeights& weights_;
  std::vector<std::atomic<Index>> counts_;
  std::vector<std::atomic<std::int64_t>> steps_;  ///< Their running sum is a further count.
};

/// Each point's centroid, from all the pairs.
inline Buffer<Index> centroids_from_pairs(const Buffer<Index>& order, const PointWeights& weights,
                                          std::vector<Buffer<Pair>> batches, Run& run) {
  Buffer<Index> places(order.size());
  for (std::size_t place = 0; place < order.size(); ++place)
    places[order[place]] = static_cast<Index>(place);
  run.for_each(batches.size(), row_grain(order.size()), [&](std::size_t batch) {
    for (Pair& pair : batches[batch]) {
      if (places[pair.b] < places[pair.a]) std::swap(pair.a, pair.b);
    }
  });
  Buffer<std::size_t> starts(order.size() + 1, 0);
  for (const Buffer<Pair>& batch : batches) {
    for (const Pair pair : batch) ++starts[pair.a];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Index> later(starts.back()), centroids(order.size(), kNone);
  for (const Buffer<Pair>& batch : batches) {
    run.poll();
    for (const Pair pair : batch) later[--starts[pair.a]] = pair.b;
  }
  for (const Index point : order) {
    if (centroids[point] != kNone || weights.of(point) == 0) continue;
    centroids[point] = point;
    for (std::size_t at = starts[point]; at < starts[point + 1]; ++at) {
      if (centroids[later[at]] == kNone) centroids[later[at]] = point;
    }
  }
  return centroids;
}

/// Each point's centroid, with no pairs: the first of those so far that is within the radius.
inline Buffer<Index> centroids_by_search(const Buffer<Index>& order, const PointWeights& weights,
                                         const RadiusJoin& join, Run& run) {
  const std::unique_ptr<GrowingIndex> index = build_growing_index(join.space(), join.radius(), run);
  Buffer<Index> centroids(order.size(), kNone), chosen, rows(order.size());
  for (std::size_t at = 0; at < order.size(); ++at) rows[at] = join.points().row(order[at]);
  index->suggest_for_each(
      rows, "choosing centroids", run, [&](std::size_t at, std::vector<Index>& members) {
        std::sort(members.begin(), members.end());
        const auto near = std::find_if(members.begin(), members.end(), [&](Index member) {
          return join.space().distance(rows[at], index->row(member)) <= join.radius();
        });
        if (near != members.end()) centroids[order[at]] = chosen[*near];
        if (near != members.end() || weights.of(order[at]) == 0) return;
        centroids[order[at]] = order[at];
        chosen.push_back(order[at]);
        index->add(rows[at]);
      });
  return centroids;
}

}  // namespace detail

template <class Input>
ButinaClusters butina_with_centroids(const Input& input, double max_distance,
                                     const WeightedOptions& options) {
  using namespace detail;
  const double radius = distance_limit("max_distance", max_distance, options.metric);
  Run run(options);
  const Searcher searcher = searcher_over(input, options, run);
  searcher.space->require_symmetry(run);
  check_weights(options.sample_weight, searcher.space->size(), true);
  const RadiusJoin join(searcher, Points(*searcher.space, run), radius, run);
  const PointWeights weights(join, options.sample_weight, 1, kInfinity, run);
  NeighborCounter counter(join, weights);
  join.find(counter);
  const Buffer<Index> order = counter.order(run);
  const Buffer<Index> centroids =
      counter.has_kept_all() ? centroids_from_pairs(order, weights, counter.take_kept(), run)
                             : centroids_by_search(order, weights, join, run);
  ButinaClusters result{relabel(join.by_row([&](Index point) { return centroids[point]; })), {}};
  for (const Index point : order) {
    if (centroids[point] == point) result.centroids.push_back(join.points().row(point));
  }
  return result;
}

template <class Input>
Labels butina(const Input& input, double max_distance, const WeightedOptions& options) {
  return butina_with_centroids(input, max_distance, options).labels;
}

}  // namespace nnclust
