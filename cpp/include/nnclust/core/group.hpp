// A parallel, stable counting sort.
#pragma once

#include <algorithm>
#include <nnclust/core/memory.hpp>
#include <nnclust/core/run.hpp>
#include <vector>

namespace nnclust::detail {

/// For items that may each be in several groups: `groups_of(item, add)` calls `add(group)` for
/// each. Calls `move(item, place)` so that the entries of one group end up adjacent and in order,
/// after `make_room(entries)`. Returns where each group starts, then the total.
template <class GroupsOf, class MakeRoom, class Move>
std::vector<std::size_t> group_entries(std::size_t count, std::size_t groups, GroupsOf groups_of,
                                       MakeRoom make_room, Move move, Run& run) {
  const std::size_t parts =
      std::clamp<std::size_t>(count / std::max(kLightGrain, groups), 1, run.threads());
  std::vector<std::size_t> cursors(parts * groups);
  const auto for_each_item = [&](auto visit) {
    run.for_each(parts, 1, [&](std::size_t part) {
      constexpr std::size_t kBetweenPolls = 16 * kLightGrain;
      std::size_t* own = cursors.data() + part * groups;
      const std::size_t end = (part + 1) * count / parts;
      for (std::size_t first = part * count / parts; first < end; first += kBetweenPolls) {
        run.poll();
        for (std::size_t item = first, last = std::min(first + kBetweenPolls, end); item < last;
             ++item)
          groups_of(item, [&](std::size_t group) { visit(item, own[group]++); });
      }
    });
  };
  for_each_item([](std::size_t /*item*/, std::size_t /*place*/) {});

  std::vector<std::size_t> starts(groups + 1);
  std::size_t total = 0;
  for (std::size_t group = 0; group < groups; ++group) {
    starts[group] = total;
    for (std::size_t part = 0; part < parts; ++part) {
      total += std::exchange(cursors[part * groups + group], total);
    }
  }
  make_room(starts[groups] = total);
  for_each_item(move);
  return starts;
}

/// Likewise, for items that are each in one group.
template <class GroupOf, class Move>
std::vector<std::size_t> group_items(std::size_t count, std::size_t groups, GroupOf group_of,
                                     Move move, Run& run) {
  return group_entries(
      count, groups, [&](std::size_t item, auto add) { add(group_of(item)); },
      [](std::size_t /*entries*/) {}, move, run);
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
