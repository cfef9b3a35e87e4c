// What the algorithms rely on in ready-made lists, which the caller could have changed.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/neighbors.hpp>

namespace nnclust::detail {

/// One for each thread.
class ListChecker {
 public:
  explicit ListChecker(const NeighborsView& view)
      : view_(view), targets_(view.targets != 0 ? view.targets : view.rows) {}

  /// What is wrong with a row's list, or null.
  const char* fault_of(Index row) {
    const Index* list = view_.indices + row * view_.k;
    std::size_t size = view_.k;
    while (size > 0 && list[size - 1] == kNone) --size;
    const auto is_foreign = [&](Index other) { return !is_row(other); };
    if (count_where(list, size, is_foreign) != 0) {
      return *std::find_if(list, list + size, is_foreign) == kNone
                 ? "goes on after the padding, -1"
                 : "names a row that does not exist";
    }
    if (view_.targets == 0 &&
        count_where(list, size, [&](Index other) { return other == row; }) != 0)
      return "names itself";
    if (has_repeats(row, list, size)) return "names a row twice";
    if (view_.distances != nullptr && !ascend(view_.distances + row * view_.k, size))
      return "has distances that are not finite, are negative, or are not nearest first";
    if (view_.ranks != nullptr && view_.ranks[row] < 0) return "has no place in the tie order";
    if (view_.originals != nullptr && !names_originals(row, list, size))
      return "does not fit duplicates='merge'";
    return nullptr;
  }

 private:
  bool is_row(Index index) const { return static_cast<std::uint32_t>(index) < targets_; }

  /// Without an early exit, the loop vectorises.
  template <class Holds>
  static unsigned count_where(const Index* list, std::size_t size, Holds holds) {
    unsigned count = 0;
    for (std::size_t at = 0; at < size; ++at) count += holds(list[at]) ? 1 : 0;
    return count;
  }

  bool has_repeats(Index row, const Index* list, std::size_t size) {
    if (last_lister_.empty()) last_lister_.assign(targets_, kNone);
    bool repeats = false;
    for (std::size_t at = 0; at < size; ++at)
      repeats |= std::exchange(last_lister_[list[at]], row) == row;
    return repeats;
  }

  static bool ascend(const double* distances, std::size_t size) {
    if (size == 0) return true;
    bool in_order = distances[0] >= 0 && distances[size - 1] < kInfinity;
    for (std::size_t at = 1; at < size; ++at) in_order &= distances[at] >= distances[at - 1];
    return in_order;
  }

  bool names_originals(Index row, const Index* list, std::size_t size) const {
    const Index own = view_.originals[row];
    const auto is_original = [&](Index other) { return view_.originals[other] == other; };
    return own >= 0 && own <= row && is_original(own) &&
           std::all_of(list, list + size, is_original);
  }

  const NeighborsView& view_;
  std::size_t targets_;
  Buffer<Index> last_lister_;
};

/// Rejects the first faulty list.
inline void check_lists(const NeighborsView& view, Run& run) {
  if (view.rows > kMaxRows) reject("there are ", view.rows, " lists; the limit is ", kMaxRows);
  if (view.targets > kMaxRows || (view.targets != 0 && view.originals != nullptr))
    reject("these are not lists of queries that a search could give");
  if (view.distinct) {
    const auto is_foreign = [&](Index number) {
      return static_cast<std::uint32_t>(number) >= view.distinct->rows;
    };
    if (std::any_of(view.distinct_of_row, view.distinct_of_row + view.rows, is_foreign))
      reject("a row of these Neighbors is a copy of one that does not exist");
    check_lists(*view.distinct, run);
  }
  std::atomic<bool> are_sound{true};
  run.for_each_with(
      view.rows, row_grain(view.k), [&] { return ListChecker(view); },
      [&](std::size_t row, ListChecker& checker) {
        if (checker.fault_of(static_cast<Index>(row)) != nullptr) are_sound = false;
      });
  ListChecker checker(view);
  for (Index row = 0; !are_sound && row < static_cast<Index>(view.rows); ++row) {
    if (const char* fault = checker.fault_of(row)) reject("the list of row ", row, ' ', fault);
  }
}

}  // namespace nnclust::detail
