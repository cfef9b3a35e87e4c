// The space for each kind of input and metric.
#pragma once

#include <memory>
#include <nnclust/spaces/angular.hpp>
#include <nnclust/spaces/dense.hpp>
#include <nnclust/spaces/distance_graph.hpp>
#include <nnclust/spaces/fingerprints.hpp>
#include <nnclust/spaces/function.hpp>
#include <nnclust/spaces/haversine.hpp>
#include <nnclust/spaces/metric.hpp>
#include <nnclust/spaces/mostly_zero.hpp>
#include <nnclust/spaces/precomputed.hpp>
#include <nnclust/spaces/sparse.hpp>

namespace nnclust::detail {

using SpacePtr = std::shared_ptr<const Space>;

/// Each `make_space` makes queries if it is given a target. This is the target as a `Kind`.
template <class Kind>
const Kind* as_target(const Space* target) {
  const auto* same = dynamic_cast<const Kind*>(target);
  if (target != nullptr && same == nullptr)
    reject("the queries must be of the same kind as the data: dense, sparse, packed or items");
  return same;
}

template <class T>
SpacePtr make_space(MatrixView<T> rows, const MetricOptions& options, Run& run,
                    const Space* target = nullptr) {
  static_assert(std::is_constructible_v<DenseRows, MatrixView<T>>,
                "use float, double, Float16 or std::int8_t");
  if (const auto* sparse = dynamic_cast<const SparseSpace*>(target))
    return sparse_space_of(rows, sparse->metric(), sparse, run);
  const auto norm = [&](double p) {
    return std::make_shared<NormSpace>(rows, p, as_target<NormSpace>(target), run);
  };
  switch (options.metric) {
    case Metric::euclidean:
      return norm(2);
    case Metric::manhattan:
      return norm(1);
    case Metric::chebyshev:
      return norm(kInfinity);
    case Metric::minkowski:
      return norm(options.p);
    case Metric::cosine:
    case Metric::correlation:
      return std::make_shared<AngularSpace>(rows, options.metric == Metric::correlation,
                                            as_target<AngularSpace>(target), run);
    case Metric::hamming:
      return std::make_shared<HammingSpace>(rows, as_target<HammingSpace>(target), run);
    case Metric::haversine:
    case Metric::earth:
      return std::make_shared<HaversineSpace>(
          rows, options.metric == Metric::earth ? kEarth : kUnitSphere,
          as_target<HaversineSpace>(target), run);
    case Metric::tanimoto:
      return std::make_shared<FingerprintSpace>(rows, as_target<FingerprintSpace>(target), run);
    case Metric::minmax:  // counts are mostly 0
      return sparse_space_of(rows, Metric::minmax, as_target<SparseSpace>(target), run);
    case Metric::precomputed:
      if (target != nullptr) return std::make_shared<CrossSpace<T>>(rows, *target, run);
      return std::make_shared<SquareSpace<T>>(rows, run);
  }
  reject("the metric is not a value of Metric");
}

inline SpacePtr make_space(PackedBits bits, const MetricOptions& options, Run& run,
                           const Space* target = nullptr) {
  if (options.metric != Metric::tanimoto)
    reject_metric(options.metric, "PackedBits", {Metric::tanimoto});
  return std::make_shared<FingerprintSpace>(bits, as_target<FingerprintSpace>(target), run);
}

template <class T>
SpacePtr make_space(SparseView<T> rows, const MetricOptions& options, Run& run,
                    const Space* target = nullptr) {
  const bool is_euclidean = options.metric == Metric::minkowski && options.p == 2;
  const Metric metric = is_euclidean ? Metric::euclidean : options.metric;
  if (metric == Metric::precomputed) return std::make_shared<DistanceGraph>(rows, target);
  check_shape(rows.starts, rows.rows, rows.columns);
  // Packed bits search faster, and are used where they take no more memory than the entries.
  const auto entry_bits =
      static_cast<std::size_t>(rows.starts[rows.rows]) * 8 * sizeof(SparseEntry);
  const bool packs = target != nullptr
                         ? dynamic_cast<const FingerprintSpace*>(target) != nullptr
                         : metric == Metric::tanimoto && rows.columns <= entry_bits / rows.rows;
  if (packs)
    return std::make_shared<FingerprintSpace>(rows, as_target<FingerprintSpace>(target), run);
  return std::make_shared<SparseSpace>(rows, metric, as_target<SparseSpace>(target), run);
}

template <class T>
SpacePtr make_space(CondensedView<T> matrix, const MetricOptions& /*options*/, Run& run,
                    const Space* target = nullptr) {
  if (target != nullptr)
    reject("precomputed queries need a row of distances each, and cannot be condensed");
  return std::make_shared<CondensedSpace<T>>(matrix, run);
}

/// The caller's own space, not owned.
inline SpacePtr make_space(const Space& space, const MetricOptions& /*options*/, Run& /*run*/,
                           const Space* target = nullptr) {
  if (&space.target() != (target != nullptr ? target : &space))
    reject("a space of queries serves only the index of the space that it was made for");
  return {SpacePtr(), &space};
}

}  // namespace nnclust::detail
