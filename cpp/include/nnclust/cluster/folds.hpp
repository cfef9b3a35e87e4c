// Deals whole groups of rows into folds of given sizes, with every stratum spread evenly.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <nnclust/core/group.hpp>
#include <nnclust/core/labels.hpp>
#include <numeric>
#include <tuple>
#include <vector>

namespace nnclust::detail {

class FoldDealer {
 public:
  /// `groups` and `strata` have a number from 0 for each row, and none is skipped. Of equally
  /// large groups, the lowest goes first. `quotas` are the folds' wanted sizes, each above 0.
  FoldDealer(const Labels& groups, const Labels& strata, std::vector<Index> quotas, Run& run)
      : strata_(strata), quotas_(std::move(quotas)), members_(groups.size()), run_(run) {
    const std::size_t n_groups = *std::max_element(groups.begin(), groups.end()) + 1;
    starts_ = list_by_group(n_groups, [&](std::size_t row) { return groups[row]; }, members_, run);
    stratum_sizes_.resize(*std::max_element(strata.begin(), strata.end()) + 1);
    for (const Index stratum : strata) ++stratum_sizes_[stratum];
    counts_.resize(stratum_sizes_.size() * quotas_.size());
    for (const Index quota : quotas_) folds_.push_back({-quota, {}});
  }

  /// The fold of each group.
  Labels deal() && {
    Labels order(starts_.size() - 1);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return size_of(a) > size_of(b); });
    for (const Index group : order) place(group);
    while (exchange()) run_.poll();
    Labels fold_of(order.size());
    for (std::size_t fold = 0; fold < folds_.size(); ++fold) {
      for (const auto& [size, groups] : folds_[fold].by_size) {
        for (const Index group : groups) fold_of[group] = static_cast<Index>(fold);
      }
    }
    return fold_of;
  }

 private:
  struct Fold {
    Index excess;  ///< Its rows, less its quota.
    std::map<Index, Labels> by_size;

    void add(Index group, Index size) {
      by_size[size].push_back(group);
      excess += size;
    }
    void give(Index size, Fold& other) {
      if (size == 0) return;
      other.add(by_size[size].back(), size);
      by_size[size].pop_back();
      if (by_size[size].empty()) by_size.erase(size);
      excess -= size;
    }
  };

  Index size_of(Index group) const {
    return static_cast<Index>(starts_[group + 1] - starts_[group]);
  }

  /// In the fold that it overfills least, and then in the one that has least of its strata.
  void place(Index group) {
    std::map<Index, Index> rows_by_stratum;
    for (std::size_t at = starts_[group]; at < starts_[group + 1]; ++at)
      ++rows_by_stratum[strata_[members_[at]]];
    std::tuple<Index, double, Index, std::size_t> best{INT32_MAX, 0, 0, 0};
    for (std::size_t fold = 0; fold < folds_.size(); ++fold) {
      double fill = 0;
      for (const auto& [stratum, rows] : rows_by_stratum) {
        const double halves = 2.0 * counts_[stratum * folds_.size() + fold];
        fill += rows * (halves + rows) / stratum_sizes_[stratum];
      }
      const Index excess = folds_[fold].excess;
      best = std::min(best,
                      {std::max(excess + size_of(group), 0), fill / quotas_[fold], excess, fold});
    }
    const std::size_t fold = std::get<3>(best);
    folds_[fold].add(group, size_of(group));
    for (const auto& [stratum, rows] : rows_by_stratum)
      counts_[stratum * folds_.size() + fold] += rows;
  }

  /// Moves a group, or swaps two, if that brings two folds nearer to their quotas.
  bool exchange() {
    for (Fold& over : folds_) {
      for (Fold& under : folds_) {
        const Index gap = over.excess - under.excess;
        if (gap < 2) continue;
        std::tuple<Index, Index, Index> best{gap, 0, 0};  // the gap after, and the two sizes
        for (const auto& [given, groups] : over.by_size) {
          best = std::min(best, {std::abs(gap - 2 * given), given, 0});
          for (const auto& [taken, others] : under.by_size)
            best = std::min(best, {std::abs(gap - 2 * (given - taken)), given, taken});
        }
        const auto [after, given, taken] = best;
        if (after == gap) continue;
        over.give(given, under);
        under.give(taken, over);
        return true;
      }
    }
    return false;
  }

  const Labels& strata_;
  std::vector<Index> quotas_;
  Buffer<Index> members_;
  std::vector<std::size_t> starts_;
  std::vector<Index> stratum_sizes_;
  std::vector<Index> counts_;  ///< Of rows, by stratum and then fold.
  std::vector<Fold> folds_;
  Run& run_;
};

}  // namespace nnclust::detail
