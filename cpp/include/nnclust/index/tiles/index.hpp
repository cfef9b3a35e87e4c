// The index for many dimensions: cells of nearby rows, of which those near enough are joined in
// tiles.
#pragma once

#include <algorithm>
#include <nnclust/index/block_scan.hpp>
#include <nnclust/index/scan.hpp>
#include <nnclust/index/tiles/cells.hpp>
#include <nnclust/index/tiles/far_queries.hpp>
#include <nnclust/index/tiles/rounds.hpp>
#include <nnclust/spaces/dense.hpp>
#include <vector>

namespace nnclust::detail {

class TileIndex final : public RowIndex {
 public:
  /// An index for queries `keeps_codes`, at half the size of single-precision rows: a lone query
  /// would take far longer to code the cells than to score them.
  TileIndex(Points points, bool keeps_codes, Run& run)
      : RowIndex(std::move(points)),
        space_(points_.space()),
        dimensions_(space_.coordinates().dimensions()),
        numbers_(counting(points_.size())) {
    make_cells(run);
    if (keeps_codes) keep_codes(run);
  }

  void join(const Search& search) const override {
    if (is_better_scanned(search)) return scan_blocks(search);
    TileSide side = own_side(scale_);
    TileLists lists(search, scale_);
    TileRounds(side, side, search.run).find_nearest(lists);
    lists.finish();
  }

  void search(const Search& given) const {
    if (!given.from.traits().coordinates) return scan_rows(given);
    if (is_better_scanned(given)) return scan_blocks(given);
    face_queries(given, [&](const Search& search, const TileRounds& rounds) {
      TileLists lists(search, scale_);
      rounds.find_nearest(lists);
      lists.finish();
    });
  }

  void find_pairs(const RadiusSearch& given) const {
    if (!given.from.traits().coordinates) return scan_within(given);
    if (!given.is_join())
      return face_queries(given, [](const RadiusSearch& search, const TileRounds& rounds) {
        rounds.find_pairs(search);
      });
    TileSide side = own_side(scale_);
    TileRounds(side, side, given.run).find_pairs(given);
  }

  /// Each pair of rows is scored once, for both.
  void exchange(const TileIndex& other, const Search& by_others, const Search& by_own) const {
    TileSide own = own_side(scale_), theirs = other.own_side(scale_);
    TileLists own_lists(by_own, scale_), their_lists(by_others, scale_);
    measure_radii(own, by_own.run);
    other.measure_radii(theirs, by_own.run);
    TileRounds(own, theirs, by_own.run).exchange(own_lists, their_lists);
    own_lists.finish();
    their_lists.finish();
  }

 private:
  /// Rounding to codes moves a row more the longer it is, while unrelated rows come to be ever more
  /// equally far. And among few long rows, measuring the lists costs as much as measuring all.
  bool is_better_scanned(const Search& search) const {
    constexpr std::size_t kLongRow = 4096, kFewestQueries = 32, kPointsForAnEntry = 32;
    constexpr std::size_t kQueries = 5, kPoints = 32;
    if (dimensions_ < kLongRow || search.queries < kFewestQueries || space_.coordinates().p != 2 ||
        dynamic_cast<const HammingSpace*>(&space_) != nullptr)
      return false;
    if (points_.size() <= kPointsForAnEntry * search.width) return true;
    Buffer<Index> rows(kPoints);
    for (std::size_t i = 0; i < kPoints; ++i)
      rows[i] = points_.row(spread_sample(i, kPoints, points_.size()));
    std::vector<double> distances(kPoints), leads;
    for (std::size_t i = 0; i < kQueries; ++i) {
      search.from.distances(search.rows[spread_sample(i, kQueries, search.queries)], rows.data(),
                            kPoints, distances.data());
      std::sort(distances.begin(), distances.end());
      // The nearest may be the query itself.
      leads.push_back(1 - space_.length(distances[1]) /
                              std::max(space_.length(distances[kPoints / 2]), 1e-300));
    }
    return quantile(leads, 0.5) < 3 * steps_moved(dimensions_) / kCodeNorm;
  }

  /// Calls `use(search, rounds)`, with the queries in cells around the same centres.
  template <class Sink, class Use>
  void face_queries(const SearchFor<Sink>& given, Use use) const {
    const Buffer<Index> numbers = counting(given.queries);
    TileSide own = own_side(scale_);
    measure_radii(own, given.run);
    Buffer<Index> homes = nearest_cells({given.from.coordinates(), given.rows}, numbers, given.run);
    if constexpr (std::is_same_v<Sink, Collector>) set_far_apart(given, own, homes);
    const auto [rows, starts] =
        given.rows_by_group(cells_.size() + 1, [&](std::size_t query) { return homes[query]; });
    const SearchFor<Sink> ordered = given.in_order(rows);
    const std::size_t near = starts[cells_.size()];
    if constexpr (std::is_same_v<Sink, Collector>) {
      if (near < rows.size()) FarSearch(ordered.part({near, rows.size()}), cells_).find_nearest();
    }
    if (near == 0) return;
    TileSide queries{{given.from.coordinates(), rows.data()},
                     numbers.data(),
                     std::vector<TileSide::Cell>(cells_.size()),
                     scale_,
                     given.from.traits().slack};
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      queries.cells[cell].points = {starts[cell], starts[cell + 1]};
      queries.cells[cell].centre = centre(cell);
    }
    use(ordered.part({0, near}), TileRounds(own, queries, given.run));
  }

