// Single steps, which Python puts together: mostly as the tasks of nnclust.dask.
#include <nnclust/distributed/block_linking.hpp>
#include <nnclust/distributed/block_search.hpp>
#include <nnclust/neighbors/query_searcher.hpp>
#include <string>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

using namespace detail;

void bind_search_steps(py::module_& module) {
  module.def("resolve_k",
             [](Count k, std::size_t rows) { return ListLength{k}.resolve(rows, rows); });
  module.def("resolve_query_k", resolve_query_k);
  module.def("resolve_max_distance", [](const SearchOptions& options) {
    const Run checks_threads(options);
    return max_distance_of(options);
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
    return without_gil([&] {
      Run run(options);
      return make_space(source, options, run)->size();
    });
  });
  module.def("search_block", [](const Source& source, const Array<Index>& positions, std::size_t k,
                                std::size_t split, const OptionalArray<double>& reach,
                                const SearchOptions& options) {
    const std::size_t rows = vector_view("positions", positions).size;
    const double* reaches = reach ? vector_view("reach", *reach, rows).values : nullptr;
    const Lists found = without_gil([&] {
      Run run(options);
      const Searcher searcher = searcher_over(source, options, run);
      if (searcher.space->size() != rows || split >= rows || k == 0 || k > kMaxRows)
        reject("the positions, the split and k must fit the block");
      return search_block(searcher, positions.data(), k, split, reaches, run);
    });
    return py::make_tuple(to_array(found.indices, rows, k), to_array(found.distances, rows, k));
  });
  module.def("merge_lists",
             [](Array<Index>& indices, Array<double>& distances, const Array<Index>& rows,
                const Array<Index>& offered, const Array<double>& offered_distances) {
               const Lists own = lists_view(indices, distances);
               require_shape("the offers", offered, {vector_view("rows", rows).size, own.k});
               require_indices("rows", rows, own.size);
               const Lists offers = lists_view(offered, offered_distances);
               without_gil([&] {
                 merge_lists(indices.mutable_data(), distances.mutable_data(), rows.data(), offers);
               });
             });
}

void bind_linking_steps(py::module_& module) {
  module.def("check_linking",
             [](Strength kt, Index k, const std::string& pairs, Index min_cluster_size) {
               parse_pairs(pairs);
               require_at_least("min_cluster_size", min_cluster_size, 1);
               check_threshold("kt", to_threshold(kt), k);
             });
  module.def("link_part", [](const Array<Index>& positions, const Array<Index>& indices,
                             const Array<Index>& copies, std::size_t total, Strength kt,
                             const std::string& pairs, const SearchOptions& options) {
    const Lists part = lists_view(indices);
    require_shape("positions", positions, {part.size});
    require_shape("copies", copies, {part.size});
    require_indices("positions", positions, total);
    require_indices("indices", indices, total, kNone);
    return to_array(without_gil([&] {
      Run run(options);
      return link_part(positions.data(), part, copies.data(), total, to_threshold(kt),
                       parse_pairs(pairs), run);
    }));
  });
  module.def("unite", [](std::size_t total, const std::vector<Array<Index>>& links) {
    for (const Array<Index>& ends : links) {
      if (ends.size() % 2 != 0) reject("every link must have two ends");
      require_indices("links", ends, total);
    }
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
    const MatrixView<Index> lists = matrix_view("indices", indices);
    const std::size_t total = vector_view("names", names).size;
    require_indices("indices", indices, total, kNone);
    require_indices("names", names, vector_view("sizes", sizes).size);
    Buffer<Index> result(lists.rows);
    for (std::size_t i = 0; i < lists.rows; ++i) {
      result[i] = rescued_name(lists[i], lists.columns, names.at(start + i), names.data(),
                               sizes.data(), min_cluster_size);
    }
    return to_array(std::move(result));
  });
  module.def("relabel", [](const Array<Index>& names, Index min_cluster_size) {
    const VectorView<Index> view = vector_view("names", names);
    return labels_from([&] { return relabel({view.begin(), view.end()}, min_cluster_size); });
  });
}

}  // namespace

void bind_blocks(py::module_& module) {
  bind_search_steps(module);
  bind_linking_steps(module);
}

}  // namespace nnclust::python
