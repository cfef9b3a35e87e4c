// An inverted file: each row lies in the cell of its nearest centroid, and a query probes a few.
#pragma once

#include <nnclust/core/group.hpp>
#include <nnclust/index/inverted_file/quantiser.hpp>

namespace nnclust::detail {

/// It starts empty, from a trained quantiser, takes any rows, and is then probed by any number of
/// threads.
class InvertedFile {
 public:
  /// Beyond this, rounding leaves too little of a row's bytes.
  static constexpr std::size_t kMostDimensions = 16'384;

  explicit InvertedFile(CoarseQuantiser quantiser)
      : quantiser_(std::move(quantiser)), steps_{dimensions(), kDeviation, {}} {
    cells_.reserve(quantiser_.size());
    for (std::size_t cell = 0; cell < quantiser_.size(); ++cell)
      cells_.emplace_back(quantiser_.centroids(), cell);
  }

  /// The rows are numbered on from `size()`. `nearest` is what the quantiser gives for them.
  void add(const Codes& codes, const NearestCells& nearest, Run& run) {
    const std::size_t first = size();
    Buffer<Index> members(codes.size());
    const auto starts = list_by_group(
        cells_.size(), [&](std::size_t i) { return nearest.cell(i, 0); }, members, run);
    steps_.of_rows.resize(first + codes.size());
    const auto append = [&](std::size_t number, CellRoom& room) {
      Cell& cell = cells_[number];
      const ChosenCodes added{codes, members.data() + starts[number],
                              starts[number + 1] - starts[number]};
      with_simd(
          [&](auto path) { append_rows(path, added, static_cast<Index>(first), cell, room); });
      for (std::size_t at = cell.size() - added.count; at < cell.size(); ++at)
        steps_.of_rows[cell.rows[at]] =
            codes.is_clipped(cell.rows[at] - first) ? kNoLimit : cell.steps[at];
    };
    run.for_each_with(cells_.size(), 4, [] { return CellRoom(); }, append);
    steps_.find_clipped(first);
  }

  std::size_t size() const { return steps_.of_rows.size(); }
  std::size_t dimensions() const { return quantiser_.centroids().dimensions(); }
  const CoarseQuantiser& quantiser() const { return quantiser_; }
  const std::vector<Cell>& cells() const { return cells_; }
  const RowSteps& steps() const { return steps_; }

  /// Offers the cell's rows to the queries' lists, on this thread.
  void probe(std::size_t cell, ChosenCodes queries, Served served, CandidateLists& lists,
             CellRoom& room, Run& run) const {
    constexpr std::size_t kBetweenPolls = 1920;
    for (std::size_t first = 0; first < queries.count && cells_[cell].size() > 0;
         first += kBetweenPolls) {
      if (queries.count > 1) run.poll();
      const ChosenCodes some{queries.codes, queries.numbers + first,
                             std::min(kBetweenPolls, queries.count - first)};
      with_simd([&](auto path) { probe_cell(path, cells_[cell], some, served, lists, room); });
    }
  }

 private:
  static constexpr double kDeviation = 0.41;  ///< Of two roundings: the root of 2 / 12.

  CoarseQuantiser quantiser_;
  std::vector<Cell> cells_;
  RowSteps steps_;
};

}  // namespace nnclust::detail
