// Chameleon, with a bisector in Python.
#include <nnclust/cluster/chameleon.hpp>
#include <vector>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

/// The arrays that `bisect` receives are views, valid only during the call.
Bisector to_bisector(py::handle bisect) {
  return [bisect](const Graph<std::int64_t>& graph, double least_share) {
    return with_gil([&] {
      const auto view = [](const auto& values) {
        return py::array(values.size(), values.data(), py::none());
      };
      const auto sides =
          bisect(view(graph.starts), view(graph.indices), view(graph.weights), least_share)
              .cast<Array<std::uint8_t>>();
      return std::vector<std::uint8_t>(sides.data(), sides.data() + sides.size());
    });
  };
}

}  // namespace

void bind_chameleon(py::module_& module) {
  module.def("chameleon", [](const Source& source, Index n_clusters, Count k, double min_size,
                             double alpha, double absorb, const py::function& bisect,
                             const SearchOptions& common) {
    const ChameleonOptions options{common, k, min_size, alpha, absorb};
    return labels_from([&] { return chameleon(source, n_clusters, to_bisector(bisect), options); });
  });
}

}  // namespace nnclust::python
