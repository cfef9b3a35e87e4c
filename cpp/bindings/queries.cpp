// Searches and labels for new rows. The Python side holds the copy of the data.
#include <nnclust/cluster/predict/by_diameter.hpp>
#include <nnclust/cluster/predict/by_links.hpp>
#include <nnclust/cluster/predict/by_radius.hpp>
#include <nnclust/cluster/predict/by_vote.hpp>
#include <string>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

template <class Predictor>
py::class_<Predictor> bind_predictor(py::module_& module, const char* name) {
  return py::class_<Predictor>(module, name)
      .def("predict",
           [](const Predictor& predictor, const Source& queries, const SearchOptions& options) {
             return labels_from([&] { return predictor.predict(queries, options); });
           });
}

template <class Built, class... Arguments>
std::unique_ptr<Built> build(const Arguments&... arguments) {
  return without_gil([&] { return std::make_unique<Built>(arguments...); });
}

template <class Predictor, class Clusters>
void bind_anchor_predictor(py::module_& module, const char* name) {
  const auto make = [](const Source& data, const Array<Index>& names, const Array<Index>& anchors,
                       double radius, const SearchOptions& options) {
    return build<Predictor>(data, Clusters{to_labels(names), to_labels(anchors)}, radius, options);
  };
  bind_predictor<Predictor>(module, name).def(py::init(make), py::keep_alive<1, 2>());
}

py::tuple nearest_rows(const detail::QuerySearcher& searcher, const Source& queries, Count k,
                       const SearchOptions& options) {
  return to_fields(without_gil([&] {
    detail::Run run(options);
    return searcher.search(queries, searcher.resolve_k(k), options.max_distance, run).lists;
  }));
}

/// As communities.cpp gave it.
using StoredNoiseTest =
    std::tuple<Array<Index>, Array<Index>, double, std::vector<double>, Index, bool>;

std::unique_ptr<detail::VotePredictor> vote_predictor(const Source& data, const Array<Index>& names,
                                                      const OptionalArray<double>& weights,
                                                      const std::optional<StoredNoiseTest>& stored,
                                                      const SearchOptions& common) {
  std::optional<detail::NoiseTest> test;
  if (stored) {
    const auto& [clusters, stack_weights, dimension, median_radii, k, are_squared] = *stored;
    test = {
        to_labels(clusters), to_labels(stack_weights), {dimension, median_radii}, k, are_squared};
  }
  return build<detail::VotePredictor>(data, to_labels(names), test, weighted(common, weights));
}

template <class Data>
py::tuple assign_labels(const Data& data, const Array<Index>& names, const Source& queries, Count k,
                        const SearchOptions& options) {
  const Labels labels = to_labels(names);
  Assignment found =
      without_gil([&] { return assign_with_confidence(data, labels, queries, k, options); });
  return py::make_tuple(to_int64(found.labels), to_array(std::move(found.confidence)));
}

}  // namespace

void bind_queries(py::module_& module) {
  const py::keep_alive<1, 2> keeps_data;
  py::class_<SearchIndex>(module, "Index")
      .def(py::init(&build<SearchIndex, Source, SearchOptions>), keeps_data)
      .def("knn",
           [](const SearchIndex& index, const Source& queries, Count k,
              const SearchOptions& options) {
             return nearest_rows(index.searcher(), queries, k, options);
           })
      .def("voters",
           [](const SearchIndex& index, const Source& queries, Count k,
              const SearchOptions& options) {
             return to_fields(without_gil([&] {
               detail::Run run(options);
               return index.searcher()
                   .search_for_labels(queries, index.searcher().resolve_k(k), options.max_distance,
                                      run)
                   .lists;
             }));
           })
      .def("radius_neighbors",
           [](const SearchIndex& index, const Source& queries, double max_distance,
              const SearchOptions& options) {
             return graph_from(
                 [&] { return index.radius_neighbors(queries, max_distance, options); });
           })
      .def("__len__", &SearchIndex::size)
      .def("assign", &assign_labels<SearchIndex>);
  module.def("assign", &assign_labels<Source>);
  module.attr("VOTERS") = detail::kVoters;
  module.def("knn_of_queries", [](const Source& data, const Source& queries, Count k,
                                  const SearchOptions& options) {
    const auto searcher = without_gil([&] {
      detail::Run run(options);
      return std::make_unique<detail::QuerySearcher>(data, options, k, query_count(queries), run);
    });
    return nearest_rows(*searcher, queries, k, options);
  });

  bind_predictor<JarvisPatrickPredictor>(module, "JarvisPatrickPredictor")
      .def(py::init([](const Source& data, const Array<Index>& names, Count k, Strength kt,
                       const std::string& pairs, bool rescue, const SearchOptions& common) {
             auto options = extend<JarvisPatrickOptions>(common);
             options.pairs = parse_pairs(pairs);
             options.rescue = rescue;
             return build<JarvisPatrickPredictor>(data, to_labels(names), k, to_threshold(kt),
                                                  options);
           }),
           keeps_data);
  bind_predictor<SnnDensityPredictor>(module, "SnnDensityPredictor")
      .def(py::init([](const Source& data, const Array<Index>& names, Count k, Strength eps,
                       Count min_pts, bool border_points, const SearchOptions& common) {
             auto options = extend<SnnDensityOptions>(common);
             options.border_points = border_points;
             return build<SnnDensityPredictor>(data, to_labels(names), k, to_threshold(eps),
                                               min_pts, options);
           }),
           keeps_data);
  bind_predictor<detail::VotePredictor>(module, "VotePredictor")
      .def(py::init(&vote_predictor), keeps_data)
      .def("memberships", [](const detail::VotePredictor& predictor, const Source& queries,
                             const SearchOptions& options) {
        return to_array(without_gil([&] { return predictor.memberships(queries, options); }));
      });
  bind_anchor_predictor<ButinaPredictor, ButinaClusters>(module, "ButinaPredictor");
  bind_anchor_predictor<DbscanPredictor, DbscanClusters>(module, "DbscanPredictor");
  bind_predictor<FixedDiameterPredictor>(module, "FixedDiameterPredictor")
      .def(py::init([](const Source& data, const Array<Index>& names, double diameter,
                       const SearchOptions& options) {
             return build<FixedDiameterPredictor>(data, to_labels(names), diameter, options);
           }),
           keeps_data);
}

}  // namespace nnclust::python
