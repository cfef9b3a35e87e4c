// Reads another library's lists: its conventions, its rounding and its mistakes.
#pragma once

#include <algorithm>
#include <nnclust/core/matrix.hpp>
#include <nnclust/neighbors/neighbors.hpp>
#include <optional>
#include <vector>

namespace nnclust::detail {

struct OutsideEntry {
  std::int64_t index;
  double distance;
};

/// The distance at which a row lists itself shows what the library made of a true 0, by rounding or
/// by quantising. A copy of the row comes at that same distance.
///
/// `read(row, list)` appends a row's entries.
template <class Read>
class OutsideLists {
 public:
  OutsideLists(std::size_t rows, bool has_distances, Read read, Run& run)
      : rows_(rows), has_distances_(has_distances), read_(read), run_(run), own_distances_(rows) {
    survey();
  }

  /// Whether the library counts a row among its own neighbours.
  bool count_own_rows() const { return count_own_rows_; }

  Neighbors nearest(std::size_t k) const {
    if (k == 0) reject("the lists name no neighbours but the rows themselves");
    require_memory(12.0 * static_cast<double>(rows_) * static_cast<double>(k), "give a smaller k",
                   rows_, " lists of ", k, " neighbours");
    Neighbors result{rows_, k, Buffer<Index>(rows_ * k), {}, {}, {}};
    if (has_distances_) result.distances.resize(rows_ * k);
    run_.share(rows_, row_grain(4 * k), [&](Run::Ranges& ranges) {
      List list;
      while (const Range range = ranges.next()) {
        for (std::size_t row = range.begin; row < range.end; ++row) {
          read_entries(row, list);
          clean(row, list);
          list.resize(k, {kNone, kInfinity});
          for (std::size_t at = 0; at < k; ++at) {
            result.indices[row * k + at] = static_cast<Index>(list[at].index);
            if (has_distances_) result.distances[row * k + at] = list[at].distance;
          }
        }
      }
    });
    return result;
  }

 private:
  using List = std::vector<OutsideEntry>;

  /// Beyond this, a distance from a row to itself is no error of a quantised unit vector.
  static constexpr double kCoarsestRounding = 0.1;

  static bool nearer(const OutsideEntry& a, const OutsideEntry& b) {
    return a.distance < b.distance;
  }
  static bool are_all_tied(const List& list) {
    return std::all_of(list.begin(), list.end(), [&](const OutsideEntry& entry) {
      return entry.distance == list[0].distance;
    });
  }

  /// Without the padding.
  void read_entries(std::size_t row, List& list) const {
    list.clear();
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
      if (index < 0 || static_cast<std::size_t>(index) >= rows_)
        reject("row ", row, " lists index ", index, ", but there are ", rows_,
               " rows; pad with -1");
      if (std::exchange(last_lister[index], static_cast<Index>(row)) == static_cast<Index>(row))
        reject("row ", row, " lists index ", index, " twice");
      if (std::isnan(distance)) reject("row ", row, " has distance NaN; ", kDistanceRule);
      if (static_cast<std::size_t>(index) == row) own = distance;
    }
    return own;
  }

  void survey() {
    std::size_t telling = 0, telling_with_own = 0, largest_at_own = 0;
    double least_own = kInfinity, most_own = -kInfinity;
    OutsideEntry lowest{0, 0};  // a row, and its distance to something
    double largest = 1;
    Buffer<Index> last_lister(rows_, kNone);
    List list;
    for (std::size_t row = 0; row < rows_; ++row) {
      if (row % 1024 == 0) run_.poll();
      read_entries(row, list);
      const double own = own_distances_[row] = own_distance(row, list, last_lister);
      if (list.empty()) continue;
      const auto [low, high] = std::minmax_element(list.begin(), list.end(), nearer);
      lowest = std::min(lowest, {static_cast<std::int64_t>(row), low->distance}, nearer);
      largest = std::max(largest, high->distance);
      least_own = std::min(least_own, own);
      most_own = std::max(most_own, own);
      // Copies can crowd a row out of its own list, so a list of ties tells nothing.
      if (low->distance == high->distance) continue;
      ++telling;
      if (std::isnan(own)) continue;
      ++telling_with_own;
      largest_at_own += own > 0 && own >= high->distance * (1 - 1e-6) ? 1 : 0;
    }

    const bool any_own = least_own <= most_own;
    count_own_rows_ = telling == 0 ? any_own : 2 * telling_with_own > telling;
    if (2 * largest_at_own > telling_with_own) {
      reject(
          "each row's value for itself is its largest, so these look like similarities; "
          "pass distances, such as 1 - similarity");
    }
    // One value throughout is a placeholder, or exact.
    is_blurred_ = least_own < most_own;
    const double blur = is_blurred_ ? 2 * std::max(-least_own, most_own) : 0;
    if (lowest.distance < -std::max(kOutsideRounding * largest, std::min(blur, kCoarsestRounding)))
      reject("row ", lowest.index, " has distance ", lowest.distance, "; ", kDistanceRule);
  }

  /// Drops the row itself, puts copies at 0, and sorts, keeping the given order among equals.
  void clean(std::size_t row, List& list) const {
    const double own = own_distances_[row];
    const bool was_crowded_out =
        is_blurred_ && count_own_rows_ && std::isnan(own) && list.size() > 1 && are_all_tied(list);
    std::size_t kept = 0;
    for (const auto [index, distance] : list) {
      if (static_cast<std::size_t>(index) == row) continue;
      const bool is_copy = distance <= 0 || was_crowded_out ||
                           (is_blurred_ && (distance == own || distance == own_distances_[index]));
      list[kept++] = {index, is_copy ? 0 : distance};
    }
    list.resize(kept);
    if (!std::is_sorted(list.begin(), list.end(), nearer))
      std::stable_sort(list.begin(), list.end(), nearer);
  }

  std::size_t rows_;
  bool has_distances_;
  Read read_;
  Run& run_;
  Buffer<double> own_distances_;
  bool count_own_rows_ = false;
  bool is_blurred_ = false;
};

}  // namespace nnclust::detail
