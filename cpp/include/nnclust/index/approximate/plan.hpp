// Whether an approximate search pays, and how many cells each row must probe to reach a recall.
// Costs are counted in pairs scored for each row, and never by a clock.
#pragma once

#include <nnclust/index/approximate/recall.hpp>
#include <nnclust/index/method.hpp>
#include <optional>

namespace nnclust::detail {

struct ProbePlan {
  Codes codes;
  Buffer<std::uint8_t> is_clipped;  ///< By code: the row lies too far out for it.
  Codes centroids;
  std::size_t probes;
  double wanted_recall, recall;
};

/// An exact search skips the rows that are several times as far as the nearest.
inline double pairs_of_exact_search(const Points& points, const Shuffle& shuffle,
                                    const CodeFrame& frame, Run& run) {
  constexpr std::size_t kRows = 512, kQueries = 32, kNear = 4;
  constexpr double kSkippedBeyond = 2.5;
  Buffer<std::uint8_t> is_clipped;
  const Codes sample = frame.encode(points, shuffle.first(kRows), is_clipped, run);
  const CodeLists lists = nearest_of_few(Codes(sample, counting(kQueries)), sample, kRows, run);
  double met = 0;
  for (std::size_t query = 0; query < kQueries; ++query) {
    for (std::size_t at = 0; at < kRows; ++at)
      met += lists.length(query, at) < kSkippedBeyond * lists.length(query, kNear) ? 1 : 0;
  }
  return met / (kRows * kQueries) * static_cast<double>(points.size()) / 2;
}

/// What a row may spend, for the search to gain enough on an exact one.
class ProbeBudget {
 public:
  ProbeBudget(double pairs, std::size_t rows, std::size_t k)
      : rows_(static_cast<double>(rows)),
        cells_(static_cast<double>(Centroids::count_for(rows))),
        pairs_(pairs - cells_ - kRanking - static_cast<double>(k * k) / 2) {}

  /// If the cells were all of one size.
  std::size_t most_probes() const {
    constexpr double kMost = 256;  // bounds the memory for them
    return static_cast<std::size_t>(
        std::clamp(pairs_ / cost(1, 1 / cells_), 0.0, std::min(kMost, cells_)));
  }

  /// Drops the estimates for more probes than it allows.
  std::vector<RecallSample::Estimate> within(std::vector<RecallSample::Estimate> estimates) const {
    while (!estimates.empty() && cost(estimates.size(), estimates.back().share_met) > pairs_)
      estimates.pop_back();
    return estimates;
  }

 private:
  static constexpr double kRanking = 1000;  ///< Keeping a short list, and measuring it.
  static constexpr double kProbe = 120;     ///< Choosing a cell, and fetching the row to it.
  static constexpr double kPair = 1.5;      ///< Small cells leave tiles part empty.

  double cost(std::size_t probes, double share_met) const {
    return kProbe * static_cast<double>(probes) + kPair * share_met * rows_;
  }

  double rows_, cells_, pairs_;
};

/// With fewer probes, rows in tiny cells would be left with short lists.
inline constexpr std::size_t kFewestProbes = 3;

/// A look at a few rows, in rough cells, which spares hopeless data the cost of a full plan.
/// Returns about how many probes are needed; 0 if too many.
inline std::size_t pilot_probes(const Codes& codes, const Buffer<std::uint8_t>& is_clipped,
                                const Shuffle& shuffle, const Centroids& centroids,
                                const ProbeBudget& budget, const IndexPlan& plan, Run& run) {
  constexpr std::size_t kPairs = 800;
  constexpr double kMissesThatBetterCellsKeep = 0.6;
  const std::size_t k = plan.width - 1;
  const RecallSample sample(codes, is_clipped, shuffle.last(std::max<std::size_t>(kPairs / k, 16)),
                            k, run);
  // No cells, however good, find the neighbours that the codes blur.
  const double spare = sample.ceiling().recall - plan.recall;
  if (spare <= 0) return 0;
  const auto estimates =
      budget.within(sample.estimates(codes, centroids, budget.most_probes(), run));
  for (std::size_t probes = kFewestProbes; probes <= estimates.size(); ++probes) {
    if ((plan.recall + spare - estimates[probes - 1].recall) * kMissesThatBetterCellsKeep <= spare)
      return probes;
  }
  return 0;
}

/// Nothing, where an exact search is about as fast or the recall is out of reach.
inline std::optional<ProbePlan> plan_probes(const Points& points, const IndexPlan& plan, Run& run) {
  constexpr double kPlanningShare = 0.125;  // of an exact search
  constexpr std::size_t kRounds = 3;        // of k-means
  const std::size_t k = plan.width - 1;
  const auto rows = static_cast<double>(points.size());
  const std::size_t cells = Centroids::count_for(points.size());
  const double sampled = RecallSample::size_for(plan.recall, k, rows);
  const double assigned = static_cast<double>(kRounds * Centroids::kRowsEach * cells) +
                          sampled * static_cast<double>(k);
  const double planning = sampled + assigned * static_cast<double>(cells) / rows;
  if (planning > kPlanningShare * rows / 2) return std::nullopt;
  const Shuffle shuffle(points, run);
  const CodeFrame frame(points, shuffle);
  const double exact = pairs_of_exact_search(points, shuffle, frame, run);
  const ProbeBudget budget(exact / plan.least_gain, points.size(), k);
  if (planning > kPlanningShare * exact || budget.most_probes() < kFewestProbes)
    return std::nullopt;

  run.begin_stage("sampling recall");
  Buffer<std::uint8_t> is_clipped;
  Codes codes = frame.encode(points, counting(points.size()), is_clipped, run);
  Centroids centroids(codes, shuffle);
  centroids.move_to_means(run);
  const std::size_t guess = pilot_probes(codes, is_clipped, shuffle, centroids, budget, plan, run);
  if (guess == 0) return std::nullopt;
  const RecallSample sample(codes, is_clipped, shuffle.last(static_cast<std::size_t>(sampled)), k,
                            run);
  if (sample.ceiling().least_recall < plan.recall) return std::nullopt;
  for (std::size_t round = 1; round < kRounds; ++round) centroids.move_to_means(run);
  // The plan is paid for by now, so any gain beats falling back.
  const ProbeBudget rest(exact, points.size(), k);
  for (std::size_t wanted = 2 * guess + 8;; wanted *= 3) {
    const std::size_t most = std::min(wanted, rest.most_probes());
    const auto estimates = rest.within(sample.estimates(codes, centroids, most, run));
    for (std::size_t probes = kFewestProbes; probes <= estimates.size(); ++probes) {
      if (estimates[probes - 1].least_recall >= plan.recall)
        return ProbePlan{std::move(codes), std::move(is_clipped), centroids.codes(),
                         probes,           plan.recall,           estimates[probes - 1].recall};
    }
    if (estimates.size() < wanted) return std::nullopt;
  }
}

}  // namespace nnclust::detail
