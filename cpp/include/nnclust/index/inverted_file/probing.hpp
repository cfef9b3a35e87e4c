// How many cells a query probes. It goes on while the next cell is near enough, as measured against
// the neighbours that it has found, so a query unlike the data probes more.
#pragma once

#include <nnclust/index/inverted_file/inverted_file.hpp>

namespace nnclust::detail {

/// A query looks at its list only between rounds of probes. Many queries can then share each cell,
/// and still get what each would get alone.
inline Range next_round(Range round, std::size_t cells) {
  return {round.end, std::min(cells, 4 * std::max<std::size_t>(round.end, 1))};
}

/// How little a query can expect of its cell of some rank. It probes those below a threshold.
class Remoteness {
 public:
  /// The k-th score of fewer neighbours than this is too noisy to measure against.
  static constexpr std::size_t kFewestNeighbours = 10;

  Remoteness(const InvertedFile& file, const NearestCells& nearest, Index query)
      : nearest_(nearest), query_(query) {
    double squares = 0, rows = 0;
    for (std::size_t rank = 0; rank < next_round({}, nearest.width).end; ++rank) {
      const Cell& cell = file.cells()[nearest.cell(query, rank)];
      squares += cell.total_squares;
      rows += static_cast<double>(cell.size());
    }
    half_spread_ = squares / std::max(rows, 1.0) / 2;
  }

  /// A cell's average row scores its centroid's score plus the spread, and those on the near side
  /// less. Later cells yield less at the same score, hence the root of the rank.
  double of(std::size_t rank, float kth_score) const {
    return ((nearest_.score(query_, rank) + half_spread_) / kth_score - 1) *
           std::sqrt(static_cast<double>(rank));
  }

  /// Where the query's probes in this round end, for a threshold above 0.
  std::size_t end_of(Range round, float kth_score, double threshold) const {
    std::size_t end = round.begin;
    while (end < round.end && of(end, kth_score) < threshold) ++end;
    return end;
  }

 private:
  const NearestCells& nearest_;
  Index query_;
  double half_spread_;
};

/// Fills the queries' lists, on this thread. `end_of(query, round)` says where a query's probes in
/// a round end; one that stops short is done. `nearest` is filled first, and widened when needed.
template <class EndOf>
void probe_in_rounds(const InvertedFile& file, const Codes& queries, Buffer<Index> active,
                     CandidateLists& lists, NearestCells& nearest, Run& run, EndOf end_of) {
  const std::size_t cells = file.cells().size();
  CellRoom room;
  const auto probe = [&](std::size_t cell, const Index* askers, std::size_t count) {
    file.probe(cell, {queries, askers, count}, Served::queries, lists, room, run);
  };
  Buffer<Index> probed, askers, by_cell;
  for (Range round = next_round({}, cells); round && !active.empty();
       round = next_round(round, cells)) {
    const bool is_outgrown = round.end > nearest.width;
    if (is_outgrown) nearest = NearestCells(queries.size(), round.end, cells);
    if (is_outgrown || round.begin == 0)
      file.quantiser().search({queries, active.data(), active.size()}, nearest, room);

    probed.clear();
    askers.clear();
    std::size_t still_active = 0;
    for (const Index query : active) {
      const std::size_t end = end_of(query, round);
      for (std::size_t rank = round.begin; rank < end; ++rank)
        probed.push_back(nearest.cell(query, rank));
      askers.resize(probed.size(), query);
      if (end == round.end) active[still_active++] = query;
    }
    const bool is_alone = active.size() == 1;
    active.resize(still_active);

    if (is_alone) {
      for (const Index cell : probed) probe(cell, askers.data(), 1);
      continue;
    }
    by_cell.resize(probed.size());
    const auto starts = group_items(
        probed.size(), cells, [&](std::size_t i) { return probed[i]; },
        [&](std::size_t i, std::size_t place) { by_cell[place] = askers[i]; }, run);
    for (std::size_t cell = 0; cell < cells; ++cell)
      probe(cell, by_cell.data() + starts[cell], starts[cell + 1] - starts[cell]);
  }
}

}  // namespace nnclust::detail
