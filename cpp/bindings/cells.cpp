// The steps of nnclust.dask's approximate search, and of clustering its lists.
#include <nnclust/distributed/cell_search.hpp>
#include <nnclust/neighbors/weighted.hpp>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

using namespace detail;

/// Calls `use(space, run)`.
template <class Use>
auto with_space(const Source& source, const SearchOptions& options, Use use) {
  return without_gil([&] {
    Run run(options);
    const SpacePtr space = make_space(source, options, run);
    return use(*space, run);
  });
}

const Coordinates& coordinates_for(const JoinCells& cells, const Space& space) {
  check_columns(space.coordinates().dimensions(), cells.encoder.dimensions());
  return space.coordinates();
}

/// Null if the search is to be exact.
std::optional<JoinGoal> goal_of(std::size_t rows, std::size_t columns, std::size_t k,
                                const SearchOptions& options) {
  check_k(static_cast<std::int64_t>(k), kMaxRows);
  const IndexPlan plan = Searcher{nullptr, nullptr, options}.plan_for(k + 1);
  const JoinGoal goal(rows, plan);
  const bool suits = plan.recall < 1 && columns <= InvertedFile::kMostDimensions &&
                     (plan.method == SearchMethod::automatic || plan.method == SearchMethod::tiles);
  return suits && goal.may_pay() ? std::optional(goal) : std::nullopt;
}

py::array centroids_of(const JoinCells& cells) {
  const Codes& codes = cells.quantiser.centroids();
  Buffer<std::int16_t> values;
  for (std::size_t cell = 0; cell < codes.size(); ++cell)
    values.insert(values.end(), codes[cell], codes[cell] + codes.dimensions());
  return to_array(std::move(values), codes.dimensions());
}

JoinCells cells_from(std::vector<double> centre, double scale, const Array<std::int16_t>& centroids,
                     double exact_cost) {
  const MatrixView<std::int16_t> view =
      matrix_view("centroids", centroids, kAnySize, centre.size());
  if (view.rows < JoinProbing::kFewestProbes) reject("there are too few centroids");
  return without_gil([&] {
    Codes codes(view.rows, view.columns);
    for (std::size_t cell = 0; cell < view.rows; ++cell)
      codes.set(cell, [&](std::size_t axis) { return view[cell][axis]; });
    Run run(RunOptions{1, {}});
    return JoinCells{{std::move(centre), scale}, {std::move(codes), run}, exact_cost};
  });
}

NearestCells nearest_from(const JoinCells& cells, const Array<std::int32_t>& keys) {
  const MatrixView<std::int32_t> view = matrix_view("keys", keys);
  NearestCells nearest(view.rows, view.columns, cells.quantiser.size());
  const auto is_cell = [&](std::int32_t key) {
    return static_cast<std::size_t>(key & nearest.cell_mask) < cells.quantiser.size();
  };
  if (view.columns != nearest.width || view.columns < JoinProbing::kFewestProbes ||
      !std::all_of(keys.data(), keys.data() + keys.size(), is_cell))
    reject("the keys are not those of these cells");
  std::copy_n(keys.data(), keys.size(), nearest.keys.begin());
  return nearest;
}

/// The threshold and the recall.
using Probing = std::pair<double, double>;

void bind_plan(py::module_& module, py::class_<JoinCells>& cells) {
  PYBIND11_NUMPY_DTYPE(RowMark, draw, identity, is_empty);
  module.def("mark_rows", [](const Source& source, const SearchOptions& options) {
    return to_array(with_space(source, options, marks_of));
  });
  module.def("join_samples", [](std::size_t rows, std::size_t columns, std::size_t k,
                                const SearchOptions& options) {
    const std::optional<JoinGoal> goal = goal_of(rows, columns, k, options);
    return goal ? std::optional(std::tuple(goal->training().sample_size(), goal->sample_size(),
                                           goal->guess_width(columns)))
                : std::nullopt;
  });
  cells.def_static("trained", [](const Source& sample, std::size_t rows, std::size_t k,
                                 const SearchOptions& options) {
    return with_space(sample, options, [&](const Space& space, Run& run) {
      const JoinGoal goal = goal_of(rows, space.coordinates().dimensions(), k, options).value();
      if (space.size() != goal.training().sample_size()) reject("the sample is not of that size");
      const Points points(space, counting(space.size()));
      return JoinCells::trained(points, Shuffle(points, run), goal, run);
    });
  });
  cells.def("probing", [](const JoinCells& own, const Source& sample,
                          const std::vector<double>& sizes, std::size_t rows, std::size_t k,
                          const SearchOptions& options) {
    const auto found = with_space(sample, options, [&](const Space& space, Run& run) {
      if (sizes.size() != own.quantiser.size() || space.size() % (k + 1) != 0)
        reject("the sizes and the sample must fit the cells and k");
      return own.probing(coordinates_for(own, space), counting(space.size()), sizes, 0,
                         goal_of(rows, own.encoder.dimensions(), k, options).value(), run);
    });
    return found ? std::optional(std::pair(found->width, Probing(found->threshold, found->recall)))
                 : std::nullopt;
  });
}

