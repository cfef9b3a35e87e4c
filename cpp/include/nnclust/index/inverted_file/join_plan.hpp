// Whether an approximate self-join pays, and with which cells and probes. Samples decide, so a
// process that holds only those can plan for workers that hold the rest.
#pragma once

#include <nnclust/index/inverted_file/costs.hpp>
#include <nnclust/index/inverted_file/join_probing.hpp>
#include <nnclust/index/method.hpp>

namespace nnclust::detail {

/// What a self-join is asked for, and what it may cost.
struct JoinGoal {
  static constexpr std::size_t kNarrowest = 16;    ///< Of the lists of nearest cells.
  static constexpr std::size_t kMostProbes = 256;  ///< Bounds the memory for them.

  std::size_t rows, k;
  double recall, least_gain;
  double standard_errors = RecallCurve::kUsualMargin;  ///< By which a sample must pass the recall.

  JoinGoal(std::size_t own_rows, const IndexPlan& plan)
      : rows(own_rows), k(plan.width - 1), recall(plan.recall), least_gain(plan.least_gain) {}

  Training training() const { return Training::for_join(rows); }

  /// From the end of a shuffle, since the rows of the training would make the recall look higher.
  std::size_t sample_size() const {
    // Near a recall of 1, a narrower margin saves more probes than its larger sample costs.
    return recall_sample_size(recall, k, recall > 0.98 ? 1024 : 512, rows);
  }

  /// Against an exact search that costs this much for each row.
  bool is_promising(double exact) const {
    constexpr double kPlanningShare = 0.125;
    const std::size_t centroids = TwoLevelQuantiser::cost_of_search(training().cells, kNarrowest);
    return cost_of_building(training(), centroids, sample_size()) <= kPlanningShare * exact &&
           cost_of_even_probes(training(), centroids, JoinProbing::kFewestProbes, k) <=
               exact / least_gain;
  }
  bool may_pay() const {
    return training().cells > 0 && is_promising(static_cast<double>(rows) / 2);
  }

  /// Where probes could come to cost more than the `exact` search, so could the whole sample be
  /// wasted. A small part of it can show that, if it fails even this easier goal.
  std::optional<JoinGoal> pilot(double exact) const {
    if (cost_of_even_probes(training(), training().cells, kMostProbes, k) <= exact) return {};
    JoinGoal easier = *this;
    easier.least_gain = 1;
    easier.standard_errors = 0;
    return easier;
  }

  /// Wider rows and a higher recall need more probes. If it is too few, every row's cells are
  /// searched for again.
  std::size_t guess_width(std::size_t dimensions) const {
    const std::size_t usual = std::clamp<std::size_t>(round_up(dimensions / 8, 8), kNarrowest, 48);
    return recall > 0.98 ? 2 * usual : usual;
  }
};

struct JoinCells {
  ScalarQuantiser encoder;
  TwoLevelQuantiser quantiser;
  double exact_cost;  ///< For each row, of the search that they spare.

  /// Nothing, where an exact search is about as fast. The points need be only the training's.
  static std::optional<JoinCells> trained(const Points& points, const Shuffle& shuffle,
                                          const JoinGoal& goal, Run& run) {
    ScalarQuantiser encoder(points, shuffle);
    const double exact = share_met_by_exact_search(points, shuffle, encoder, run) *
                         static_cast<double>(goal.rows) / 2;  // a pair serves both rows
    if (!goal.is_promising(exact)) return std::nullopt;
    run.begin_stage("choosing cells");
    TwoLevelQuantiser quantiser(goal.training().centroids(points, shuffle, encoder, run), run);
    return JoinCells{std::move(encoder), std::move(quantiser), exact};
  }

  NearestCells nearest(const Coordinates& coordinates, const Index* rows, std::size_t count,
                       std::size_t width, Run& run, const char* stage = nullptr) const {
    const auto encode = [&](Range some) {
      return encoder.encode(coordinates, rows + some.begin, some.size(), run);
    };
    return quantiser.search(count, encode, width, run, stage);
  }

  /// Nothing, if the recall is out of reach or would cost too much. In `sample`, each row is
  /// followed by its true neighbours. `share_exact` of the rows will need an exact search anyway.
  std::optional<JoinProbing> probing(const Coordinates& coordinates, const Buffer<Index>& sample,
                                     const std::vector<double>& cell_sizes, double share_exact,
                                     const JoinGoal& goal, Run& run) const {
    constexpr std::size_t kMostProbes = JoinGoal::kMostProbes;
    for (std::size_t width = goal.guess_width(encoder.dimensions());;
         width = std::min(2 * width, kMostProbes)) {
      const NearestCells cells = nearest(coordinates, sample.data(), sample.size(), width, run);
      const auto found = JoinProbing::for_recall(cells, goal.k, goal.recall, goal.standard_errors);
      if (!found && width < std::min(kMostProbes, quantiser.size())) continue;
      if (!found) return std::nullopt;
      const double budget = exact_cost * (1 / goal.least_gain - 2 * share_exact);
      return cost_of(*found, cells, cell_sizes, goal.k) <= budget ? found : std::nullopt;
    }
  }

 private:
  double cost_of(const JoinProbing& probing, const NearestCells& sample,
                 const std::vector<double>& cell_sizes, std::size_t k) const {
    double rows = 0, probes = 0, met = 0;
    for (std::size_t row = 0; row < sample.size(); row += k + 1, ++rows) {
      for (std::size_t rank = probing.probes(sample, row); rank-- > 0; ++probes)
        met += cell_sizes[sample.cell(row, rank)];
    }
    return cost_of_probes(TwoLevelQuantiser::cost_of_search(quantiser.size(), probing.width),
                          probes / rows, met / rows, k);
  }
};

}  // namespace nnclust::detail
