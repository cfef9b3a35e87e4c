// The methods that work by a distance, as callers see them.
#pragma once

#include <nnclust/neighbors/api.hpp>
#include <optional>
#include <vector>

namespace nnclust {

struct ButinaClusters {
  Labels labels;
  std::vector<Index> centroids;  ///< Their rows, in the order that they were chosen.
};

/// Rows are ordered by how many others lie within `max_distance`, most first. Each that is not yet
/// taken becomes a centroid, and takes all the untaken rows within that distance.
template <class Input>
ButinaClusters butina_with_centroids(const Input& input, double max_distance,
                                     const WeightedOptions& options = {});

template <class Input>
Labels butina(const Input& input, double max_distance, const WeightedOptions& options = {});

struct DbscanClusters {
  Labels labels;
  std::vector<Index> cores;  ///< The core rows, ascending.
};

/// A row is core when `min_pts` rows, itself included, lie within `eps`. Core rows within `eps` of
/// each other share a cluster; any other row joins its nearest core row within `eps`, or is noise.
template <class Input>
Labels dbscan(const Input& input, double eps, Index min_pts = 5,
              const WeightedOptions& options = {});

template <class Input>
DbscanClusters dbscan_with_cores(const Input& input, double eps, Index min_pts = 5,
                                 const WeightedOptions& options = {});

struct FixedDiameterOptions : DistanceOptions {
  std::optional<std::uint64_t>
      random_state;  ///< Visit the rows in this seed's order, not their own.
};

/// Each row in turn joins the cluster whose farthest member is nearest, the older on a tie, if that
/// is within `diameter`, and otherwise starts a new one. `input` must give any pair's distance.
template <class Input>
Labels fixed_diameter(const Input& input, double diameter,
                      const FixedDiameterOptions& options = {});

/// The rows of `n_picks` picks, in the order picked. They start with `first`, or else with the
/// first row in tie order. `input` must give any pair's distance.
template <class Input>
std::vector<Index> maxmin(const Input& input, Index n_picks, const std::vector<Index>& first = {},
                          const SearchOptions& options = {});

struct ClusterSummary {
  Index cluster;
  Index size;
  Index medoid;  ///< The row with the least total distance to the cluster's rows.
  double diameter;
};

/// In order of label; negative labels are noise and are left out. Medoids tie as neighbours do.
template <class Input>
std::vector<ClusterSummary> summarize(const Input& input, const Labels& labels,
                                      const DistanceOptions& options = {});

}  // namespace nnclust
