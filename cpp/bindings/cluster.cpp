// The clusterings, and the tables about them.
#include <nnclust/cluster/fixed_diameter.hpp>
#include <nnclust/cluster/jarvis_patrick.hpp>
#include <nnclust/cluster/snn_density.hpp>
#include <nnclust/cluster/summarize.hpp>
#include <nnclust/cluster/sweep.hpp>
#include <string>
#include <vector>

#include "bindings.hpp"

namespace nnclust::python {

void bind_cluster(py::module_& module) {
  module.def(
      "jarvis_patrick", [](const Source& source, Count k, Strength kt, const std::string& pairs,
                           Index min_cluster_size, bool rescue, const SearchOptions& common) {
        auto options = extend<JarvisPatrickOptions>(common);
        options.pairs = parse_pairs(pairs);
        options.min_cluster_size = min_cluster_size;
        options.rescue = rescue;
        const auto found = without_gil(
            [&] { return jarvis_patrick_with_thresholds(source, k, to_threshold(kt), options); });
        return py::make_tuple(to_int64(found.labels), found.k, to_strength(found.kt));
      });

  module.def("snn_density", [](const Source& source, Count k, Strength eps, Count min_pts,
                               bool border_points, const SearchOptions& common) {
    auto options = extend<SnnDensityOptions>(common);
    options.border_points = border_points;
    const auto found = without_gil([&] {
      return snn_density_with_thresholds(source, k, to_threshold(eps), min_pts, options);
    });
    return py::make_tuple(to_int64(found.labels), found.k, to_strength(found.eps), found.min_pts);
  });

  module.def("fixed_diameter", [](const Source& source, double diameter,
                                  std::optional<std::uint64_t> seed, const SearchOptions& common) {
    return labels_from([&] { return fixed_diameter(source, diameter, {common, seed}); });
  });

  PYBIND11_NUMPY_DTYPE(SweepRow, k, kt, n_clusters, n_singletons, largest_share, modularity);
  PYBIND11_NUMPY_DTYPE(ClusterSummary, cluster, size, medoid, diameter);
  module.def("sweep", [](const Source& source, const std::vector<Index>& ks,
                         const std::vector<Index>& kts, const SearchOptions& options) {
    return to_array(without_gil([&] { return sweep(source, ks, kts, options); }));
  });
  module.def("summarize",
             [](const Source& source, const Array<Index>& names, const SearchOptions& options) {
               const Labels labels = to_labels(names);
               return to_array(without_gil([&] { return summarize(source, labels, options); }));
             });
}

}  // namespace nnclust::python
