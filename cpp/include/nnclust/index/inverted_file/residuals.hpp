// The rows of a self-join, cell after cell, as the bytes of their residuals. Nothing else holds a
// value for each column of each row.
#pragma once

#include <nnclust/index/inverted_file/cell.hpp>
#include <vector>

#define NNCLUST_KERNEL "nnclust/index/inverted_file/residuals.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust::detail {

class ResidualRows {
 public:
  /// `ranges` are those of the cells, and `encode(rows)` gives the codes of a range of rows.
  template <class Encode>
  ResidualRows(const Codes& centroids, std::vector<Range> ranges, std::size_t count, Encode encode,
               Run& run)
      : centroids_(centroids),
        ranges_(std::move(ranges)),
        bytes_(count * centroids.stride()),
        heads_(count),
        steps_{dimensions(), kDeviation, Buffer<float>(count)} {
    constexpr std::size_t kBatch = 512;
    const auto fill = [&](std::size_t cell, Buffer<std::int16_t>& gaps) {
      for (std::size_t first = ranges_[cell].begin; first < ranges_[cell].end; first += kBatch) {
        const Codes codes = encode(Range{first, std::min(first + kBatch, ranges_[cell].end)});
        for (std::size_t i = 0, row = first; i < codes.size(); ++i, ++row) {
          const float step = with_simd([&](auto path) {
            return code_row(path, codes[i], centroids_, cell, gaps.data(), &bytes_[offset(row)]);
          });
          const float factor = std::min<float>(std::round(128 * step), INT16_MAX);
          heads_[row] = {static_cast<Index>(cell), static_cast<std::int16_t>(factor)};
          steps_.of_rows[row] = codes.is_clipped(i) || factor == INT16_MAX ? kNoLimit : step;
        }
      }
    };
    run.for_each_with(cells(), 4, [&] { return Buffer<std::int16_t>(stride()); }, fill);
    steps_.find_clipped(0);
  }

  std::size_t size() const { return steps_.of_rows.size(); }
  std::size_t cells() const { return centroids_.size(); }
  std::size_t dimensions() const { return centroids_.dimensions(); }
  std::size_t stride() const { return centroids_.stride(); }
  Range rows_of(std::size_t cell) const { return ranges_[cell]; }
  Index cell_of(std::size_t row) const { return heads_[row].cell; }
  const RowSteps& steps() const { return steps_; }

  /// Into the first of `codes`, as far as rounding has left them.
  void decode(const Index* rows, std::size_t count, Codes& codes) const {
    constexpr std::size_t kAhead = 4;
    with_simd([&](auto path) {
      for (std::size_t i = 0; i < count; ++i) {
        const Index later = rows[std::min(i + kAhead, count - 1)];
        prefetch(&bytes_[offset(later)], stride());
        prefetch(&heads_[later]);
        const Head head = heads_[rows[i]];
        decode_row(path, centroids_[head.cell], &bytes_[offset(rows[i])], head.factor, stride(),
                   codes.values_of(i));
      }
    });
  }

  /// The cell, laid out to be probed.
  Cell cell(std::size_t number) const {
    const Range rows = rows_of(number);
    Cell cell(centroids_, number);
    cell.resize(rows.size());
    with_simd([&](auto path) {
      for (std::size_t row = rows.begin; row < rows.end; ++row)
        place_bytes(path, &bytes_[offset(row)], static_cast<float>(heads_[row].factor) / 128,
                    static_cast<Index>(row), row - rows.begin, cell);
    });
    return cell;
  }

  /// All but the steps, which still serve `Rounding`.
  void free_bytes() {
    bytes_ = Buffer<std::int8_t>();
    heads_ = Buffer<Head>();
  }

 private:
  /// Of three roundings, as a row is rounded again for each cell that it probes.
  static constexpr double kDeviation = 0.47;

  struct Head {
    Index cell;
    std::int16_t factor;  ///< The step, times 128.
  };

  std::size_t offset(std::size_t row) const { return row * stride(); }

  Codes centroids_;
  std::vector<Range> ranges_;
  Buffer<std::int8_t> bytes_;
  Buffer<Head> heads_;
  RowSteps steps_;
};

}  // namespace nnclust::detail
