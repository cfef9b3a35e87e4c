// Exact lists for the few points that an approximate self-join could not settle.
#pragma once

#include <nnclust/index/tiles/index.hpp>
#include <vector>

namespace nnclust::detail {

/// Hands on the lists of another index over the same rows, in the numbering of a self-join.
class Renumbering final : public Collector {
 public:
  Renumbering(const Search& join, const Points& others)
      : collector_(join.collector), others_(others), point_of_row_(join.from.size()) {
    for (std::size_t point = 0; point < join.queries; ++point)
      point_of_row_[join.rows[point]] = static_cast<Index>(point);
  }

  void collect(Query query, const Index* points, const double* distances,
               std::size_t count) override {
    std::vector<Index> own(count);
    for (std::size_t at = 0; at < count; ++at) own[at] = point_of_row_[others_.row(points[at])];
    collector_.collect({point_of_row_[query.row], query.row}, own.data(), distances, count);
  }

 private:
  Collector& collector_;
  const Points& others_;
  Buffer<Index> point_of_row_;
};

inline void search_exactly(const Search& join, std::vector<Index> queries) {
  constexpr std::size_t kScansWorthAnIndex = 32;
  if (queries.size() <= kScansWorthAnIndex) {
    join.run.for_each(queries.size(), 1,
                      [&](std::size_t i) { Ranker(join).finish_by_scan(queries[i]); });
    return;
  }
  const TileIndex exact(join.points.in_tie_order(), false, join.run);
  for (Index& query : queries) query = join.rows[query];
  Renumbering collector(join, exact.points());
  exact.search({join.from, queries.data(), queries.size(), exact.points(), join.width, join.reach,
                collector, join.run});
}

}  // namespace nnclust::detail
