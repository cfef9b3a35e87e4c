// The caller's own graph, checked and made ready for finding communities.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/matrix.hpp>
#include <nnclust/graph/api.hpp>
#include <nnclust/graph/weighted_graph.hpp>
#include <nnclust/spaces/sums.hpp>
#include <vector>

namespace nnclust::detail {

template <class T>
class GraphImporter {
 public:
  GraphImporter(GraphView<T> view, Run& run) : view_(view), run_(run) {
    check_shape(view.starts, view.size, view.size);
    if (view.starts[0] != 0 || !std::is_sorted(view.starts, view.starts + view.size + 1))
      reject("the offsets of the graph do not ascend from 0");
    grain_ = row_grain(view.starts[view.size] / view.size);
  }

  FineGraph import() {
    survey();
    if (has_unsorted_rows()) return import_summed();
    FineGraph graph{{}, Buffer<std::int64_t>(view_.size), {}, Buffer<Index>(view_.size, 1)};
    graph.starts.resize(view_.size + 1);
    graph.starts[0] = 0;
    for (std::size_t row = 0; row < view_.size; ++row)
      graph.starts[row + 1] = graph.starts[row] + rows_[row].edges;
    graph.indices.resize(graph.starts.back());
    graph.weights.resize(graph.starts.back());
    Buffer<std::uint64_t> marks(view_.size);
    run_.for_each(view_.size, grain_, [&](std::size_t row) { marks[row] = copy_row(row, graph); });
    check_symmetry();
    graph.keys = keys_from(std::move(marks), graph);
    return graph;
  }

 private:
  struct Row {
    double heaviest;
    double skew;     ///< Its share of f' (W - W') g, for two random vectors.
    double squares;  ///< Of its weights.
    Index edges;
    bool is_sound;
    bool ascends;
  };

  template <class Visit>
  void for_each_entry(std::size_t row, Visit visit) const {
    for (auto at = view_.starts[row], end = view_.starts[row + 1]; at < end; ++at)
      visit(static_cast<std::uint32_t>(view_.indices[at]), static_cast<double>(view_.weights[at]));
  }

  void survey() {
    rows_.resize(view_.size);
    run_.for_each(view_.size, grain_, [&](std::size_t row) {
      Row own{0, 0, 0, 0, true, true};
      std::size_t next = 0;
      for_each_entry(row, [&](std::size_t column, double weight) {
        own.is_sound &= (column < view_.size) & (weight >= 0) & (weight <= kMaxMagnitude);
        own.ascends &= column >= std::exchange(next, column + 1);
        own.heaviest = std::max(own.heaviest, weight);
        own.edges += static_cast<int>(weight > 0) & static_cast<int>(column != row);
      });
      rows_[row] = own;
    });
    double heaviest = 0;
    for (std::size_t row = 0; row < view_.size; ++row) {
      if (!rows_[row].is_sound) refuse_entries(row);
      heaviest = std::max(heaviest, rows_[row].heaviest);
    }
    scale_ = unit_scale(heaviest);
  }

  bool has_unsorted_rows() const {
    return std::any_of(rows_.begin(), rows_.end(), [](const Row& row) { return !row.ascends; });
  }

  /// Repeated entries must add up before they are rounded, or hashed into keys.
  FineGraph import_summed() const {
    const auto edges_of = [&](Index row, auto add) {
      for_each_entry(row, [&](std::size_t column, double weight) {
        add(static_cast<Index>(column), weight * scale_);
      });
    };
    const Graph<double> summed =
        contract<double>(singletons(view_.size), edges_of, run_, EdgeOrder::ascending, Loops::keep);
    return GraphImporter<double>(
               {summed.starts.data(), summed.indices.data(), summed.weights.data(), view_.size},
               run_)
        .import();
  }

  void refuse_entries(std::size_t row) const {
    for_each_entry(row, [&](std::size_t column, double weight) {
      if (column >= view_.size) reject("row ", row, " of the graph has a column out of range");
      if (!(weight >= 0 && weight <= kMaxMagnitude))
        reject_cell(row, column, weight, "weights must be finite and not negative");
    });
  }