  /// Gives far queries the home after the last cell, unless they are few.
  void set_far_apart(const Search& search, const TileSide& own, Buffer<Index>& homes) const {
    if (space_.coordinates().p != 2 || search.queries < kFewestFarQueries) return;
    Buffer<Index> moved = homes;
    const auto apart = static_cast<Index>(cells_.size());
    search.run.for_each(homes.size(), row_grain(dimensions_), [&](std::size_t query) {
      const std::vector<double> place = search.from.coordinates().point(search.rows[query]);
      // A cell of few points says little about the extent; the first is the largest.
      const float extent = std::max(own.cells[homes[query]].radius, own.cells[0].radius);
      if (point_distance(place.data(), centre(homes[query]), dimensions_, 2) * scale_ >
          kFarQuery * extent)
        moved[query] = apart;
    });
    const auto far = static_cast<std::size_t>(std::count(moved.begin(), moved.end(), apart));
    if (far >= kFewestFarQueries) homes = std::move(moved);
  }

  const double* centre(std::size_t cell) const { return &centres_[cell * dimensions_]; }
  RowsOf source() const { return {space_.coordinates(), points_.rows()}; }

  void make_cells(Run& run) {
    const CellMaker maker(space_, points_.rows(), points_.size(), run);
    scale_ = maker.scale();
    Buffer<Index> order = numbers_;
    maker.divide(order.data(), order.size(), 0, cells_);
    // The earlier of two cells is the database and the later the queries, which costs less if it is
    // the smaller.
    std::stable_sort(cells_.begin(), cells_.end(),
                     [](Range a, Range b) { return a.size() > b.size(); });
    centres_.resize(cells_.size() * dimensions_);
    run.for_each(cells_.size(), 1, [&](std::size_t cell) {
      maker.find_centre(&order[cells_[cell].begin], cells_[cell].size(),
                        &centres_[cell * dimensions_]);
    });
    points_.arrange(std::move(order), run);
  }

  /// Calls `use(scorer, cell)` with the cell as its database.
  template <class Use>
  void code_each_cell(double scale, Run& run, Use use) const {
    run.share(cells_.size(), 1, [&](Run::Ranges& ranges) {
      TileScorer scorer(space_, scale);
      while (const Range range = ranges.next()) {
        scorer.set_centre(centre(range.begin));
        scorer.set_database(source(), &numbers_[cells_[range.begin].begin],
                            cells_[range.begin].size());
        use(scorer, range.begin);
      }
    });
  }

  static float radius_of(const DatabaseRows& rows) {
    return *std::max_element(rows.radii.data(), rows.radii.data() + rows.count);
  }

  void keep_codes(Run& run) {
    kept_.resize(cells_.size());
    radii_.resize(cells_.size());
    code_each_cell(scale_, run, [&](const TileScorer& scorer, std::size_t cell) {
      radii_[cell] = radius_of(scorer.database());
      kept_[cell] = scorer.keep_database();
    });
    TileScorer scorer(space_, scale_);
    hold_centres(scorer);
    kept_centres_ = scorer.keep_database();
  }

  void measure_radii(TileSide& side, Run& run) const {
    if (side.kept != nullptr) return;
    code_each_cell(side.scale, run, [&](const TileScorer& scorer, std::size_t cell) {
      side.cells[cell].radius = radius_of(scorer.database());
    });
  }

  TileSide own_side(double scale) const {
    TileSide side{source(), numbers_.data(), std::vector<TileSide::Cell>(cells_.size()), scale,
                  space_.traits().slack};
    if (!kept_.empty() && scale == scale_) side.kept = kept_.data();
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      side.cells[cell].points = cells_[cell];
      side.cells[cell].centre = centre(cell);
      side.cells[cell].radius = side.kept != nullptr ? radii_[cell] : 0;
    }
    return side;
  }

  void hold_centres(TileScorer& scorer) const {
    scorer.set_centre(centre(0));
    if (kept_centres_.count != 0) return scorer.set_database(kept_centres_);
    const Coordinates centres{MatrixView<double>(centres_.data(), cells_.size(), dimensions_)};
    scorer.set_database({centres, numbers_.data()}, numbers_.data(), cells_.size());
  }

  Buffer<Index> nearest_cells(const RowsOf& queries, const Buffer<Index>& numbers, Run& run) const {
    Buffer<Index> nearest(numbers.size());
    run.share(numbers.size(), 16 * TileScorer::kQueryBatch, [&](Run::Ranges& ranges) {
      TileScorer scorer(space_, scale_);
      hold_centres(scorer);
      while (const Range range = ranges.next()) {
        scorer.stream_queries(queries, numbers.data(), range,
                              [&](std::size_t first) { scorer.find_nearest(&nearest[first]); });
      }
    });
    return nearest;
  }

  const Space& space_;
  std::size_t dimensions_;
  double scale_ = 1;
  Buffer<Index> numbers_;  ///< 0, 1, 2, ...
  std::vector<Range> cells_;
  Buffer<double> centres_;

  std::vector<DatabaseRows> kept_;
  std::vector<float> radii_;
  DatabaseRows kept_centres_;
};

}  // namespace nnclust::detail
