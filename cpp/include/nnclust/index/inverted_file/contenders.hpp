// The heart of the approximate self-join: each row probes its nearest cells, a hit serves both
// rows, and the best few of each list go on to be measured.
#pragma once

#include <nnclust/index/inverted_file/filed_rows.hpp>
#include <nnclust/index/inverted_file/rounding.hpp>

namespace nnclust::detail {

/// The rows that could be in each row's list, all by their places in the file.
struct Contenders {
  static constexpr Index kHard = -2;

  Buffer<Index> points;  ///< Which of the points each row is.
  std::size_t width = 0;
  Buffer<Index> usual;  ///< `width` for each row, padded with kNone; or else kHard.
  /// The hard rows. Those with no contenders need an exact search.
  std::vector<std::pair<Index, std::vector<Index>>> hard;
};

struct JoinSettings {
  JoinProbing probing;
  std::size_t list_width;
  /// If not null, a flag for each cell. Only the flagged are probed; the other rows are guests,
  /// which get no more than what their probes here find.
  const std::uint8_t* is_own = nullptr;
};

class ContenderSearch {
 public:
  ContenderSearch(const Points& points, const JoinCells& cells, FiledRows file,
                  const JoinGoal& goal, const JoinSettings& settings, Run& run)
      : points_(points),
        cells_(cells),
        file_(std::move(file)),
        rows_(file_.rows()),
        settings_(settings),
        rounding_(rows_.steps(), goal.recall),
        width_(std::min(goal.k + 1, points.size())),
        run_(run) {}

  /// `nearest` is of the points.
  Contenders find(NearestCells nearest) && {
    run_.begin_stage("probing cells");
    const QueriesByCell further = further_probes(nearest);
    const Buffer<Index> next_cells = two_next_cells(std::exchange(nearest, {0, 1, 1}));
    CandidateLists lists(rows_.size(), settings_.list_width, CandidateLists::Access::one_thread,
                         run_);
    const auto decode = [&](const Index* rows, std::size_t count, Codes& codes) {
      rows_.decode(rows, count, codes);
    };
    // A row's own cell comes first, since it sets the limit that spares its list most offers.
    file_.probe(own_probes(), decode, Served::queries, lists, {0, 0.2}, run_);
    lists.share();
    file_.probe(further, decode, Served::both, lists, {0.2, 0.95}, run_);

    Contenders found{file_.points(), lists.width(), {}, {}};
    for (const Index row : hard_rows(lists, next_cells)) found.hard.emplace_back(row, 0);
    constexpr std::size_t kHardAtOnce = 32'768;
    for (std::size_t first = 0; first < found.hard.size(); first += kHardAtOnce)
      search_again({first, std::min(first + kHardAtOnce, found.hard.size())}, lists, found);
    file_.rows().free_bytes();
    found.usual.assign(rows_.size() * found.width, kNone);
    run_.for_each(rows_.size(), row_grain(found.width), [&](std::size_t row) {
      rounding_.write_contenders(lists[row], width_, &found.usual[row * found.width]);
    });
    for (const auto& hard : found.hard) found.usual[hard.first * found.width] = Contenders::kHard;
    run_.end_stage();
    return found;
  }

 private:
  bool is_own(std::size_t cell) const {
    return settings_.is_own == nullptr || settings_.is_own[cell] != 0;
  }

  QueriesByCell own_probes() const {
    const auto probes_of = [&](std::size_t row, auto add) {
      if (is_own(rows_.cell_of(row))) add(rows_.cell_of(row));
    };
    return {rows_.size(), rows_.cells(), probes_of, run_};
  }

  QueriesByCell further_probes(const NearestCells& nearest) const {
    const Buffer<Index>& points = file_.points();
    Buffer<std::uint16_t> counts(points.size());
    run_.for_each(points.size(), row_grain(nearest.width), [&](std::size_t point) {
      counts[point] = static_cast<std::uint16_t>(settings_.probing.probes(nearest, point));
    });
    const auto probes_of = [&](std::size_t row, auto add) {
      constexpr std::size_t kAhead = 16;
      const Index later = points[std::min(row + kAhead, points.size() - 1)];
      prefetch(&nearest.keys[later * nearest.width]);
      prefetch(&counts[later]);
      for (std::size_t rank = 1; rank < counts[points[row]]; ++rank) {
        if (is_own(nearest.cell(points[row], rank))) add(nearest.cell(points[row], rank));
      }
    };
    return {rows_.size(), rows_.cells(), probes_of, run_};
  }

