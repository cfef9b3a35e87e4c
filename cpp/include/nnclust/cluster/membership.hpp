// How firmly each row belongs to its cluster.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/group.hpp>
#include <nnclust/graph/affinity.hpp>
#include <nnclust/graph/density.hpp>
#include <nnclust/neighbors/distinct.hpp>
#include <vector>

namespace nnclust {
namespace detail {

/// The share of a row's neighbours that are in its cluster, nearer ones counting more, times its
/// density over the median density of the cluster, if that is below 1.
inline std::vector<double> membership_of(const Lists& lists, const Labels& labels, Run& run) {
  constexpr std::size_t kNearest = 10;
  // With more, a radius that is a few percent longer would count as many times less dense.
  constexpr double kMostDimensions = 10;
  const double dimension = std::clamp(local_dimension(lists), 1.0, kMostDimensions);
  const Buffer<double> radii = radii_of(lists, kNearest, rows_per_vertex(lists), dimension, run);

  // Copies that were given different labels stand, as neighbours, for the highest.
  Buffer<Index> label_of(lists.size, kNone);
  for (std::size_t row = 0; row < lists.rows; ++row)
    label_of[lists.vertex(row)] = std::max(label_of[lists.vertex(row)], labels[row]);
  const std::size_t clusters = *std::max_element(labels.begin(), labels.end()) + 1;
  Buffer<double> sorted(lists.rows), medians(clusters);
  const auto starts = group_items(
      lists.rows, clusters + 1, [&](std::size_t row) { return labels[row] + 1; },
      [&](std::size_t row, std::size_t place) { sorted[place] = radii[lists.vertex(row)]; }, run);
  run.for_each(clusters, 1 + clusters / 64, [&](std::size_t cluster) {
    double* const first = sorted.data() + starts[cluster + 1];
    double* const last = sorted.data() + starts[cluster + 2];
    if (first == last) return;
    std::nth_element(first, first + (last - first) / 2, last);
    medians[cluster] = first[(last - first) / 2];
  });

  std::vector<double> by_position(lists.k);
  for (std::size_t at = 0; at < lists.k; ++at) by_position[at] = 1 / static_cast<double>(at + 1);
  const auto measure = [&](Index vertex, Index label) {
    double inside = 0, all = 0;
    for (std::size_t at = 0, count = lists.count(vertex); at < count; ++at) {
      inside += label_of[lists[vertex][at]] == label ? by_position[at] : 0;
      all += by_position[at];
    }
    if (label == kNone || inside == 0) return 0.0;
    return inside / all *
           (radii[vertex] > medians[label] ? std::pow(medians[label] / radii[vertex], dimension)
                                           : 1);
  };
  Buffer<double> of_vertex(lists.size);
  run.for_each(lists.size, row_grain(2 * lists.k), [&](std::size_t vertex) {
    of_vertex[vertex] = measure(static_cast<Index>(vertex), label_of[vertex]);
  });
  std::vector<double> result(lists.rows);
  run.for_each(lists.rows, kLightGrain, [&](std::size_t row) {
    const Index vertex = lists.vertex(row);
    result[row] =
        labels[row] == label_of[vertex] ? of_vertex[vertex] : measure(vertex, labels[row]);
  });
  return result;
}

}  // namespace detail

/// From 0 to 1 for each row: high deep inside its cluster, low on a border or far from everything,
/// and 0 for noise, which is any negative label.
template <class Input>
std::vector<double> membership(const Input& input, Labels labels,
                               const SearchOptions& options = {}) {
  using namespace detail;
  Run run(options);
  Searcher searcher = searcher_for(input, options, run);
  const Lists lists = distinct_lists(input, searcher, ListLength(affinity_k), options, run);
  check_label_count(labels, lists.rows);
  shrink_names(labels);
  for (Index& label : labels) label = std::max(label, kNone);
  return membership_of(lists, labels, run);
}

}  // namespace nnclust
