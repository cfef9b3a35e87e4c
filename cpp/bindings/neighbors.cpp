// Neighbour lists.
#include <nnclust/neighbors/knn.hpp>

#include "bindings.hpp"

namespace nnclust::python {

py::tuple to_tuple(Neighbors& neighbors) {
  const auto or_none = [](Buffer<Index>& values) -> py::object {
    if (values.empty()) return py::none();
    return to_array(std::move(values));
  };
  const bool has_distances = neighbors.distances.size() == neighbors.indices.size();
  return py::make_tuple(to_array(std::move(neighbors.indices), neighbors.k),
                        has_distances
                            ? py::object(to_array(std::move(neighbors.distances), neighbors.k))
                            : py::none(),
                        or_none(neighbors.ranks), or_none(neighbors.originals));
}

py::tuple with_details(Neighbors& found) {
  py::object distinct = py::none();
  if (found.distinct)
    distinct =
        py::make_tuple(to_tuple(*found.distinct), to_array(std::move(found.distinct_of_row)));
  return py::make_tuple(to_tuple(found), found.are_squared, distinct, found.targets, found.recall);
}

void bind_neighbors(py::module_& module) {
  module.def("knn", [](const Source& source, Count k, const SearchOptions& options) {
    Neighbors found = without_gil([&] { return knn(source, k, options); });
    return with_details(found);
  });
  module.def("neighbors_from_arrays",
             [](const Array<std::int64_t>& indices, const OptionalArray<double>& distances,
                std::optional<std::size_t> targets) {
               const MatrixView<std::int64_t> lists = matrix_view("indices", indices);
               const MatrixView<double> lengths =
                   distances ? matrix_view("distances", *distances, lists.rows, lists.columns)
                             : MatrixView<double>();
               Neighbors imported = without_gil([&] {
                 return targets ? query_neighbors_from_arrays(*targets, lists, lengths)
                                : neighbors_from_arrays(lists, lengths);
               });
               return to_tuple(imported);
             });
}

}  // namespace nnclust::python