  Buffer<Index> two_next_cells(const NearestCells& nearest) const {
    Buffer<Index> cells(2 * rows_.size());
    run_.for_each(cells.size(), kLightGrain, [&](std::size_t at) {
      cells[at] = nearest.cell(file_.points()[at / 2], 1 + at % 2);
    });
    return cells;
  }

  /// The rows whose lists the bytes do not resolve, and those whose lists reach over twice as far
  /// as is usual around them. Such a list spans many more cells than the sample's did.
  Buffer<Index> hard_rows(const CandidateLists& lists, const Buffer<Index>& next_cells) const {
    const auto reach = [&](std::size_t row) { return lists[row].length(width_ - 1); };
    std::vector<double> usual(rows_.cells(), kInfinity);
    run_.for_each(rows_.cells(), 64, [&](std::size_t cell) {
      std::vector<double> own;
      for (Range rows = rows_.rows_of(cell); rows; ++rows.begin) own.push_back(reach(rows.begin));
      if (is_own(cell) && !own.empty()) usual[cell] = quantile(std::move(own), 0.5);
    });
    Buffer<std::uint8_t> is_hard(rows_.size());
    run_.for_each(rows_.size(), kLightGrain, [&](std::size_t row) {
      // Outliers can have a cell to themselves, so two of the three nearest cells decide.
      int as_usual = 0;
      for (const Index cell : {rows_.cell_of(row), next_cells[2 * row], next_cells[2 * row + 1]})
        as_usual += reach(row) <= 2 * usual[cell] ? 1 : 0;
      is_hard[row] = rows_.steps().is_clipped(row) ||
                     (is_own(rows_.cell_of(row)) &&
                      (as_usual < 2 || !rounding_.is_resolved(lists[row], width_)));
    });
    Buffer<Index> found;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (is_hard[row] != 0) found.push_back(static_cast<Index>(row));
    }
    return found;
  }

  /// With many more probes, and longer lists.
  void search_again(Range some, const CandidateLists& first_lists, Contenders& found) const {
    constexpr std::size_t kProbes = 256;
    Buffer<Index> points;
    for (std::size_t at = some.begin; at < some.end; ++at)
      points.push_back(file_.points()[found.hard[at].first]);
    const Codes codes = cells_.encoder.encode(points_, std::move(points), run_);
    const NearestCells nearest = cells_.quantiser.search(codes, kProbes, run_);
    const auto probes_of = [&](std::size_t query, auto add) {
      for (std::size_t rank = 0; rank < nearest.width; ++rank) add(nearest.cell(query, rank));
    };
    const QueriesByCell probes(codes.size(), rows_.cells(), probes_of, run_);
    CandidateLists lists(codes.size(), 2 * first_lists.width(), CandidateLists::Access::shared,
                         run_);
    run_.for_each(codes.size(), row_grain(lists.width() * lists.width()), [&](std::size_t query) {
      const CandidateList first = first_lists[found.hard[some.begin + query].first];
      with_simd([&](auto path) { offer_list(path, first, static_cast<Index>(query), lists); });
    });
    const auto copy = [&](const Index* queries, std::size_t count, Codes& to) {
      for (std::size_t i = 0; i < count; ++i)
        std::copy_n(codes[queries[i]], codes.stride(), to.values_of(i));
    };
    file_.probe(probes, copy, Served::queries, lists, {0.95, 0.95}, run_);
    for (std::size_t query = 0; query < codes.size(); ++query) {
      auto& [row, contenders] = found.hard[some.begin + query];
      if (rows_.steps().is_clipped(row) || !rounding_.is_resolved(lists[query], width_)) continue;
      contenders.resize(lists.width());
      contenders.resize(rounding_.write_contenders(lists[query], width_, contenders.data()));
    }
  }

  const Points& points_;
  const JoinCells& cells_;
  FiledRows file_;
  const ResidualRows& rows_;
  JoinSettings settings_;
  Rounding rounding_;
  std::size_t width_;
  Run& run_;
};

}  // namespace nnclust::detail
