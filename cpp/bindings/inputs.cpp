// Python's arrays and objects as the library's inputs.
#include <nnclust/neighbors/query_searcher.hpp>
#include <vector>

#include "bindings.hpp"

/// pybind11 knows no type for NumPy's float16.
template <>
struct pybind11::detail::npy_format_descriptor<nnclust::Float16> {
  static constexpr auto name = const_name("numpy.float16");
  static pybind11::dtype dtype() { return pybind11::dtype("e"); }
};

namespace nnclust::python {
namespace {

struct Item {
  py::handle object;
  Index rank;  ///< Equal for copies.

  bool operator<(const Item& other) const { return rank < other.rank; }
};

struct ItemDistance {
  py::handle metric;

  double operator()(const Item& a, const Item& b) const {
    return with_gil([&] {
      const double result = PyFloat_AsDouble(metric(a.object, b.object).ptr());
      if (PyErr_Occurred() != nullptr) throw py::error_already_set();
      return result;
    });
  }
};

/// With a `target`, they are queries for those items.
Source from_items(const py::list& objects, const Array<Index>& ranks, const py::function& metric,
                  const Source* target) {
  using ItemSpace = FunctionSpace<std::vector<Item>, ItemDistance>;
  struct Holder {
    std::vector<Item> items;
    std::optional<ItemSpace> space;
  };
  const auto holder = std::make_shared<Holder>();
  for (const Index rank : vector_view("ranks", ranks, objects.size()))
    holder->items.push_back({objects[holder->items.size()], rank});
  const Space& space =
      target == nullptr
          ? holder->space.emplace(holder->items, ItemDistance{metric})
          : holder->space.emplace(holder->items, dynamic_cast<const ItemSpace&>(
                                                     *std::get<detail::SpacePtr>(target->input)));
  return {std::shared_ptr<const Space>(holder, &space), py::make_tuple(objects, metric)};
}

template <class T>
void bind_dense(py::class_<Source>& source) {
  source.def_static(
      "dense", [](const py::array_t<T, 0>& rows) { return Source{matrix_view("X", rows), rows}; },
      py::arg().noconvert());
}

template <class T>
void bind_real(py::class_<Source>& source) {
  bind_dense<T>(source);
  source.def_static(
      "condensed",
      [](const Array<T>& values) {
        return Source{CondensedView<T>{values.data(), vector_view("X", values).size}, values};
      },
      py::arg().noconvert());
}

}  // namespace

std::shared_ptr<const Space> make_space(const Source& source, const MetricOptions& options,
                                        detail::Run& run, const Space* target) {
  return std::visit(
      [&](const auto& input) -> std::shared_ptr<const Space> {
        using Input = std::decay_t<decltype(input)>;
        if constexpr (std::is_same_v<Input, NeighborGraph>) {
          detail::reject(
              "this needs the distance of any pair, which Neighbors do not hold; pass the data");
        } else if constexpr (std::is_same_v<Input, std::shared_ptr<const Space>>) {
          detail::make_space(*input, options, run, target);  // checks its target
          return input;
        } else {
          return detail::make_space(input, options, run, target);
        }
      },
      source.input);
}

std::size_t query_count(const Source& source) {
  return std::visit([](const auto& input) { return detail::query_count(input); }, source.input);
}

std::optional<NeighborGraph> lists_in(const Source& source, Count k, const SearchOptions& options) {
  return std::visit([&](const auto& input) { return detail::lists_in(input, k, options); },
                    source.input);
}

std::optional<NeighborGraph> query_lists_in(const Source& source, std::size_t k,
                                            const SearchOptions& options, detail::Run& run) {
  return std::visit(
      [&](const auto& input) { return detail::query_lists_in(input, k, options, run); },
      source.input);
}

detail::Searcher searcher_over(const Source& source, const SearchOptions& options, detail::Run& run,
                               bool expects_queries) {
  return detail::searcher_of(make_space(source, options, run), options, run, expects_queries);
}

void bind_inputs(py::module_& module) {
  py::class_<Source> source(module, "Source");
  bind_real<float>(source);
  bind_real<double>(source);
  bind_dense<Float16>(source);
  bind_dense<std::int8_t>(source);
  source.def_static("bits", [](const Array<std::uint8_t>& rows) {
    const MatrixView<std::uint8_t> view = matrix_view("PackedBits.rows", rows);
    return Source{PackedBits(view.values, view.rows, view.columns), rows};
  });
  source.def_static("sparse", [](const Array<std::int64_t>& starts,
                                 const Array<std::int64_t>& indices, const Array<double>& values,
                                 std::size_t columns) {
    const std::size_t rows = sparse_rows(starts, indices, values);
    return Source{SparseView<double>{starts.data(), indices.data(), values.data(), rows, columns},
                  py::make_tuple(starts, indices, values)};
  });
  source.def_static("numbered", [](std::size_t rows) {
    return Source{detail::own_space<detail::NumberedSpace>(rows), py::none()};
  });
  source.def_static("items", &from_items);
  source.def_static("graph", [](py::handle fields) {
    py::list owners;
    return Source{from_fields(fields, owners), owners};
  });
}

}  // namespace nnclust::python
