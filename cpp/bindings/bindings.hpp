// What the binding files share.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <nnclust/cluster/thresholds/threshold.hpp>
#include <nnclust/core/graph.hpp>
#include <nnclust/neighbors/knn.hpp>
#include <optional>
#include <variant>

#include "gil.hpp"
#include "views.hpp"

namespace nnclust::python {

using Count = std::optional<Index>;

/// An int, a float or None.
using Strength = std::optional<std::variant<Index, double>>;

inline Threshold to_threshold(const Strength& given) {
  return given ? std::visit([](auto value) { return Threshold(value); }, *given) : Threshold();
}

inline Strength to_strength(const Threshold& threshold) {
  return threshold.whole ? Strength(threshold.whole) : Strength(threshold.share);
}

/// Any input, with the arrays that keep it alive. The library's templates find the overloads
/// below by its type, so the searches are compiled once, in inputs.cpp.
struct Source {
  std::variant<MatrixView<float>, MatrixView<double>, MatrixView<Float16>, MatrixView<std::int8_t>,
               PackedBits, SparseView<double>, CondensedView<float>, CondensedView<double>,
               std::shared_ptr<const Space>, NeighborGraph>
      input;
  py::object owner;
};

detail::SpacePtr make_space(const Source& source, const MetricOptions& options, detail::Run& run,
                            const Space* target = nullptr);
std::size_t query_count(const Source& source);
std::optional<NeighborGraph> lists_in(const Source& source, Count k, const SearchOptions& options);
std::optional<NeighborGraph> query_lists_in(const Source& source, std::size_t k,
                                            const SearchOptions& options, detail::Run& run);
detail::Searcher searcher_over(const Source& source, const SearchOptions& options, detail::Run& run,
                               bool expects_queries = false);

/// An algorithm's options, starting from the common ones.
template <class Options>
Options extend(const SearchOptions& common) {
  Options options;
  static_cast<SearchOptions&>(options) = common;
  return options;
}

template <class Options = WeightedOptions>
Options weighted(const SearchOptions& common, const OptionalArray<double>& weights) {
  Options options(common);
  if (!weights) return options;
  const VectorView<double> given = vector_view("sample_weight", *weights);
  if (given.size == 0)
    detail::reject("sample_weight is empty; give a weight for each row, or None");
  options.sample_weight.assign(given.begin(), given.end());
  return options;
}

/// Hands a vector to NumPy without a copy, as rows of `columns` if that is not 0.
template <class Vector>
py::array to_array(Vector values, std::size_t columns = 0) {
  auto owned = std::make_unique<Vector>(std::move(values));
  const py::capsule owner(owned.get(), [](void* vector) { delete static_cast<Vector*>(vector); });
  const Vector& vector = *owned.release();
  using Result = py::array_t<typename Vector::value_type>;
  if (columns == 0) return Result(vector.size(), vector.data(), owner);
  return Result({vector.size() / columns, columns}, vector.data(), owner);
}

/// For labels and row numbers.
inline py::array to_int64(const std::vector<Index>& values) {
  return to_array(without_gil([&] { return Buffer<std::int64_t>(values.begin(), values.end()); }));
}

template <class Work>
py::array labels_from(Work work) {
  return to_int64(without_gil(work));
}

inline Labels to_labels(const Array<Index>& names) {
  const VectorView<Index> view = vector_view("labels", names);
  return {view.begin(), view.end()};
}

/// Shares the array with NumPy, as rows of `columns` if that is not 0. None if it is null.
template <class T>
py::object to_array(const Shared<T>& values, std::size_t size, std::size_t columns = 0) {
  if (values == nullptr && size > 0) return py::none();
  auto owned = std::make_unique<Shared<T>>(values);
  const py::capsule owner(owned.get(), [](void* array) { delete static_cast<Shared<T>*>(array); });
  const T* first = owned.release()->get();
  return columns == 0 ? py::array_t<T>(size, first, owner)
                      : py::array_t<T>({size, columns}, first, owner);
}

/// The fields of Python's `Graph`, in their order. `graph` owns its arrays.
py::tuple to_fields(const NeighborGraph& graph);
/// Borrows the lists of Python's `Graph`, and adds them to `owners`.
NeighborGraph from_fields(py::handle fields, py::list& owners);

/// Weights, indices and starts, as SciPy takes them, and the targets.
template <class Work>
py::tuple graph_from(Work work) {
  Graph<double> graph = without_gil(work);
  return py::make_tuple(to_array(std::move(graph.weights)), to_array(std::move(graph.indices)),
                        to_array(std::move(graph.starts)), graph.targets);
}

void bind_inputs(py::module_& module);
void bind_rdkit(py::module_& module);
void bind_neighbors(py::module_& module);
void bind_queries(py::module_& module);
void bind_graph(py::module_& module);
void bind_cluster(py::module_& module);
void bind_radius(py::module_& module);
void bind_chameleon(py::module_& module);
void bind_communities(py::module_& module);
void bind_explain(py::module_& module);
void bind_blocks(py::module_& module);
void bind_cells(py::module_& module);

}  // namespace nnclust::python
