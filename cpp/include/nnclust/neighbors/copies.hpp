// Between the two views of copies: as the weight of one vertex, and as entries that fill lists.
#pragma once

#include <algorithm>
#include <nnclust/core/disjoint_sets.hpp>
#include <nnclust/neighbors/list_collector.hpp>

namespace nnclust::detail {

/// The textbook methods count copies one by one. This gives each a vertex, and needs no lists yet.
class SpelledCopies {
 public:
  explicit SpelledCopies(const NeighborGraph& distinct)
      : graph(distinct), starts_(distinct.size + 1, 0) {
    const bool keeps = distinct.duplicates == Duplicates::keep;
    Buffer<Index> rank_starts(distinct.size + 1, 0);
    for (Index vertex = 0; vertex < static_cast<Index>(distinct.size); ++vertex) {
      const Index copies = keeps ? std::max(distinct.weight(vertex), 1) : 1;
      starts_[vertex + 1] = starts_[vertex] + copies;
      rank_starts[distinct.rank(vertex) + 1] = copies;
    }
    std::partial_sum(rank_starts.begin(), rank_starts.end(), rank_starts.begin());
    Buffer<Index> copy_of_row(distinct.rows), ranks(starts_.back()), seen(distinct.size, 0);
    for (std::size_t row = 0; row < distinct.rows; ++row) {
      const Index vertex = distinct.vertex(row);
      const Index nth = std::min(seen[vertex]++, starts_[vertex + 1] - starts_[vertex] - 1);
      copy_of_row[row] = starts_[vertex] + nth;
      ranks[copy_of_row[row]] = rank_starts[distinct.rank(vertex)] + nth;
    }
    graph.size = ranks.size();
    graph.vertex_of_row = share(std::move(copy_of_row));
    graph.ranks = share(std::move(ranks));
    graph.weights = nullptr;
    graph.is_distinct = false;
  }

  const Index* starts() const { return starts_.data(); }

  NeighborGraph graph;

 private:
  Buffer<Index> starts_;
};

inline bool has_copies_to_spell(const NeighborGraph& graph) {
  return graph.size < graph.rows && graph.duplicates == Duplicates::keep;
}

/// Hands over each list as a search would: with the vertex among those at distance 0.
inline void replay(const NeighborGraph& graph, Collector& collector, Run& run) {
  using Room = std::pair<Buffer<Index>, Buffer<double>>;
  const auto hand_over = [&](std::size_t at, Room& room) {
    const auto vertex = static_cast<Index>(at);
    const std::size_t count = graph.count(vertex);
    Index* points = room.first.data();
    std::copy_n(graph[vertex], count, points + 1);
    std::copy_n(graph.distances_of(vertex), count, room.second.data() + 1);
    points[0] = vertex;
    for (std::size_t i = 0, zeros = graph.copies(vertex);
         i < zeros && graph.rank(points[i + 1]) < graph.rank(vertex); ++i)
      std::swap(points[i], points[i + 1]);
    collector.collect({vertex, kNone}, points, room.second.data(), count + 1);
  };
  run.for_each_with(
      graph.size, row_grain(2 * graph.k),
      [&] { return Room(Buffer<Index>(graph.k + 1), Buffer<double>(graph.k + 1, 0)); }, hand_over);
}

/// The graph with a vertex for each copy, unless duplicates are merged.
inline NeighborGraph with_copies_spelled(const NeighborGraph& graph, Output output, Run& run) {
  if (!has_copies_to_spell(graph)) return graph;
  const SpelledCopies copies(graph);
  ListCollector lists(copies.graph.size, graph.k, output, {copies.starts()},
                      ListCollector::Owners::copies);
  replay(graph, lists, run);
  return lists.into(copies.graph);
}

/// A list for each row, which names rows.
inline NeighborGraph lists_by_row(const NeighborGraph& graph, Run& run) {
  if (graph.vertex_of_row == nullptr) return graph;
  const SpelledCopies copies(graph);
  const Buffer<Index> rows = first_rows(copies.graph);
  ListCollector lists(graph.rows, graph.k, Output::lists_with_distances,
                      {copies.starts(), rows.data()}, ListCollector::Owners::copies);
  replay(graph, lists, run);
  Buffer<Index> ranks(graph.rows);
  run.for_each(graph.rows, kLightGrain, [&](std::size_t row) {
    const Index copy = copies.graph.vertex(row);
    ranks[row] = copies.graph.rank(copy);
    if (rows[copy] != static_cast<Index>(row)) lists.repeat_list(rows[copy], row);
  });
  NeighborGraph spelled = lists.into(copies.graph);
  spelled.vertex_of_row = nullptr;
  spelled.ranks = share(std::move(ranks));
  return spelled;
}

/// Vertices that are to become one, each group under its first in tie order.
struct CopyGroups {
  Buffer<Index> first_of;
  std::size_t count = 0;

