// The coarse quantiser, which finds the cells nearest to a code. It is itself one cell, whose rows
// are the centroids.
#pragma once

#include <nnclust/index/inverted_file/cell.hpp>
#include <nnclust/index/inverted_file/tournament.hpp>

namespace nnclust::detail {

/// For each code, its nearest cells in order. A key is a score whose last bits give way to the
/// cell.
struct NearestCells {
  NearestCells(std::size_t codes, std::size_t own_width, std::size_t cells)
      : width(std::min(own_width, cells)),
        cell_mask(Tournament::mask_for(cells)),
        keys(codes * width) {}

  std::size_t width;
  std::int32_t cell_mask;
  Buffer<std::int32_t> keys;

  std::size_t size() const { return keys.size() / width; }
  void set(std::size_t code, std::size_t rank, Index own_cell, float own_score) {
    keys[code * width + rank] = (bit_cast<std::int32_t>(own_score) & ~cell_mask) | own_cell;
  }
  Index cell(std::size_t code, std::size_t rank) const {
    return keys[code * width + rank] & cell_mask;
  }
  float score(std::size_t code, std::size_t rank) const {
    return bit_cast<float>(keys[code * width + rank] & ~cell_mask);
  }
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/index/inverted_file/quantiser.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust::detail {

class CoarseQuantiser {
 public:
  explicit CoarseQuantiser(Codes centroids) : centroids_(std::move(centroids)), all_(origin(), 0) {
    const Buffer<Index> numbers = counting(size());
    CellRoom room;
    with_simd(
        [&](auto path) { append_rows(path, {centroids_, numbers.data(), size()}, 0, all_, room); });
  }

  std::size_t size() const { return centroids_.size(); }
  const Codes& centroids() const { return centroids_; }

  /// Fills the places of the chosen codes, on this thread.
  void search(ChosenCodes codes, NearestCells& found, CellRoom& room) const {
    with_simd([&](auto path) { rank_cells(path, all_, centroids_, codes, found, room); });
  }

  NearestCells search(const Codes& codes, std::size_t width, Run& run,
                      const char* stage = nullptr) const {
    constexpr std::size_t kBatch = 240;
    NearestCells found(codes.size(), width, size());
    const Buffer<Index> numbers = counting(codes.size());
    const auto worker = [&](Run::Ranges& ranges) {
      CellRoom room;
      while (const Range range = ranges.next())
        search({codes, &numbers[range.begin], range.size()}, found, room);
    };
    run.share(codes.size(), kBatch, worker, stage);
    return found;
  }

 private:
  Codes origin() const {
    Codes zero(1, centroids_.dimensions());
    zero.set(0, [](std::size_t /*axis*/) { return 0; });
    return zero;
  }

  Codes centroids_;
  Cell all_;
};

}  // namespace nnclust::detail
