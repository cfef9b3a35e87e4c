// The search for spaces that allow no shortcut: every pair's exact distance.
#pragma once

#include <nnclust/index/pair_filter.hpp>
#include <nnclust/index/shortlists.hpp>
#include <nnclust/spaces/distance_graph.hpp>

namespace nnclust::detail {

/// Each query against all points, in the order that stored distances lie in memory.
inline void scan_rows(const Search& search) {
  search.run.for_each_with(
      search.queries, row_grain(search.points.size() * search.from.traits().cost),
      [&] { return Ranker(search); },
      [](std::size_t query, Ranker& ranker) { ranker.finish_by_scan(static_cast<Index>(query)); },
      kSearchStage);
}

/// Each pair once, for distances that cost more than offering them to both points.
inline void scan_pairs(const Search& search) {
  Shortlists shortlists(search.queries, search.width);
  shortlists.open_all(search, float_above);
  const std::size_t batch = std::min<std::size_t>(row_grain(search.from.traits().cost), 512);
  const auto worker = [&](Run::Ranges& ranges) {
    Shortlists::Scratch scratch(search);
    std::vector<double> distances(batch);
    const auto offer = [&](std::size_t point, std::size_t other, double distance) {
      if (float_below(distance) > shortlists.limit(point)) return;
      const Candidate candidate{float_below(distance), float_above(distance),
                                static_cast<Index>(other)};
      shortlists.offer_shared(point, candidate, scratch);
    };
    while (const Range range = ranges.next()) {
      for (std::size_t begin = 0; begin < range.end; begin += batch) {
        search.run.poll();
        for (std::size_t point = std::max(range.begin, begin); point < range.end; ++point) {
          const std::size_t count = std::min(batch, point + 1 - begin);
          search.from.distances(search.rows[point], search.rows + begin, count, distances.data());
          for (std::size_t i = 0; i < count; ++i) {
            offer(point, begin + i, distances[i]);
            if (begin + i != point) offer(begin + i, point, distances[i]);
          }
        }
      }
    }
  };
  search.run.share(search.queries, std::min<std::size_t>(batch, 64), worker, kSearchStage);
  shortlists.finish_all(search);
}

/// Only the stored pairs of a graph can be within a radius.
inline void scan_graph(const DistanceGraph& graph, const RadiusSearch& search) {
  Buffer<Index> point_of(graph.target().size(), kNone);
  for (std::size_t point = 0; point < search.points.size(); ++point)
    point_of[search.points.row(point)] = static_cast<Index>(point);
  filter_pairs(search, search.queries, 256, [&](Range queries, PairFilter& filter) {
    for (std::size_t query = queries.begin; query < queries.end; ++query) {
      graph.for_each_stored(search.rows[query], [&](Index row) {
        if (point_of[row] != kNone) filter.check(static_cast<Index>(query), point_of[row]);
      });
    }
  });
}

inline void scan_within(const RadiusSearch& search) {
  if (const auto* graph = dynamic_cast<const DistanceGraph*>(&search.from))
    return scan_graph(*graph, search);
  const auto find = [&](Range queries, PairFilter& filter) {
    for (std::size_t query = queries.begin; query < queries.end; ++query) {
      const Range others{search.is_join() ? query + 1 : 0, search.points.size()};
      if (search.is_join() && others && search.collector.is_settled({query, query + 1}, others))
        continue;
      for (std::size_t point = others.begin; point < others.end; ++point)
        filter.check(static_cast<Index>(query), static_cast<Index>(point));
    }
  };
  filter_pairs(search, search.queries, row_grain(search.points.size() * search.from.traits().cost),
               find);
}

class ScanIndex final : public RowIndex {
 public:
  ScanIndex(Points points, Run& run) : RowIndex(std::move(points)) {
    points_.arrange(counting(points_.size()), run);
  }

  static void search(const Search& search) { scan_rows(search); }
  static void find_pairs(const RadiusSearch& search) { scan_within(search); }

  void join(const Search& search) const override {
    const Space::Traits& traits = search.from.traits();
    if (traits.is_stored || traits.has_strangers) return scan_rows(search);
    scan_pairs(search);
  }
};

}  // namespace nnclust::detail
