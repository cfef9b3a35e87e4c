// The clusterings that find communities in a weighted graph.
#include <nnclust/cluster/leiden.hpp>

#include "bindings.hpp"

namespace nnclust::python {

void bind_communities(py::module_& module) {
  module.def("leiden_graph",
             [](const Array<std::int64_t>& starts, const Array<Index>& indices,
                const Array<double>& weights, double resolution, const SearchOptions& options) {
               const std::size_t size = sparse_rows(starts, indices, weights);
               const GraphView<double> graph{starts.data(), indices.data(), weights.data(), size};
               return labels_from([&] { return leiden_graph(graph, resolution, options); });
             });
}

}  // namespace nnclust::python
