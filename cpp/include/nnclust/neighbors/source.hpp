// The one place where an input becomes a neighbour graph: by a search, or from ready-made lists.
#pragma once

#include <nnclust/neighbors/check.hpp>
#include <nnclust/neighbors/import.hpp>
#include <nnclust/neighbors/searcher.hpp>
#include <nnclust/neighbors/vertex_sample.hpp>

namespace nnclust::detail {

template <class Input>
inline constexpr bool kIsLists =
    std::is_same_v<Input, Neighbors> || std::is_same_v<Input, NeighborGraph>;

/// The lists that an input holds, if it is not data to search.
template <class Input>
std::optional<NeighborGraph> lists_in(const Input& /*data*/, std::optional<Index> /*k*/,
                                      const SearchOptions& /*options*/) {
  return std::nullopt;
}

inline std::optional<NeighborGraph> lists_in(const NeighborGraph& graph, std::optional<Index> /*k*/,
                                             const SearchOptions& /*options*/) {
  return graph;
}

inline std::optional<NeighborGraph> lists_in(const Neighbors& lists, std::optional<Index> /*k*/,
                                             const SearchOptions& /*options*/) {
  return graph_in(lists);
}

template <class T>
std::optional<NeighborGraph> lists_in(const SparseView<T>& input, std::optional<Index> k,
                                      const SearchOptions& options) {
  if (options.metric != Metric::precomputed) return std::nullopt;
  NeighborGraph graph = graph_from_sparse(input, k, options);
  graph.metric = Metric::precomputed;
  return graph;
}

/// Data to search, or else checked lists, and the graphs that the algorithms want of either.
class GraphSource {
 public:
  template <class Input>
  GraphSource(const Input& input, ListLength length, const SearchOptions& options, Run& run)
      : length_(length), options_(options), run_(run), lists_(lists_in(input, length.k, options)) {
    if constexpr (!kIsLists<Input>) {
      if (!lists_) searcher_ = searcher_over(input, options, run);
    }
    if (lists_) accept(*lists_);
  }

  /// Null for lists.
  Searcher* searcher() { return lists_ ? nullptr : &searcher_; }
  std::size_t rows() const { return lists_ ? lists_->rows : searcher_.space->size(); }

  /// As `knn` returns it, with lists of its own.
  NeighborGraph to_keep() const {
    if (lists_) return trimmed(*lists_, usable_k(lists_->k, lists_->size), kInfinity, run_);
    NeighborGraph graph = search({}, Vertices::distinct_by_row, Output::lists_with_distances);
    graph.search_among = nullptr;
    return graph;
  }

  /// For the textbook methods, in which copies fill lists unless duplicates are merged.
  NeighborGraph with_copies(Output output) const {
    if (!lists_) return search({}, Vertices::copies, output);
    NeighborGraph graph = self_join(*lists_);
    graph.k = usable_k(graph.k, graph.size);
    return with_copies_spelled(graph, output, run_);
  }

  /// For the methods to which copies are a weight. Vertices may still be at distance 0.
  NeighborGraph distinct(const std::vector<double>& sample_weight = {}) const {
    check_weights(sample_weight, rows(), true);
    NeighborGraph graph =
        lists_ ? without_copies(self_join(*lists_))
               : search(sample_weight, Vertices::distinct, Output::lists_with_distances);
    if (sample_weight.empty()) return graph;
    if (lists_ && std::count(sample_weight.begin(), sample_weight.end(), 0.0) > 0)
      reject(
          "a row of sample_weight 0 is left out of the search, and these lists hold it; pass the "
          "data");
    Buffer<Index> weights(graph.size, 0);
    for (std::size_t row = 0; row < graph.rows; ++row) {
      const Index vertex = graph.vertex(row);
      if (vertex != kNone && graph.weight(vertex) > 0)
        weights[vertex] += static_cast<Index>(sample_weight[row]);
    }
    graph.weights = share(std::move(weights));
    return graph;
  }

  /// Merges groups of copies, or of near-copies. Where that leaves the lists too short, it searches
  /// again among the groups' first rows.
  NeighborGraph merged(const NeighborGraph& graph, const CopyGroups& groups) const {
    if (groups.count == graph.size) return graph;
    const std::size_t k = std::min(graph.k, length_.resolve(graph.rows, groups.count));
    MergedCopies merged = merge_copies(graph, groups, k, run_);
    if (merged.missing_share <= kMissingToFallApart) return std::move(merged.graph);
    if (!graph.search_among)
      reject(
          "rows that are nearly equal fill these lists, which therefore lack the neighbours beyond "
          "them; pass the data");
    const Buffer<Index> rows = first_rows(graph);
    Buffer<Index> firsts;
    for (const Index first :
         vertices_where(graph, [&](Index vertex) { return groups.is_first(vertex); }))
      firsts.push_back(rows[first]);
    NeighborGraph found = graph.search_among(firsts, k, run_);
    found.search_among = graph.search_among;
    if (max_distance_of(options_) < kInfinity)
      found = trimmed(std::move(found), k, max_distance_of(options_), run_);
    const Shared<Index> vertex_of_first = found.vertex_of_row;
    carry_rows_over(
        graph, [&](Index vertex) { return vertex_of_first[rows[groups.first_of[vertex]]]; }, found);
    // Rounding can put two of them at distance 0 that no list had shown to be so.
    return merge_copies(found, group_copies(found, 0, run_), k, run_).graph;
  }

