// The links that one more row would have, were it added to the data.
#pragma once

#include <algorithm>
#include <nnclust/graph/partners.hpp>
#include <nnclust/graph/sorted_sets.hpp>
#include <nnclust/neighbors/query_searcher.hpp>
#include <vector>

namespace nnclust::detail {

/// The query enters each list that it is near enough for, and pushes the last entry out.
class QueryLinks {
 public:
  /// One for each thread.
  struct Scratch {
    HeldSet own;
    std::vector<Index> unlisted;
  };

  /// The graph is the data's, and reaches as far as `max_distance`.
  QueryLinks(NeighborGraph fitted, Pairs pairs, double max_distance, Run& run)
      : fitted_(std::move(fitted)),
        lists_(lists_by_row(fitted_, run)),
        first_rows_(fitted_.duplicates == Duplicates::merge ? first_rows(fitted_)
                                                            : Buffer<Index>()),
        sets_(lists_, run),
        reverse_(reverse_lists_for(lists_, pairs, run)),
        pairs_(pairs),
        max_distance_(max_distance) {}

  const NeighborGraph& fitted() const { return fitted_; }

  /// Calls `visit(row, strength, the shorter list's length)` for each scored pair: those that the
  /// query lists, nearest first, and then the rest in tie order. `from` is the queries' space, if
  /// there is one.
  template <class Visit>
  void for_each(const Lists& queries, const Space* from, Index query, Scratch& scratch,
                Visit visit) const {
    const Index* list = queries[query];
    const std::size_t count = queries.count(query);
    const auto shorter = [&](Index row, bool has_entered) {
      return std::min(count, lists_.count(row) + (has_entered ? 1 : 0));
    };
    scratch.own.hold(list, count);
    for (std::size_t at = 0; at < count; ++at) prefetch(sets_[list[at]], lists_.k * sizeof(Index));
    for (std::size_t at = 0; at < count; ++at) {
      const bool is_mutual = queries.distances == nullptr ||
                             enters(from, query, list[at], queries.distance(query, at));
      if (is_mutual || pairs_ != Pairs::mutual)
        visit(list[at], common(scratch.own, list[at], is_mutual), shorter(list[at], is_mutual));
    }
    if (pairs_ == Pairs::mutual) return;
    find_unlisted(list, count, scratch);
    for (const Index row : scratch.unlisted) {
      const bool is_listed = from != nullptr && from->may_list(query, row) &&
                             enters(from, query, row, from->distance(query, row));
      if (is_listed || pairs_ == Pairs::overlap)
        visit(row, common(scratch.own, row, is_listed) - 1, shorter(row, is_listed));
    }
  }

 private:
  Index last_of(Index row) const { return lists_[row][lists_.k - 1]; }

  /// Lists without distances cannot tell, and the query is given the benefit of the doubt.
  bool enters(const Space* from, Index query, Index row, double distance) const {
    if (last_of(row) == kNone || lists_.distances == nullptr) return distance <= max_distance_;
    const double farthest = lists_.distance(row, lists_.k - 1);
    return distance < farthest ||
           (distance == farthest && from != nullptr && from->compare(query, last_of(row)) < 0);
  }

  /// How many entries of the row's list are the query or in the query's list.
  Index common(const HeldSet& own, Index row, bool has_entered) const {
    const auto shared = static_cast<Index>(own.common_with(sets_, row));
    return has_entered && !own.contains(last_of(row)) ? shared + 1 : shared;
  }

  /// The rows that share a neighbour with the query, but are not in its list.
  void find_unlisted(const Index* list, std::size_t count, Scratch& scratch) const {
    std::vector<Index>& rows = scratch.unlisted;
    rows.clear();
    for (std::size_t at = 0; at < count; ++at) {
      for (const auto* lister = reverse_.begin(list[at]); lister != reverse_.end(list[at]);
           ++lister) {
        const Index row = lister->vertex;
        if (!scratch.own.contains(row) &&
            (first_rows_.empty() || first_rows_[fitted_.vertex(row)] == row))
          rows.push_back(row);
      }
    }
    std::sort(rows.begin(), rows.end(),
              [&](Index a, Index b) { return lists_.rank(a) < lists_.rank(b); });
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  }

  NeighborGraph fitted_;
  Lists lists_;               ///< By row.
  Buffer<Index> first_rows_;  ///< If duplicates are merged, only these can be linked to.
  SortedSets sets_;
  ReverseLists reverse_;
  Pairs pairs_;
  double max_distance_;
};

}  // namespace nnclust::detail
