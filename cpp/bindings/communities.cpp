// The clusterings that find communities in a weighted graph.
#include <nnclust/cluster/auto_cluster.hpp>
#include <nnclust/cluster/leiden.hpp>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

py::array stacked(const std::vector<Labels>& levels) {
  Buffer<std::int64_t> all;
  all.reserve(levels.size() * levels[0].size());
  for (const Labels& level : levels) all.insert(all.end(), level.begin(), level.end());
  return to_array(std::move(all), levels[0].size());
}

}  // namespace

void bind_communities(py::module_& module) {
  module.def("leiden_graph",
             [](const Array<std::int64_t>& starts, const Array<Index>& indices,
                const Array<double>& weights, double resolution, const SearchOptions& options) {
               const std::size_t size = sparse_rows(starts, indices, weights);
               const GraphView<double> graph{starts.data(), indices.data(), weights.data(), size};
               return labels_from([&] { return leiden_graph(graph, resolution, options); });
             });
  module.def("leiden", [](const Source& source, Count k, const std::vector<double>& resolutions,
                          const OptionalArray<double>& weights, const SearchOptions& common) {
    const WeightedOptions options = weighted(common, weights);
    if (resolutions.empty()) detail::reject("resolution is empty; give at least one");
    return stacked(without_gil([&] { return leiden_at_each(source, k, resolutions, options); }));
  });

  module.def("auto_levels", [](const Source& source, const SearchOptions& options) {
    return stacked(without_gil([&] { return auto_levels(source, options); }));
  });
  module.def("auto_cluster", [](const Source& source, Count n_clusters, bool noise,
                                Index min_cluster_size, const OptionalArray<double>& weights,
                                bool wants_levels, const SearchOptions& common) {
    auto options = weighted<AutoClusterOptions>(common, weights);
    options.noise = noise;
    options.min_cluster_size = min_cluster_size;
    Labels labels;
    std::vector<Labels> levels;
    std::vector<double> memberships;
    detail::NoiseTest test;
    without_gil([&] {
      detail::Run run(options);
      detail::AutoClustering clustering = auto_clustering(source, n_clusters, options, run);
      labels = clustering.labels(&test);
      if (!wants_levels) return;
      levels = clustering.levels();
      memberships = clustering.memberships(labels).of_rows;
    });
    const py::object stored =
        !noise ? py::object(py::none())
               : py::make_tuple(to_array(std::move(test.clusters)),
                                to_array(std::move(test.stack_weights)), test.densities.dimension,
                                test.densities.median_radii, test.k, test.are_squared);
    if (!wants_levels)
      return py::tuple(py::make_tuple(to_int64(labels), stored, py::none(), py::none()));
    return py::tuple(py::make_tuple(to_int64(labels), stored, stacked(levels),
                                    to_array(std::move(memberships))));
  });
  module.def("membership",
             [](const Source& source, const Array<Index>& names, const SearchOptions& options) {
               const Labels labels = to_labels(names);
               return to_array(without_gil([&] { return membership(source, labels, options); }));
             });
}

}  // namespace nnclust::python
