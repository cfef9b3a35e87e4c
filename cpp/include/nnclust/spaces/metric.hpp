// The metrics and their names.
#pragma once

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <nnclust/core/types.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace nnclust {

enum class Metric : std::uint8_t {
  euclidean,
  manhattan,
  chebyshev,
  minkowski,
  cosine,
  correlation,
  hamming,
  haversine,
  tanimoto,
  precomputed,
  earth,
  minmax,
};

struct MetricOptions {
  Metric metric = Metric::euclidean;
  double p = 2;  ///< The exponent of `Metric::minkowski`.
};

namespace detail {

struct MetricFacts {
  Metric metric;
  std::vector<std::string_view> names;  ///< Its own, then scikit-learn's and SciPy's.
  bool is_squared = false;  ///< Its distances are the squares of Euclidean ones, in some space.
};

inline const std::vector<MetricFacts>& all_metrics() {
  static const std::vector<MetricFacts> all{
      {Metric::euclidean, {"euclidean", "l2", "euclid", "eu", "e"}},
      {Metric::manhattan, {"manhattan", "l1", "cityblock", "cblock", "cb", "c"}},
      {Metric::chebyshev, {"chebyshev", "infinity", "chebychev", "cheby", "cheb", "ch"}},
      {Metric::minkowski, {"minkowski", "p", "pnorm", "mi", "m"}},
      {Metric::cosine, {"cosine", "cos"}, true},
      {Metric::correlation, {"correlation", "co"}, true},
      {Metric::hamming, {"hamming", "matching", "hamm", "ha", "h"}, true},
      {Metric::haversine, {"haversine"}},
      {Metric::tanimoto, {"tanimoto", "jaccard", "jacc", "ja", "j"}, true},
      {Metric::precomputed, {"precomputed"}},
      {Metric::earth, {"earth"}},
      {Metric::minmax, {"minmax"}, true},
  };
  return all;
}

inline const MetricFacts& facts_of(Metric metric) {
  for (const MetricFacts& facts : all_metrics())
    if (facts.metric == metric) return facts;
  reject("the metric is not a value of Metric");
}

inline std::string_view name_of(Metric metric) { return facts_of(metric).names.front(); }

inline bool is_squared(Metric metric) { return facts_of(metric).is_squared; }

inline bool is_geographic(Metric metric) {
  return metric == Metric::haversine || metric == Metric::earth;
}

[[noreturn]] inline void reject_metric(Metric metric, const char* input,
                                       std::initializer_list<Metric> fitting) {
  std::string names;
  for (const Metric fit : fitting) names.append(names.empty() ? "" : ", ").append(name_of(fit));
  reject_option("metric", "'", name_of(metric), "' does not fit ", input, "; use one of: ", names);
}

}  // namespace detail

/// Takes scikit-learn's and SciPy's names, in any letter case.
inline Metric parse_metric(std::string_view name) {
  std::string lower(name);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  std::string known;
  for (const detail::MetricFacts& facts : detail::all_metrics()) {
    const auto& names = facts.names;
    if (std::find(names.begin(), names.end(), lower) != names.end()) return facts.metric;
    known.append(known.empty() ? "" : ", ").append(names.front());
  }
  detail::reject_option("metric", "'", name, "' is unknown; use one of: ", known);
}

}  // namespace nnclust
