// The steps that nnclust.dask runs as tasks.
#include <nnclust/cluster/block_linking.hpp>
#include <nnclust/neighbors/blocks.hpp>
#include <string>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

using namespace detail;

NeighborsView lists_view(const Array<Index>& indices, const double* distances = nullptr) {
  const MatrixView<Index> view = matrix_view(indices);
  return {view.rows, view.columns, view.values, distances};
}

void bind_search_steps(py::module_& module) {
  module.def("resolve_k", [](Count k, std::size_t rows, const SearchOptions& options) {
    const Run checks_threads(options);
    check_max_distance(options.max_distance);
    return resolve_k(k, rows);
  });
  module.def("sort_rows", [](const Source& source, const SearchOptions& options) {
    Buffer<Index> order;
    Buffer<std::uint8_t> repeats;
    without_gil([&] {
      Run run(options);
      for (const Keyed& entry : sort_rows(*make_space(source, options, run), run)) {
        order.push_back(entry.item);
        repeats.push_back(entry.repeats ? 1 : 0);
      }
    });
    return py::make_tuple(to_array(std::move(order)), to_array(std::move(repeats)));
  });
  module.def("check_rows", [](const Source& source, const SearchOptions& options) {
    without_gil([&] {
      Run run(options);
      make_space(source, options, run);
    });
  });
  module.def("search_block", [](const Source& source, const Array<Index>& positions, std::size_t k,
                                std::size_t split, const std::optional<Array<double>>& reach,
                                const SearchOptions& options) {
    const Request request{k, Output::neighbors, split, reach ? reach->data() : nullptr};
    return to_tuple(without_gil([&] {
      Run run(options);
      return search_block(*make_space(source, options, run), positions.data(), request, options,
                          run);
    }));
  });
  module.def("merge_lists",
             [](Array<Index>& indices, Array<double>& distances, const Array<Index>& rows,
                const Array<Index>& offered, const Array<double>& offered_distances) {
               const NeighborsView offers = lists_view(offered, offered_distances.data());
               without_gil([&] {
                 merge_lists(indices.mutable_data(), distances.mutable_data(), rows.data(), offers);
               });
             });
}

void bind_linking_steps(py::module_& module) {
  module.def("resolve_kt",
             [](Count kt, std::size_t k, const std::string& pairs, Index min_cluster_size) {
               parse_pairs(pairs);
               require_at_least("min_cluster_size", min_cluster_size, 1);
               return threshold_for("kt", kt, k);
             });
  module.def("link_part", [](const Array<Index>& positions, const Array<Index>& indices,
                             const Array<Index>& copies, std::size_t total, Index kt,
                             const std::string& pairs, const SearchOptions& options) {
    const NeighborsView part = lists_view(indices);
    return to_array(without_gil([&] {
      Run run(options);
      return link_part(positions.data(), part, copies.data(), total, kt, parse_pairs(pairs), run);
    }));
  });
  module.def("unite", [](std::size_t total, const std::vector<Array<Index>>& links) {
    return to_array(without_gil([&] {
      Run run(RunOptions{1, {}});
      DisjointSets sets(total, run);
      for (const Array<Index>& ends : links) {
        for (const Index *end = ends.data(), *last = end + ends.size(); end != last; end += 2)
          sets.unite(end[0], end[1]);
      }
      return sets.names(run);
    }));
  });
  module.def("rescue", [](const Array<Index>& indices, std::size_t start, const Array<Index>& names,
                          const Array<Index>& sizes, Index min_cluster_size) {
    const MatrixView<Index> lists = matrix_view(indices);
    Buffer<Index> result(lists.rows);
    for (std::size_t i = 0; i < lists.rows; ++i) {
      result[i] = rescued_name(lists[i], lists.columns, names.at(start + i), names.data(),
                               sizes.data(), min_cluster_size);
    }
    return to_array(std::move(result));
  });
  module.def("relabel", [](const Array<Index>& names, Index min_cluster_size) {
    return labels_from(
        [&] { return relabel({names.data(), names.data() + names.size()}, min_cluster_size); });
  });
}

}  // namespace

void bind_blocks(py::module_& module) {
  bind_search_steps(module);
  bind_linking_steps(module);
}

}  // namespace nnclust::python
