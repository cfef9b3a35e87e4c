// The choice among the search methods.
#pragma once

#include <nnclust/index/bits/index.hpp>
#include <nnclust/index/postings/index.hpp>
#include <nnclust/index/scan.hpp>
#include <nnclust/index/tiles/index.hpp>
#include <nnclust/index/tree/index.hpp>

namespace nnclust::detail {

/// Compares rough cycles for each query. Tiles meet points several times faster, but meet more.
inline bool tree_is_cheaper(const KdTree& tree, Job& job) {
  const auto n = static_cast<double>(tree.size);
  const auto dimensions = static_cast<double>(tree.dimensions);
  const auto width = static_cast<double>(job.width());
  const double met = points_met(tree, job);
  const double in_tree =
      met * (0.07 * dimensions + 0.3) + width * width * std::min(dimensions, 12.0) / 8;
  const double per_pair = 0.15 + dimensions / (tree.p == 2 ? 64 : 16);
  const double in_tiles = std::min(n, 8 * met) / 2 * per_pair + 5000 + 400 * width;
  return in_tree < in_tiles;
}

inline void search_coordinates(const Coordinates& coordinates, SearchMethod method, Job& job) {
  constexpr std::size_t kAlwaysTree = 4;
  // Under Chebyshev a few wide axes decide nearly everything, which suits a tree.
  const std::size_t most_for_a_tree = coordinates.p == kInfinity ? 128 : 32;
  constexpr std::size_t kLongestPacketList = 2048;
  const std::size_t dimensions = coordinates.dimensions();
  const bool tries_tree = method == SearchMethod::tree ||
                          (method == SearchMethod::automatic && dimensions <= most_for_a_tree &&
                           job.width() <= kLongestPacketList);
  if (tries_tree && !job.is_split()) {
    KdTree tree(coordinates, job.rows(), job.size(), job.run);
    if (method == SearchMethod::tree || dimensions <= kAlwaysTree || tree_is_cheaper(tree, job)) {
      return search_tree(tree, job);
    }
  }
  TileSearch(job).search();
}

inline Lists search(const Space& space, const Request& request, const SearchOptions& options,
                    Run& run) {
  Job job(space, request, options, run);
  const std::optional<Coordinates>& coordinates = space.traits().coordinates;
  const bool is_forced_to_scan = options.method == SearchMethod::scan;
  const auto* fingerprints = dynamic_cast<const FingerprintSpace*>(&space);
  const auto* sparse = dynamic_cast<const SparseSpace*>(&space);
  if (!is_forced_to_scan && coordinates && can_screen(coordinates->p)) {
    search_coordinates(*coordinates, options.method, job);
  } else if (!is_forced_to_scan && fingerprints != nullptr) {
    FingerprintSearch::search(*fingerprints, job);
  } else if (!is_forced_to_scan && sparse != nullptr && !job.is_split()) {
    SparseSearch(*sparse, job).search();
  } else {
    search_by_scan(job);
  }
  return job.take_lists();
}

}  // namespace nnclust::detail
