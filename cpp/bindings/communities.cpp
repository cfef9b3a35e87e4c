// The clusterings that find communities in a weighted graph.
#include <nnclust/cluster/auto_cluster.hpp>
#include <nnclust/cluster/leiden.hpp>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

AutoClusterOptions auto_options(const SearchOptions& common, bool noise, Index min_cluster_size) {
  AutoClusterOptions options(common);
  options.noise = noise;
  options.min_cluster_size = min_cluster_size;
  return options;
}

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
                          const SearchOptions& options) {
    if (resolutions.empty()) detail::reject("resolution is empty; give at least one");
    return stacked(without_gil([&] { return leiden_at_each(source, k, resolutions, options); }));
  });

  module.def("auto_cluster", [](const Source& source, Count n_clusters, bool noise,
                                Index min_cluster_size, const SearchOptions& common) {
    const AutoClusterOptions options = auto_options(common, noise, min_cluster_size);
    return labels_from([&] { return auto_cluster(source, n_clusters, options); });
  });
  module.def("auto_levels", [](const Source& source, const SearchOptions& options) {
    return stacked(without_gil([&] { return auto_levels(source, options); }));
  });
  module.def("auto_fit", [](const Source& source, Count n_clusters, bool noise,
                            Index min_cluster_size, const SearchOptions& common) {
    Labels labels;
    std::vector<Labels> levels;
    std::vector<double> firmness;
    without_gil([&] {
      detail::AutoClustering clustering(source, n_clusters,
                                        auto_options(common, noise, min_cluster_size));
      labels = clustering.labels();
      levels = clustering.levels();
      firmness = clustering.membership(labels);
    });
    return py::make_tuple(to_int64(labels), stacked(levels), to_array(std::move(firmness)));
  });
  module.def("membership",
             [](const Source& source, const Array<Index>& names, const SearchOptions& options) {
               const Labels labels = to_labels(names);
               return to_array(without_gil([&] { return membership(source, labels, options); }));
             });
}

}  // namespace nnclust::python
