// The index for few dimensions: a kd-tree.
#pragma once

#include <nnclust/index/scan.hpp>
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
  void search(const Search& search) const {
    if (!search.from.traits().coordinates) return scan_rows(search);
    in_tree_order(search, [&](const Search& ordered, const KdTree& queries) {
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
