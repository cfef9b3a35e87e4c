// What a search method is given: the distinct rows, and where their lists go.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/lists.hpp>
#include <nnclust/spaces/space.hpp>
#include <numeric>

namespace nnclust::detail {

inline constexpr const char* kSearchStage = "finding neighbours";

enum class Output : std::uint8_t {
  lists,                 ///< Indices alone, in the search's order.
  lists_with_distances,  ///< In the search's order.
  neighbors,             ///< With distances, in row order.
};

struct Request {
  std::size_t k = 0;
  Output output = Output::lists;
  /// If not 0, rows below it list only rows from it on, and the reverse. The first part must sort
  /// before the second. This is how blocks of a larger whole are searched against each other.
  std::size_t split = 0;
  /// If not null, a `max_distance` for each row.
  const double* reach = nullptr;
  /// If not null, the only rows to search, in tie order.
  const Buffer<Index>* subset = nullptr;
};

/// Methods search *points*: the distinct rows, so that a stack of copies costs no more than one
/// row. Points start in lexicographic order; a method calls `arrange` once to put them in its own,
/// then hands a `Ranker` candidates for each.
class Job {
 public:
  Job(const Space& space, const Request& request, const SearchOptions& options, Run& run)
      : space(space),
        run(run),
        request_(request),
        max_distance_(max_distance_of(options)),
        merges_(options.duplicates == Duplicates::merge),
        are_squared_(is_squared(options.metric)) {
    const double entry_bytes = request.output == Output::lists ? 4 : 12;
    require_memory(entry_bytes * static_cast<double>(space.size()) * static_cast<double>(request.k),
                   "lower k", space.size(), " lists of k=", request.k, " neighbours");
    find_distinct_rows();
    width_ = std::min(request.k + 1, size());
  }

  const Space& space;
  Run& run;

  std::size_t size() const { return rows_.size(); }
  Index row(std::size_t point) const { return rows_[point]; }
  const Index* rows() const { return rows_.data(); }
  /// After `arrange`: the point's place in the order that breaks ties.
  Index rank(std::size_t point) const { return ranks_[point]; }

  /// How many points, its own among them, a point's list is drawn from.
  std::size_t width() const { return width_; }

  /// Before `arrange`: the points of each part, and the points that each may list.
  struct Part {
    Range queries, targets;
  };
  std::vector<Part> parts() const {
    if (!is_split()) return {{{0, size()}, {0, size()}}};
    const Range first{0, split_point_};
    const Range second{split_point_, size()};
    return {{first, second}, {second, first}};
  }
  Range targets_of(std::size_t point) const {
    if (!is_split()) return {0, size()};
    return point < split_point_ ? Range{split_point_, size()} : Range{0, split_point_};
  }
  bool is_split() const { return request_.split != 0; }
  bool has_reach() const { return request_.reach != nullptr || max_distance_ < kInfinity; }

  double reach(std::size_t point) const {
    return request_.reach == nullptr ? max_distance_
                                     : std::min(max_distance_, request_.reach[row(point)]);
  }

  /// Point p becomes the point that was `order[p]`. Each part keeps its range of points.
  void arrange(Buffer<Index> order) {
    Buffer<Index> rows(size());
    run.for_each(size(), kLightGrain,
                 [&](std::size_t point) { rows[point] = rows_[order[point]]; });
    rows_ = std::move(rows);
    ranks_ = std::move(order);
    allocate_lists();
  }

  void keep_order() {
    Buffer<Index> order(size());
    std::iota(order.begin(), order.end(), 0);
    arrange(std::move(order));
  }

  Lists take_lists() {
    if (request_.output == Output::neighbors && merges_) give_copies_their_lists();
    lists_.point_at(lists_.storage.view());
    return std::move(lists_);
  }

 private:
  friend class Ranker;

  /// Where a point's copies stand in `sorted_`.
  Range stack(std::size_t point) const {
    const std::size_t rank = ranks_[point];
    if (stack_starts_.empty()) return {rank, rank + 1};
    return {static_cast<std::size_t>(stack_starts_[rank]),
            static_cast<std::size_t>(stack_starts_[rank + 1])};
  }

