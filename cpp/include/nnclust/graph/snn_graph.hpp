// The shared-neighbour graph.
#pragma once

#include <algorithm>
#include <nnclust/graph/partners.hpp>
#include <nnclust/graph/sparse_graph.hpp>
#include <nnclust/graph/weights.hpp>
#include <nnclust/neighbors/source.hpp>

namespace nnclust {
namespace detail {

/// Appends `unsorted`, whose indices are distinct, in ascending order.
inline void append_sorted(const Edges<double>& unsorted, Edges<double>& out) {
  const std::size_t count = unsorted.size();
  const std::size_t first = out.size();
  out.indices.resize(first + count);
  out.weights.resize(first + count);
  const auto put = [&](std::size_t from, std::size_t place) {
    out.indices[first + place] = unsorted.indices[from];
    out.weights[first + place] = unsorted.weights[from];
  };
  // For short rows, counting the smaller indices beats sorting: it vectorises and never branches.
  constexpr std::size_t kShortRow = 192;
  if (count <= kShortRow) {
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t smaller = 0;
      for (const Index index : unsorted.indices) smaller += index < unsorted.indices[i] ? 1 : 0;
      put(i, smaller);
    }
    return;
  }
  Buffer<Keyed> keys(2 * count);
  for (std::size_t i = 0; i < count; ++i)
    keys[i] = {static_cast<std::uint64_t>(unsorted.indices[i]), static_cast<Index>(i), 0, false};
  radix_sort(keys.data(), keys.data() + count, count);
  for (std::size_t i = 0; i < count; ++i) put(keys[count + i].item, i);
}

inline Graph<double> graph_of(const NeighborGraph& lists, const SnnGraphOptions& options,
                              Run& run) {
  if (lists.size != lists.rows && lists.duplicates == Duplicates::merge)
    reject("snn_graph has a vertex for every row, so it cannot merge duplicates; drop them first");
  const Weigher weigh(lists, options.weight, run);
  const ReverseLists reverse = reverse_lists_for(lists, options.pairs, run);
  // Rows with nothing in them share a vertex, and have no edges; the later ones come last.
  Buffer<Index> row_of = first_rows(lists);
  for (Index row = 0; row_of.size() < lists.rows; ++row) {
    if (row_of[lists.vertex(row)] != row) row_of.push_back(row);
  }

  return weigh.with_overlap_type([&](auto empty) {
    const auto make_filler = [&] {
      return [&, finder = PartnerFinder<decltype(empty)>(lists, reverse, options.pairs),
              row = Edges<double>()](Index vertex, Edges<double>& out) mutable {
        if (!lists.has_list(vertex)) return;
        row.indices.clear();
        row.weights.clear();
        finder.for_each(vertex, [&](Index other, const auto& overlap) {
          const double weight = weigh(vertex, other, overlap);
          if (weight >= options.min_weight && weight > 0) row.add(row_of[other], weight);
        });
        append_sorted(row, out);
      };
    };

    // A sample gives the size. Each entry is held twice while the graph is assembled.
    const std::size_t draws = std::min<std::size_t>(lists.size / 64, 512);
    double entries = 0;
    auto fill = make_filler();
    for (std::size_t draw = 0; draw < draws; ++draw) {
      Edges<double> edges;
      fill(static_cast<Index>(spread_sample(draw, draws, lists.size)), edges);
      entries += static_cast<double>(edges.size() * lists.size) / static_cast<double>(draws);
      run.poll();
    }
    require_memory(24 * entries, message("raise min_weight, ", kFewerPairs).c_str(),
                   "a graph of about ", static_cast<std::uint64_t>(entries), " entries");
    return build_graph<double>(
        lists.rows, row_grain(lists.k * lists.k / 8),
        [&](std::size_t vertex) { return row_of[vertex]; }, make_filler, run, "weighing pairs");
  });
}

}  // namespace detail

template <class Input>
Graph<double> snn_graph(const Input& input, std::optional<Index> k,
                        const SnnGraphOptions& options) {
  using namespace detail;
  if (std::isnan(options.min_weight)) reject("min_weight is NaN; give a number");
  Run run(options);
  return graph_of(GraphSource(input, {k}, options, run).with_copies(Output::lists), options, run);
}

}  // namespace nnclust
