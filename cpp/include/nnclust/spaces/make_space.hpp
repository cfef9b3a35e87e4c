// The space for each kind of input and metric.
#pragma once

#include <memory>
#include <nnclust/spaces/angular.hpp>
#include <nnclust/spaces/dense.hpp>
#include <nnclust/spaces/fingerprints.hpp>
#include <nnclust/spaces/function.hpp>
#include <nnclust/spaces/haversine.hpp>
#include <nnclust/spaces/metric.hpp>
#include <nnclust/spaces/precomputed.hpp>
#include <nnclust/spaces/sparse.hpp>

namespace nnclust::detail {

using SpacePtr = std::shared_ptr<const Space>;

template <class T>
SpacePtr make_space(MatrixView<T> rows, const MetricOptions& options, Run& run) {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "use float or double");
  switch (options.metric) {
    case Metric::euclidean:
      return std::make_shared<NormSpace<T>>(rows, 2, run);
    case Metric::manhattan:
      return std::make_shared<NormSpace<T>>(rows, 1, run);
    case Metric::chebyshev:
      return std::make_shared<NormSpace<T>>(rows, kInfinity, run);
    case Metric::minkowski:
      return std::make_shared<NormSpace<T>>(rows, options.p, run);
    case Metric::cosine:
      return std::make_shared<AngularSpace<T>>(rows, false, run);
    case Metric::correlation:
      return std::make_shared<AngularSpace<T>>(rows, true, run);
    case Metric::hamming:
      return std::make_shared<HammingSpace<T>>(rows, run);
    case Metric::haversine:
      return std::make_shared<HaversineSpace<T>>(rows, run);
    case Metric::tanimoto:
      return std::make_shared<FingerprintSpace>(rows, run);
    case Metric::precomputed:
      return std::make_shared<SquareSpace<T>>(rows, run);
  }
  reject("the metric is not a value of Metric");
}

inline SpacePtr make_space(PackedBits bits, const MetricOptions& options, Run& run) {
  if (options.metric != Metric::tanimoto)
    reject_metric(options.metric, "PackedBits", {Metric::tanimoto});
  return std::make_shared<FingerprintSpace>(bits, run);
}

template <class T>
SpacePtr make_space(SparseView<T> rows, const MetricOptions& options, Run& run) {
  const bool is_euclidean = options.metric == Metric::minkowski && options.p == 2;
  const Metric metric = is_euclidean ? Metric::euclidean : options.metric;
  if (metric != Metric::euclidean && metric != Metric::cosine && metric != Metric::tanimoto) {
    if (metric == Metric::precomputed)
      reject(
          "a sparse matrix of distances leaves pairs out, and this needs any pair's; pass the "
          "data, or a square or condensed matrix");
    reject_metric(metric, "a sparse matrix",
                  {Metric::cosine, Metric::euclidean, Metric::tanimoto, Metric::precomputed});
  }
  check_shape(rows.starts, rows.rows, rows.columns);
  // Packed bits search faster, and are used where they take no more memory than the entries.
  const auto entry_bits =
      static_cast<std::size_t>(rows.starts[rows.rows]) * 8 * sizeof(SparseSpace::Entry);
  if (metric == Metric::tanimoto && rows.columns <= entry_bits / rows.rows) {
    return std::make_shared<FingerprintSpace>(rows, run);
  }
  return std::make_shared<SparseSpace>(rows, metric, run);
}

template <class T>
SpacePtr make_space(CondensedView<T> matrix, const MetricOptions& /*options*/, Run& run) {
  return std::make_shared<CondensedSpace<T>>(matrix, run);
}

/// The caller's own space, not owned.
inline SpacePtr make_space(const Space& space, const MetricOptions& /*options*/, Run& /*run*/) {
  return {SpacePtr(), &space};
}

}  // namespace nnclust::detail
