// Labels for new rows, by the rule of fixed-diameter clustering.
#pragma once

#include <algorithm>
#include <mutex>
#include <nnclust/cluster/assign.hpp>
#include <nnclust/cluster/diameter/proximity.hpp>
#include <vector>

namespace nnclust {
namespace detail {

class DiameterPredictor {
 public:
  template <class Input>
  DiameterPredictor(const Input& data, Labels clusters, double diameter,
                    const DistanceOptions& options)
      : index_(data, SearchOptions{options}),
        labels_(std::move(clusters)),
        numbers_(relabel(labels_)),
        diameter_(distance_limit("diameter", diameter, options.metric)),
        clusters_(space(), diameter_) {
    check_label_count(labels_, index_.size());
    Run run(options);
    gather_clusters(run);
  }

  /// Threads take turns.
  template <class Queries>
  Labels predict(const Queries& queries, const RunOptions& options) const {
    Run run(options);
    const QueryLists equals = index_.searcher().search_for_labels(queries, 1, 0, run);
    Labels result(equals.lists.rows, kNone);
    if (equals.space == nullptr && !result.empty())
      reject(
          "this needs the distance of any pair, which lists do not hold; pass the queries' data");
    Buffer<Index> rest;
    for (std::size_t query = 0; query < result.size(); ++query) {
      const Index equal = equals.lists.indices[query];
      if (equal != kNone) result[query] = labels_[equal];
      if (equal == kNone && founders_ != nullptr) rest.push_back(static_cast<Index>(query));
    }
    const std::lock_guard turn(mutex_);
    if (!rest.empty()) place(*equals.space, std::move(rest), result, run);
    return result;
  }

 private:
  static constexpr std::size_t kFirstWidth = 16;

  /// Keeps the founders that each query of a batch finds.
  struct Suggestions final : Collector {
    std::vector<std::pair<Index, std::vector<Index>>> found;

    void collect(Query query, const Index* points, const double* /*distances*/,
                 std::size_t count) override {
      found[query.number] = {query.row, {points, points + count}};
    }
  };

  const Space& space() const { return index_.searcher().space(); }

  void gather_clusters(Run& run) {
    // Without the triangle inequality, the distance to the founder is of no use.
    const bool measures = space().traits().has_triangle_inequality;
    for (Index row = 0; row < static_cast<Index>(numbers_.size()); ++row) {
      if (row % 1024 == 0) run.poll();
      const Index cluster = numbers_[row];
      if (cluster == static_cast<Index>(clusters_.founders().size())) {
        clusters_.found(row);
      } else if (cluster != kNone) {
        clusters_.join(
            {cluster, measures ? space().distance(row, clusters_.founders()[cluster]) : 1}, row);
      }
    }
    if (clusters_.founders().empty()) return;
    const Searcher& searcher = index_.searcher().searcher();
    founders_ = searcher.build(Points(space(), clusters_.founders()),
                               {searcher.options.method, kFirstWidth, kEndlessQueries}, run);
  }

  /// A query whose list of founders is full asks again, for more.
  void place(const Space& from, Buffer<Index> queries, Labels& result, Run& run) const {
    constexpr std::size_t kEntriesInABatch = std::size_t{1} << 22;
    const Points& points = founders_->points();
    const auto decide = [&](Index query, const std::vector<Index>& suggested) {
      if (const auto choice = clusters_.nearest(from, query, suggested, run))
        result[query] = labels_[clusters_.founders()[choice->cluster]];
    };
    if (space().traits().has_strangers && diameter_ >= 1) {  // which no search would list
      const Buffer<Index> numbers = counting(points.size());
      const std::vector<Index> all(numbers.begin(), numbers.end());
      for (const Index query : queries) decide(query, all);
      return;
    }
    for (std::size_t wanted = kFirstWidth; !queries.empty(); wanted *= 8) {
      const std::size_t width = std::min(wanted, points.size());
      const std::size_t batch = 1 + kEntriesInABatch / width;
      Buffer<Index> unfinished;
      for (std::size_t first = 0; first < queries.size(); first += batch) {
        Suggestions near;
        near.found.resize(std::min(batch, queries.size() - first));
        find_nearest(
            *founders_,
            {from, &queries[first], near.found.size(), points, width, {diameter_}, near, run});
        for (auto& [query, suggested] : near.found) {
          if (suggested.size() == wanted) {
            unfinished.push_back(query);
            continue;
          }
          for (Index& point : suggested) point = numbers_[points.row(point)];
          decide(query, suggested);
        }
      }
      queries = std::move(unfinished);
    }
  }

  SearchIndex index_;
  Labels labels_, numbers_;
  double diameter_;
  mutable std::mutex mutex_;
  mutable ProximitySearch clusters_;  ///< It divides its balls as queries look inside.
  std::unique_ptr<RowIndex> founders_;
};

}  // namespace detail

template <class Input>
FixedDiameterPredictor::FixedDiameterPredictor(const Input& data, Labels clusters, double diameter,
                                               const DistanceOptions& options) {
  rule_ = std::make_shared<detail::DiameterPredictor>(data, std::move(clusters), diameter, options);
}

}  // namespace nnclust
