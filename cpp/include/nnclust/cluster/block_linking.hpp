// Jarvis-Patrick's linking among some rows of a larger whole.
#pragma once

#include <algorithm>
#include <nnclust/cluster/jarvis_patrick.hpp>

namespace nnclust::detail {

/// List i of `part` is that of the row at `positions[i]`, of `total`, and starts with `copies[i]`
/// rows at distance 0. Returns for each the position that names its component.
inline Buffer<Index> link_part(const Index* positions, const NeighborsView& part,
                               const Index* copies, std::size_t total, Index kt, Pairs pairs,
                               Run& run) {
  // The part's rows become the vertices; any other row that they name gets a number above those.
  Lists lists;
  Buffer<Index> numbers(total, kNone);
  for (std::size_t i = 0; i < part.rows; ++i) numbers[positions[i]] = static_cast<Index>(i);
  auto next = static_cast<Index>(part.rows);
  lists.storage = {part.rows, part.k, Buffer<Index>(part.rows * part.k), {}, {}, {}};
  for (std::size_t at = 0; at < part.rows * part.k; ++at) {
    const Index position = part.indices[at];
    if (position != kNone && numbers[position] == kNone) numbers[position] = next++;
    lists.storage.indices[at] = position == kNone ? kNone : numbers[position];
  }
  lists.point_at(lists.storage.view());
  lists.outsiders = next - part.rows;
  lists.zero_counts.assign(copies, copies + part.rows);

  Buffer<Index> names = linked_components(lists, kt, pairs, run);
  names.resize(part.rows);
  for (Index& name : names) name = positions[name];
  return names;
}

}  // namespace nnclust::detail
