// The threshold of remoteness at which queries reach a recall, from a sample that probes every
// cell.
#pragma once

#include <nnclust/index/inverted_file/costs.hpp>
#include <nnclust/index/inverted_file/probing.hpp>
#include <nnclust/index/inverted_file/recall.hpp>
#include <nnclust/index/inverted_file/rounding.hpp>
#include <nnclust/index/inverted_file/sample_queries.hpp>

namespace nnclust::detail {

struct Calibration {
  double threshold = 0;
  double recall = 1;        ///< Of queries like the data.
  double cost = kInfinity;  ///< Of such a query.
  Rounding::Fit rounding{};
};

/// Each sample query's list before each round, and at the end. The first place of a list is left
/// out, since for a row of the data it is that row.
class ProbeRecord {
 public:
  /// It serves every k up to `most`.
  ProbeRecord(const InvertedFile& file, const SampleQueries& queries, std::size_t most, Run& run)
      : size_(queries.codes().size()),
        most_(most),
        groups_(queries.groups()),
        nearest_(size_, file.cells().size(), file.cells().size()),
        lists_(size_, Rounding::width_to_sample(most + 1), CandidateLists::Access::one_thread,
               run) {
    for (Range round = next_round({}, nearest_.width); round;
         round = next_round(round, nearest_.width))
      rounds_.push_back(round);
    scores_before_.resize(rounds_.size() * size_ * (most + 1));
    const auto record = [&](Index query, Range round) {
      for (std::size_t at = 0; at <= most; ++at)
        scores_before_[start_of(query, round.begin) + at] = lists_[query].score(at);
      return round.end;
    };
    const Buffer<Index> all = counting(size_);
    run.share(size_, divide_up(size_, run.threads()), [&](Run::Ranges& ranges) {
      while (const Range some = ranges.next())
        probe_in_rounds(file, queries.codes(), {all.data() + some.begin, all.data() + some.end},
                        lists_, nearest_, run, record);
    });
    rank_neighbours(file);
  }

  std::size_t most() const { return most_; }

  Calibration calibrate(const InvertedFile& file, std::size_t k, double recall) const {
    std::vector<double> needed(size_ * k);  // the threshold above which each neighbour is found
    std::vector<CandidateList> lists;
    for (Index query = 0; query < static_cast<Index>(size_); ++query) {
      lists.push_back({lists_[query].keys + 1, lists_.width() - 1});
      const Remoteness remoteness(file, nearest_, query);
      for (std::size_t at = 0; at < k; ++at) {
        const std::size_t rank = ranks_[query * most_ + at];
        needed[query * k + at] = remoteness.of(rank, scores_before_[start_of(query, rank) + k]);
      }
    }
    const auto curve = [&](Range group) {
      return RecallCurve(&needed[group.begin * k], group.size(), k);
    };
    double threshold = 0;
    for (const auto& [queries, standard_errors] : groups_)
      threshold = std::max(threshold, curve(queries).threshold_for(recall, standard_errors));
    return {threshold, curve(like_data()).at(threshold).mean(), cost_at(file, k, threshold),
            Rounding(file.steps(), recall).fit(lists, k)};
  }

 private:
  Range like_data() const { return groups_[0].queries; }

  /// Of the scores before the round that holds the rank.
  std::size_t start_of(Index query, std::size_t rank) const {
    std::size_t round = 0;
    while (rank >= rounds_[round].end) ++round;
    return (round * size_ + query) * (most_ + 1);
  }

  void rank_neighbours(const InvertedFile& file) {
    Buffer<Index> cell_of(file.size()), rank_of(nearest_.width);
    for (std::size_t cell = 0; cell < file.cells().size(); ++cell) {
      for (const Index row : file.cells()[cell].rows) cell_of[row] = static_cast<Index>(cell);
    }
    for (std::size_t query = 0; query < size_; ++query) {
      for (std::size_t rank = 0; rank < nearest_.width; ++rank)
        rank_of[nearest_.cell(query, rank)] = static_cast<Index>(rank);
      for (std::size_t at = 1; at <= most_; ++at)
        ranks_.push_back(rank_of[cell_of[lists_[query].row(at)]]);
    }
  }

  double cost_at(const InvertedFile& file, std::size_t k, double threshold) const {
    double probes = 0, rows = 0;
    for (Index query = 0; query < static_cast<Index>(like_data().end); ++query) {
      const Remoteness remoteness(file, nearest_, query);
      for (const Range round : rounds_) {
        const std::size_t end =
            remoteness.end_of(round, scores_before_[start_of(query, round.begin) + k], threshold);
        for (std::size_t rank = round.begin; rank < end; ++rank)
          rows += static_cast<double>(file.cells()[nearest_.cell(query, rank)].size());
        probes += static_cast<double>(end - round.begin);
      }
    }
    const auto count = static_cast<double>(like_data().size());
    return cost_of_probes(nearest_.width, probes / count, rows / count, k);
  }

  std::size_t size_, most_;
  std::vector<SampleQueries::Group> groups_;
  NearestCells nearest_;
  CandidateLists lists_;
  std::vector<Range> rounds_;
  Buffer<float> scores_before_;  ///< By round, query and place in the list.
  Buffer<Index> ranks_;          ///< By query and neighbour: the rank of the neighbour's cell.
};

}  // namespace nnclust::detail
