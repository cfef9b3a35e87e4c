// Whether an approximate self-join pays, and how many cells each row must probe to reach a recall.
#pragma once

#include <nnclust/index/inverted_file/costs.hpp>
#include <nnclust/index/inverted_file/recall.hpp>
#include <nnclust/index/inverted_file/rounding.hpp>
#include <nnclust/index/method.hpp>
#include <optional>

namespace nnclust::detail {

/// With fewer probes, rows in tiny cells would be left with short lists.
inline constexpr std::size_t kFewestProbes = 3;

struct JoinPlan {
  Codes codes;
  InvertedFile file;
  NearestCells nearest;  ///< At least `probes` wide.
  std::size_t probes, list_width;
  double wanted_recall, recall;
};

/// The true neighbours of some rows. A pair is found if either row probes the other's cell, so the
/// recall of any number of probes is known before the search.
class JoinSample {
 public:
  struct Outcome {
    RecallEstimate recall;
    double rows_met = 0;  ///< By a row's probes, on average.
  };

  /// `rows` must not be those of the training, or the estimates would be too high.
  JoinSample(const Codes& codes, const InvertedFile& file, Buffer<Index> rows,
             const IndexPlan& plan, Run& run)
      : k_(plan.width - 1), size_(rows.size()), rows_(std::move(rows)) {
    CandidateLists lists(size_, Rounding::width_to_sample(plan.width),
                         CandidateLists::Access::shared, run);
    file.probe_all({Codes(codes, rows_), counting(size_).data(), size_}, lists, run);
    std::vector<CandidateList> each;
    for (std::size_t i = 0; i < size_; ++i) {
      each.push_back(lists[i]);
      for (std::size_t at = 1; at <= k_; ++at) rows_.push_back(lists[i].row(at));
    }
    rounding_ = Rounding(file, plan.recall).fit(each, plan.width);
  }

  const Rounding::Fit& rounding() const { return rounding_; }

  /// The sample, then the neighbours of each.
  const Buffer<Index>& rows() const { return rows_; }

  /// For each number of probes from 1 on. `places` says where `nearest` has each of `rows`.
  std::vector<Outcome> outcomes(const InvertedFile& file, const NearestCells& nearest,
                                const Buffer<Index>& places) const {
    const auto probes_from = [&](std::size_t from, std::size_t to) {
      std::size_t rank = 0;
      while (rank < nearest.width &&
             nearest.cell(places[from], rank) != nearest.cell(places[to], 0))
        ++rank;
      return rank;
    };
    std::vector<Outcome> result(nearest.width);
    for (std::size_t i = 0; i < size_; ++i) {
      std::vector<std::size_t> found_at(nearest.width + 1, 0);
      for (std::size_t other = size_ + i * k_; other < size_ + (i + 1) * k_; ++other)
        ++found_at[std::min(probes_from(i, other), probes_from(other, i))];
      for (std::size_t rank = 0, found = 0, met = 0; rank < nearest.width; ++rank) {
        found += found_at[rank];
        met += file.cells()[nearest.cell(places[i], rank)].size();
        result[rank].recall.add(found, k_);
        result[rank].rows_met += static_cast<double>(met) / static_cast<double>(size_);
      }
    }
    return result;
  }

 private:
  std::size_t k_, size_;
  Buffer<Index> rows_;
  Rounding::Fit rounding_{};
};

/// Nothing, where an exact search is about as fast or the recall is out of reach.
inline std::optional<JoinPlan> plan_join(const Points& points, const IndexPlan& plan, Run& run) {
  constexpr double kPlanningShare = 0.125;  // of an exact search
  constexpr double kStandardErrors = 3;
  constexpr std::size_t kMostProbes = 256;  // bounds the memory for them
  const std::size_t rows = points.size(), cells = Training::cells_for(rows), k = plan.width - 1;
  const std::size_t sampled = recall_sample_size(plan.recall, k, rows);
  const auto is_promising = [&](double exact) {
    return cost_of_building(rows, sampled) <= kPlanningShare * exact &&
           cost_of_even_probes(rows, kFewestProbes, k) <= exact / plan.least_gain;
  };
  if (!is_promising(static_cast<double>(rows) / 2)) return std::nullopt;
  const Shuffle shuffle(points, run);
  const CodeFrame frame(points, shuffle);
  const double exact = cost_of_exact_search(points, shuffle, frame, run) / 2;  // a pair serves both
  if (!is_promising(exact)) return std::nullopt;

  run.begin_stage("choosing cells");
  Codes codes = frame.encode(points, counting(rows), run);
  InvertedFile file(Training::quantiser_for(codes, shuffle, run));
  // Wider rows need more probes. A guess that is too low costs a second search of the centroids.
  const std::size_t guess = std::clamp<std::size_t>(codes.dimensions() / 8, 16, 48);
  NearestCells nearest = file.quantiser().search(codes, guess, run, "choosing cells");
  file.add(codes, nearest, run);
  run.begin_stage("sampling recall");
  const JoinSample sample(codes, file, shuffle.last(sampled), plan, run);
  const double budget = exact / plan.least_gain - 2 * exact * sample.rounding().share_unresolved;

  auto outcomes = sample.outcomes(file, nearest, sample.rows());
  for (std::size_t probes = kFewestProbes; probes <= std::min(kMostProbes, cells); ++probes) {
    if (probes > outcomes.size()) {
      const NearestCells more =
          file.quantiser().search(Codes(codes, sample.rows()), kMostProbes, run);
      outcomes = sample.outcomes(file, more, counting(sample.rows().size()));
    }
    const auto& [recall, rows_met] = outcomes[probes - 1];
    if (cost_of_probes(cells, static_cast<double>(probes), rows_met, k) > budget) break;
    if (recall.mean() - kStandardErrors * recall.standard_error() < plan.recall) continue;
    if (probes > nearest.width)
      nearest = file.quantiser().search(codes, probes, run, "choosing cells");
    return JoinPlan{std::move(codes),        std::move(file), std::move(nearest), probes,
                    sample.rounding().width, plan.recall,     recall.mean()};
  }
  return std::nullopt;
}

}  // namespace nnclust::detail
