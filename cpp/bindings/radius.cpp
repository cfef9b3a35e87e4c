// What works by a distance, and not by a number of neighbours.
#include <nnclust/cluster/butina.hpp>
#include <nnclust/cluster/dbscan.hpp>
#include <nnclust/cluster/folds.hpp>
#include <nnclust/cluster/maxmin.hpp>
#include <nnclust/neighbors/radius_neighbors.hpp>

#include "bindings.hpp"

namespace nnclust::python {

void bind_radius(py::module_& module) {
  module.def("radius_neighbors", [](const Source& data, double max_distance, const Source* queries,
                                    const SearchOptions& options) {
    return graph_from([&] {
      return queries != nullptr ? radius_neighbors(data, max_distance, *queries, options)
                                : radius_neighbors(data, max_distance, options);
    });
  });
  module.def("paired_distances", [](const Source& data, const Source* queries,
                                    const Array<Index>& rows, const SearchOptions& options) {
    detail::Run run(options);
    const detail::SpacePtr space = without_gil([&] { return make_space(data, options, run); });
    const detail::SpacePtr from = without_gil([&] {
      return queries != nullptr ? make_space(*queries, options, run, space.get()) : space;
    });
    const Index* others = vector_view("rows", rows, from->size()).values;
    require_indices("rows", rows, space->size());
    Buffer<double> distances(from->size());
    without_gil([&] {
      run.for_each(distances.size(), detail::row_grain(from->traits().cost), [&](std::size_t row) {
        distances[row] = from->distance(static_cast<Index>(row), others[row]);
      });
    });
    return to_array(std::move(distances));
  });
  module.def("butina", [](const Source& data, double max_distance,
                          const OptionalArray<double>& weights, const SearchOptions& common) {
    const WeightedOptions options = weighted(common, weights);
    const ButinaClusters found =
        without_gil([&] { return butina_with_centroids(data, max_distance, options); });
    return py::make_tuple(to_int64(found.labels), to_int64(found.centroids));
  });
  module.def("dbscan",
             [](const Source& data, double eps, Index min_pts, const OptionalArray<double>& weights,
                bool wants_cores, const SearchOptions& common) {
               const WeightedOptions options = weighted(common, weights);
               const DbscanClusters found = without_gil([&] {
                 return detail::find_dense_clusters(data, eps, min_pts, options, wants_cores);
               });
               return py::make_tuple(to_int64(found.labels), to_int64(found.cores));
             });
  module.def("deal_groups", [](const Array<Index>& groups, const Array<Index>& strata,
                               const std::vector<Index>& quotas, const SearchOptions& options) {
    const Labels group_of = to_labels(groups);
    const Labels stratum_of = to_labels(strata);
    return labels_from([&] {
      detail::Run run(options);
      return detail::FoldDealer(group_of, stratum_of, quotas, run).deal();
    });
  });
  module.def("maxmin", [](const Source& data, Index n_picks, const std::vector<Index>& first,
                          const SearchOptions& options) {
    return labels_from([&] { return maxmin(data, n_picks, first, options); });
  });
}

}  // namespace nnclust::python
