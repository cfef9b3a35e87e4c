// The other clusterings of the k nearest neighbours, as callers see them.
#pragma once

#include <nnclust/cluster/hierarchy.hpp>
#include <nnclust/cluster/thresholds/threshold.hpp>
#include <nnclust/graph/api.hpp>
#include <optional>
#include <vector>

namespace nnclust {

struct JarvisPatrickOptions : SearchOptions {
  Pairs pairs = Pairs::mutual;
  Index min_cluster_size = 1;  ///< Smaller clusters become noise.
  bool rescue =
      false;  ///< A point left alone or as noise joins its nearest neighbour that is neither.
};

/// Labels, and the parameters that gave them.
struct JarvisPatrickClusters {
  Labels labels;
  Index k;
  Threshold kt;
};

/// Clusters are the connected components of the pairs of strength `kt` or more. `input` is anything
/// that `knn` takes. By default k is `default_k`, or every column of `Neighbors`.
template <class Input>
JarvisPatrickClusters jarvis_patrick_with_thresholds(const Input& input,
                                                     std::optional<Index> k = {}, Threshold kt = {},
                                                     const JarvisPatrickOptions& options = {});

template <class Input>
Labels jarvis_patrick(const Input& input, std::optional<Index> k = {}, Threshold kt = {},
                      const JarvisPatrickOptions& options = {});

struct SnnDensityOptions : SearchOptions {
  bool border_points = true;  ///< If false, every point that is not core is noise.
};

/// Labels, and the parameters that gave them.
struct SnnDensityClusters {
  Labels labels;
  Index k;
  Threshold eps;
  Index min_pts;
};

/// A link is a mutual pair of strength `eps` or more. A point is core when its links and itself
/// number `min_pts` or more. Linked core points form clusters, other points join their strongest
/// core link, and the rest are noise. A threshold that is left unset is chosen from the data.
template <class Input>
SnnDensityClusters snn_density_with_thresholds(const Input& input, std::optional<Index> k = {},
                                               Threshold eps = {},
                                               std::optional<Index> min_pts = {},
                                               const SnnDensityOptions& options = {});

template <class Input>
Labels snn_density(const Input& input, std::optional<Index> k = {}, Threshold eps = {},
                   std::optional<Index> min_pts = {}, const SnnDensityOptions& options = {});

struct SnnHierarchyOptions : SearchOptions {
  Weight weight = Weight::strength;
};

/// Merges mutual pairs from the largest weight down, the nearer pair first among equals.
template <class Input>
Hierarchy snn_hierarchy(const Input& input, std::optional<Index> k = {},
                        const SnnHierarchyOptions& options = {});

struct SweepRow {
  Index k;
  Index kt;
  Index n_clusters;  ///< Singletons included.
  Index n_singletons;
  double largest_share;
  double modularity;  ///< The score that chooses the default threshold.
};

/// A row for each k, and each kt up to that k, in the order given. No `ks` is the default k; no
/// `kts` is every threshold.
template <class Input>
std::vector<SweepRow> sweep(const Input& input, std::vector<Index> ks = {},
                            const std::vector<Index>& kts = {}, const SearchOptions& options = {});

struct ChameleonOptions : SearchOptions {
  std::optional<Index> k{};  ///< By default 10, or as many as there are.
  double min_size = 0.025;   ///< Parts are cut until they hold less than this share of the points.
  double alpha = 2;          ///< The weight of closeness against interconnectivity.
  /// A linked cluster below this share of an even split does not count towards `n_clusters`, and
  /// joins a neighbour at the end. 0 gives the paper's stopping rule.
  double absorb = 0.25;
};

/// Exactly `n_clusters` clusters, with no noise. `bisector` is usually a thin wrapper around METIS.
template <class Input>
Labels chameleon(const Input& input, Index n_clusters, const Bisector& bisector,
                 const ChameleonOptions& options = {});

}  // namespace nnclust
