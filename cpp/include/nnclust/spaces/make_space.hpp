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

/// Each `make_space` makes queries if it is given a target. This is the target as a `Kind`.
template <class Kind>
const Kind* as_target(const Space* target) {
  const auto* same = dynamic_cast<const Kind*>(target);
  if (target != nullptr && same == nullptr)
    reject("the queries must be of the same kind as the data: dense, sparse, packed or items");
  return same;
}

/// `Target` is `std::nullptr_t` for the data, so that only queries compile the mixed types.
template <class Kind, class U, class Target, class... Parameters>
SpacePtr dense_space(MatrixView<U> rows, Target target, Run& run, Parameters... parameters) {
  if constexpr (!std::is_null_pointer_v<Target>) {
    if (const Kind* same = as_target<Kind>(target)) {
      const auto make = [&](auto others) -> SpacePtr {
        using T = typename decltype(others)::Value;
        return own_space<TypedSpace<Kind, U, T>>(rows, parameters..., same, run);
      };
      return std::visit(make, same->rows());
    }
  }
  return own_space<TypedSpace<Kind, U>>(rows, parameters..., nullptr, run);
}

template <class T, class Target = std::nullptr_t>
SpacePtr make_space(MatrixView<T> rows, const MetricOptions& options, Run& run,
                    Target given = nullptr) {
  static_assert(std::is_constructible_v<DenseRows, MatrixView<T>>,
                "use float, double, Float16 or std::int8_t");
  const Space* target = given;
  if (const auto* sparse = dynamic_cast<const SparseSpace*>(target))
    return sparse_space_of(rows, sparse->metric(), sparse, run);
  const auto norm = [&](double p) { return dense_space<NormSpace>(rows, given, run, p); };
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
      return dense_space<AngularSpace>(rows, given, run, options.metric == Metric::correlation);
    case Metric::hamming:
      return dense_space<HammingSpace>(rows, given, run);
    case Metric::haversine:
    case Metric::earth:
      return dense_space<HaversineSpace>(rows, given, run,
                                         options.metric == Metric::earth ? kEarth : kUnitSphere);
    case Metric::tanimoto:
      return own_space<FingerprintSpace>(rows, as_target<FingerprintSpace>(target), run);
    case Metric::minmax:  // counts are mostly 0
      return sparse_space_of(rows, Metric::minmax, as_target<SparseSpace>(target), run);
    case Metric::precomputed:
      if (target != nullptr) return own_space<CrossSpace<T>>(rows, *target, run);
      return own_space<SquareSpace<T>>(rows, run);
  }
  reject("the metric is not a value of Metric");
}

inline SpacePtr make_space(PackedBits bits, const MetricOptions& options, Run& run,
                           const Space* target = nullptr) {
  if (options.metric != Metric::tanimoto)
    reject_metric(options.metric, "PackedBits", {Metric::tanimoto});
  return own_space<FingerprintSpace>(bits, as_target<FingerprintSpace>(target), run);
}

template <class T>
SpacePtr make_space(SparseView<T> rows, const MetricOptions& options, Run& run,
                    const Space* target = nullptr) {
  const bool is_euclidean = options.metric == Metric::minkowski && options.p == 2;
  const Metric metric = is_euclidean ? Metric::euclidean : options.metric;
  if (metric == Metric::precomputed) return own_space<DistanceGraph>(rows, target);
  check_shape(rows.starts, rows.rows, rows.columns);
  // Packed bits search faster, and are used where they take no more memory than the entries.
  const auto entry_bits =
      static_cast<std::size_t>(rows.starts[rows.rows]) * 8 * sizeof(SparseEntry);
  const bool packs = target != nullptr
                         ? dynamic_cast<const FingerprintSpace*>(target) != nullptr
                         : metric == Metric::tanimoto && rows.columns <= entry_bits / rows.rows;
  if (packs) return own_space<FingerprintSpace>(rows, as_target<FingerprintSpace>(target), run);
  return own_space<SparseSpace>(rows, metric, as_target<SparseSpace>(target), run);
}

template <class T>
SpacePtr make_space(CondensedView<T> matrix, const MetricOptions& /*options*/, Run& run,
                    const Space* target = nullptr) {
  if (target != nullptr)
    reject("precomputed queries need a row of distances each, and cannot be condensed");
  return own_space<CondensedSpace<T>>(matrix, run);
}

/// The caller's own space, not owned.
inline SpacePtr make_space(const Space& space, const MetricOptions& /*options*/, Run& /*run*/,
                           const Space* target = nullptr) {
  if (&space.target() != (target != nullptr ? target : &space))
    reject("a space of queries serves only the index of the space that it was made for");
  return {SpacePtr(), &space};
}

}  // namespace nnclust::detail
