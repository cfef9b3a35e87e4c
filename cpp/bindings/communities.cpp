// The clusterings that find communities in a weighted graph.
#include <nnclust/cluster/leiden.hpp>
#include <nnclust/cluster/segments.hpp>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

py::array stacked(const std::vector<Labels>& levels) {
  Buffer<std::int64_t> all;
  all.reserve(levels.size() * levels[0].size());
  for (const Labels& level : levels) all.insert(all.end(), level.begin(), level.end());
  return to_array(std::move(all), levels[0].size());
}

/// None if it was not made.
py::object to_stored(detail::NoiseTest test) {
  if (test.clusters.empty()) return py::none();
  return py::make_tuple(to_array(std::move(test.clusters)), to_array(std::move(test.stack_weights)),
                        test.densities.dimension, test.densities.median_radii, test.k,
                        test.are_squared);
}

}  // namespace

void bind_communities(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(LevelCluster, level, cluster, parent, size, support);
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
    py::list found;
    for (SupportedClusters& one :
         without_gil([&] { return leiden_with_support(source, k, resolutions, options); }))
      found.append(py::make_tuple(to_int64(one.labels), to_array(std::move(one.support))));
    return found;
  });

  module.def("auto_cluster", [](const Source& source, Count n_clusters, bool noise,
                                Index min_cluster_size, const OptionalArray<double>& weights,
                                const OptionalArray<float>& segments_of, bool wants_levels,
                                const SearchOptions& common) {
    auto options = weighted<AutoClusterOptions>(common, weights);
    options.noise = noise;
    options.min_cluster_size = min_cluster_size;
    const auto table = segments_of ? matrix_view("segments_of", *segments_of) : MatrixView<float>();
    Source rows;
    ClusterLevels found;
    std::vector<double> memberships;
    detail::NoiseTest test;
    without_gil([&] {
      detail::Run run(options);
      if (segments_of) {
        const auto graph_of = [&](MatrixView<float> some, const WeightedOptions& search) {
          rows.input = some;
          return detail::weighted_graph_of(rows, {}, search, run);
        };
        const detail::Segmentation segmentation(table, n_clusters, options, graph_of, run);
        if (segmentation.is_found()) found = segmentation.result(wants_levels, &test);
        if (segmentation.is_found()) return;
      }
      detail::AutoClustering clustering =
          auto_clustering(source, n_clusters, wants_levels, options, run);
      found = {clustering.with_support(clustering.labels(&test)), {}, {}};
      if (!wants_levels) return;
      clustering.add_levels(found);
      detail::Memberships own =
          memberships_in(clustering.graph(), found.labels, options.sample_weight, run);
      memberships = std::move(own.of_rows);
      if (!noise)
        test = noise_test_of(clustering.graph(), found.labels, std::move(own.densities), run);
    });
    py::dict attributes;
    attributes["support"] = to_array(std::move(found.support));
    if (wants_levels) {
      attributes["levels"] = stacked(found.levels);
      attributes["tree"] = to_array(std::move(found.tree));
    }
    if (!memberships.empty()) attributes["probabilities"] = to_array(std::move(memberships));
    return py::make_tuple(to_int64(found.labels), to_stored(std::move(test)), attributes);
  });
  module.def("noise_test", [](const Source& source, const Array<Index>& names,
                              const OptionalArray<double>& weights, const SearchOptions& common) {
    const WeightedOptions options = weighted(common, weights);
    const Labels labels = to_labels(names);
    require_indices("labels", names, labels.size(), kNone);
    return to_stored(without_gil([&] {
      detail::Run run(options);
      const NeighborGraph graph = detail::weighted_graph_of(source, {}, options, run);
      detail::check_label_count(labels, graph.rows);
      Labels weighed = labels;  // a row of weight 0 can have a label, but has no vertex
      for (std::size_t row = 0; row < graph.rows; ++row)
        weighed[row] = graph.vertex(row) == kNone ? kNone : labels[row];
      return noise_test_of(
          graph, weighed,
          detail::memberships_in(graph, weighed, options.sample_weight, run).densities, run);
    }));
  });
  module.def("membership",
             [](const Source& source, const Array<Index>& names, const SearchOptions& options) {
               const Labels labels = to_labels(names);
               return to_array(without_gil([&] { return membership(source, labels, options); }));
             });
}

}  // namespace nnclust::python
