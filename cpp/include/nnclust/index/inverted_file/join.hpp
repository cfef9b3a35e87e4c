// The approximate self-join: each row probes its nearest few cells, and a hit serves both rows.
#pragma once

#include <mutex>
#include <nnclust/index/inverted_file/join_plan.hpp>
#include <nnclust/index/inverted_file/repair.hpp>

namespace nnclust::detail {

/// For the width that was planned. The file's rows are in tie order, and the points by cell.
class ApproximateJoin final : public RowIndex {
 public:
  ApproximateJoin(Points points, JoinPlan plan, Run& run)
      : RowIndex(std::move(points)), plan_(std::move(plan)) {
    points_.arrange(queries_by_cell({0, 1}, run).rows, run);
  }

  double recall() const override { return plan_.recall; }

  /// Near cells come first, since they set the limits that spare the lists most later offers.
  void join(const Search& search) const override {
    constexpr std::size_t kMostInARound = 16;  // bounds the memory for `queries_by_cell`
    CandidateLists lists(points_.size(), plan_.list_width, CandidateLists::Access::shared,
                         search.run);
    search.run.begin_stage("probing cells");
    for (Range round{0, 1}; round;
         round = {round.end, std::min(plan_.probes, round.end + kMostInARound)})
      probe(round, lists, search.run);
    const Buffer<Index> far_out = outliers(lists, search);
    plan_.file.probe_all({plan_.codes, far_out.data(), far_out.size()}, lists, search.run);
    search.run.end_stage();
    rank(lists, search);
  }

 private:
  struct QueriesByCell {
    Buffer<Index> rows;
    std::vector<std::size_t> starts;
  };

  /// The rows that probe each cell, as one of their probes in `round`.
  QueriesByCell queries_by_cell(Range round, Run& run) const {
    const std::size_t each = round.size();
    QueriesByCell found{Buffer<Index>(points_.size() * each), {}};
    found.starts = group_items(
        found.rows.size(), plan_.file.cells().size(),
        [&](std::size_t i) { return plan_.nearest.cell(i / each, round.begin + i % each); },
        [&](std::size_t i, std::size_t place) { found.rows[place] = static_cast<Index>(i / each); },
        run);
    return found;
  }

  void probe(Range round, CandidateLists& lists, Run& run) const {
    constexpr std::size_t kMostInAPart = 7680;  // so that threads can share a large cell
    const QueriesByCell queries = queries_by_cell(round, run);
    std::vector<std::pair<std::size_t, Range>> parts;
    for (std::size_t cell = 0; cell < plan_.file.cells().size(); ++cell) {
      for (std::size_t first = queries.starts[cell]; first < queries.starts[cell + 1];
           first += kMostInAPart)
        parts.emplace_back(cell,
                           Range{first, std::min(first + kMostInAPart, queries.starts[cell + 1])});
    }
    // In the first round a cell's own rows are its queries, so they are served already.
    const Served served = round.begin == 0 ? Served::queries : Served::both;
    const auto probe_part = [&](std::size_t part, CellRoom& room) {
      const auto [cell, some] = parts[part];
      run.set_done(round.begin * parts.size() + round.size() * part, plan_.probes * parts.size());
      plan_.file.probe(cell, {plan_.codes, &queries.rows[some.begin], some.size()}, served, lists,
                       room, run);
    };
    run.for_each_with(parts.size(), 1, [] { return CellRoom(); }, probe_part);
  }

  /// The rows whose lists reach over twice as far as is usual around them. Such a list spans many
  /// more cells than the sample's did, so the probes miss much of it.
  Buffer<Index> outliers(const CandidateLists& lists, const Search& search) const {
    const std::vector<Cell>& cells = plan_.file.cells();
    Buffer<float> reaches(points_.size()), usual(cells.size(), 0);
    search.run.for_each(cells.size(), 64, [&](std::size_t cell) {
      std::vector<float> own;
      for (const Index row : cells[cell].rows)
        own.push_back(reaches[row] = static_cast<float>(lists[row].length(search.width - 1)));
      std::nth_element(own.data(), own.data() + own.size() / 2, own.data() + own.size());
      usual[cell] = own.empty() ? kNoLimit : own[own.size() / 2];
    });
    Buffer<Index> found;
    for (Index row = 0; row < static_cast<Index>(reaches.size()); ++row) {
      // Outliers can have a cell to themselves, so two of the three nearest cells decide.
      int as_usual = 0;
      for (std::size_t rank = 0; rank < kFewestProbes; ++rank)
        as_usual += reaches[row] <= 2 * usual[plan_.nearest.cell(row, rank)] ? 1 : 0;
      if (as_usual < 2) found.push_back(row);
    }
    return found;
  }

  /// Exact distances order the candidates.
  void rank(const CandidateLists& lists, const Search& search) const {
    const Index* rows = points_.ranks();
    Buffer<Index> point_of(points_.size());
    search.run.for_each(points_.size(), kLightGrain, [&](std::size_t point) {
      point_of[rows[point]] = static_cast<Index>(point);
    });
    const Rounding rounding(plan_.file, plan_.wanted_recall);
    std::mutex mutex;
    std::vector<Index> unsettled;
    const auto worker = [&](Run::Ranges& ranges) {
      Ranker ranker(search);
      Buffer<Index> contenders;
      while (const Range range = ranges.next()) {
        for (std::size_t point = range.begin; point < range.end; ++point) {
          if (point + 1 < range.end) lists.prefetch_list(rows[point + 1]);
          const CandidateList list = lists[rows[point]];
          const auto own = static_cast<Index>(point);
          if (plan_.codes.is_clipped(rows[point]) || !rounding.is_resolved(list, search.width)) {
            const std::lock_guard lock(mutex);
            unsettled.push_back(own);
            continue;
          }
          contenders.resize(rounding.contenders(list, search.width));
          for (std::size_t at = 0; at < contenders.size(); ++at)
            contenders[at] = point_of[list.row(at)];
          ranker.finish_nearest(own, contenders.data(), contenders.size());
        }
      }
    };
    search.run.share(points_.size(), row_grain(search.width * search.from.traits().cost), worker,
                     "ranking neighbours");
    search_exactly(search, std::move(unsettled));
  }

  JoinPlan plan_;
};

}  // namespace nnclust::detail
