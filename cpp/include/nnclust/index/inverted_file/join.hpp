// The approximate self-join: a plan from samples, contenders from probes, and exact distances to
// order them.
#pragma once

#include <nnclust/index/inverted_file/contenders.hpp>
#include <nnclust/index/inverted_file/repair.hpp>

namespace nnclust::detail {

/// For the width that was planned. Its points are in the order of the file.
class ApproximateJoin final : public RowIndex {
 public:
  /// Null, where an exact search is about as fast or the recall is out of reach.
  static std::unique_ptr<ApproximateJoin> planned(const Points& points, const IndexPlan& plan,
                                                  Run& run) {
    const JoinGoal goal(points.size(), plan);
    if (!goal.may_pay()) return nullptr;
    const std::size_t dimensions = points.space().coordinates().dimensions();
    require_memory(
        static_cast<double>(points.size()) * static_cast<double>(dimensions + 12 * plan.width),
        "use nnclust.dask, or fewer rows", "searching ", points.size(), " rows of ", dimensions,
        " columns");
    auto shuffle = std::make_unique<Shuffle>(points, run);
    const std::optional<JoinCells> cells = JoinCells::trained(points, *shuffle, goal, run);
    if (!cells) return nullptr;
    const Buffer<Index> sampled = std::exchange(shuffle, {})->last(goal.sample_size());

    const auto nearest_cells = [&](std::size_t width) {
      return cells->nearest(points.space().coordinates(), points.rows(), points.size(), width, run,
                            "choosing cells");
    };
    NearestCells nearest = nearest_cells(goal.guess_width(dimensions));
    FiledRows file(points, *cells, nearest, run);
    if (const std::optional<JoinGoal> pilot = goal.pilot(cells->exact_cost)) {
      const Buffer<Index> some(sampled.data(), sampled.data() + divide_up(sampled.size(), 8));
      if (!settings_for(some, points, *cells, file, *pilot, run)) return nullptr;
    }
    const auto settings = settings_for(sampled, points, *cells, file, goal, run);
    if (!settings) return nullptr;
    if (settings->probing.width > nearest.width) {
      file.rows().free_bytes();
      nearest = nearest_cells(settings->probing.width);
      file = FiledRows(points, *cells, nearest, run);
    }
    return std::make_unique<ApproximateJoin>(
        points,
        ContenderSearch(points, *cells, std::move(file), goal, *settings, run)
            .find(std::move(nearest)),
        settings->probing.recall, run);
  }

  ApproximateJoin(Points points, Contenders contenders, double recall, Run& run)
      : RowIndex(std::move(points)), contenders_(std::move(contenders)), recall_(recall) {
    points_.arrange(std::move(contenders_.points), run);
  }

  double recall() const override { return recall_; }

  void join(const Search& search) const override {
    const auto make_ranker = [&] { return Ranker(search); };
    const std::size_t grain = row_grain(search.width * search.from.traits().cost);
    const auto rank_usual = [&](std::size_t point, Ranker& ranker) {
      const Index* first = &contenders_.usual[point * contenders_.width];
      if (*first == Contenders::kHard) return;
      const Index* end = std::find(first, first + contenders_.width, kNone);
      ranker.finish_nearest(static_cast<Index>(point), first, end - first);
    };
    search.run.for_each_with(points_.size(), grain, make_ranker, rank_usual, "ranking neighbours");
    search.run.for_each_with(contenders_.hard.size(), grain, make_ranker,
                             [&](std::size_t at, Ranker& ranker) {
                               const auto& [point, own] = contenders_.hard[at];
                               if (!own.empty())
                                 ranker.finish_nearest(point, own.data(), own.size());
                             });
    std::vector<Index> unsettled;
    for (const auto& [point, own] : contenders_.hard) {
      if (own.empty()) unsettled.push_back(point);
    }
    search_exactly(search, std::move(unsettled));
  }

 private:
  /// From the true neighbours of the `sampled` points.
  static std::optional<JoinSettings> settings_for(const Buffer<Index>& sampled,
                                                  const Points& points, const JoinCells& cells,
                                                  const FiledRows& file, const JoinGoal& goal,
                                                  Run& run) {
    CandidateLists lists(sampled.size(), Rounding::width_to_sample(goal.k + 1),
                         CandidateLists::Access::shared, run);
    file.probe_all(cells.encoder.encode(points, sampled, run), lists, run);
    std::vector<CandidateList> each;
    Buffer<Index> sample;
    for (std::size_t i = 0; i < sampled.size(); ++i) {
      each.push_back(lists[i]);
      sample.push_back(points.row(sampled[i]));
      for (std::size_t at = 1; at <= goal.k; ++at)
        sample.push_back(points.row(file.points()[lists[i].row(at)]));
    }
    const Rounding::Fit fit = Rounding(file.rows().steps(), goal.recall).fit(each, goal.k + 1);
    std::vector<double> sizes(file.rows().cells());
    for (std::size_t cell = 0; cell < sizes.size(); ++cell)
      sizes[cell] = static_cast<double>(file.rows().rows_of(cell).size());
    const std::optional<JoinProbing> probing =
        cells.probing(points.space().coordinates(), sample, sizes, fit.share_unresolved, goal, run);
    return probing ? std::optional(JoinSettings{*probing, fit.width}) : std::nullopt;
  }

  Contenders contenders_;
  double recall_;
};

}  // namespace nnclust::detail
