// Centroids for an inverted file.
#pragma once

#include <nnclust/index/inverted_file/two_levels.hpp>

namespace nnclust::detail {

/// How many cells some rows get, and how many of the rows train them.
struct Training {
  std::size_t rows, cells;

  /// For a query, which scores every centroid. Choosing among more cells would cost about as much
  /// as their smaller size saves.
  static Training for_queries(std::size_t rows) {
    return {rows, static_cast<std::size_t>(2.5 * std::sqrt(static_cast<double>(rows)))};
  }

  /// A self-join finds cells in two levels, so they need not grow past a size that fills tiles.
  static Training for_join(std::size_t rows) {
    constexpr std::size_t kRowsInACell = 256;
    return {rows, std::max(for_queries(rows).cells, rows / kRowsInACell)};
  }

  /// From the start of a shuffle. Its last quarter is left for the samples that measure recall.
  std::size_t sample_size() const { return KMeans::kBatches * batch_size(); }

  /// New rows for each batch cost no more than the same rows again, and give tighter cells.
  Codes centroids(const Points& points, const Shuffle& shuffle, const ScalarQuantiser& encoder,
                  Run& run) const {
    const Buffer<Index> sample = shuffle.first(sample_size());
    KMeans means(encoder.encode(points, shuffle.first(cells), run));
    for (const Index* first = sample.data(); first != sample.data() + sample.size();
         first += batch_size()) {
      const Codes batch = encoder.encode(points, {first, first + batch_size()}, run);
      means.learn(batch, TwoLevelQuantiser(means.centroids(), run).search(batch, 1, run), run);
    }
    return means.centroids();
  }

 private:
  std::size_t batch_size() const {
    constexpr std::size_t kRowsEach = 16;
    return std::min(kRowsEach * cells, rows * 3 / 4 / KMeans::kBatches);
  }
};

}  // namespace nnclust::detail
