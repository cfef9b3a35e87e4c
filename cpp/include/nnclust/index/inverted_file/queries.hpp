// Approximate search for rows that are not in the data.
#pragma once

#include <mutex>
#include <nnclust/core/memo.hpp>
#include <nnclust/index/inverted_file/calibration.hpp>
#include <nnclust/index/inverted_file/repair.hpp>
#include <nnclust/index/method.hpp>

namespace nnclust::detail {

/// Its points stay in tie order, as the file's rows are.
class ApproximateSearch final : public RowIndex {
 public:
  /// Null, where an exact search is about as fast or the recall is out of reach.
  static std::unique_ptr<ApproximateSearch> planned(const Points& points, const IndexPlan& plan,
                                                    Run& run) {
    const std::size_t rows = points.size(), k = scored_k(plan.width);
    const std::size_t sampled =
        recall_sample_size(plan.recall, Remoteness::kFewestNeighbours,
                           std::clamp<std::size_t>(rows / 128, SampleQueries::kFewest, 1024), rows);
    if (sampled > std::min(rows / 4, kLargestSample) || k > kMostNeighbours) return nullptr;
    const Training training = Training::for_queries(rows);
    const double least_cost =
        cost_of_even_probes(training, training.cells, next_round({}, rows).end, k) +
        cost_of_building(training, training.cells, sampled) * static_cast<double>(rows) /
            static_cast<double>(plan.queries);
    if (least_cost * plan.least_gain > static_cast<double>(rows)) return nullptr;
    const Shuffle shuffle(points, run);
    const ScalarQuantiser encoder(points, shuffle);
    const double exact =
        share_met_by_exact_search(points, shuffle, encoder, run) * static_cast<double>(rows);
    if (least_cost * plan.least_gain > exact) return nullptr;

    run.begin_stage("choosing cells");
    const Codes codes = encoder.encode(points, counting(rows), run);
    InvertedFile file{CoarseQuantiser(training.centroids(points, shuffle, encoder, run))};
    file.add(codes, file.quantiser().search(codes, 1, run, "choosing cells"), run);
    run.begin_stage("sampling recall");
    auto index = std::make_unique<ApproximateSearch>(
        points, encoder, std::move(file), SampleQueries(Codes(codes, shuffle.last(sampled))), plan,
        run);
    const Calibration& usual = index->calibration(k, run);
    if (usual.cost + usual.rounding.share_unresolved * exact > exact / plan.least_gain)
      return nullptr;
    return index;
  }

  ApproximateSearch(Points points, ScalarQuantiser encoder, InvertedFile file, SampleQueries sample,
                    const IndexPlan& plan, Run& run)
      : RowIndex(std::move(points)),
        encoder_(std::move(encoder)),
        file_(std::move(file)),
        sample_(std::move(sample)),
        record_(file_, sample_, std::max(kUsualNeighbours, plan.width), run),
        wanted_recall_(plan.recall) {
    points_.arrange(counting(points_.size()), run);
  }

  /// As any other queries. `ApproximateJoin` does better, as there a hit serves both rows.
  void join(const Search& search) const override {
    search_exactly(search, this->search(search).unsettled);
  }

  struct Outcome {
    std::vector<Index> unsettled;  ///< The queries that it leaves to an exact search.
    double recall = 1;             ///< An estimate, for queries like the data.
  };

  Outcome search(const Search& search) const {
    constexpr std::size_t kFewestForAThread = 8, kMostInABatch = 4096;
    const std::size_t k = scored_k(search.width);
    if (k > kMostNeighbours) {
      const Buffer<Index> all = counting(search.queries);
      return {{all.begin(), all.end()}};
    }
    const Calibration& settings = calibration(k, search.run);
    const std::size_t batches =
        round_up(divide_up(search.queries, kMostInABatch), search.run.threads());
    Outcome outcome{{}, settings.recall};
    std::mutex mutex;
    const auto worker = [&](Run::Ranges& ranges) {
      while (const Range batch = ranges.next()) {
        const std::vector<Index> unsettled = search_batch(search, batch, settings);
        const std::lock_guard lock(mutex);
        outcome.unsettled.insert(outcome.unsettled.end(), unsettled.begin(), unsettled.end());
      }
    };
    search.run.share(search.queries,
                     std::max(kFewestForAThread, divide_up(search.queries, batches)), worker,
                     "probing cells");
    return outcome;
  }

 private:
  static constexpr std::size_t kUsualNeighbours = 32;  ///< Up to this, one record serves every k.
  static constexpr std::size_t kMostNeighbours = 256;  ///< Longer lists cost more than they save.
  static constexpr std::size_t kLargestSample = 4096;  ///< It can show a recall of 0.999.

  static std::size_t scored_k(std::size_t k) { return std::max(k, Remoteness::kFewestNeighbours); }

  const Calibration& calibration(std::size_t k, Run& run) const {
    return calibrations_.get(k, [&] {
      return std::make_unique<Calibration>(
          k <= record_.most()
              ? record_.calibrate(file_, k, wanted_recall_)
              : ProbeRecord(file_, sample_, k, run).calibrate(file_, k, wanted_recall_));
    });
  }

  std::vector<Index> search_batch(const Search& search, Range batch,
                                  const Calibration& settings) const {
    constexpr std::size_t kUsualProbes = 64;
    Run& run = search.run;
    const Codes queries =
        encoder_.encode(search.from.coordinates(), search.rows + batch.begin, batch.size(), run);
    Buffer<Index> unclipped;
    for (Index query = 0; query < static_cast<Index>(queries.size()); ++query) {
      if (!queries.is_clipped(query)) unclipped.push_back(query);
    }
    CandidateLists lists(queries.size(), settings.rounding.width,
                         CandidateLists::Access::one_thread, run);
    NearestCells nearest(queries.size(), kUsualProbes, file_.cells().size());
    probe_in_rounds(
        file_, queries, std::move(unclipped), lists, nearest, run, [&](Index query, Range round) {
          const float kth_score = lists[query].score(scored_k(search.width) - 1);
          return Remoteness(file_, nearest, query).end_of(round, kth_score, settings.threshold);
        });

    const Rounding rounding(file_.steps(), wanted_recall_);
    Ranker ranker(search);
    Buffer<Index> contenders(lists.width());
    std::vector<Index> unsettled;
    for (std::size_t i = 0; i < queries.size(); ++i) {
      run.poll();
      const auto query = static_cast<Index>(batch.begin + i);
      if (!rounding.is_resolved(lists[i], search.width)) {
        unsettled.push_back(query);
        continue;
      }
      ranker.finish_nearest(query, contenders.data(),
                            rounding.write_contenders(lists[i], search.width, contenders.data()));
    }
    return unsettled;
  }

  ScalarQuantiser encoder_;
  InvertedFile file_;
  SampleQueries sample_;
  ProbeRecord record_;
  double wanted_recall_;
  Memo<Calibration> calibrations_;  ///< By k.
};

}  // namespace nnclust::detail
