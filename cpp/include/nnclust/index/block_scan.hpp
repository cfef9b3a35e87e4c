// The search among rows so long that codes cannot tell their distances apart. Every pair is
// measured, a block of rows and columns at a time, so that the rows come from the cache.
#pragma once

#include <nnclust/index/ranker.hpp>
#include <vector>

namespace nnclust::detail {

inline void scan_blocks(const Search& search) {
  constexpr std::size_t kMostDistances = std::size_t{1} << 24;  // kept at once
  const std::size_t size = search.points.size();
  // Larger blocks read each row less often, but must be enough for the threads.
  constexpr std::size_t kSide = 128;
  const bool has_many = search.queries * size >= 4 * search.run.threads() * kSide * kSide;
  const std::size_t side = has_many ? kSide : kSide / 2;
  const std::size_t band_size = round_up(1 + kMostDistances / size, side);
  Buffer<double> distances(std::min(band_size, search.queries) * size);
  search.run.begin_stage(kSearchStage);
  for (Range band{0, 0}; band.end < search.queries;) {
    band = {band.end, std::min(band.end + band_size, search.queries)};
    const auto of = [&](std::size_t query) { return &distances[(query - band.begin) * size]; };
    const std::size_t across = divide_up(size, side), down = divide_up(band.size(), side);
    const auto measure = [&](std::size_t block, Buffer<double>& own) {
      const std::size_t top = band.begin + block / across * side, left = block % across * side;
      const bool has_mirror = search.is_join() && left >= band.begin && left < band.end;
      if (has_mirror && left < top) return;
      search.run.set_done(top, search.queries);
      const std::size_t queries = std::min(side, band.end - top),
                        points = std::min(side, size - left);
      search.from.distances_between(search.rows + top, queries, search.points.rows() + left, points,
                                    own.data());
      for (std::size_t i = 0; i < queries; ++i) {
        for (std::size_t j = 0; j < points; ++j) {
          of(top + i)[left + j] = own[i * points + j];
          if (has_mirror) of(left + j)[top + i] = own[i * points + j];
        }
      }
    };
    search.run.for_each_with(
        down * across, 1, [&] { return Buffer<double>(side * side); }, measure);
    search.run.for_each_with(
        band.size(), row_grain(size), [&] { return Ranker(search); },
        [&](std::size_t i, Ranker& ranker) {
          ranker.finish_measured(static_cast<Index>(band.begin + i), of(band.begin + i));
        });
  }
  search.run.end_stage();
}

}  // namespace nnclust::detail
