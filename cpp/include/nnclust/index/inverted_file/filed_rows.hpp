// The rows of a self-join in their cells, and the probes among them.
#pragma once

#include <nnclust/index/inverted_file/join_plan.hpp>
#include <nnclust/index/inverted_file/residuals.hpp>

namespace nnclust::detail {

/// For each cell, the numbers of the queries that probe it.
struct QueriesByCell {
  Buffer<Index> queries;
  std::vector<std::size_t> starts;

  /// `probes_of(query, add)` calls `add(cell)` for each of the query's probes.
  template <class ProbesOf>
  QueriesByCell(std::size_t count, std::size_t cells, ProbesOf probes_of, Run& run) {
    starts = group_entries(
        count, cells, probes_of, [&](std::size_t entries) { queries.resize(entries); },
        [&](std::size_t query, std::size_t place) { queries[place] = static_cast<Index>(query); },
        run);
  }
};

/// Rows are numbered by their places here: by cell, with near cells close together.
class FiledRows {
 public:
  /// `nearest` is of the points, which are in tie order.
  FiledRows(const Points& points, const JoinCells& cells, const NearestCells& nearest, Run& run)
      : cell_order_(cells.quantiser.cells_by_group()),
        points_(points.size()),
        rows_(file(points, cells, nearest, run)) {}

  /// Which of the points each row is.
  const Buffer<Index>& points() const { return points_; }
  const ResidualRows& rows() const { return rows_; }
  ResidualRows& rows() { return rows_; }

  /// Offers each cell's rows to the lists of its queries, whose codes `gather(queries, count,
  /// codes)` writes. As a part of a stage, it takes from `progress.first` to `progress.second`.
  template <class Gather>
  void probe(const QueriesByCell& probes, Gather gather, Served served, CandidateLists& lists,
             std::pair<double, double> progress, Run& run) const {
    constexpr std::size_t kMostInAPart = 7680;  // so that threads can share a large cell
    constexpr std::size_t kGathered = 60;       // whole tiles on every path
    std::vector<std::pair<Index, Range>> parts;
    for (const Index cell : cell_order_) {
      const std::size_t end = rows_.rows_of(cell) ? probes.starts[cell + 1] : 0;
      for (std::size_t first = probes.starts[cell]; first < end; first += kMostInAPart)
        parts.emplace_back(cell, Range{first, std::min(first + kMostInAPart, end)});
    }
    const auto make_room = [&] {
      return std::pair(CellRoom(), Codes(kGathered, rows_.dimensions()));
    };
    const auto probe_part = [&](std::size_t part, std::pair<CellRoom, Codes>& room) {
      run.set_done(progress.first + (progress.second - progress.first) * static_cast<double>(part) /
                                        static_cast<double>(parts.size()));
      const Cell cell = rows_.cell(parts[part].first);
      const Range some = parts[part].second;
      for (std::size_t first = some.begin; first < some.end; first += kGathered) {
        run.poll();
        const ChosenCodes queries{room.second, &probes.queries[first],
                                  std::min(kGathered, some.end - first), true};
        gather(queries.numbers, queries.count, room.second);
        with_simd([&](auto path) { probe_cell(path, cell, queries, served, lists, room.first); });
      }
    };
    run.for_each_with(parts.size(), 1, make_room, probe_part);
  }

  /// Each of the queries probes every cell. The lists are shared.
  void probe_all(const Codes& queries, CandidateLists& lists, Run& run) const {
    const Buffer<Index> all = counting(queries.size());
    const auto probe_one = [&](std::size_t number, CellRoom& room) {
      if (!rows_.rows_of(number)) return;
      const Cell cell = rows_.cell(number);
      with_simd([&](auto path) {
        probe_cell(path, cell, {queries, all.data(), all.size()}, Served::queries, lists, room);
      });
    };
    run.for_each_with(rows_.cells(), 1, [] { return CellRoom(); }, probe_one, "sampling recall");
  }

 private:
  ResidualRows file(const Points& points, const JoinCells& cells, const NearestCells& nearest,
                    Run& run) {
    Buffer<Index> places(cell_order_.size());
    for (std::size_t place = 0; place < places.size(); ++place)
      places[cell_order_[place]] = static_cast<Index>(place);
    const auto starts = list_by_group(
        places.size(), [&](std::size_t point) { return places[nearest.cell(point, 0)]; }, points_,
        run);
    std::vector<Range> ranges;
    for (const Index place : places) ranges.push_back({starts[place], starts[place + 1]});
    const auto encode = [&](Range some) {
      return cells.encoder.encode(points, {points_.data() + some.begin, points_.data() + some.end},
                                  run);
    };
    return {cells.quantiser.centroids(), std::move(ranges), points.size(), encode, run};
  }

  Buffer<Index> cell_order_, points_;
  ResidualRows rows_;
};

}  // namespace nnclust::detail