  /// Two numbers from -1 to 1.
  static std::pair<double, double> probes(std::size_t index) {
    const std::uint64_t bits = scramble(index);
    return {static_cast<std::int32_t>(bits) * 0x1p-31,
            static_cast<std::int32_t>(bits >> 32) * 0x1p-31};
  }

  /// Returns a hash of the row's weights. A loop counts once in the volume, as in the row's sum.
  std::uint64_t copy_row(std::size_t row, FineGraph& graph) {
    constexpr double kSteps = 1 << 29;
    auto place = graph.starts[row];
    std::int64_t volume = 0;
    std::uint64_t mark = 0;
    double with_first = 0, with_second = 0, squares = 0;
    for_each_entry(row, [&](std::size_t column, double given) {
      if (given == 0) return;
      const double weight = given * scale_;
      const auto whole = static_cast<std::uint32_t>(weight * kSteps) + 1;
      volume += whole;
      mark += std::uint64_t{whole} * whole;
      const auto [first, second] = probes(column);
      with_first += weight * first;
      with_second += weight * second;
      squares += weight * weight;
      if (column == row) return;
      graph.indices[place] = static_cast<Index>(column);
      graph.weights[place++] = whole;
    });
    graph.volumes[row] = volume;
    rows_[row].skew = probes(row).first * with_second - probes(row).second * with_first;
    rows_[row].squares = squares;
    return scramble(scramble(mark) + volume);
  }

  /// Random probes (Freivalds 1977) spare a transpose. Rounding may differ between the triangles.
  void check_symmetry() const {
    constexpr double kRounding = 1e-6;
    double skew = 0, squares = 0;
    for (const Row& row : rows_) {
      skew += row.skew;
      squares += row.squares;
    }
    if (std::abs(skew) <= kRounding / 8 * std::sqrt(squares)) return;
    std::vector<double> balances(view_.size), sizes(view_.size);
    for (std::size_t row = 0; row < view_.size; ++row) {
      for_each_entry(row, [&](std::size_t column, double weight) {
        balances[row] += weight * scale_ * probes(column).first;
        balances[column] -= weight * scale_ * probes(row).first;
        sizes[row] += weight * scale_;
      });
    }
    for (std::size_t row = 0; row < view_.size; ++row) {
      if (std::abs(balances[row]) <= kRounding * sizes[row]) continue;
      reject("the graph is not symmetric: row ", row, " differs from column ", row,
             "; pass one such as graph + graph.T");
    }
  }

  /// A graph has no values to order its vertices by, so they go by hashes of their weights, and
  /// where those are equal, of their surroundings (Weisfeiler and Leman 1968); last by index.
  Buffer<std::uint64_t> keys_from(Buffer<std::uint64_t> marks, const FineGraph& graph) const {
    constexpr int kFarthestHop = 6;
    std::size_t tied_before = SIZE_MAX;
    for (int hop = 0;; ++hop) {
      const auto mark = [&](Index vertex, std::size_t /*level*/) { return marks[vertex]; };
      const Buffer<Keyed> order = sort_by_keys(view_.size, 1, mark, run_);
      std::vector<Index> tied;
      for (std::size_t at = 0; at < order.size(); ++at) {
        if (order[at].repeats || (at + 1 < order.size() && order[at + 1].repeats))
          tied.push_back(order[at].item);
      }
      if (tied.empty() || hop == kFarthestHop || (tied.size() == tied_before && hop > 1))
        return distinct_keys(std::move(marks), [](Index vertex) { return vertex; }, run_);
      tied_before = tied.size();
      const Buffer<std::uint64_t> before = marks;
      run_.for_each(tied.size(), grain_, [&](std::size_t at) {
        graph.for_each_edge(tied[at], [&](Index other, std::int64_t weight) {
          marks[tied[at]] += scramble(before[other] + weight);
        });
      });
    }
  }

  GraphView<T> view_;
  Run& run_;
  std::size_t grain_;
  double scale_ = 1;  ///< Brings the heaviest weight between 1 and 2.
  Buffer<Row> rows_;
};

}  // namespace nnclust::detail
