// How firmly each row belongs to its cluster.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/cluster/api/communities.hpp>
#include <nnclust/core/group.hpp>
#include <nnclust/graph/density.hpp>
#include <nnclust/neighbors/weighted.hpp>
#include <vector>

namespace nnclust {
namespace detail {

/// What the membership of a row, fitted or new, is measured against.
struct ClusterDensities {
  double dimension = 1;
  std::vector<double> median_radii;  ///< By label.
};

/// The share of a vertex's nearest rows that are in a cluster, nearer ones counting more, times its
/// density over the cluster's median, if that is below 1.
class Membership {
 public:
  static constexpr std::size_t kNearest = 10;  ///< These give the density.

  /// `labels` and `weights` are those of the vertices that the lists name; `weights` may be null.
  Membership(const NeighborGraph& lists, const Index* labels, const Index* weights,
             const ClusterDensities& densities)
      : lists_(lists),
        labels_(labels),
        weights_(weights),
        densities_(densities),
        harmonic_sums_(1, 0) {
    // Few distinct rows make short lists, which their copies may still fill.
    const std::size_t positions =
        weights != nullptr ? std::max<std::size_t>(lists.k, affinity_k(kMaxRows)) : lists.k;
    for (std::size_t position = 1; position <= positions; ++position)
      harmonic_sums_.push_back(harmonic_sums_.back() + 1 / static_cast<double>(position));
  }

  double of(std::size_t vertex, Index label, double radius) const {
    const std::size_t most = harmonic_sums_.size() - 1;
    std::size_t position = std::min<std::size_t>(std::max(lists_.weight(vertex), 1) - 1, most);
    double inside = harmonic_sums_[position];
    for (std::size_t at = 0, count = lists_.count(vertex); at < count; ++at) {
      const Index other = lists_[vertex][at];
      const std::size_t end =
          std::min(position + (weights_ != nullptr ? weights_[other] : 1), most);
      inside += labels_[other] == label ? harmonic_sums_[end] - harmonic_sums_[position] : 0;
      position = end;
    }
    if (label == kNone || inside == 0) return 0;
    const double usual = densities_.median_radii[label];
    return std::min(inside / harmonic_sums_[position], 1.0) *
           (radius > usual ? std::pow(usual / radius, densities_.dimension) : 1);
  }

 private:
  const NeighborGraph& lists_;
  const Index *labels_, *weights_;
  const ClusterDensities& densities_;
  std::vector<double> harmonic_sums_;  ///< The row at position p, from 1, counts 1 / p.
};

/// Of radii and their weights.
inline double weighted_median(std::pair<double, double>* first, std::pair<double, double>* last) {
  auto* median = first + (last - first) / 2;
  if (std::all_of(first, last, [](const auto& entry) { return entry.second == 1; })) {
    std::nth_element(first, median, last);
    return median->first;
  }
  std::sort(first, last);
  double half = 0;
  for (const auto* entry = first; entry != last; ++entry) half += entry->second / 2;
  for (median = first; (half -= median->second) >= 0;) ++median;
  return median->first;
}

struct Memberships {
  std::vector<double> of_rows;
  ClusterDensities densities;
};

/// `sample_weight` is empty, or is what the graph's weights were made of.
inline Memberships memberships_in(const NeighborGraph& graph, const Labels& labels,
                                  const std::vector<double>& sample_weight, Run& run) {
  // With more, a radius that is a few percent longer would count as many times less dense.
  constexpr double kMostDimensions = 10;
  const std::size_t clusters = *std::max_element(labels.begin(), labels.end()) + 1;
  Memberships result{std::vector<double>(graph.rows),
                     {std::clamp(local_dimension(spreads_of(graph, run)), 1.0, kMostDimensions),
                      std::vector<double>(clusters)}};
  const Buffer<double> radii =
      radii_of(graph, Membership::kNearest, result.densities.dimension, run);

  // Copies that were given different labels stand, as neighbours, for the highest.
  Buffer<Index> label_of(graph.size, kNone);
  for (std::size_t row = 0; row < graph.rows; ++row) {
    if (labels[row] != kNone)
      label_of[graph.vertex(row)] = std::max(label_of[graph.vertex(row)], labels[row]);
  }
  Buffer<std::pair<double, double>> members(graph.rows);
  const auto enter = [&](std::size_t row, std::size_t place) {
    if (labels[row] != kNone)
      members[place] = {radii[graph.vertex(row)], sample_weight.empty() ? 1 : sample_weight[row]};
  };
  const auto starts = group_items(
      graph.rows, clusters + 1, [&](std::size_t row) { return labels[row] + 1; }, enter, run);
  run.for_each(clusters, 1 + clusters / 64, [&](std::size_t cluster) {
    if (starts[cluster + 1] == starts[cluster + 2]) return;
    result.densities.median_radii[cluster] =
        weighted_median(members.data() + starts[cluster + 1], members.data() + starts[cluster + 2]);
  });

  const Membership membership(graph, label_of.data(), graph.weights.get(), result.densities);
  Buffer<double> of_vertex(graph.size);
  run.for_each(graph.size, row_grain(2 * graph.k), [&](std::size_t vertex) {
    of_vertex[vertex] = membership.of(vertex, label_of[vertex], radii[vertex]);
  });
  run.for_each(graph.rows, kLightGrain, [&](std::size_t row) {
    const Index vertex = graph.vertex(row);
    if (labels[row] == kNone) return;
    result.of_rows[row] = labels[row] == label_of[vertex]
                              ? of_vertex[vertex]
                              : membership.of(vertex, labels[row], radii[vertex]);
  });
  return result;
}

}  // namespace detail

template <class Input>
std::vector<double> membership(const Input& input, Labels labels, const SearchOptions& options) {
  using namespace detail;
  Run run(options);
  const NeighborGraph graph = weighted_graph_of(input, {}, approximate_by_default(options), run);
  check_label_count(labels, graph.rows);
  shrink_names(labels);
  for (Index& label : labels) label = std::max(label, kNone);
  return memberships_in(graph, labels, {}, run).of_rows;
}

}  // namespace nnclust
