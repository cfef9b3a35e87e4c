// The shared-neighbour graph, and what the clusterings take and give of graphs, as callers see
// them.
#pragma once

#include <functional>
#include <nnclust/neighbors/api.hpp>

namespace nnclust {

/// Which pairs are scored: those that list each other, those where one lists the other, or all
/// whose lists overlap.
enum class Pairs : std::uint8_t { mutual, either, overlap };

inline Pairs parse_pairs(std::string_view name) {
  return detail::look_up<Pairs>(
      "pairs", name,
      {{"mutual", Pairs::mutual}, {"either", Pairs::either}, {"overlap", Pairs::overlap}});
}

/// With c the number of common points, counting each point as its own neighbour:
enum class Weight : std::uint8_t {
  strength,  ///< c - 1
  shared,    ///< The common points other than the pair itself.
  count,     ///< c
  jaccard,   ///< c over the size of the union.
  ranked,    ///< The sum of (k + 1 - m)(k + 1 - n) over common points at positions m and n.
  min_rank,  ///< k - min(m + n) / 2, and at least 1e-6.
};

inline Weight parse_weight(std::string_view name) {
  return detail::look_up<Weight>("weight", name,
                                 {{"strength", Weight::strength},
                                  {"shared", Weight::shared},
                                  {"count", Weight::count},
                                  {"jaccard", Weight::jaccard},
                                  {"ranked", Weight::ranked},
                                  {"min_rank", Weight::min_rank}});
}

/// A square matrix of weights in compressed sparse rows. A row's columns may come in any order, and
/// repeated ones add up.
template <class T>
struct GraphView {
  const std::int64_t* starts = nullptr;  ///< size + 1 offsets into the next two.
  const Index* indices = nullptr;
  const T* weights = nullptr;
  std::size_t size = 0;
};

/// Returns each vertex's side, 0 or 1, for a light cut that leaves at least `least_share` of the
/// vertices on each. The graph is symmetric and connected, with positive weights below 2^16 for
/// each pair of rows. It is called on the calling thread only.
using Bisector =
    std::function<std::vector<std::uint8_t>(const Graph<std::int64_t>& graph, double least_share)>;

struct SupportedClusters {
  Labels labels;
  /// By label, from 0 to 1: an estimate of the cluster's best Jaccard overlap with a cluster of a
  /// random 90% of the rows.
  std::vector<double> support;
};

struct SnnGraphOptions : SearchOptions {
  Weight weight = Weight::strength;
  Pairs pairs = Pairs::mutual;
  double min_weight = 0;  ///< Inclusive. Weights of 0 are never stored.
};

/// A symmetric graph over the rows, with no diagonal and with each row's indices in order.
template <class Input>
Graph<double> snn_graph(const Input& input, std::optional<Index> k = {},
                        const SnnGraphOptions& options = {});

}  // namespace nnclust
