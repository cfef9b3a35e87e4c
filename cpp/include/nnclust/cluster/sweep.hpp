// What Jarvis-Patrick would give for many k and kt, from one search.
#pragma once

#include <algorithm>
#include <nnclust/cluster/api/by_neighbors.hpp>
#include <nnclust/cluster/linking.hpp>
#include <nnclust/cluster/thresholds/modularity.hpp>
#include <nnclust/graph/spanning_forest.hpp>
#include <nnclust/neighbors/source.hpp>
#include <vector>

namespace nnclust {
namespace detail {

/// A row for each kt from 1 to k.
inline std::vector<SweepRow> sweep_thresholds(const NeighborGraph& lists, Run& run) {
  const Buffer<Link> forest =
      spanning_forest(lists, Weigher(lists, Weight::strength, run), false, run);
  Buffer<Index> sizes = rows_per_vertex(lists);
  auto singletons = static_cast<Index>(std::count(sizes.begin(), sizes.end(), 1));
  Index largest = *std::max_element(sizes.begin(), sizes.end());

  const auto k = static_cast<Index>(lists.k);
  std::vector<SweepRow> rows(k);
  DisjointSets sets(lists.size, run);
  const SampledModularity modularity(lists, run);
  SampledModularity::Scratch scratch(lists.size);
  double score = 0;
  std::size_t merges = 0;
  for (Index kt = k; kt > 0; --kt) {
    const std::size_t before = merges;
    for (; merges < forest.size() && forest[merges].weight >= kt; ++merges) {
      const Index a = sets.find(forest[merges].a);
      const Index b = sets.find(forest[merges].b);
      singletons -= static_cast<Index>(sizes[a] == 1) + static_cast<Index>(sizes[b] == 1);
      const Index size = sizes[a] + sizes[b];
      sizes[sets.unite(a, b)] = size;
      largest = std::max(largest, size);
    }
    if (kt == k || merges > before)
      score = modularity.of([&](Index vertex) { return sets.find(vertex); }, scratch);
    rows[kt - 1] = {k,
                    kt,
                    static_cast<Index>(lists.size - merges),
                    singletons,
                    largest / static_cast<double>(lists.rows),
                    score};
    run.poll();
  }
  return rows;
}

}  // namespace detail

template <class Input>
std::vector<SweepRow> sweep(const Input& input, std::vector<Index> ks,
                            const std::vector<Index>& kts, const SearchOptions& options) {
  using namespace detail;
  std::optional<Index> longest;
  for (const Index k : ks) {
    require_at_least("k", k, 1);
    longest = std::max(k, longest.value_or(k));
  }
  for (const Index kt : kts) check_threshold("kt", kt, longest);
  Run run(options);
  NeighborGraph lists = GraphSource(input, {longest}, options, run).with_copies(Output::lists);
  if (ks.empty()) ks.push_back(static_cast<Index>(lists.k));
  for (const Index kt : kts) check_threshold("kt", kt, static_cast<Index>(lists.k));

  std::vector<SweepRow> result;
  for (const Index k : ks) {
    lists.k = k;
    const std::vector<SweepRow> rows = sweep_thresholds(lists, run);
    if (kts.empty()) result.insert(result.end(), rows.begin(), rows.end());
    for (const Index kt : kts) {
      if (kt <= k) result.push_back(rows[kt - 1]);
    }
  }
  return result;
}

}  // namespace nnclust
