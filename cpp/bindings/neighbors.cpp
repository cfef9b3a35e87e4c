// Neighbour lists.
#include <nnclust/neighbors/knn.hpp>

#include "bindings.hpp"

namespace nnclust::python {

py::tuple to_tuple(Neighbors& neighbors) {
  const auto or_none = [](auto& values, std::size_t columns) -> py::object {
    if (values.empty()) return py::none();
    return to_array(std::move(values), columns);
  };
  return py::make_tuple(or_none(neighbors.indices, neighbors.k),
                        or_none(neighbors.distances, neighbors.k), or_none(neighbors.ranks, 0),
                        or_none(neighbors.originals, 0));
}

void bind_neighbors(py::module_& module) {
  module.def("knn", [](const Source& source, Count k, const SearchOptions& options) {
    Neighbors found = without_gil([&] { return knn(source, k, options); });
    py::object distinct = py::none();
    if (found.distinct)
      distinct =
          py::make_tuple(to_tuple(*found.distinct), to_array(std::move(found.distinct_of_row)));
    return py::make_tuple(to_tuple(found), found.are_squared, distinct);
  });
  module.def("neighbors_from_arrays", [](const Array<std::int64_t>& indices,
                                         const OptionalArray<double>& distances) {
    const MatrixView<std::int64_t> lists = matrix_view("indices", indices);
    const MatrixView<double> lengths =
        distances ? matrix_view("distances", *distances, lists.rows, lists.columns)
                  : MatrixView<double>();
    Neighbors imported = without_gil([&] { return neighbors_from_arrays(lists, lengths); });
    return to_tuple(imported);
  });
}

}  // namespace nnclust::python
