// Cells for an approximate search: a few rounds of k-means on a sample.
#pragma once

#include <nnclust/core/group.hpp>
#include <nnclust/index/approximate/nearest.hpp>

namespace nnclust::detail {

class Centroids {
 public:
  static constexpr std::size_t kRowsEach = 16;  ///< In the sample.

  /// Choosing among more cells then costs about as much as their smaller size saves.
  static std::size_t count_for(std::size_t rows) {
    return std::min<std::size_t>(
        UINT16_MAX, static_cast<std::size_t>(2.5 * std::sqrt(static_cast<double>(rows))));
  }

  /// They start as rows.
  Centroids(const Codes& all, const Shuffle& shuffle)
      : sample_(all, shuffle.first(count_for(all.size()) * kRowsEach)),
        codes_(all, shuffle.first(count_for(all.size()))),
        shares_(codes_.size(), 1 / static_cast<double>(codes_.size())) {}

  const Codes& codes() const { return codes_; }

  /// Of the rows, about how many lie in the cell.
  double share(std::size_t cell) const { return shares_[cell]; }

  void move_to_means(Run& run) {
    Buffer<Index> homes(sample_.size()), members(sample_.size());
    for_each_nearest(sample_, codes_, 1, run, [&](std::size_t i, const CodeLists& lists) {
      homes[i] = lists.nearest(i, 0);
    });
    const auto starts =
        list_by_group(codes_.size(), [&](std::size_t i) { return homes[i]; }, members, run);
    run.for_each(codes_.size(), row_grain(kRowsEach * codes_.dimensions()), [&](std::size_t cell) {
      const auto size = static_cast<double>(starts[cell + 1] - starts[cell]);
      shares_[cell] = size / static_cast<double>(sample_.size());
      if (size == 0) return;
      std::vector<std::int64_t> sums(codes_.dimensions(), 0);
      for (std::size_t at = starts[cell]; at < starts[cell + 1]; ++at) {
        const std::int16_t* code = sample_[members[at]];
        for (std::size_t axis = 0; axis < sums.size(); ++axis) sums[axis] += code[axis];
      }
      codes_.set(cell, sums.size(),
                 [&](std::size_t axis) { return static_cast<double>(sums[axis]) / size; });
    });
  }

 private:
  Codes sample_, codes_;
  std::vector<double> shares_;
};

}  // namespace nnclust::detail
