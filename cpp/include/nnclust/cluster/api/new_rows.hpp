// Labels for new rows, as callers see them.
#pragma once

#include <memory>
#include <nnclust/cluster/api/by_distance.hpp>
#include <nnclust/cluster/api/by_neighbors.hpp>

namespace nnclust {
namespace detail {

class AnchorPredictor;
class DiameterPredictor;
class LinkPredictor;

/// Threads may share a predictor, and its copies share everything.
template <class Rule>
class Predictor {
 public:
  /// The queries are as for `SearchIndex::knn`. Jarvis-Patrick and SNN density also take the lists
  /// that it gives.
  template <class Queries>
  Labels predict(const Queries& queries, const RunOptions& options = {}) const;

 protected:
  std::shared_ptr<const Rule> rule_;
};

}  // namespace detail

struct Assignment {
  Labels labels;
  std::vector<double> confidence;  ///< The winner's share of the vote; 0 if there was none.
};

/// For each query, the label that its k nearest rows vote for, 10 by default; -1 if it has no
/// neighbour. `data` is a `SearchIndex` or anything that makes one. Noise votes like any label.
template <class Input, class Queries>
Assignment assign_with_confidence(const Input& data, const Labels& labels, const Queries& queries,
                                  std::optional<Index> k = {}, const SearchOptions& options = {});

/// Likewise, the labels alone.
template <class Input, class Queries>
Labels assign(const Input& data, const Labels& labels, const Queries& queries,
              std::optional<Index> k = {}, const SearchOptions& options = {});

/// From the arguments and the result of `jarvis_patrick`. A query joins its strongest link that is
/// not noise. Without one it is noise, or with `rescue` joins its nearest neighbour in a cluster.
class JarvisPatrickPredictor : public detail::Predictor<detail::LinkPredictor> {
 public:
  template <class Input>
  JarvisPatrickPredictor(const Input& data, Labels clusters, std::optional<Index> k = {},
                         Threshold kt = {}, const JarvisPatrickOptions& options = {});
};

/// From the arguments and the result of `snn_density`. A query joins its strongest core link;
/// without `border_points`, only if it has the links to be core itself.
class SnnDensityPredictor : public detail::Predictor<detail::LinkPredictor> {
 public:
  template <class Input>
  SnnDensityPredictor(const Input& data, Labels clusters, std::optional<Index> k = {},
                      Threshold eps = {}, std::optional<Index> min_pts = {},
                      const SnnDensityOptions& options = {});
};

/// From the arguments and the result of `butina_with_centroids`. A query joins the first centroid
/// within `max_distance`.
class ButinaPredictor : public detail::Predictor<detail::AnchorPredictor> {
 public:
  template <class Input>
  ButinaPredictor(const Input& data, const ButinaClusters& clusters, double max_distance,
                  const SearchOptions& options = {});
};

/// From the arguments and the result of `dbscan_with_cores`. A query joins its nearest core row
/// within `eps`.
class DbscanPredictor : public detail::Predictor<detail::AnchorPredictor> {
 public:
  template <class Input>
  DbscanPredictor(const Input& data, const DbscanClusters& clusters, double eps,
                  const SearchOptions& options = {});
};

/// From the arguments and the result of `fixed_diameter`. A query joins the cluster whose farthest
/// member is nearest, the one that appears first on a tie, if that is within the diameter.
class FixedDiameterPredictor : public detail::Predictor<detail::DiameterPredictor> {
 public:
  template <class Input>
  FixedDiameterPredictor(const Input& data, Labels clusters, double diameter,
                         const DistanceOptions& options = {});
};

}  // namespace nnclust
