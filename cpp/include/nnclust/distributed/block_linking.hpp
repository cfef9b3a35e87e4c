// Jarvis-Patrick's linking among some rows of a larger whole.
#pragma once

#include <nnclust/cluster/jarvis_patrick.hpp>

namespace nnclust::detail {

/// List i of `part` is that of the row at `positions[i]`, of `total`, and starts with `copies[i]`
/// rows at distance 0. Returns pairs of positions that join the same rows as its links do.
inline Buffer<Index> link_part(const Index* positions, const Lists& part, const Index* copies,
                               std::size_t total, const Threshold& kt, Pairs pairs, Run& run) {
  // The part's rows become the vertices; any other row that they name gets a number above those.
  Buffer<Index> position_of(positions, positions + part.size);
  Buffer<Index> numbers(total, kNone);
  for (std::size_t i = 0; i < part.size; ++i) numbers[positions[i]] = static_cast<Index>(i);
  Buffer<Index> indices(part.size * part.k);
  for (std::size_t at = 0; at < part.size * part.k; ++at) {
    const Index position = part.indices[at];
    if (position != kNone && numbers[position] == kNone) {
      numbers[position] = static_cast<Index>(position_of.size());
      position_of.push_back(position);
    }
    indices[at] = position == kNone ? kNone : numbers[position];
  }
  Lists lists;
  lists.set_lists(part.size, part.k, share(std::move(indices)));
  lists.outsiders = position_of.size() - part.size;
  lists.zero_counts = borrow(copies);

  const Buffer<Index> names = linked_components(lists, kt, pairs, run);
  Buffer<Index> ends;
  for (std::size_t vertex = 0; vertex < names.size(); ++vertex) {
    if (names[vertex] == static_cast<Index>(vertex)) continue;
    ends.push_back(position_of[vertex]);
    ends.push_back(position_of[names[vertex]]);
  }
  return ends;
}

}  // namespace nnclust::detail
