// What an index can tell of a row's distances to a whole set of rows.
#pragma once

#include <nnclust/core/types.hpp>

namespace nnclust::detail {

struct DistanceBounds {
  double least_total = 0;
  double farthest = kInfinity;  ///< At most.
};

struct DistanceRange {
  double least, most;
};

/// Distinct rows, of which row i counts `counts[i]` times in a total.
struct CountedRows {
  const Index* rows;
  const Index* counts;
  std::size_t size;
};

}  // namespace nnclust::detail
