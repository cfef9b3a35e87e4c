// What shows and describes clusters.
#include <nnclust/cluster/auto_cluster.hpp>
#include <nnclust/cluster/markers.hpp>
#include <nnclust/layout/layout.hpp>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

py::array to_coordinates(const std::vector<Point>& points) {
  Buffer<float> coordinates;
  for (const Point point : points) coordinates.insert(coordinates.end(), {point.x, point.y});
  return to_array(std::move(coordinates), 2);
}

/// All that a report needs of the data, from one search.
struct Survey {
  std::vector<Point> points;
  std::vector<double> memberships, support;
  ClusterLevels tree;

  Survey(const Source& source, const Labels& labels, bool wants_map, bool wants_levels,
         const SearchOptions& common) {
    using namespace detail;
    const AutoClusterOptions options(common);
    Run run(options);
    const NeighborGraph graph = weighted_graph_of(source, {}, options, run);
    check_label_count(labels, graph.rows);
    memberships = memberships_in(graph, labels, {}, run).of_rows;
    Grouping clusters{first_rows(graph), static_cast<std::size_t>(
                                             *std::max_element(labels.begin(), labels.end()) + 2)};
    for (Index& row : clusters.of) row = labels[row] + 1;
    support = support_of(AffinityGraph::of(graph, run), clusters,
                         local_dimension(spreads_of(graph, run)), run);
    support.erase(support.begin());  // of the noise
    if (wants_map)
      points = layout_of(
          trimmed(graph, std::min<std::size_t>(graph.k, layout_k(graph.size)), kInfinity, run),
          run);
    if (!wants_levels) return;
    AutoClustering clustering(graph, {}, true, options, run);
    clustering.with_support(clustering.labels());
    clustering.add_levels(tree);
  }
};

template <class ForEachCell>
py::array markers_from(const Array<Index>& names, std::size_t rows, std::size_t columns,
                       std::size_t clusters, std::size_t most, const SearchOptions& options,
                       ForEachCell for_each_cell) {
  require_shape("labels", names, {rows});
  require_indices("labels", names, clusters, kNone);
  const Labels labels = to_labels(names);
  return to_array(without_gil([&] {
    detail::Run run(options);
    return detail::MarkerFinder(labels, columns, for_each_cell, run).strongest(clusters, most);
  }));
}

template <class T>
void bind_markers(py::module_& module) {
  module.def("dense_markers",
             [](const Array<T>& cells, const Array<Index>& labels, std::size_t clusters,
                std::size_t most, const SearchOptions& options) {
               const MatrixView<T> matrix = matrix_view("the table", cells);
               return markers_from(labels, matrix.rows, matrix.columns, clusters, most, options,
                                   [=](std::size_t row, auto visit) {
                                     for (std::size_t column = 0; column < matrix.columns; ++column)
                                       visit(column, matrix[row][column]);
                                   });
             });
  module.def(
      "sparse_markers", [](const Array<std::int64_t>& starts, const Array<Index>& indices,
                           const Array<T>& values, std::size_t columns, const Array<Index>& labels,
                           std::size_t clusters, std::size_t most, const SearchOptions& options) {
        const std::size_t rows = sparse_rows(starts, indices, values);
        const auto for_each_cell = [start = starts.data(), index = indices.data(),
                                    value = values.data(), columns](std::size_t row, auto visit) {
          for (auto at = start[row]; at < start[row + 1]; ++at) {
            if (static_cast<std::size_t>(index[at]) >= columns)
              detail::reject_row(row, "has a column out of range");
            visit(index[at], value[at]);
          }
        };
        return markers_from(labels, rows, columns, clusters, most, options, for_each_cell);
      });
}

}  // namespace

void bind_explain(py::module_& module) {
  using detail::Marker;
  PYBIND11_NUMPY_DTYPE(Marker, cluster, column, effect, errors, mean, mean_elsewhere, share,
                       share_elsewhere);
  bind_markers<float>(module);
  bind_markers<double>(module);
  module.def("layout", [](const Source& source, const SearchOptions& options) {
    return to_coordinates(without_gil([&] { return layout(source, options); }));
  });
  module.def("survey", [](const Source& source, const Array<Index>& names, bool wants_map,
                          bool wants_levels, const SearchOptions& options) {
    const Labels labels = to_labels(names);
    require_indices("labels", names, labels.size(), kNone);
    Survey found =
        without_gil([&] { return Survey(source, labels, wants_map, wants_levels, options); });
    py::list levels;
    for (const Labels& level : found.tree.levels) levels.append(to_int64(level));
    return py::make_tuple(to_coordinates(found.points), to_array(std::move(found.memberships)),
                          to_array(std::move(found.support)), levels);
  });
}

}  // namespace nnclust::python
