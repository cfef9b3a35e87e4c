// A few round clusters, for tables: there the graph has an island for each combination of
// categories, or too few rows to show a border. docs/tables.md explains the method.
#pragma once

#include <memory>
#include <nnclust/cluster/auto_cluster.hpp>
#include <nnclust/cluster/segments/partition.hpp>
#include <optional>
#include <vector>

namespace nnclust::detail {

/// Makes the `weighted_graph` of some rows.
using GraphMaker = FunctionRef<NeighborGraph(MatrixView<float>, const WeightedOptions&)>;

class Segmentation {
 public:
  Segmentation(MatrixView<float> table, std::optional<Index> n_clusters,
               const AutoClusterOptions& options, GraphMaker graph_of, Run& run)
      : table_(table), graph_of_(graph_of), n_clusters_(n_clusters), options_(options), run_(run) {
    check_cells(table, is_usable, kUsableRule, run);
    check_weights(options.sample_weight, table.rows, true);
    require_at_least("min_cluster_size", options.min_cluster_size, 1);
    rows_ = quantised(table, options.sample_weight, run);
    sample_ = sample_by_priority(rows_, kSampleSize, run);
    const auto count = static_cast<std::size_t>(n_clusters.value_or(2));
    if (count < 2 || count > std::min(kMostSegments, sample_.size())) return;
    run.begin_stage("segmenting");
    run.within_stage([&] { merge_from(fine_clusters()); });
    choose();
    run.end_stage();
  }

  Segmentation(const Segmentation&) = delete;  // the partitions point to its sample
  Segmentation& operator=(const Segmentation&) = delete;
  Segmentation(Segmentation&&) = delete;
  Segmentation& operator=(Segmentation&&) = delete;
  ~Segmentation() = default;

  /// If not, no segments have the count and the sizes that were asked for.
  bool is_found() const { return is_found_; }

  /// With `noise`, it fills in `test`, unless that is null.
  ClusterLevels result(bool wants_levels, NoiseTest* test) const {
    Labels labels = relabel(labels_of(cut_));
    if (options_.noise) {
      const NeighborGraph graph = graph_of_(table_, approximate_by_default(options_));
      labels = without_noise(graph, labels, n_clusters_.has_value(), options_, test, run_);
    }
    const Level cut = numbered(cut_, labels);
    ClusterLevels result{{labels, support_in(cut)}, {}, {}};
    result.support.resize(*std::max_element(labels.begin(), labels.end()) + 1);
    if (!wants_levels) return result;
    for (const Level& level : levels_around(cut)) {
      const auto number = static_cast<Index>(result.levels.size());
      const std::size_t first = result.tree.size();
      for (const double support : support_in(level))
        result.tree.push_back(
            {number, static_cast<Index>(result.tree.size() - first), kNone, 0, support});
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (rows_.weights[row] == 0) continue;
        LevelCluster& node = result.tree[first + level.rows.of[row]];
        node.size += static_cast<Index>(rows_.weights[row]);
        node.parent = number > 0 ? result.levels.back()[row] : kNone;
      }
      result.levels.push_back(labels_of(level));
    }
    return result;
  }

 private:
  static constexpr std::size_t kMostSegments = 32;
  static constexpr std::size_t kSampleSize = 4096;

  /// One set of clusters, of the table's rows and of the sample.
  struct Level {
    Grouping rows, sample;
  };

  /// auto_cluster's clusters of the sample, too many of them.
  Grouping fine_clusters() {
    const std::vector<float> cells(sample_.cells.begin(), sample_.cells.end());
    WeightedOptions plain;
    static_cast<RunOptions&>(plain) = options_;
    graph_ = graph_of_({cells.data(), sample_.size(), sample_.columns}, plain);
    const std::size_t count = std::min(kMostSegments, graph_.size);
    tree_ = std::make_unique<ClusterTree>(TreeBuilder(graph_, run_).build(count));
    const std::optional<TreeCut> cut = TreeCutter(*tree_, graph_, run_).to_count(count, 1);
    const Labels fine =
        by_row(graph_, cut ? cut->clusters.of : Buffer<Index>(graph_.size, 0), run_);
    graph_.search_among = nullptr;  // it reads the cells
    return number_by_appearance({fine.begin(), fine.end()});
  }

  void merge_from(Grouping fine) {
    for (Partition parts(sample_, std::move(fine)); parts.count() > 1; parts.merge()) {
      parts.settle(run_);
      chain_.push_back(parts);
    }
  }

