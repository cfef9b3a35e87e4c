// A tree of merges, and the ways to cut it.
#pragma once

#include <algorithm>
#include <nnclust/core/labels.hpp>
#include <nnclust/core/matrix.hpp>
#include <vector>

namespace nnclust {

/// A hierarchy in the caller's memory.
class HierarchyView {
 public:
  HierarchyView(MatrixView<double> linkage, std::size_t copies, std::size_t links,
                double top_weight, std::size_t guesses = 0)
      : linkage_(linkage),
        rows_(linkage.rows + 1),
        copies_(copies),
        links_(links),
        guesses_(guesses),
        top_weight_(top_weight) {
    check();
  }

  /// The clusters that links of `min_weight` or more hold together.
  Labels cut_at_weight(double min_weight, Index min_cluster_size = 1) const {
    if (!(min_weight <= top_weight_)) {
      detail::reject_option("min_weight", min_weight,
                            " is not at or below the largest possible weight, ", top_weight_);
    }
    std::size_t merges = 0;
    while (merges < links_ && linkage_[merges][2] <= top_weight_ - min_weight) ++merges;
    return after(merges, min_cluster_size);
  }

  /// The highest cut with exactly `n_clusters` of `min_cluster_size` rows or more; the rest is
  /// noise.
  Labels cut_into(Index n_clusters, Index min_cluster_size = 1) const {
    detail::require_at_least("n_clusters", n_clusters, 1);
    detail::require_at_least("min_cluster_size", min_cluster_size, 1);
    const auto is_large = [&](double node) {
      return static_cast<std::int64_t>(size_of(node) >= min_cluster_size);
    };
    std::int64_t count = min_cluster_size == 1 ? static_cast<std::int64_t>(rows_) : 0;
    std::int64_t most = copies_ == 0 ? count : 0;
    std::size_t chosen = 0;
    for (std::size_t merge = 0; merge < links_; ++merge) {
      count += is_large(static_cast<double>(rows_ + merge)) - is_large(linkage_[merge][0]) -
               is_large(linkage_[merge][1]);
      if (merge + 1 < copies_) continue;
      most = std::max(most, count);
      if (count == n_clusters) chosen = merge + 1;
    }
    if (n_clusters > most) {
      detail::reject_option("n_clusters", n_clusters, " is too many: the graph gives at most ",
                            most, " clusters of ", min_cluster_size,
                            " or more rows; lower n_clusters or min_cluster_size");
    }
    if (n_clusters >= count) return after(chosen, min_cluster_size);

    // More parts than that have no link between them. The farthest stay apart, as in the linkage.
    std::vector<bool> holds_large(rows_ + linkage_.rows);
    for (std::size_t node = 0; node < rows_ + links_; ++node)
      holds_large[node] = is_large(static_cast<double>(node)) != 0;
    std::size_t merges = links_;
    for (std::int64_t left = count; left > n_clusters; ++merges) {
      const bool in_first = holds_large[static_cast<std::size_t>(linkage_[merges][0])];
      const bool in_second = holds_large[static_cast<std::size_t>(linkage_[merges][1])];
      holds_large[rows_ + merges] = in_first || in_second;
      if (!in_first || !in_second) continue;
      if (n_clusters > 1 && merges + guesses_ >= linkage_.rows) {
        detail::reject_option(
            "n_clusters", n_clusters, " is too few: the lists fall into ", left,
            " parts and cannot tell which are nearest; pass the data to snn_hierarchy, ",
            "or raise k, n_clusters or min_cluster_size");
      }
      --left;
    }
    Labels names = after(merges, 1);
    const Labels parts = after(links_, min_cluster_size);
    for (std::size_t row = 0; row < rows_; ++row)
      names[row] = parts[row] == kNone ? kNone : names[row];
    return relabel(std::move(names));
  }

 private:
  /// The caller could have changed any of it.
  void check() const {
    if (linkage_.columns != 4)
      detail::reject("a linkage has 4 columns, but this one has ", linkage_.columns);
    if (copies_ > links_ || links_ > linkage_.rows || guesses_ > linkage_.rows - links_ ||
        rows_ > kMaxRows) {
      detail::reject("the counts of copies and of links do not fit a linkage of ", linkage_.rows,
                     " merges");
    }
    std::vector<bool> is_merged(rows_ + linkage_.rows);
    for (std::size_t merge = 0; merge < linkage_.rows; ++merge) {
      const auto require = [&](bool holds, const char* fault) {
        if (!holds) detail::reject("row ", merge, " of the linkage ", fault);
      };
      const double* row = linkage_[merge];
      for (const double node : {row[0], row[1]}) {
        require(node >= 0 && node < static_cast<double>(rows_ + merge) && node == std::floor(node),
                "names a cluster that does not exist yet");
        require(!is_merged[static_cast<std::size_t>(node)],
                "names a cluster that has merged already");
        is_merged[static_cast<std::size_t>(node)] = true;
      }
      require(row[2] >= (merge == 0 ? -kInfinity : linkage_[merge - 1][2]),
              "is lower than the one before");
      require(row[3] == size_of(row[0]) + size_of(row[1]), "has the wrong size");
    }
  }

  double size_of(double node) const {
    const auto index = static_cast<std::size_t>(node);
    return index < rows_ ? 1 : linkage_[index - rows_][3];
  }

  Labels after(std::size_t merges, Index min_cluster_size) const {
    Labels names(rows_ + merges, kNone);
    Index next = 0;
    for (std::size_t node = names.size(); node-- > 0;) {
      if (names[node] == kNone) names[node] = next++;
      if (node < rows_) continue;
      for (const int side : {0, 1})
        names[static_cast<std::size_t>(linkage_[node - rows_][side])] = names[node];
    }
    names.resize(rows_);
    return relabel(std::move(names), min_cluster_size);
  }

  MatrixView<double> linkage_;
  std::size_t rows_, copies_, links_, guesses_;
  double top_weight_;
};

struct Hierarchy {
  /// (rows - 1) x 4, as SciPy lays it out: two clusters, their height, and their combined size.
  Buffer<double> linkage;
  std::size_t copies = 0;  ///< The first merges, which join copies. No cut undoes them.
  std::size_t links =
      0;  ///< The merges that follow a link. Later ones join unlinked parts at the top.
  double top_weight = 0;  ///< height = top_weight - weight
  /// The last merges, between parts whose distance the lists do not hold. No cut depends on them.
  std::size_t guesses = 0;

  HierarchyView view() const {
    return {{linkage.data(), linkage.size() / 4, 4}, copies, links, top_weight, guesses};
  }
  Labels cut_at_weight(double min_weight, Index min_cluster_size = 1) const {
    return view().cut_at_weight(min_weight, min_cluster_size);
  }
  Labels cut_into(Index n_clusters, Index min_cluster_size = 1) const {
    return view().cut_into(n_clusters, min_cluster_size);
  }
};

}  // namespace nnclust
