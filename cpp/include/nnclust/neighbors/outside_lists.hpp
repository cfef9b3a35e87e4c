// Reads another library's lists: its conventions, its rounding and its mistakes.
#pragma once

#include <algorithm>
#include <nnclust/core/matrix.hpp>
#include <nnclust/neighbors/list_collector.hpp>
#include <vector>

namespace nnclust::detail {

struct OutsideEntry {
  std::int64_t index;
  double distance;
};

/// The distance at which a row lists itself shows what the library made of a true 0, by rounding or
/// by quantising. A copy of the row comes at that same distance, or at one as tiny.
///
/// `read(row, list)` makes the list a row's entries. `targets` is as in `Neighbors`.
class OutsideLists {
 public:
  using Read = std::function<void(std::size_t row, std::vector<OutsideEntry>& list)>;

  OutsideLists(std::size_t rows, std::size_t targets, bool has_distances, Read read, Run& run)
      : rows_(rows),
        targets_(targets),
        has_distances_(has_distances),
        read_(std::move(read)),
        run_(run),
        own_distances_(rows) {
    find_own_distances();
    judge_lists();
  }

  /// Whether the library counts a row among its own neighbours.
  bool lists_own_rows() const { return lists_own_rows_; }

  NeighborGraph nearest(std::size_t k) const {
    if (k == 0) reject("the lists name no neighbours but the rows themselves");
    ListCollector::require_room(rows_, k, Output::lists_with_distances);
    Buffer<Index> indices(rows_ * k);
    Buffer<double> distances(has_distances_ ? rows_ * k : 0);
    const auto write = [&](std::size_t row, List& list) {
      read_entries(row, list);
      clean(row, list);
      list.resize(k, {kNone, kInfinity});
      for (std::size_t at = 0; at < k; ++at) {
        indices[row * k + at] = static_cast<Index>(list[at].index);
        if (has_distances_) distances[row * k + at] = list[at].distance;
      }
    };
    run_.for_each_with(rows_, row_grain(4 * k), [] { return List(); }, write);
    NeighborGraph graph;
    graph.set_lists(rows_, k, share(std::move(indices)), share(std::move(distances)));
    graph.rows = rows_;
    graph.targets = targets_;
    return graph;
  }

 private:
  using List = std::vector<OutsideEntry>;

  /// Beyond this, a distance from a row to itself is no error of a quantised unit vector.
  static constexpr double kCoarsestRounding = 0.1;

  static bool nearer(const OutsideEntry& a, const OutsideEntry& b) {
    return a.distance < b.distance;
  }

  std::size_t named_rows() const { return targets_ != 0 ? targets_ : rows_; }
  bool is_own(std::int64_t index, std::size_t row) const {
    return targets_ == 0 && static_cast<std::size_t>(index) == row;
  }

  /// Without the padding.
  void read_entries(std::size_t row, List& list) const {
    read_(row, list);
    const auto is_padding = [](const OutsideEntry& entry) {
      return entry.index == kNone || entry.distance == kInfinity;
    };
    list.erase(std::remove_if(list.begin(), list.end(), is_padding), list.end());
  }

  /// Checks the row's indices, and returns the distance at which it lists itself, or NaN.
  double own_distance(std::size_t row, const List& list, Buffer<Index>& last_lister) const {
    double own = std::nan("");
    for (const auto& [index, distance] : list) {
      if (index < 0 || static_cast<std::size_t>(index) >= named_rows())
        reject_row(row, "lists index ", index, ", but there are ", named_rows(),
                   " rows; pad with -1");
      if (std::exchange(last_lister[index], static_cast<Index>(row)) == static_cast<Index>(row))
        reject_row(row, "lists index ", index, " twice");
      if (std::isnan(distance)) reject_row(row, "has distance NaN; ", kDistanceRule);
      if (is_own(index, row)) own = distance;
    }
    return own;
  }