  /// The best silhouette among the partitions whose count and sizes are allowed.
  void choose() {
    const auto rows = std::accumulate(rows_.weights.begin(), rows_.weights.end(), std::int64_t{0});
    std::vector<std::pair<double, const Partition*>> candidates;
    for (const Partition& parts : chain_) {
      // Beyond the root of the rows, a silhouette mostly rewards a cluster for each repeated row.
      if (n_clusters_ ? static_cast<Index>(parts.count()) == *n_clusters_
                      : static_cast<std::int64_t>(parts.count() * parts.count()) <= rows)
        candidates.emplace_back(-parts.silhouette(), &parts);
    }
    std::sort(candidates.begin(), candidates.end());
    const Index least_rows = options_.noise && !n_clusters_ ? 1 : options_.min_cluster_size;
    for (const auto& [score, parts] : candidates) {
      cut_ = {parts->nearest(rows_, run_), parts->nearest(sample_, run_)};
      is_found_ = least_weight_in(cut_.rows, rows_) >= least_rows &&
                  least_weight_in(cut_.sample, sample_) > 0;
      if (is_found_) return;
    }
  }

  Labels labels_of(const Level& level) const {
    Labels labels(level.rows.of.begin(), level.rows.of.end());
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (rows_.weights[row] == 0) labels[row] = kNone;
    }
    return labels;
  }

  /// As in `labels`, which may be empty, and then in order of first appearance.
  Level numbered(const Level& level, const Labels& labels = {}) const {
    Grouping numbers{Buffer<Index>(level.rows.count, kNone), 0};
    for (const Labels& shown : {labels, labels_of(level)}) {
      for (std::size_t row = 0; row < shown.size(); ++row) {
        Index& own = numbers.of[level.rows.of[row]];
        if (shown[row] != kNone && own == kNone) own = static_cast<Index>(numbers.count++);
      }
    }
    std::replace(numbers.of.begin(), numbers.of.end(), kNone, 0);  // only rows of weight 0 have it
    return {compose(level.rows, numbers), compose(level.sample, numbers)};
  }

  std::vector<double> support_in(const Level& level) const {
    Grouping vertices{first_rows(graph_), sample_.size()};
    return support_of(tree_->graph, compose(std::move(vertices), level.sample), tree_->dimension,
                      run_);
  }

  /// Coarse to fine. As in `LevelMaker`, their numbers grow by half from one to the next.
  std::vector<Level> levels_around(const Level& cut) const {
    std::vector<Level> levels{cut};
    Partition parts(sample_, cut_.sample);
    while (parts.count() > 2 && levels.size() <= kMostCoarserLevels) {
      for (const std::size_t wanted = 2 * parts.count() / 3; parts.count() > wanted;) parts.merge();
      Grouping merged{Buffer<Index>(cut_.rows.count), parts.count()};
      for (std::size_t at = 0; at < sample_.size(); ++at)
        merged.of[cut_.sample.of[at]] = parts.parts().of[at];
      levels.insert(levels.begin(), numbered({compose(cut_.rows, merged), parts.parts()}));
    }
    for (auto finer = chain_.rbegin(); finer != chain_.rend() && levels.size() < kMostLevels;
         ++finer) {
      if (2 * finer->count() < 3 * levels.back().rows.count) continue;
      Level level = numbered(split(levels.back(), *finer));
      if (level.rows.count > levels.back().rows.count) levels.push_back(std::move(level));
    }
    return levels;
  }

  /// Each finer part belongs to the cluster that holds most of it, whose rows choose among those.
  Level split(const Level& level, const Partition& finer) const {
    const std::size_t count = level.rows.count;
    // The weight in common, and to break ties the last point of it.
    std::vector<std::pair<std::int64_t, std::size_t>> shared(finer.count() * count);
    for (std::size_t at = 0; at < sample_.size(); ++at) {
      auto& own = shared[finer.parts().of[at] * count + level.sample.of[at]];
      own = {own.first + sample_.weights[at], at};
    }
    std::vector<Buffer<Index>> children(count);
    for (std::size_t part = 0; part < finer.count(); ++part) {
      const auto* own = &shared[part * count];
      children[std::max_element(own, own + count) - own].push_back(static_cast<Index>(part));
    }
    const auto split_among = [&](const QuantisedPoints& points, Grouping clusters) {
      run_.for_each(points.size(), row_grain(points.columns), [&](std::size_t point) {
        Index& own = clusters.of[point];
        own = children[own].empty() ? static_cast<Index>(finer.count()) + own
                                    : finer.nearest(points[point], children[own]);
      });
      clusters.count += finer.count();
      return clusters;
    };
    return {split_among(rows_, level.rows), split_among(sample_, level.sample)};
  }

  MatrixView<float> table_;
  GraphMaker graph_of_;
  std::optional<Index> n_clusters_;
  const AutoClusterOptions& options_;
  Run& run_;
  QuantisedPoints rows_, sample_;
  NeighborGraph graph_;  ///< Of the sample, as the tree is.
  std::unique_ptr<ClusterTree> tree_;
  std::vector<Partition> chain_;  ///< Fine to coarse.
  bool is_found_ = false;
  Level cut_;
};

}  // namespace nnclust::detail