  void find_distinct_rows() {
    if (request_.subset != nullptr) {
      rows_ = *request_.subset;
      return;
    }
    Buffer<Keyed> order = sort_rows(space, run);
    const std::size_t count = order.size();
    if (is_split()) order[request_.split].repeats = false;
    rows_.resize(count);
    std::atomic<bool> any_repeats{false};
    run.for_each(count, 4 * kLightGrain, [&](std::size_t at) {
      rows_[at] = order[at].item;
      if (order[at].repeats && !any_repeats.load(std::memory_order_relaxed)) any_repeats = true;
    });
    split_point_ = request_.split;
    if (!any_repeats) return;

    sorted_ = rows_;
    stack_starts_.resize(count + 1);
    std::size_t distinct = 0;
    for (std::size_t at = 0; at < count; ++at) {
      if (at == request_.split) split_point_ = distinct;
      rows_[distinct] = sorted_[at];
      stack_starts_[distinct] = static_cast<Index>(at);
      distinct += order[at].repeats ? 0 : 1;
    }
    rows_.resize(distinct);
    stack_starts_.resize(distinct + 1);
    stack_starts_[distinct] = static_cast<Index>(count);
  }

  void allocate_lists() {
    const bool by_row = request_.output == Output::neighbors;
    expands_ = !sorted_.empty() && !merges_;
    Neighbors& out = lists_.storage;
    lists_.rows = space.size();
    lists_.distinct_rows = size();
    out.are_squared = are_squared_;
    out.rows = by_row || expands_ ? space.size() : size();
    out.k = request_.k;
    out.indices.resize(out.rows * out.k);
    out.ranks.resize(out.rows);
    if (request_.output == Output::lists) {
      lists_.zero_counts.resize(out.rows);
    } else {
      out.distances.resize(out.rows * out.k);
    }
    if (!by_row) lists_.vertex_of_row.resize(space.size());
    if (by_row && merges_) out.originals.resize(space.size());
    if (expands_) {
      first_copies_.resize(size() + 1);
      first_copies_[0] = 0;
      run.for_each(size(), kLightGrain, [&](std::size_t point) {
        first_copies_[point + 1] = static_cast<Index>(stack(point).size());
      });
      std::partial_sum(first_copies_.begin(), first_copies_.end(), first_copies_.begin());
      if (by_row) copy_rows_.resize(space.size());
    }

    run.for_each(size(), kLightGrain, [&](std::size_t point) {
      const Range copies = stack(point);
      for (std::size_t at = copies.begin; at < copies.end; ++at) {
        const Index copy = sorted_.empty() ? rows_[point] : sorted_[at];
        const auto vertex =
            static_cast<Index>(expands_ ? first_copies_[point] + (at - copies.begin) : point);
        if (by_row || expands_ || at == copies.begin)
          out.ranks[by_row ? copy : vertex] = static_cast<Index>(at);
        if (!by_row) lists_.vertex_of_row[copy] = vertex;
        if (by_row && merges_) out.originals[copy] = rows_[point];
        if (by_row && expands_) copy_rows_[vertex] = copy;
      }
    });
    names_ = !by_row ? nullptr : expands_ ? copy_rows_.data() : rows_.data();
  }

  void give_copies_their_lists() {
    Neighbors& out = lists_.storage;
    run.for_each(out.rows, row_grain(out.k), [&](std::size_t copy) {
      const std::size_t original = out.originals[copy];
      if (original == copy) return;
      std::copy_n(&out.indices[original * out.k], out.k, &out.indices[copy * out.k]);
      std::copy_n(&out.distances[original * out.k], out.k, &out.distances[copy * out.k]);
    });
  }

  Request request_;
  double max_distance_;
  bool merges_;
  bool are_squared_;
  bool expands_ = false;  ///< Whether a point stands for several vertices.
  std::size_t width_ = 0;
  std::size_t split_point_ = 0;

  Buffer<Index> rows_;            ///< Each point's first row.
  Buffer<Index> ranks_;           ///< Each point's place in lexicographic order.
  Buffer<Index> sorted_;          ///< Every row in that order; empty if there are no copies.
  Buffer<Index> stack_starts_;    ///< By rank, where a point's copies start in `sorted_`.
  Buffer<Index> first_copies_;    ///< By point, its first vertex.
  Buffer<Index> copy_rows_;       ///< By vertex, its row.
  const Index* names_ = nullptr;  ///< What a vertex is called in the output; null for itself.
  Lists lists_;
};

}  // namespace nnclust::detail