  bool is_first(Index vertex) const { return first_of[vertex] == vertex; }
};

/// Groups the vertices that list each other within `tolerance`.
inline CopyGroups group_copies(const Lists& lists, double tolerance, Run& run) {
  DisjointSets sets(lists.size, run);
  run.for_each(lists.distances != nullptr ? lists.size : 0, kLightGrain, [&](std::size_t vertex) {
    for (std::size_t at = 0; at < lists.k && lists.distance(vertex, at) <= tolerance; ++at) {
      if (lists[vertex][at] != kNone) sets.unite(static_cast<Index>(vertex), lists[vertex][at]);
    }
  });
  CopyGroups groups{sets.names(run)};
  Buffer<Index> firsts = groups.first_of;
  for (Index vertex = 0; vertex < static_cast<Index>(lists.size); ++vertex) {
    Index& first = firsts[groups.first_of[vertex]];
    if (lists.rank(vertex) < lists.rank(first)) first = vertex;
    groups.count += groups.is_first(vertex) ? 1 : 0;
  }
  for (Index& name : groups.first_of) name = firsts[name];
  return groups;
}

/// Gives `merged` the rows and the weights of `graph`, whose vertex v became `merged_vertex(v)`.
inline void carry_rows_over(const NeighborGraph& graph, FunctionRef<Index(Index)> merged_vertex,
                            NeighborGraph& merged) {
  Buffer<Index> vertex_of_row(graph.rows), weights(merged.size, 0);
  for (std::size_t row = 0; row < graph.rows; ++row)
    vertex_of_row[row] = graph.vertex(row) == kNone ? kNone : merged_vertex(graph.vertex(row));
  for (Index vertex = 0; vertex < static_cast<Index>(graph.size); ++vertex)
    weights[merged_vertex(vertex)] += graph.weight(vertex);
  merged.vertex_of_row = share(std::move(vertex_of_row));
  merged.weights = share(std::move(weights));
}

struct MergedCopies {
  NeighborGraph graph;
  std::size_t short_lists;  ///< Those that copies kept from reaching k other vertices.
  double missing_share;     ///< Of all the entries.
};

/// A vertex for each group, with up to k neighbours from the list of its first.
inline MergedCopies merge_copies(const NeighborGraph& graph, const CopyGroups& groups,
                                 std::size_t k, Run& run) {
  Buffer<Index> numbers(graph.size), kept;
  for (Index vertex = 0; vertex < static_cast<Index>(graph.size); ++vertex) {
    numbers[vertex] = static_cast<Index>(kept.size());
    if (groups.is_first(vertex)) kept.push_back(vertex);
  }
  Buffer<Index> indices(kept.size() * k), ranks(kept.size());
  Buffer<double> distances(kept.size() * k);
  std::atomic<std::size_t> short_lists{0}, missing{0};
  const std::size_t full = std::min(k, kept.size() - 1);
  run.for_each(kept.size(), row_grain(4 * k), [&](std::size_t number) {
    const Index first = kept[number];
    const std::size_t count = graph.count(first);
    Index* const list = &indices[number * k];
    std::size_t size = 0;
    for (std::size_t at = 0; at < count && size < k; ++at) {
      const Index other = groups.first_of[graph[first][at]];
      if (other == first || std::count(list, list + size, numbers[other]) != 0) continue;
      distances[number * k + size] = graph.distance(first, at);
      list[size++] = numbers[other];
    }
    std::fill(list + size, list + k, kNone);
    std::fill_n(distances.data() + number * k + size, k - size, kInfinity);
    ranks[number] = graph.rank(first);
    if (count < graph.k || size >= full) return;
    ++short_lists;
    missing += full - size;
  });
  NeighborGraph merged = graph;
  merged.set_lists(kept.size(), k, share(std::move(indices)), share(std::move(distances)));
  merged.ranks = share(std::move(ranks));
  merged.is_distinct = true;
  carry_rows_over(graph, [&](Index vertex) { return numbers[groups.first_of[vertex]]; }, merged);
  return {std::move(merged), short_lists,
          static_cast<double>(missing) / static_cast<double>(kept.size() * k)};
}

}  // namespace nnclust::detail
