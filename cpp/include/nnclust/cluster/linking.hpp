// The linking step that Jarvis-Patrick and SNN density share.
#pragma once

#include <nnclust/cluster/thresholds/threshold.hpp>
#include <nnclust/core/disjoint_sets.hpp>
#include <nnclust/graph/overlap.hpp>

namespace nnclust::detail {

inline void unite_copies(const Lists& lists, Index vertex, DisjointSets& sets) {
  const std::size_t copies = lists.copies(vertex);
  for (std::size_t at = 0; at < copies; ++at) sets.unite(vertex, lists[vertex][at]);
}

/// Unites a vertex with each neighbour that `takes_part` and is linked to it at `threshold` or
/// more. A mutual pair is left to its later vertex, and a pair that is already together is not
/// scored.
template <class TakesPart>
void unite_linked(const Lists& lists, Index vertex, const Threshold& threshold, Pairs pairs,
                  TakesPart takes_part, ListMatcher<>& matcher, DisjointSets& sets) {
  Index own = sets.find(vertex);
  const auto try_link = [&](std::size_t /*at*/, Index other) {
    if (sets.parent(other) == own || !takes_part(other) || sets.find(other) == own) return;
    const Overlap overlap = matcher.overlap(vertex, other);
    if (overlap.strength() >= threshold.between(lists, vertex, other) &&
        (overlap.is_mutual() || pairs == Pairs::either))
      own = sets.unite(own, other);
  };
  if (pairs == Pairs::mutual) return matcher.for_each_earlier(vertex, 0, try_link);
  for (std::size_t at = 0; at < lists.k; ++at) {
    if (lists.has_list(lists[vertex][at])) try_link(at, lists[vertex][at]);
  }
}

}  // namespace nnclust::detail
