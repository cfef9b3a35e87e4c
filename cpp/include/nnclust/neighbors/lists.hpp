// Neighbour lists as the algorithms read them.
#pragma once

#include <algorithm>
#include <nnclust/core/memory.hpp>

namespace nnclust::detail {

/// Up to k neighbours of each vertex, nearest first, padded with kNone at distance infinity. Copies
/// share the arrays, so lowering `k` in one takes the first columns at no cost.
struct Lists {
  std::size_t size = 0;  ///< Vertices.
  std::size_t k = 0;
  std::size_t stride = 0;
  /// If not 0, these are lists of queries, and name this many rows of other data.
  std::size_t targets = 0;
  /// Numbers from `size` on that lists name, but that have no list here.
  std::size_t outsiders = 0;

  Shared<Index> indices;
  Shared<double> distances;   ///< May be null.
  Shared<Index> zero_counts;  ///< Stands in for `distances`: how many neighbours are at 0.
  Shared<Index> ranks;        ///< Each vertex's place in tie order; null if that is by index.

  void set_lists(std::size_t count, std::size_t length, Shared<Index> own_indices,
                 Shared<double> own_distances = {}) {
    size = count;
    k = stride = length;
    indices = std::move(own_indices);
    distances = std::move(own_distances);
  }

  std::size_t offset(std::size_t vertex) const { return vertex * stride; }
  const Index* operator[](std::size_t vertex) const { return indices.get() + offset(vertex); }
  const double* distances_of(std::size_t vertex) const { return distances.get() + offset(vertex); }
  bool has_list(Index entry) const { return static_cast<std::uint32_t>(entry) < size; }
  Index rank(Index vertex) const { return ranks != nullptr ? ranks[vertex] : vertex; }

  /// How many of a vertex's neighbours, from the first, are at distance 0.
  std::size_t copies(std::size_t vertex) const {
    if (zero_counts != nullptr) return std::min<std::size_t>(zero_counts[vertex], k);
    std::size_t count = 0;
    while (distances != nullptr && count < k && distances_of(vertex)[count] == 0 &&
           (*this)[vertex][count] != kNone)
      ++count;
    return count;
  }

  std::size_t count(std::size_t vertex) const {
    std::size_t listed = k;
    while (listed > 0 && (*this)[vertex][listed - 1] == kNone) --listed;
    return listed;
  }

  /// The position of `other` in the vertex's list, or k.
  std::size_t position(Index vertex, Index other) const {
    const Index* list = (*this)[vertex];
    const auto length = static_cast<std::uint32_t>(k);
    std::uint32_t from_end = 0;
    for (std::uint32_t at = 0; at < length; ++at) from_end += list[at] == other ? length - at : 0;
    return length - from_end;
  }

  /// Lists without distances are taken to space their neighbours evenly.
  double distance(std::size_t vertex, std::size_t at) const {
    return distances != nullptr ? distances_of(vertex)[at] : static_cast<double>(at + 1);
  }
};

}  // namespace nnclust::detail
