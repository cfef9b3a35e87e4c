// Centroids for an inverted file, by k-means on mini-batches.
#pragma once

#include <nnclust/core/group.hpp>
#include <nnclust/index/inverted_file/quantiser.hpp>

namespace nnclust::detail {

class Training {
 public:
  static constexpr std::size_t kBatches = 3;

  /// Choosing among more cells then costs about as much as their smaller size saves.
  static std::size_t cells_for(std::size_t rows) {
    return static_cast<std::size_t>(2.5 * std::sqrt(static_cast<double>(rows)));
  }

  /// The last quarter of a shuffle is left for the samples that measure recall.
  static std::size_t batch_size(std::size_t rows) {
    constexpr std::size_t kRowsEach = 16;
    return std::min(kRowsEach * cells_for(rows), rows * 3 / 4 / kBatches);
  }

  /// New rows for each batch cost no more than the same rows again, and give tighter cells.
  static CoarseQuantiser quantiser_for(const Codes& codes, const Shuffle& shuffle, Run& run) {
    const std::size_t size = batch_size(codes.size());
    const Buffer<Index> rows = shuffle.first(kBatches * size);
    Training training(Codes(codes, shuffle.first(cells_for(codes.size()))));
    for (const Index* first = rows.data(); first != rows.data() + rows.size(); first += size)
      training.learn(Codes(codes, {first, first + size}), run);
    return CoarseQuantiser(std::move(training.centroids_));
  }

 private:
  explicit Training(Codes centroids)
      : centroids_(std::move(centroids)), weights_(centroids_.size(), 0) {}

  /// Moves each centroid to the mean of its rows, in which earlier batches count half.
  void learn(const Codes& batch, Run& run) {
    const std::size_t cells = centroids_.size();
    const NearestCells nearest = CoarseQuantiser(centroids_).search(batch, 1, run);
    Buffer<Index> members(batch.size());
    const auto starts =
        list_by_group(cells, [&](std::size_t i) { return nearest.cell(i, 0); }, members, run);
    run.for_each(cells, row_grain(batch.size() / cells * batch.stride()), [&](std::size_t cell) {
      const std::int64_t earlier = weights_[cell] / 2;
      weights_[cell] = earlier + static_cast<std::int64_t>(starts[cell + 1] - starts[cell]);
      if (weights_[cell] == 0) return;
      std::vector<std::int64_t> sums(batch.dimensions());
      for (std::size_t axis = 0; axis < sums.size(); ++axis)
        sums[axis] = earlier * centroids_[cell][axis];
      for (std::size_t at = starts[cell]; at < starts[cell + 1]; ++at) {
        const std::int16_t* code = batch[members[at]];
        for (std::size_t axis = 0; axis < sums.size(); ++axis) sums[axis] += code[axis];
      }
      centroids_.set(cell, [&](std::size_t axis) {
        return static_cast<double>(sums[axis]) / static_cast<double>(weights_[cell]);
      });
    });
  }

  Codes centroids_;
  std::vector<std::int64_t> weights_;  ///< Of the rows that made each centroid.
};

}  // namespace nnclust::detail
