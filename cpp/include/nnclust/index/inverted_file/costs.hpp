// What searches cost, for the choice between an exact one and an inverted file. Costs are counted
// in the pairs that an exact search scores for each row, and never by a clock.
#pragma once

#include <nnclust/index/inverted_file/training.hpp>

namespace nnclust::detail {

inline constexpr double kCostOfBytes = 0.5;  ///< Of one pair, in a large cell.

/// Choosing the cells, fetching the query to them, scoring their rows in part-empty tiles, and
/// keeping and measuring a list.
inline double cost_of_probes(std::size_t centroids_met, double probes, double rows_met,
                             std::size_t k) {
  constexpr double kProbe = 80, kPair = 0.8, kList = 1000;
  return kCostOfBytes * static_cast<double>(centroids_met) + kProbe * probes + kPair * rows_met +
         kList + static_cast<double>(k * k) / 2;
}

/// The same, if the cells were all of one size.
inline double cost_of_even_probes(Training training, std::size_t centroids_met, std::size_t probes,
                                  std::size_t k) {
  const std::size_t met = probes * training.rows / training.cells;
  return cost_of_probes(centroids_met, static_cast<double>(probes), static_cast<double>(met), k);
}

/// For each row: its share of the training, finding its cell, and its scores against a sample.
inline double cost_of_building(Training training, std::size_t centroids_met, std::size_t sampled) {
  const double searches =
      1 + static_cast<double>(training.sample_size()) / static_cast<double>(training.rows);
  return kCostOfBytes *
         (static_cast<double>(centroids_met) * searches + static_cast<double>(sampled));
}

/// Of the rows, by one query. It skips those that are several times as far as the nearest.
inline double share_met_by_exact_search(const Points& points, const Shuffle& shuffle,
                                        const ScalarQuantiser& encoder, Run& run) {
  constexpr std::size_t kRows = 512, kQueries = 32, kNear = 4;
  constexpr float kSkippedBeyond = 2.5;
  const CoarseQuantiser sample(encoder.encode(points, shuffle.first(kRows), run));
  const NearestCells nearest =
      sample.search(Codes(sample.centroids(), counting(kQueries)), kRows, run);
  double met = 0;
  for (std::size_t query = 0; query < kQueries; ++query) {
    const float limit = kSkippedBeyond * kSkippedBeyond * nearest.score(query, kNear);
    for (std::size_t at = 0; at < kRows; ++at) met += nearest.score(query, at) < limit ? 1 : 0;
  }
  return met / (kRows * kQueries);
}

}  // namespace nnclust::detail
