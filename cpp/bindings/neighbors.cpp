// Neighbour graphs, to and from Python.
#include <nnclust/neighbors/knn.hpp>

#include "bindings.hpp"

namespace nnclust::python {

py::tuple to_fields(const NeighborGraph& graph) {
  const auto vector = [](const Shared<Index>& values, std::size_t size) -> py::object {
    return values == nullptr ? py::none() : to_array(values, size);
  };
  return py::make_tuple(to_array(graph.indices, graph.size, graph.k),
                        to_array(graph.distances, graph.size, graph.k),
                        vector(graph.vertex_of_row, graph.rows), vector(graph.weights, graph.size),
                        vector(graph.ranks, graph.size),
                        graph.metric ? std::optional(detail::name_of(*graph.metric)) : std::nullopt,
                        graph.duplicates == Duplicates::merge ? "merge" : "keep", graph.is_distinct,
                        graph.is_rounded, graph.targets, graph.recall);
}

NeighborGraph from_fields(py::handle fields, py::list& owners) {
  const auto indices = fields.attr("indices").cast<Array<Index>>();
  const auto distances = fields.attr("distances").cast<OptionalArray<double>>();
  owners.append(py::make_tuple(indices, distances));
  NeighborGraph graph;
  static_cast<detail::Lists&>(graph) = lists_view(indices, distances);
  const auto vector = [&](const char* name, std::size_t size) -> Shared<Index> {
    const auto values = fields.attr(name).cast<OptionalArray<Index>>();
    if (!values) return nullptr;
    const VectorView<Index> view = vector_view(name, *values, size);
    return detail::share(Buffer<Index>(view.begin(), view.end()));
  };
  graph.vertex_of_row = vector("vertex_of_row", kAnySize);
  graph.rows = graph.vertex_of_row != nullptr ? py::len(fields.attr("vertex_of_row")) : graph.size;
  graph.weights = vector("weights", graph.size);
  graph.ranks = vector("ranks", graph.size);
  if (const auto name = fields.attr("metric").cast<std::optional<std::string>>())
    graph.metric = parse_metric(*name);
  graph.duplicates = parse_duplicates(fields.attr("duplicates").cast<std::string>());
  graph.is_distinct = fields.attr("is_distinct").cast<bool>();
  graph.is_rounded = fields.attr("is_rounded").cast<bool>();
  graph.targets = fields.attr("n_targets").cast<std::size_t>();
  return graph;
}

void bind_neighbors(py::module_& module) {
  module.def("knn", [](const Source& source, Count k, const SearchOptions& options) {
    return to_fields(without_gil([&] { return neighbor_graph(source, k, options); }));
  });
  module.def("lists_by_row", [](py::handle fields, const SearchOptions& options) {
    py::list owners;
    const NeighborGraph graph = from_fields(fields, owners);
    if (graph.vertex_of_row == nullptr) detail::reject("these lists are by row already");
    const detail::Lists lists = without_gil([&] {
      detail::Run run(options);
      check_graph(graph, run);
      return lists_by_row(graph, run);
    });
    return py::make_tuple(to_array(lists.indices, lists.size, lists.k),
                          to_array(lists.distances, lists.size, lists.k));
  });
  module.def("graph_from_arrays",
             [](const Array<std::int64_t>& indices, const OptionalArray<double>& distances,
                std::optional<std::size_t> targets, const SearchOptions& options) {
               const MatrixView<std::int64_t> lists = matrix_view("indices", indices);
               const MatrixView<double> lengths =
                   distances ? matrix_view("distances", *distances, lists.rows, lists.columns)
                             : MatrixView<double>();
               return to_fields(without_gil([&] {
                 detail::Run run(options);
                 return graph_from_arrays(lists, lengths, targets, run);
               }));
             });
}

}  // namespace nnclust::python
