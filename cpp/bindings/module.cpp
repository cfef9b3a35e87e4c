// The extension module, and the options that every call takes.
#include <nnclust/core/simd/paths.hpp>
#include <string>

#include "bindings.hpp"

namespace nnclust::python {
namespace {

/// Python handles Ctrl-C only when asked, so every call has a callback, even with no progress bar.
Progress poll_python(py::handle report) {
  return [report](const char* stage, double done) {
    return with_gil([&] {
      if (!report.is_none()) report(stage, done);
      return true;
    });
  };
}

SearchOptions make_options(const std::string& metric, double p, double max_distance,
                           const std::string& duplicates, const std::string& method, int n_jobs,
                           py::handle report, std::optional<double> recall) {
  SearchOptions options;
  options.metric = parse_metric(metric);
  options.p = p;
  options.max_distance = max_distance;
  options.duplicates = parse_duplicates(duplicates);
  options.method = parse_search_method(method);
  options.recall = recall.value_or(kAutomaticRecall);
  options.n_jobs = n_jobs;
  options.progress = poll_python(report);
  options.warn = [](const std::string& text) {
    with_gil([&] { py::module_::import("nnclust._errors").attr("warn")(text); });
  };
  return options;
}

void raise_input_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const InputError& error) {
    const auto& [row, column, option, remedy] = error.cause;
    const py::object kind = py::module_::import("nnclust._errors").attr("InputError");
    py::set_error(kind, kind(error.reason(), row, column, option, remedy));
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(raise_input_error);
  py::class_<SearchOptions>(module, "Options")
      .def(py::init(&make_options), py::arg("metric"), py::kw_only(), py::arg("p") = 2.0,
           py::arg("max_distance") = kInfinity, py::arg("duplicates") = "keep",
           py::arg("method") = "auto", py::arg("n_jobs") = 1, py::arg("report") = py::none(),
           py::arg("recall") = 1.0, py::keep_alive<1, 8>());
  module.def("metric_name",
             [](const std::string& name) { return detail::name_of(parse_metric(name)); });
  module.def("allowed_cores", detail::allowed_cores);
  module.def("is_squared",
             [](const std::string& name) { return detail::is_squared(parse_metric(name)); });
  module.def("simd_path_count", [] { return simd_paths().size(); });
  module.def("limit_simd",
             [](const std::string& name) { limit_simd(detail::parse_simd_path(name)); });
  bind_inputs(module);
  bind_rdkit(module);
  bind_neighbors(module);
  bind_queries(module);
  bind_graph(module);
  bind_cluster(module);
  bind_radius(module);
  bind_chameleon(module);
  bind_communities(module);
  bind_explain(module);
  bind_blocks(module);
  bind_cells(module);
}

}  // namespace nnclust::python
