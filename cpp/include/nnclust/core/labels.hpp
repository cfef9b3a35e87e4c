// The one form that every clustering is returned in.
#pragma once

#include <algorithm>
#include <nnclust/core/memory.hpp>
#include <nnclust/core/types.hpp>
#include <vector>

namespace nnclust {

/// A cluster for each row: 0, 1, 2, ... in order of first appearance, or -1 for noise.
using Labels = std::vector<Index>;

namespace detail {

inline void check_label_count(const Labels& labels, std::size_t rows) {
  if (labels.size() != rows)
    reject("there are ", labels.size(), " labels for ", rows, " rows; give one for each");
}

/// How many rows carry each name. Negative names are noise; the others are below the row count.
inline Buffer<Index> cluster_sizes(const Labels& names) {
  Buffer<Index> sizes(names.size(), 0);
  for (const Index name : names) {
    if (name >= 0) ++sizes[name];
  }
  return sizes;
}

/// Replaces names that are too large to index a table by their rank.
inline void shrink_names(Labels& names) {
  const auto too_large = [&](Index name) { return name >= static_cast<Index>(names.size()); };
  if (std::none_of(names.begin(), names.end(), too_large)) return;
  Labels sorted = names;
  std::sort(sorted.begin(), sorted.end());
  for (Index& name : names) {
    if (name < 0) continue;
    name =
        static_cast<Index>(std::lower_bound(sorted.begin(), sorted.end(), name) - sorted.begin());
  }
}

}  // namespace detail

/// Renumbers any cluster names as `Labels`. Negative names and small clusters become noise.
inline Labels relabel(Labels names, Index min_cluster_size = 1) {
  detail::require_at_least("min_cluster_size", min_cluster_size, 1);
  detail::shrink_names(names);
  const Buffer<Index> sizes = min_cluster_size > 1 ? detail::cluster_sizes(names) : Buffer<Index>();
  Buffer<Index> labels(names.size(), kNone);
  Index next = 0;
  for (Index& name : names) {
    if (name < 0 || (!sizes.empty() && sizes[name] < min_cluster_size)) {
      name = kNone;
      continue;
    }
    if (labels[name] == kNone) labels[name] = next++;
    name = labels[name];
  }
  return names;
}

}  // namespace nnclust
