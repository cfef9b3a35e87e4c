// The choice among the indexes. A new one is added here, and nowhere else.
#pragma once

#include <memory>
#include <nnclust/core/names.hpp>
#include <nnclust/index/bits/growing.hpp>
#include <nnclust/index/bits/index.hpp>
#include <nnclust/index/grid/growing.hpp>
#include <nnclust/index/inverted_file/join.hpp>
#include <nnclust/index/inverted_file/queries.hpp>
#include <nnclust/index/method.hpp>
#include <nnclust/index/postings/growing.hpp>
#include <nnclust/index/postings/index.hpp>
#include <nnclust/index/postings/totals.hpp>
#include <nnclust/index/scan.hpp>
#include <nnclust/index/tiles/farthest.hpp>
#include <nnclust/index/tiles/growing.hpp>
#include <nnclust/index/tiles/index.hpp>
#include <nnclust/index/tiles/totals.hpp>
#include <nnclust/index/tree/count_bounds.hpp>
#include <nnclust/index/tree/diameter.hpp>
#include <nnclust/index/tree/index.hpp>
#include <nnclust/index/tree/masses.hpp>

namespace nnclust::detail {

inline bool fits_tiles(const Space& space) {
  return space.traits().coordinates && can_screen(space.coordinates().p);
}

/// Compares rough cycles for each query. Tiles meet points several times faster, but meet more.
inline bool tree_is_cheaper(const KdTree& tree, const Points& points, std::size_t list_width,
                            Run& run) {
  const auto n = static_cast<double>(tree.size);
  const auto dimensions = static_cast<double>(tree.dimensions);
  const auto width = static_cast<double>(list_width);
  const double met = TreeIndex::points_met(tree, points, list_width, run);
  const double in_tree =
      met * (0.07 * dimensions + 0.3) + width * width * std::min(dimensions, 12.0) / 8;
  const double per_pair = 0.15 + dimensions / (tree.p == 2 ? 64 : 16);
  const double in_tiles = std::min(n, 8 * met) / 2 * per_pair + 5000 + 400 * width;
  return in_tree < in_tiles;
}

inline std::unique_ptr<RowIndex> index_coordinates(Points points, const IndexPlan& plan, Run& run) {
  const Coordinates& coordinates = points.space().coordinates();
  // Under Chebyshev a few wide axes decide nearly everything, which suits a tree.
  const std::size_t most_for_a_tree = coordinates.p == kInfinity ? 128 : 32;
  const std::size_t width = std::min(plan.width, points.size());
  const bool wants_tree = plan.method == SearchMethod::tree;
  if (wants_tree ||
      (plan.method == SearchMethod::automatic && coordinates.dimensions() <= most_for_a_tree &&
       width <= TreeIndex::kLongestPacketList)) {
    KdTree tree(coordinates, points.rows(), points.size(), run);
    if (wants_tree || tree.dimensions <= kFewDimensions ||
        tree_is_cheaper(tree, points, width, run))
      return std::make_unique<TreeIndex>(std::move(points), std::move(tree), run);
  }
  if (plan.recall < 1 && coordinates.dimensions() <= InvertedFile::kMostDimensions) {
    if (plan.queries > 0) {
      if (auto index = ApproximateSearch::planned(points, plan, run)) return index;
    } else if (auto index = ApproximateJoin::planned(points, plan, run)) {
      return index;
    }
  }
  return std::make_unique<TileIndex>(std::move(points), plan.queries == kEndlessQueries, run);
}

inline std::unique_ptr<RowIndex> build_index(Points points, const IndexPlan& plan, Run& run) {
  const Space& space = points.space();
  if (plan.method != SearchMethod::scan) {
    if (fits_tiles(space)) return index_coordinates(std::move(points), plan, run);
    if (const std::optional<BitRows> bits = BitRows::of(space))
      return std::make_unique<BitIndex>(*bits, std::move(points), run);
    if (const auto* sparse = dynamic_cast<const SparseSpace*>(&space)) {
      return with_sparse_metric(sparse->metric(), [&](auto policy) -> std::unique_ptr<RowIndex> {
        return std::make_unique<PostingIndex<decltype(policy)>>(*sparse, std::move(points), run);
      });
    }
  }
  return std::make_unique<ScanIndex>(std::move(points), run);
}

/// Calls `use(index)` with the index as its own kind. It must be an exact one.
template <class Use>
void with_kind(const RowIndex& index, Use use) {
  if (const auto* tree = dynamic_cast<const TreeIndex*>(&index)) return use(*tree);
  if (const auto* tiles = dynamic_cast<const TileIndex*>(&index)) return use(*tiles);
  if (const auto* bits = dynamic_cast<const BitIndex*>(&index)) return use(*bits);
  if (const auto* scan = dynamic_cast<const ScanIndex*>(&index)) return use(*scan);
  with_sparse_metric(
      dynamic_cast<const SparseSpace&>(index.points().space()).metric(),
      [&](auto policy) { use(dynamic_cast<const PostingIndex<decltype(policy)>&>(index)); });
}

/// For any queries.
inline void find_nearest(const RowIndex& index, const Search& search) {
  with_kind(index, [&](const auto& own) { own.search(search); });
}

/// For any queries that are not empty, or for the index's own points.
inline void find_pairs(const RowIndex& index, const RadiusSearch& search) {
  with_kind(index, [&](const auto& own) { own.find_pairs(search); });
}

/// For the points of two indexes over one space, each searching the other.
inline void search_each_other(const RowIndex& a, const RowIndex& b, const Search& in_a,
                              const Search& in_b) {
  with_kind(a, [&](const auto& own) {
    using Kind = std::decay_t<decltype(own)>;
    if constexpr (std::is_same_v<Kind, TreeIndex> || std::is_same_v<Kind, TileIndex>) {
      if (const auto* alike = dynamic_cast<const Kind*>(&b))
        return own.exchange(*alike, in_a, in_b);
    }
    find_nearest(a, in_a);
    find_nearest(b, in_b);
  });
}

inline std::unique_ptr<GrowingIndex> build_growing_index(const Space& space, double distance,
                                                         Run& run) {
  if (space.traits().coordinates) {
    const double reach = space.length(distance) * (1 + 1e-9) + 2 * space.traits().slack;
    GridAxes axes(space, reach);
    if (!axes.are_selective() && fits_tiles(space))
      return std::make_unique<GrowingTiles>(space, reach, run);
    return std::make_unique<GrowingGrid>(std::move(axes), space.size(), reach, run);
  }
  if (!space.traits().has_strangers || distance < 1) {
    if (const std::optional<BitRows> bits = BitRows::of(space))
      return std::make_unique<GrowingBits>(*bits, space.size(), distance, run);
    if (const auto* sparse = dynamic_cast<const SparseSpace*>(&space)) {
      return with_sparse_metric(
          sparse->metric(), [&](auto policy) -> std::unique_ptr<GrowingIndex> {
            return std::make_unique<GrowingPostings<decltype(policy)>>(*sparse, distance);
          });
    }
  }
  return std::make_unique<GrowingIndex>();
}

/// Nothing, unless the index can bound counts closely.
inline std::optional<CountBounds> count_bounds_of(const RowIndex& index, double radius,
                                                  std::function<std::int64_t(Range)> weight_of) {
  const auto* own = dynamic_cast<const TreeIndex*>(&index);
  if (own == nullptr || own->tree().dimensions > kFewDimensions ||
      index.points().space().traits().has_strangers)
    return std::nullopt;
  return CountBounds(own->tree(), index.points(), radius, std::move(weight_of));
}

/// Whether `FarthestBounds` are worth having.
inline bool can_bound_farthest(const Space& space) {
  return fits_tiles(space) && space.coordinates().dimensions() > 2 * kFewDimensions;
}

using FarthestBounds = FarthestInTiles;

/// Smaller sets are measured sooner than they are indexed.
inline constexpr std::size_t kRowsWorthBounding = 200;

/// Empty where bounding would not pay: every pair is scored, which beats the triangle inequality
/// only where that rules out few.
inline std::vector<DistanceBounds> bound_totals(const Space& space, CountedRows set, Run& run) {
  if (set.size < kRowsWorthBounding) return {};
  if (fits_tiles(space) &&
      (space.traits().squares_lengths || space.coordinates().dimensions() > kFewDimensions))
    return totals_in_tiles(space, set, run);
  const auto* sparse = dynamic_cast<const SparseSpace*>(&space);
  if (sparse == nullptr || set.size * set.size < sparse->terms() / 4) return {};
  return with_sparse_metric(sparse->metric(), [&](auto policy) {
    return totals_in_postings<decltype(policy)>(*sparse, set, run);
  });
}

/// For a space that `Tangents` suit.
inline double diameter_of(const Space& space, CountedRows set, Run& run) {
  return TreeDiameter(space, set.rows, set.size, run).measure(run);
}

}  // namespace nnclust::detail
