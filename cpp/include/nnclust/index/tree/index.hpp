// The index for few dimensions: a kd-tree.
#pragma once

#include <nnclust/index/scan.hpp>
#include <nnclust/index/tiles/far_queries.hpp>
#include <nnclust/index/tree/dual_walk.hpp>
#include <nnclust/index/tree/walk.hpp>

namespace nnclust::detail {

class TreeIndex final : public RowIndex {
 public:
  /// A packet keeps its lists sorted by insertion, which takes time in the square of their length.
  static constexpr std::size_t kLongestPacketList = 2048;

  /// The tree is over the points as they come.
  TreeIndex(Points points, KdTree tree, Run& run)
      : RowIndex(std::move(points)), tree_(std::move(tree)) {
    points_.arrange(std::move(tree_.order), run);
  }

  const KdTree& tree() const { return tree_; }

  void join(const Search& search) const override { walk(search, tree_, kMaxLanes); }

  /// A tree of the queries puts neighbours into one packet. Queries that are few for the points lie
  /// far apart, and would only hinder each other.
  void search(const Search& given) const {
    if (!given.from.traits().coordinates) return scan_rows(given);
    Buffer<Index> rows(given.rows, given.rows + given.queries);
    const Search search = given.in_order(rows);
    const std::size_t left = answer_far(search, put_far_last(search.from.coordinates(), rows));
    if (left == 0) return;
    in_tree_order(search.part({0, left}), [&](const Search& ordered, const KdTree& queries) {
      walk(ordered, queries, lanes_for(queries));
    });
  }

  void find_pairs(const RadiusSearch& search) const {
    if (search.is_join()) return walk_together(tree_, tree_, search);
    if (!search.from.traits().coordinates) return scan_within(search);
    in_tree_order(search, [&](const RadiusSearch& ordered, const KdTree& queries) {
      walk_together(queries, tree_, ordered);
    });
  }

  /// Each side's tree is already a tree of the other's queries.
  void exchange(const TreeIndex& theirs, const Search& by_others, const Search& by_own) const {
    walk(by_others, theirs.tree_, lanes_for(theirs.tree_));
    theirs.walk(by_own, tree_, theirs.lanes_for(tree_));
  }

  /// How many points of `tree` a list of `width` meets on average, from a sample.
  static double points_met(const KdTree& tree, const Points& points, std::size_t width, Run& run) {
    struct Unused final : Collector {
      void collect(Query /*query*/, const Index* /*points*/, const double* /*distances*/,
                   std::size_t /*count*/) override {}
    } unused;
    const Search search{
        points.space(), points.rows(), points.size(), points, width, {}, unused, run};
    return with_simd([&](auto path) { return sample_walks(path, tree, search); });
  }

 private:
  template <class Sink, class Walk>
  static void in_tree_order(const SearchFor<Sink>& search, Walk walk) {
    const KdTree queries(search.from.coordinates(), search.rows, search.queries, search.run);
    Buffer<Index> rows(search.queries);
    for (std::size_t query = 0; query < rows.size(); ++query)
      rows[query] = search.rows[queries.order[query]];
    walk(search.in_order(rows), queries);
  }

  /// Returns how many rows are near. In few dimensions, the tree serves even far ones best.
  std::size_t put_far_last(const Coordinates& queries, Buffer<Index>& rows) const {
    const std::size_t dimensions = tree_.dimensions;
    if (tree_.p != 2 || dimensions <= kFewDimensions || rows.size() < kFewestFarQueries)
      return rows.size();
    const double* corner = tree_.box(0);
    const double far = kFarQuery * point_distance(corner, corner + dimensions, dimensions, 2);
    const auto is_near = [&](Index row) {
      return !(point_distance(queries.point(row).data(), corner, dimensions, 2) > far);
    };
    return std::partition(rows.begin(), rows.end(), is_near) - rows.begin();
  }

  /// Walks for the last few far queries, and leaves the rest to tiles if that took long. Returns
  /// how many of the first queries are still to be answered.
  std::size_t answer_far(const Search& search, std::size_t near) const {
    constexpr std::size_t kTried = 4;
    constexpr double kPairsForAStep = 50, kPairsToCodeAPoint = 1000;  // as tiles score them
    if (search.queries - near < kFewestFarQueries) return search.queries;
    const Range far{near, search.queries - kTried};
    Ranker ranker(search);
    ExactWalk exact(tree_, search);
    double measured = 0;
    for (std::size_t query = far.end; query < search.queries; ++query) {
      const std::vector<double> place = search.from.coordinates().point(search.rows[query]);
      measured += static_cast<double>(exact.find(place.data(), static_cast<Index>(query), ranker));
    }
    const double in_tiles = static_cast<double>(tree_.size) *
                            (1 + kPairsToCodeAPoint / static_cast<double>(far.size()));
    if (kPairsForAStep * measured / kTried <= in_tiles) return far.end;
    FarSearch(search.part(far), cells()).find_nearest();
    return near;
  }

  std::vector<Range> cells() const {
    std::vector<Range> cells;
    for (const std::size_t node : tree_.branches(16 * kLeafSize))
      cells.push_back(tree_.points_of(node));
    return cells;
  }

  std::size_t lanes_for(const KdTree& queries) const {
    constexpr std::size_t kPointsPerPacket = 512;
    return std::clamp<std::size_t>(kPointsPerPacket * queries.size / tree_.size, 1, kMaxLanes);
  }

  void walk(const Search& search, const KdTree& queries, std::size_t lanes) const {
    const std::size_t grain =
        kMaxLanes * std::clamp<std::size_t>(4096 / (search.width * tree_.dimensions), 2, 64);
    const auto worker = [&](Run::Ranges& ranges) {
      if (search.width <= kLongestPacketList)
        return with_simd(
            [&](auto path) { walk_packets(path, tree_, queries, lanes, search, ranges); });
      Ranker ranker(search);
      ExactWalk exact(tree_, search);
      while (const Range range = ranges.next()) {
        for (std::size_t query = range.begin; query < range.end; ++query)
          exact.find(queries.point(query), static_cast<Index>(query), ranker);
      }
    };
    search.run.share(search.queries, grain, worker, kSearchStage);
  }

  KdTree tree_;
};

}  // namespace nnclust::detail