  void warn(const std::string& text) const {
    if (options_.warn) options_.warn(text);
  }

 private:
  /// With these shares of its entries missing, a graph no longer gives nearly the data's answer,
  /// and it falls into pieces.
  static constexpr double kMissingToDiffer = 0.1, kMissingToFallApart = 1.0 / 3;

  NeighborGraph search(const std::vector<double>& sample_weight, Vertices vertices,
                       Output output) const {
    length_.resolve(rows(), rows());
    Points points = weighed_points(*searcher_.space, sample_weight, run_);
    const std::size_t k = length_.resolve(rows(), points.size());
    return searcher_.graph(std::move(points), k, vertices, output, run_);
  }

  void accept(NeighborGraph& graph) {
    const std::optional<Index> k = length_.k;
    check_recall(options_);
    if (graph.size == 0 || graph.k == 0) reject("the Neighbors are empty");
    if (k && (*k < 1 || static_cast<std::size_t>(*k) > graph.k)) {
      reject_option("k", *k, " does not fit lists of ", graph.k, " neighbours; use k from 1 to ",
                    graph.k, ", or search again with a larger k");
    }
    if (options_.duplicates == Duplicates::merge && graph.duplicates != Duplicates::merge)
      reject_option("duplicates", "'merge' changes the search; pass it to knn, or pass the data");
    check_graph(graph, run_);
    blank_rows_ = rows_like_blank_ones(graph);
    if (max_distance_of(options_) < kInfinity)
      graph = trimmed(graph, graph.k, max_distance_of(options_), run_);
    if (!graph.metric && options_.metric != Metric::euclidean) graph.metric = options_.metric;
  }

  /// All-zero rows are strangers even to each other, so their lists cannot show that they are
  /// copies. A distance limit empties lists too, but shortens more.
  static std::size_t rows_like_blank_ones(const NeighborGraph& graph) {
    if (graph.is_distinct || (graph.metric && !is_squared(*graph.metric))) return 0;
    std::size_t empty = 0, not_full = 0;
    for (std::size_t vertex = 0; vertex < graph.size; ++vertex) {
      empty += graph[vertex][0] == kNone ? 1 : 0;
      not_full += graph[vertex][graph.k - 1] == kNone ? 1 : 0;
    }
    return graph.metric || 2 * empty > not_full ? empty : 0;
  }

  NeighborGraph self_join(const NeighborGraph& lists) const {
    if (lists.targets != 0)
      reject(
          "these Neighbors are of queries, and list the rows of other data; pass them to predict "
          "or assign");
    if (blank_rows_ > 1)
      warn(message(blank_rows_,
                   " of these lists are empty, and cannot show which of those rows are identical, "
                   "as all-zero rows are; each counts as distinct unless you pass the data"));
    return lists;
  }

  /// Lists that are shorter than a rule asks for are used whole.
  std::size_t usable_k(std::size_t listed, std::size_t vertices) const {
    if (length_.k) return *length_.k;
    return length_.rule != nullptr ? std::min<std::size_t>(listed, length_.rule(vertices)) : listed;
  }

  NeighborGraph without_copies(NeighborGraph graph) const {
    const CopyGroups groups =
        graph.is_distinct ? CopyGroups{{}, graph.size} : group_copies(graph, 0, run_);
    const std::size_t k = usable_k(graph.k, groups.count);
    if (groups.count == graph.size) {
      graph.k = k;
      return graph;
    }
    MergedCopies merged = merge_copies(graph, groups, k, run_);
    if (merged.short_lists == 0) return std::move(merged.graph);
    const std::string lack =
        message("copies fill ", merged.short_lists,
                " of these lists, which therefore lack some of the ", k, " nearest distinct rows");
    const char* remedy =
        "; pass the data, longer lists, or the lists of knn with duplicates='merge'";
    const bool are_short_anyway = !length_.k && k < length_.resolve(graph.rows, groups.count);
    if (merged.missing_share > (are_short_anyway ? kMissingToFallApart : kMissingToDiffer))
      reject(lack, remedy);
    warn(message(lack, ", so the answer may differ a little from the data's", remedy));
    return std::move(merged.graph);
  }

  ListLength length_;
  SearchOptions options_;
  Run& run_;
  std::optional<NeighborGraph> lists_;
  Searcher searcher_;
  std::size_t blank_rows_ = 0;
};

}  // namespace nnclust::detail
