// The steps of an approximate search whose cells are dealt out to blocks.
//
// The plan comes from samples, as in one process. A block holds the rows of its own cells, and as
// guests the others that probe them.
#pragma once

#include <nnclust/neighbors/searcher.hpp>

namespace nnclust::detail {

/// All that one place must know of a row, to draw the samples and to find copies.
struct RowMark {
  std::uint64_t draw;      ///< As in `Shuffle`.
  std::uint64_t identity;  ///< A second hash, of the values as they are stored.
  bool is_empty;
};

inline Buffer<RowMark> marks_of(const Space& space, Run& run) {
  const Buffer<std::uint64_t> draws =
      Shuffle::hashes(space.coordinates(), counting(space.size()).data(), space.size(), run);
  Buffer<RowMark> marks(space.size());
  const auto mark_all = [&](const auto& rows) {
    run.for_each(space.size(), row_grain(rows.columns), [&](std::size_t row) {
      std::uint64_t identity = 0;
      for (std::size_t column = 0; column < rows.columns; ++column) {
        const double value = static_cast<double>(rows[row][column]) + 0.0;  // 0 for -0
        identity += scramble(bit_cast<std::uint64_t>(value) ^ scramble(column));
      }
      marks[row] = {draws[row], identity,
                    space.traits().has_strangers && space.is_empty(static_cast<Index>(row))};
    });
  };
  std::visit(mark_all, space.coordinates().values);
  return marks;
}

/// A list for each of the block's rows, among them. `nearest` is by row.
inline Lists search_cells(const Space& space, const JoinCells& cells, const NearestCells& nearest,
                          const JoinGoal& goal, const JoinProbing& probing,
                          const std::uint8_t* is_own, double max_distance, Run& run) {
  const Points points(space, run);
  NearestCells of_points(points.size(), nearest.width, cells.quantiser.size());
  for (std::size_t point = 0; point < points.size(); ++point) {
    std::copy_n(&nearest.keys[points.row(point) * nearest.width], nearest.width,
                &of_points.keys[point * nearest.width]);
  }
  // No sample of bytes has shown what rounding calls for, so the lists are amply long.
  const JoinSettings settings{probing, goal.k + 1 + std::max<std::size_t>(goal.k / 4, 8), is_own};
  ContenderSearch search(points, cells, FiledRows(points, cells, of_points, run), goal, settings,
                         run);
  const ApproximateJoin index(points, std::move(search).find(std::move(of_points)), probing.recall,
                              run);
  const Stacks stacks(index.points(), Duplicates::keep, run);
  ListCollector lists(space.size(), goal.k, Output::lists_with_distances, stacks.naming(),
                      ListCollector::Owners::copies);
  index.join(index.search_by(index, goal.k + 1, {max_distance}, lists, run));
  return lists.into({});
}

}  // namespace nnclust::detail
