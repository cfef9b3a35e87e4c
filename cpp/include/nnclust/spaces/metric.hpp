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

/// For each metric in order: its name, then what scikit-learn and SciPy also call it.
inline const std::vector<std::vector<std::string_view>>& metric_names() {
  static const std::vector<std::vector<std::string_view>> names{
      {"euclidean", "l2", "euclid", "eu", "e"},
      {"manhattan", "l1", "cityblock", "cblock", "cb", "c"},
      {"chebyshev", "infinity", "chebychev", "cheby", "cheb", "ch"},
      {"minkowski", "p", "pnorm", "mi", "m"},
      {"cosine", "cos"},
      {"correlation", "co"},
      {"hamming", "matching", "hamm", "ha", "h"},
      {"haversine"},
      {"tanimoto", "jaccard", "jacc", "ja", "j"},
      {"precomputed"},
      {"earth"},
      {"minmax"},
  };
  return names;
}

inline std::string_view name_of(Metric metric) {
  return metric_names()[static_cast<std::size_t>(metric)].front();
}

/// Whether its distances are the squares of Euclidean ones, in some space.
inline bool is_squared(Metric metric) {
  return metric == Metric::cosine || metric == Metric::correlation || metric == Metric::hamming ||
         metric == Metric::tanimoto || metric == Metric::minmax;
}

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
  for (std::size_t i = 0; i < detail::metric_names().size(); ++i) {
    const auto& names = detail::metric_names()[i];
    if (std::find(names.begin(), names.end(), lower) != names.end()) return static_cast<Metric>(i);
    known.append(i == 0 ? "" : ", ").append(names.front());
  }
  detail::reject_option("metric", "'", name, "' is unknown; use one of: ", known);
}

}  // namespace nnclust
