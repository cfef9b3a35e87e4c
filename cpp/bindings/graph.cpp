// The shared-neighbour graph and hierarchy.
#include <nnclust/cluster/snn_hierarchy.hpp>
#include <nnclust/graph/snn_graph.hpp>
#include <string>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

/// The linkage, the copies, the links, the top weight and the guesses.
using StoredHierarchy = std::tuple<Array<double>, std::int64_t, std::int64_t, double, std::int64_t>;

HierarchyView view_of(const StoredHierarchy& stored) {
  const auto& [linkage, copies, links, top_weight, guesses] = stored;
  return HierarchyView(matrix_view("linkage", linkage), copies, links, top_weight, guesses);
}

}  // namespace

void bind_graph(py::module_& module) {
  module.def("snn_graph",
             [](const Source& source, Count k, const std::string& weight, const std::string& pairs,
                double min_weight, const SearchOptions& common) {
               auto options = extend<SnnGraphOptions>(common);
               options.weight = parse_weight(weight);
               options.pairs = parse_pairs(pairs);
               options.min_weight = min_weight;
               return graph_from([&] { return snn_graph(source, k, options); });
             });

  module.def("snn_hierarchy", [](const Source& source, Count k, const std::string& weight,
                                 const SearchOptions& common) {
    auto options = extend<SnnHierarchyOptions>(common);
    options.weight = parse_weight(weight);
    Hierarchy tree = without_gil([&] { return snn_hierarchy(source, k, options); });
    return py::make_tuple(to_array(std::move(tree.linkage), 4), tree.copies, tree.links,
                          tree.top_weight, tree.guesses);
  });
  module.def("cut_at_weight", [](const StoredHierarchy& stored, double min_weight, Index min_size) {
    const HierarchyView tree = view_of(stored);
    return labels_from([&] { return tree.cut_at_weight(min_weight, min_size); });
  });
  module.def("cut_into", [](const StoredHierarchy& stored, Index n_clusters, Index min_size) {
    const HierarchyView tree = view_of(stored);
    return labels_from([&] { return tree.cut_into(n_clusters, min_size); });
  });
}

}  // namespace nnclust::python
