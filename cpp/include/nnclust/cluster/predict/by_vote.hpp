// Labels for new rows, for the methods that have no rule of their own but a vote.
#pragma once

#include <nnclust/cluster/assign.hpp>
#include <nnclust/cluster/auto_cluster.hpp>

namespace nnclust::detail {

/// As `assign`, with the weights of a fit, and with its test for noise. The data must outlive it.
class VotePredictor {
 public:
  template <class Input>
  VotePredictor(const Input& data, Labels labels, std::optional<NoiseTest> test,
                WeightedOptions options)
      : labels_(std::move(labels)), test_(std::move(test)), max_distance_(options.max_distance) {
    check_weights(options.sample_weight, labels_.size(), true);
    weights_.assign(options.sample_weight.begin(), options.sample_weight.end());
    if (test_) {  // it was measured on lists of distinct rows
      options.duplicates = Duplicates::merge;
      weights_ = test_->stack_weights;
      check_test(*test_);
    }
    Run run(options);
    searcher_ = std::make_unique<QuerySearcher>(data, options, std::nullopt, kEndlessQueries, run,
                                                options.sample_weight);
    check_label_count(labels_, searcher_->size());
  }

  /// The queries are as for `SearchIndex::knn`, or are the lists that it gives. Thread-safe.
  template <class Queries>
  Labels predict(const Queries& queries, const RunOptions& options = {}) const {
    Run run(options);
    const NeighborGraph lists = lists_of(queries, run);
    if (!test_) {
      return label_each(lists, run, [&](std::size_t query, Tally& tally) {
        return elected(lists, query, labels_, weights(), kVoters, tally);
      });
    }
    const Membership membership(lists, test_->clusters.data(), weights(), test_->densities);
    return label_each(lists, run, [&](std::size_t query, Tally& tally) {
      if (lists.copies(query) > 0) return labels_[lists[query][0]];
      const auto [cluster, score] = scored(lists, query, *test_, membership, tally);
      return score >= kLeastMembership ? cluster : kNone;
    });
  }

  /// Each query's membership of the cluster that its neighbours vote for. It needs the test.
  template <class Queries>
  std::vector<double> memberships(const Queries& queries, const RunOptions& options = {}) const {
    if (!test_) reject("memberships need a test for noise");
    Run run(options);
    const NeighborGraph lists = lists_of(queries, run);
    const Membership membership(lists, test_->clusters.data(), weights(), test_->densities);
    std::vector<double> scores(lists.size);
    label_each(lists, run, [&](std::size_t query, Tally& tally) {
      const auto [cluster, score] = scored(lists, query, *test_, membership, tally);
      scores[query] = score;
      return cluster;
    });
    return scores;
  }

 private:
  const Index* weights() const { return weights_.empty() ? nullptr : weights_.data(); }

  template <class Queries>
  NeighborGraph lists_of(const Queries& queries, Run& run) const {
    const std::size_t k =
        std::min<std::size_t>(std::max(kVoters, test_ ? test_->k : 0), labels_.size());
    NeighborGraph lists = searcher_->search_for_labels(queries, k, max_distance_, run).lists;
    lists.are_squared = test_ && test_->are_squared;
    return lists;
  }

  std::pair<Index, double> scored(const NeighborGraph& lists, std::size_t query,
                                  const NoiseTest& test, const Membership& membership,
                                  Tally& tally) const {
    const Index cluster = elected(lists, query, test.clusters, weights(), kVoters, tally);
    if (cluster == kNone) return {kNone, 0};
    // Copies that have no neighbours show no scale, so only another copy is near them.
    if (test.densities.median_radii[cluster] == kInfinity)
      return {cluster, lists.copies(query) > 0 ? 1 : 0};
    const double radius =
        radius_of(lists, query, std::min<std::size_t>(Membership::kNearest, test.k), weights(),
                  test.densities.dimension);
    return {cluster, membership.of(query, cluster, radius)};
  }

  /// It may come from a pickle.
  void check_test(const NoiseTest& test) const {
    const auto is_foreign = [&](Index cluster) {
      return cluster < kNone || cluster >= static_cast<Index>(test.densities.median_radii.size());
    };
    const auto is_negative = [](Index weight) { return weight < 0; };
    if (test.k < 1 || test.clusters.size() != labels_.size() || weights_.size() != labels_.size() ||
        std::any_of(test.clusters.begin(), test.clusters.end(), is_foreign) ||
        std::any_of(weights_.begin(), weights_.end(), is_negative))
      reject("the stored test for noise does not fit the labels");
  }

  Labels labels_;
  std::optional<NoiseTest> test_;
  double max_distance_;
  std::vector<Index> weights_;
  std::unique_ptr<QuerySearcher> searcher_;
};

}  // namespace nnclust::detail
