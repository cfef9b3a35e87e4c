// One centre for the codes of all rows, where a search does not go cell by cell.
#pragma once

#include <algorithm>
#include <nnclust/index/points.hpp>
#include <nnclust/index/tiles/cells.hpp>
#include <vector>

namespace nnclust::detail {

struct FixedCoding {
  const Coordinates& like;  ///< Gives the width and the precision.
  std::vector<double> centre;
  double scale, slack;

  static FixedCoding around(const Space& space, const Index* rows, std::size_t count, Run& run) {
    const CellMaker maker(space, rows, count, run);
    std::vector<double> centre(space.coordinates().dimensions());
    maker.find_centre(counting(count).data(), count, centre.data());
    return {space.coordinates(), std::move(centre), maker.scale(), space.traits().slack};
  }

  TileScorer scorer() const {
    TileScorer made(like, scale, slack);
    made.set_centre(centre.data());
    return made;
  }

  /// For Euclidean rows. Padded with zeros, to the right and below.
  CodedRows code(const RowsOf& source, const Index* points, std::size_t count, Run& run) const {
    const std::size_t words = divide_up(centre.size(), 2);
    const std::size_t rows = round_up(count, 2 * kPanelStride) + TileScorer::kQueryBatch;
    CodedRows all;
    all.count = count;
    all.stride = round_up(words, kMaxLanes);
    all.words.resize(rows * all.stride);
    std::fill_n(&all.words[count * all.stride], (rows - count) * all.stride, 0);
    const auto arrays = {&CodedRows::steps, &CodedRows::bases, &CodedRows::spans,
                         &CodedRows::radii};
    for (const auto array : arrays) (all.*array).assign(rows, 0);
    run.share(count, 4 * TileScorer::kQueryBatch, [&](Run::Ranges& ranges) {
      TileScorer coder = scorer();
      const CodedRows& some = coder.query;
      while (const Range range = ranges.next()) {
        coder.stream_queries(source, points, range, [&](std::size_t first) {
          for (const auto array : arrays)
            std::copy_n((some.*array).data(), some.count, &(all.*array)[first]);
          for (std::size_t i = 0; i < some.count; ++i) {
            std::int32_t* row = &all.words[(first + i) * all.stride];
            std::fill(std::copy_n(&some.words[i * some.stride], words, row), row + all.stride, 0);
          }
        });
      }
    });
    return all;
  }
};

}  // namespace nnclust::detail
