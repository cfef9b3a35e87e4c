// A parallel, stable counting sort.
#pragma once

#include <algorithm>
#include <nnclust/core/memory.hpp>
#include <nnclust/core/run.hpp>
#include <vector>

namespace nnclust::detail {

/// Calls `move(item, place)` so that items of one group end up adjacent and in order. Returns where
/// each group starts, then the total.
template <class GroupOf, class Move>
std::vector<std::size_t> group_items(std::size_t count, std::size_t groups, GroupOf group_of,
                                     Move move, Run& run) {
  const std::size_t parts =
      std::clamp<std::size_t>(count / std::max(kLightGrain, groups), 1, run.threads());
  std::vector<std::size_t> cursors(parts * groups);
  const auto for_each_item = [&](auto visit) {
    run.for_each(parts, 1, [&](std::size_t part) {
      std::size_t* own = cursors.data() + part * groups;
      const std::size_t end = (part + 1) * count / parts;
      for (std::size_t item = part * count / parts; item < end; ++item) {
        visit(item, own[group_of(item)]++);
      }
    });
  };
  for_each_item([](std::size_t /*item*/, std::size_t /*place*/) {});

  std::vector<std::size_t> starts(groups + 1, count);
  std::size_t total = 0;
  for (std::size_t group = 0; group < groups; ++group) {
    starts[group] = total;
    for (std::size_t part = 0; part < parts; ++part) {
      total += std::exchange(cursors[part * groups + group], total);
    }
  }
  for_each_item(move);
  return starts;
}

/// Lists the items in `members`, by group, and returns as `group_items` does.
template <class GroupOf>
std::vector<std::size_t> list_by_group(std::size_t groups, GroupOf group_of, Buffer<Index>& members,
                                       Run& run) {
  return group_items(
      members.size(), groups, group_of,
      [&](std::size_t item, std::size_t place) { members[place] = static_cast<Index>(item); }, run);
}

}  // namespace nnclust::detail
