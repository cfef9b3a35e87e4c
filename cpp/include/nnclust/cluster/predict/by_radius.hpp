// Labels for new rows, by the rules of Butina and of DBSCAN.
#pragma once

#include <nnclust/cluster/assign.hpp>
#include <nnclust/cluster/butina.hpp>
#include <nnclust/cluster/dbscan.hpp>
#include <nnclust/neighbors/search_index.hpp>

namespace nnclust {
namespace detail {

/// A query takes the label of one of the anchors within a radius: the nearest, or the first.
class AnchorPredictor {
 public:
  template <class Queries>
  Labels predict(const Queries& queries, const RunOptions& options) const {
    if (query_count(queries) == 0) return {};
    Run run(options);
    const SpacePtr from = query_space(searcher_, queries, run);
    Labels result(from->size(), kNone);
    if (anchors_ == nullptr) return result;
    const Points& points = anchors_->points();
    Choices choices(*from, points, choice_, run);
    Buffer<Index> rows = counting(from->size());
    // A search for the nearest need not meet every anchor in reach, but it lists no strangers.
    const Space::Traits& traits = from->traits();
    if (choice_ == Choice::nearest && !traits.is_stored && (!traits.has_strangers || radius_ < 1)) {
      find_nearest(*anchors_,
                   {*from, rows.data(), rows.size(), points, 1, {radius_}, choices, run});
      const auto is_done = [&](Index row) { return !traits.has_strangers || !from->is_empty(row); };
      rows.erase(std::remove_if(rows.begin(), rows.end(), is_done), rows.end());
    }
    find_query_pairs(*anchors_, *from, std::move(rows), radius_, choices, run);
    for (std::size_t query = 0; query < result.size(); ++query) {
      if (choices.best[query] != kNone) result[query] = labels_[points.row(choices.best[query])];
    }
    return result;
  }

  enum class Choice : std::uint8_t { nearest, first };

  template <class Input>
  AnchorPredictor(const Input& data, Labels labels, const std::vector<Index>& anchors,
                  Choice choice, double radius, const SearchOptions& options)
      : labels_(std::move(labels)), choice_(choice), radius_(radius) {
    Run run(options);
    searcher_ = numbered_if_stored(lasting(data, options, storage_), options, run);
    searcher_.options.progress = nullptr;
    const Space& space = *searcher_.space;
    release_if_unread(data, space, storage_);
    check_label_count(labels_, space.size());
    Buffer<std::uint8_t> is_anchor(space.size(), 0);
    for (const Index row : anchors) {
      if (row < 0 || static_cast<std::size_t>(row) >= space.size())
        reject("the centroids or cores name row ", row, ", but there are ", space.size());
      is_anchor[row] = 1;
    }
    if (anchors.empty()) return;
    Buffer<Index> rows(anchors.begin(), anchors.end());
    if (choice == Choice::nearest) {
      rows.clear();
      for (const Keyed& entry : sort_rows(space, run)) {
        if (is_anchor[entry.item] != 0 && (!entry.repeats || rows.empty()))
          rows.push_back(entry.item);
      }
    }
    anchors_ =
        searcher_.build(Points(space, std::move(rows)), {options.method, 1, kEndlessQueries}, run);
  }

 private:
  struct Choices final : Collector, PairCollector {
    const Space& from;
    const Points& points;
    Choice choice;
    BestPoints best;

    Choices(const Space& queries, const Points& anchors, Choice own_choice, Run& run)
        : PairCollector(0),
          from(queries),
          points(anchors),
          choice(own_choice),
          best(queries.size(), run) {}

    void collect(Query query, const Index* nearest, const double* /*distances*/,
                 std::size_t count) override {
      if (count > 0) offer(query.row, nearest[0]);
    }

    Pair* collect(Pair* first, Pair* last) override {
      for (const Pair* pair = first; pair != last; ++pair) offer(pair->a, pair->b);
      return first;
    }

    void offer(Index query, Index point) {
      if (choice == Choice::nearest) return best.offer_nearest(query, point, from, query, points);
      best.offer(query, point,
                 [&](Index a, Index b) { return points.ranks()[a] < points.ranks()[b]; });
    }
  };

  Storage storage_;
  Searcher searcher_;
  Labels labels_;
  Choice choice_;
  double radius_;
  std::unique_ptr<RowIndex> anchors_;
};

}  // namespace detail

template <class Input>
ButinaPredictor::ButinaPredictor(const Input& data, const ButinaClusters& clusters,
                                 double max_distance, const SearchOptions& options) {
  using namespace detail;
  rule_ = std::make_shared<AnchorPredictor>(
      data, clusters.labels, clusters.centroids, AnchorPredictor::Choice::first,
      distance_limit("max_distance", max_distance, options.metric), options);
}

template <class Input>
DbscanPredictor::DbscanPredictor(const Input& data, const DbscanClusters& clusters, double eps,
                                 const SearchOptions& options) {
  using namespace detail;
  rule_ = std::make_shared<AnchorPredictor>(data, clusters.labels, clusters.cores,
                                            AnchorPredictor::Choice::nearest,
                                            distance_limit("eps", eps, options.metric), options);
}

}  // namespace nnclust
