// The step of k-means, on mini-batches.
#pragma once

#include <nnclust/core/group.hpp>
#include <nnclust/index/inverted_file/quantiser.hpp>

namespace nnclust::detail {

class KMeans {
 public:
  /// More gain little for an inverted file.
  static constexpr std::size_t kBatches = 3;

  explicit KMeans(Codes first_centroids)
      : centroids_(std::move(first_centroids)), weights_(centroids_.size(), 0) {}

  const Codes& centroids() const { return centroids_; }

  /// Moves each centroid to the mean of its rows, in which earlier batches count half.
  void learn(const Codes& batch, const NearestCells& nearest, Run& run) {
    const std::size_t cells = centroids_.size();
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

 private:
  Codes centroids_;
  std::vector<std::int64_t> weights_;  ///< Of the rows that made each centroid.
};

}  // namespace nnclust::detail
