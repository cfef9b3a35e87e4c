// Turns groups of vertices into the vertices of a smaller graph.
#pragma once

#include <algorithm>
#include <nnclust/core/disjoint_sets.hpp>
#include <nnclust/core/group.hpp>
#include <nnclust/core/sort.hpp>
#include <nnclust/graph/sparse_graph.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

struct Grouping {
  Buffer<Index> of;  ///< Each vertex's group.
  std::size_t count = 0;
};

/// Numbers the groups that `heads` names, where a head names itself, in the order of the heads'
/// keys.
template <class Key>
Grouping number_groups(Buffer<Index> heads, std::size_t levels, Key key, Run& run) {
  std::vector<Index> distinct;
  for (std::size_t vertex = 0; vertex < heads.size(); ++vertex) {
    if (heads[vertex] == static_cast<Index>(vertex)) distinct.push_back(heads[vertex]);
  }
  const Buffer<Keyed> order = sort_by_keys(
      distinct.size(), levels, [&](Index i, std::size_t level) { return key(distinct[i], level); },
      run);
  Buffer<Index> numbers(heads.size());
  run.for_each(order.size(), kLightGrain,
               [&](std::size_t i) { numbers[distinct[order[i].item]] = static_cast<Index>(i); });
  run.for_each(heads.size(), kLightGrain,
               [&](std::size_t vertex) { heads[vertex] = numbers[heads[vertex]]; });
  return {std::move(heads), distinct.size()};
}

inline Grouping singletons(std::size_t count) {
  Grouping groups{Buffer<Index>(count), count};
  std::iota(groups.of.begin(), groups.of.end(), 0);
  return groups;
}

/// For names that can index a table. Groups that lie close in memory stay so.
inline Grouping number_by_appearance(Buffer<Index> names) {
  Buffer<Index> numbers(*std::max_element(names.begin(), names.end()) + 1, kNone);
  Index count = 0;
  for (Index& name : names) {
    if (numbers[name] == kNone) numbers[name] = count++;
    name = numbers[name];
  }
  return {std::move(names), static_cast<std::size_t>(count)};
}

/// The groups of `outer`, whose members are the groups of `inner`, as groups of the vertices.
inline Grouping compose(Grouping inner, const Grouping& outer) {
  for (Index& group : inner.of) group = outer.of[group];
  inner.count = outer.count;
  return inner;
}

/// The sum of the members' values, for each group.
template <class Values>
std::vector<double> sum_by_group(const Values& values, const Grouping& groups) {
  std::vector<double> sums(groups.count);
  for (std::size_t member = 0; member < groups.of.size(); ++member)
    sums[groups.of[member]] += static_cast<double>(values[member]);
  return sums;
}

enum class EdgeOrder : std::uint8_t { ascending, any };
enum class Loops : std::uint8_t { drop, keep };

/// `edges_of(vertex, add)` calls `add(other, weight)`. Weights between the same two groups are
/// summed, and those within a group are a loop.
template <class W, class EdgesOf>
Graph<W> contract(const Grouping& groups, EdgesOf edges_of, Run& run,
                  EdgeOrder edge_order = EdgeOrder::ascending, Loops loops = Loops::drop) {
  Buffer<Index> members(groups.of.size());
  const auto starts = list_by_group(
      groups.count, [&](std::size_t vertex) { return groups.of[vertex]; }, members, run);

  const auto make_filler = [&] {
    return
        [&, sums = std::vector<W>(groups.count), is_met = std::vector<std::uint8_t>(groups.count),
         met = Buffer<Index>(groups.count + 1)](Index group, Edges<W>& out) mutable {
          Index* end = met.data();
          for (std::size_t at = starts[group]; at < starts[group + 1]; ++at) {
            edges_of(members[at], [&](Index other, const W& weight) {
              const Index theirs = *end = groups.of[other];
              end += 1 - std::exchange(is_met[theirs], 1);
              sums[theirs] += weight;
            });
          }
          if (edge_order == EdgeOrder::ascending) std::sort(met.data(), end);
          for (const Index* other = met.data(); other != end; ++other) {
            const W sum = std::exchange(sums[*other], W{});
            is_met[*other] = 0;
            if (*other != group || loops == Loops::keep) out.add(*other, sum);
          }
        };
  };
  const std::size_t grain = 1 + 2048 * groups.count / members.size();
  return build_graph<W>(
      groups.count, grain, [](std::size_t group) { return group; }, make_filler, run);
}

}  // namespace nnclust::detail
