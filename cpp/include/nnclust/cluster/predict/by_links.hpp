// Labels for new rows, by the rules of Jarvis-Patrick and of SNN density.
#pragma once

#include <nnclust/cluster/assign.hpp>
#include <nnclust/cluster/jarvis_patrick.hpp>
#include <nnclust/cluster/snn_density.hpp>
#include <nnclust/graph/query_links.hpp>

namespace nnclust {
namespace detail {

/// A query takes the label of a row that it equals, or else of its strongest link to an anchor.
class LinkPredictor {
 public:
  template <class Queries>
  Labels predict(const Queries& queries, const RunOptions& options) const {
    Run run(options);
    const std::size_t k = links_.fitted().k;
    const QueryLists found = index_.searcher().search_for_labels(queries, k, max_distance_, run);
    if (found.lists.k < k)
      reject("the queries list ", found.lists.k,
             " neighbours, but the clusters were made with k=", k);
    const Lists& lists = found.lists;
    Labels result(lists.size);
    const auto label = [&](std::size_t query, QueryLinks::Scratch& scratch) {
      result[query] = label_of(lists, found.space.get(), static_cast<Index>(query), scratch);
    };
    run.for_each_with(
        lists.size, row_grain(k * k), [] { return QueryLinks::Scratch(); }, label, "linking");
    return result;
  }

  template <class Input>
  LinkPredictor(const Input& data, Labels labels, std::optional<Index> k, Pairs pairs,
                const SearchOptions& options, Run&& run)
      : index_(data, options),
        max_distance_(options.max_distance),
        links_(GraphSource(data, {k}, options, run).to_keep(), pairs, max_distance_of(options),
               run),
        labels_(std::move(labels)) {
    check_label_count(labels_, index_.size());
  }

  const NeighborGraph& fitted() const { return links_.fitted(); }
  const Labels& labels() const { return labels_; }

  struct Rule {
    Threshold least_strength;
    Index least_links = 1;
    Labels anchors;   ///< The rows that can take a query are those not negative here.
    Labels rescuers;  ///< Likewise for a query that has no link; empty if it stays out.
  };
  Rule rule;

 private:
  Index label_of(const Lists& lists, const Space* from, Index query,
                 QueryLinks::Scratch& scratch) const {
    if (lists.copies(query) > 0) return labels_[lists[query][0]];
    Index best = kNone, best_strength = 0, links = 0;
    links_.for_each(lists, from, query, scratch,
                    [&](Index row, Index strength, std::size_t shorter) {
                      if (strength < rule.least_strength.for_length(shorter)) return;
                      ++links;
                      if (rule.anchors[row] < 0 || strength <= best_strength) return;
                      best = row;
                      best_strength = strength;
                    });
    if (best != kNone && links >= rule.least_links) return labels_[best];
    for (std::size_t at = 0; !rule.rescuers.empty() && at < lists.count(query); ++at) {
      if (rule.rescuers[lists[query][at]] >= 0) return labels_[lists[query][at]];
    }
    return kNone;
  }

  SearchIndex index_;
  double max_distance_;
  QueryLinks links_;
  Labels labels_;
};

}  // namespace detail

template <class Input>
JarvisPatrickPredictor::JarvisPatrickPredictor(const Input& data, Labels clusters,
                                               std::optional<Index> k, Threshold kt,
                                               const JarvisPatrickOptions& options) {
  const auto own = std::make_shared<detail::LinkPredictor>(
      data, std::move(clusters), k, options.pairs, options, detail::Run(options));
  own->rule.least_strength =
      kt ? kt : jarvis_patrick_with_thresholds(own->fitted(), {}, kt, options).kt;
  detail::check_threshold("kt", kt, static_cast<Index>(own->fitted().k));
  own->rule.anchors = own->labels();
  if (options.rescue) own->rule.rescuers = relabel(own->labels(), 2);
  rule_ = own;
}

template <class Input>
SnnDensityPredictor::SnnDensityPredictor(const Input& data, Labels clusters, std::optional<Index> k,
                                         Threshold eps, std::optional<Index> min_pts,
                                         const SnnDensityOptions& options) {
  const auto own = std::make_shared<detail::LinkPredictor>(
      data, std::move(clusters), k, Pairs::mutual, options, detail::Run(options));
  SnnDensityOptions cores_only = options;
  cores_only.border_points = false;
  SnnDensityClusters cores =
      snn_density_with_thresholds(own->fitted(), {}, eps, min_pts, cores_only);
  own->rule.least_strength = cores.eps;
  own->rule.anchors = std::move(cores.labels);
  if (!options.border_points) own->rule.least_links = cores.min_pts - 1;
  rule_ = own;
}

}  // namespace nnclust
