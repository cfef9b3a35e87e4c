// Labels for new rows, by a vote of the nearest labelled ones.
#pragma once

#include <algorithm>
#include <nnclust/cluster/api/new_rows.hpp>
#include <nnclust/core/labels.hpp>
#include <nnclust/neighbors/search_index.hpp>
#include <vector>

namespace nnclust {
namespace detail {

/// Enough to outvote a stray label, and few enough for a small cluster to hold its own.
inline constexpr Index kVoters = 10;

using Tally = std::vector<std::pair<Index, double>>;

/// A vote weighs 1 / distance, so rows at distance 0 decide alone. The nearer label wins a tie. Of
/// the `votes`, a row casts as many as its weight; `weights` may be null.
inline Index elected(const Lists& lists, std::size_t query, const Labels& labels,
                     const Index* weights, Index votes, Tally& tally) {
  tally.clear();
  const double nearest = lists.distance(query, 0);
  for (std::size_t at = 0, count = lists.count(query); at < count && votes > 0; ++at) {
    const Index row = lists[query][at];
    auto own = std::find_if(tally.begin(), tally.end(),
                            [&](const auto& entry) { return entry.first == labels[row]; });
    if (own == tally.end()) own = tally.insert(own, {labels[row], 0});
    const double distance = lists.distance(query, at);
    for (Index left = weights != nullptr ? weights[row] : 1; left > 0 && votes > 0; --left, --votes)
      own->second += distance == nearest ? 1 : nearest / distance;
  }
  const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return tally.empty() ? kNone : std::max_element(tally.begin(), tally.end(), fewer)->first;
}

/// `label_of(query, tally)` for each list.
template <class LabelOf>
Labels label_each(const Lists& lists, Run& run, LabelOf label_of) {
  Labels result(lists.size);
  run.for_each_with(
      lists.size, row_grain(4 * lists.k), [] { return Tally(); },
      [&](std::size_t query, Tally& tally) { result[query] = label_of(query, tally); });
  return result;
}

template <class Queries>
Assignment assign_by(const QuerySearcher& searcher, const Labels& labels, const Queries& queries,
                     std::optional<Index> k, double max_distance, Run& run) {
  check_label_count(labels, searcher.size());
  const std::size_t voters =
      k ? searcher.resolve_k(k) : std::min<std::size_t>(kVoters, searcher.size());
  const Lists lists = searcher.search_for_labels(queries, voters, max_distance, run).lists;
  Assignment found{{}, std::vector<double>(lists.size)};
  found.labels = label_each(lists, run, [&](std::size_t query, Tally& tally) {
    const Index winner = elected(lists, query, labels, nullptr, static_cast<Index>(voters), tally);
    double most = 0, all = 0;
    for (const auto& [label, votes] : tally) {
      most = std::max(most, votes);
      all += votes;
    }
    found.confidence[query] = all > 0 ? most / all : 0;
    return winner;
  });
  return found;
}

template <class Rule>
template <class Queries>
Labels Predictor<Rule>::predict(const Queries& queries, const RunOptions& options) const {
  return rule_->predict(queries, options);
}

}  // namespace detail

template <class Input, class Queries>
Assignment assign_with_confidence(const Input& data, const Labels& labels, const Queries& queries,
                                  std::optional<Index> k, const SearchOptions& options) {
  using namespace detail;
  Run run(options);
  if constexpr (std::is_same_v<Input, SearchIndex>) {
    return assign_by(data.searcher(), labels, queries, k, options.max_distance, run);
  } else {
    const QuerySearcher searcher(data, options, k, query_count(queries), run);
    return assign_by(searcher, labels, queries, k, options.max_distance, run);
  }
}

template <class Input, class Queries>
Labels assign(const Input& data, const Labels& labels, const Queries& queries,
              std::optional<Index> k, const SearchOptions& options) {
  return assign_with_confidence(data, labels, queries, k, options).labels;
}

}  // namespace nnclust