  void find_own_distances() {
    Buffer<Index> last_lister(named_rows(), kNone);
    std::vector<double> errors;
    std::size_t exact = 0;
    for_each_list([&](std::size_t row, const List& list) {
      const double own = own_distances_[row] = own_distance(row, list, last_lister);
      exact += own == 0 ? 1 : 0;
      if (std::abs(own) > 0) errors.push_back(std::abs(own));
    });
    any_own_ = exact + errors.size() > 0;
    if (errors.empty()) return;
    std::sort(errors.begin(), errors.end());
    // One value throughout is a placeholder.
    if (exact > 0 || errors.front() != errors.back()) largest_error_ = errors.back();
    // Rounding often hits 0 exactly, and quantising hardly ever.
    if (20 * exact > errors.size()) usual_rounding_ = errors[errors.size() / 2];
  }

  /// Up to which distance the list's entries are rounding, as judged by the rows in it. They must
  /// fill the list or lie far below the rest: in dense data, true distances can be as small.
  double rounding_in(const List& list) const {
    constexpr double kMargin = 8;
    if (usual_rounding_ == 0) return 0;
    double error = 0;
    double farthest = 0;
    for (const auto& [index, distance] : list) {
      error = std::max(error, std::abs(own_distances_[index]));
      farthest = std::max(farthest, distance);
    }
    const double rounding = kMargin * (error > 0 ? error : usual_rounding_);
    return farthest <= rounding || farthest > kMargin * rounding ? rounding : 0;
  }

  void judge_lists() {
    std::size_t telling = 0, telling_with_own = 0, with_positive_own = 0, like_similarities = 0;
    OutsideEntry lowest{0, 0};  // a row, and its distance to something
    double largest = 1;
    for_each_list([&](std::size_t row, const List& list) {
      if (list.empty()) return;
      const double own = own_distances_[row];
      const auto [low, high] = std::minmax_element(list.begin(), list.end(), nearer);
      lowest = std::min(lowest, {static_cast<std::int64_t>(row), low->distance}, nearer);
      largest = std::max(largest, high->distance);
      with_positive_own += own > 0 ? 1 : 0;
      if (low->distance == high->distance) return;
      const bool falls =
          own >= high->distance * (1 - 1e-6) || std::is_sorted(list.rbegin(), list.rend(), nearer);
      like_similarities += own > 0 && falls ? 1 : 0;
      // Copies can crowd a row out of its own list, so a list of them tells nothing.
      if (high->distance <= rounding_in(list)) return;
      ++telling;
      telling_with_own += std::isnan(own) ? 0 : 1;
    });

    lists_own_rows_ = telling == 0 ? any_own_ : 2 * telling_with_own > telling;
    if (4 * like_similarities > 3 * with_positive_own) {
      reject(
          "the values are largest at the row itself, so they look like similarities; "
          "pass distances, such as 1 - similarity");
    }
    const double error = std::min(2 * largest_error_, kCoarsestRounding);
    if (lowest.distance < -std::max(kOutsideRounding * largest, error))
      reject_row(lowest.index, "has distance ", lowest.distance, "; ", kDistanceRule);
  }

  template <class Visit>
  void for_each_list(Visit visit) const {
    List list;
    for (std::size_t row = 0; row < rows_; ++row) {
      if (row % 1024 == 0) run_.poll();
      read_entries(row, list);
      visit(row, list);
    }
  }

  /// Drops the row itself, puts copies at 0, and sorts, keeping the given order among equals.
  void clean(std::size_t row, List& list) const {
    const double own = own_distances_[row];
    const double rounding = rounding_in(list);
    std::size_t kept = 0;
    for (const auto [index, distance] : list) {
      if (is_own(index, row)) continue;
      const bool is_copy =
          distance <= rounding ||
          (largest_error_ > 0 && (distance == own || distance == own_distances_[index]));
      list[kept++] = {index, is_copy ? 0 : distance};
    }
    list.resize(kept);
    if (!std::is_sorted(list.begin(), list.end(), nearer))
      std::stable_sort(list.begin(), list.end(), nearer);
  }

  std::size_t rows_, targets_;
  bool has_distances_;
  Read read_;
  Run& run_;
  Buffer<double> own_distances_;
  bool any_own_ = false;
  bool lists_own_rows_ = false;
  double largest_error_ = 0;   ///< Of a row's distance to itself.
  double usual_rounding_ = 0;  ///< The median such error, if it comes from rounding.
};

}  // namespace nnclust::detail
