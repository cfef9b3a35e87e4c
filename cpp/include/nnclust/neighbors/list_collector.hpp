// Lays a search's results out as lists.
#pragma once

#include <algorithm>
#include <nnclust/index/search.hpp>
#include <nnclust/neighbors/graph.hpp>

namespace nnclust::detail {

/// Without distances a search is faster, and says only which are 0.
enum class Output : std::uint8_t { lists, lists_with_distances };

/// How lists name the points that a search finds.
struct Naming {
  /// Point p is spelled out as the copies from `starts[p]` to `starts[p + 1]`; as copy p if null.
  const Index* starts = nullptr;
  const Index* names = nullptr;  ///< Of the copies; their numbers if null.

  Index name_of(Index copy) const { return names != nullptr ? names[copy] : copy; }
  Index first_copy(std::size_t point) const {
    return starts != nullptr ? starts[point] : static_cast<Index>(point);
  }
};

class ListCollector final : public Collector {
 public:
  /// In a self-join each copy gets a list, under its name. Otherwise each query's row does.
  enum class Owners : std::uint8_t { copies, queries };

  ListCollector(std::size_t lists, std::size_t k, Output output, Naming naming, Owners owners)
      : lists_(lists),
        k_(k),
        naming_(naming),
        owners_(owners),
        has_distances_(output == Output::lists_with_distances) {
    require_room(lists, k, output);
    indices_.resize(lists * k);
    distances_.resize(has_distances_ ? lists * k : 0);
    zero_counts_.resize(has_distances_ ? 0 : lists);
  }

  static void require_room(std::size_t lists, std::size_t k, Output output) {
    require_memory(
        (output == Output::lists ? 4 : 12) * static_cast<double>(lists) * static_cast<double>(k),
        "lower k", lists, " lists of k=", k, " neighbours");
  }

  bool wants_distances() const override { return has_distances_; }

  void expect(Query query) const override {
    if (naming_.names == nullptr || !has_distances_) return;
    const std::size_t list =
        owners_ == Owners::queries ? query.row : naming_.name_of(naming_.first_copy(query.number));
    prefetch(&indices_[list * k_], k_ * sizeof(Index));
    prefetch(&distances_[list * k_], k_ * sizeof(double));
  }

  void collect(Query query, const Index* points, const double* distances,
               std::size_t count) override {
    if (owners_ == Owners::queries)
      return write(query.row, kNone, naming_, points, distances, count);
    for (Index copy = naming_.first_copy(query.number); copy < naming_.first_copy(query.number + 1);
         ++copy)
      write(naming_.name_of(copy), copy, naming_, points, distances, count);
  }

  /// For the lists that follow, which come from another index.
  void name_by(Naming naming) { naming_ = naming; }

  /// For lists with distances.
  void repeat_list(std::size_t from, std::size_t to) {
    std::copy_n(&indices_[from * k_], k_, &indices_[to * k_]);
    std::copy_n(&distances_[from * k_], k_, &distances_[to * k_]);
  }

  NeighborGraph into(NeighborGraph graph) {
    graph.set_lists(lists_, k_, share(std::move(indices_)), share(std::move(distances_)));
    graph.zero_counts = share(std::move(zero_counts_));
    return graph;
  }

  /// Leaves out the copy `own`.
  void write(std::size_t list, Index own, Naming naming, const Index* points,
             const double* distances, std::size_t count) {
    std::size_t zeros = distances == nullptr ? 1 : 0;
    while (distances != nullptr && zeros < count && distances[zeros] == 0) ++zeros;
    const std::size_t k = k_;
    Index* indices = &indices_[list * k];
    double* lengths = has_distances_ ? &distances_[list * k] : nullptr;
    std::size_t size = 0;
    const auto append_copies = [&](std::size_t first, std::size_t last) {
      for (std::size_t at = first; at < last; ++at) {
        for (Index copy = naming.first_copy(points[at]), end = naming.first_copy(points[at] + 1);
             copy < end && size < k; ++copy) {
          if (lengths != nullptr) lengths[size] = distances[at];
          indices[size] = copy;
          size += copy != own ? 1 : 0;
        }
      }
    };
    append_copies(0, zeros);
    const std::size_t at_zero = size;
    if (naming.starts != nullptr) {
      append_copies(zeros, count);
    } else {
      size = std::min(k, size + count - zeros);
      std::copy_n(points + zeros, size - at_zero, indices + at_zero);
      if (lengths != nullptr) std::copy_n(distances + zeros, size - at_zero, lengths + at_zero);
    }
    for (std::size_t at = 0; naming.names != nullptr && at < size; ++at)
      indices[at] = naming.names[indices[at]];
    std::fill(indices + size, indices + k, kNone);
    if (lengths != nullptr) std::fill(lengths + size, lengths + k, kInfinity);
    if (lengths == nullptr) zero_counts_[list] = static_cast<Index>(at_zero);
  }

 private:
  std::size_t lists_, k_;
  Naming naming_;
  Owners owners_;
  bool has_distances_;
  Buffer<Index> indices_, zero_counts_;
  Buffer<double> distances_;
};

/// The rows of an index's points, for the searches whose results name rows.
class Stacks {
 public:
  /// If duplicates are merged, a point has only its first.
  Stacks(const Points& points, Duplicates duplicates, Run& run) : points_(points) {
    if (!points.has_copies() || duplicates == Duplicates::merge) return;
    starts_.resize(points.size() + 1);
    starts_[0] = 0;
    run.for_each(points.size(), kLightGrain,
                 [&](std::size_t point) { starts_[point + 1] = points.count(point); });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    rows_.resize(starts_.back());
    points.for_each_row(
        run, [&](Index row, std::size_t point, Index nth) { rows_[starts_[point] + nth] = row; });
  }

  Naming naming() const {
    return starts_.empty() ? Naming{nullptr, points_.rows()} : Naming{starts_.data(), rows_.data()};
  }

 private:
  const Points& points_;
  Buffer<Index> starts_, rows_;
};

}  // namespace nnclust::detail