void bind_search(py::class_<JoinCells>& cells) {
  cells.def("nearest", [](const JoinCells& own, const Source& source, std::size_t width,
                          const SearchOptions& options) {
    require_at_least("width", width, JoinProbing::kFewestProbes);
    NearestCells found = with_space(source, options, [&](const Space& space, Run& run) {
      return own.nearest(coordinates_for(own, space), counting(space.size()).data(), space.size(),
                         width, run);
    });
    return to_array(std::move(found.keys), found.width);
  });
  cells.def("probed", [](const JoinCells& own, const Array<std::int32_t>& keys, double threshold) {
    NearestCells nearest = nearest_from(own, keys);
    const JoinProbing probing{nearest.width, threshold, 1};
    for (std::size_t row = 0; row < nearest.size(); ++row) {
      const std::size_t probes = probing.probes(nearest, row);
      for (std::size_t rank = 0; rank < nearest.width; ++rank)
        nearest.keys[row * nearest.width + rank] = rank < probes ? nearest.cell(row, rank) : kNone;
    }
    return to_array(std::move(nearest.keys), nearest.width);
  });
  cells.def(
      "search", [](const JoinCells& own, const Source& source, const Array<std::int32_t>& keys,
                   const Array<std::uint8_t>& is_own, Probing probing, std::size_t rows,
                   std::size_t k, const SearchOptions& options) {
        const NearestCells nearest = nearest_from(own, keys);
        const std::uint8_t* flags = vector_view("is_own", is_own, own.quantiser.size()).values;
        const Lists found = with_space(source, options, [&](const Space& space, Run& run) {
          if (space.size() != nearest.size()) reject("there must be keys for each row");
          const std::size_t columns = coordinates_for(own, space).dimensions();
          return search_cells(space, own, nearest, goal_of(rows, columns, k, options).value(),
                              {nearest.width, probing.first, probing.second}, flags,
                              max_distance_of(options), run);
        });
        return py::make_tuple(to_array(found.indices, found.size, k),
                              to_array(found.distances, found.size, k));
      });
}

/// `search(rows, k)` gives the lists of some rows among themselves, by their places in `rows`.
Source with_search(const Source& source, const py::function& search) {
  NeighborGraph graph = std::get<NeighborGraph>(source.input);
  graph.search_among = [whole = graph, search = py::handle(search)](const Buffer<Index>& rows,
                                                                    std::size_t k, Run& run) {
    NeighborGraph found = whole;
    found.ranks = found.weights = nullptr;
    with_gil([&] {
      const auto [indices, distances] =
          search(to_array(rows), k).cast<std::pair<Array<Index>, Array<double>>>();
      require_shape("the lists", indices, {rows.size(), kAnySize});
      require_indices("the lists", indices, rows.size(), kNone);
      static_cast<Lists&>(found) = lists_view(indices, distances);
      found = trimmed(found, found.k, kInfinity, run);  // a copy, as Python's arrays will go
    });
    Buffer<Index> vertex_of_row(whole.rows, kNone);
    for (std::size_t at = 0; at < rows.size(); ++at)
      vertex_of_row[rows[at]] = static_cast<Index>(at);
    found.vertex_of_row = share(std::move(vertex_of_row));
    return found;
  };
  return {std::move(graph), py::make_tuple(source.owner, search)};
}

void bind_clustering_steps(py::module_& module) {
  module.def("affinity_k", affinity_k);
  module.def("check_weights", [](const Array<double>& weights, std::size_t rows) {
    check_weights(weighted({}, weights).sample_weight, rows, true);
  });
  module.def("with_search", with_search);
  module.def("may_be_hidden_by_rounding", [](const Source& lists, const Array<Index>& vertices,
                                             const Source& rows, const SearchOptions& options) {
    const NeighborGraph& graph = std::get<NeighborGraph>(lists.input);
    require_indices("vertices", vertices, graph.size);
    const VectorView<Index> sample = vector_view("vertices", vertices);
    return with_space(rows, options, [&](const Space& space, Run& /*run*/) {
      if (space.size() != sample.size) reject("there must be a row for each vertex");
      return may_be_hidden_by_rounding(graph, {sample.begin(), sample.end()}, space);
    });
  });
}

}  // namespace

void bind_cells(py::module_& module) {
  py::class_<JoinCells> cells(module, "Cells");
  cells.def(py::init(&cells_from));
  cells.def("fields", [](const JoinCells& own) {
    return py::make_tuple(own.encoder.centre(), own.encoder.scale(), centroids_of(own),
                          own.exact_cost);
  });
  bind_plan(module, cells);
  bind_search(cells);
  bind_clustering_steps(module);
}

}  // namespace nnclust::python
