// Chooses the thresholds that were not given: those whose clusters have the highest modularity.
#pragma once

#include <algorithm>
#include <nnclust/cluster/thresholds/link_levels.hpp>
#include <nnclust/cluster/thresholds/modularity.hpp>
#include <vector>

namespace nnclust::detail {

struct LinkRule {
  Threshold strength;
  Index min_pts = 1;  ///< Jarvis-Patrick is SNN density where every row is core.
};

/// One pass from the highest level down grows the clusters of every threshold in turn. Returns the
/// highest modularity, and the lowest level that has it.
inline std::pair<double, Level> best_level(const LinkLevels& levels, const Buffer<Level>& cores,
                                           const SampledModularity& modularity, Run& run) {
  Buffer<Level> borders(cores.size());
  const std::vector<LinkLevels::Links> stretches =
      levels.spanning_links(cores.data(), borders.data());
  DisjointSets sets(cores.size(), run);
  SampledModularity::Scratch scratch(cores.size());
  std::pair<double, Level> best{-kInfinity, levels.top()};
  double score = -kInfinity;
  for (Level level = levels.top(); level > 0; --level) {
    const auto name_of = [&](Index vertex) {
      if (cores[vertex] >= level) return sets.find(vertex);
      return borders[vertex] < level
                 ? vertex
                 : sets.find(levels.strongest_core_link(vertex, level, cores.data()));
    };
    run.for_each(stretches.size(), 32, [&](std::size_t i) {
      std::for_each(stretches[i].begin(level), stretches[i].end(level),
                    [&](Pair pair) { sets.unite(pair.a, pair.b); });
    });
    if (levels.is_candidate(level)) score = modularity.of(name_of, scratch);
    if (score >= best.first) best = {score, level};
  }
  return best;
}

/// A half, three quarters and all of the mutual neighbours that a vertex has on average.
inline std::vector<Index> min_pts_to_try(double mutual_links) {
  std::vector<Index> tried;
  for (const double share : {0.5, 0.75, 1.0})
    tried.push_back(std::max(2, static_cast<Index>(std::ceil(share * mutual_links))));
  tried.erase(std::unique(tried.begin(), tried.end()), tried.end());
  return tried;
}

/// Checks what was given against the lists, and chooses the rest.
inline LinkRule link_rule(const char* name, const Lists& lists, const Threshold& strength,
                          std::optional<Index> min_pts, Pairs pairs, Run& run) {
  check_threshold(name, strength, static_cast<Index>(lists.k));
  if (strength && min_pts) return {strength, *min_pts};
  const SampledModularity modularity(lists, run);
  const LinkLevels levels(lists, strength, pairs, run);
  const std::vector<Index> tried =
      min_pts ? std::vector{*min_pts} : min_pts_to_try(modularity.mutual_links());
  const std::vector<Buffer<Level>> cores = levels.core_levels(tried);
  LinkRule best;
  double best_score = -kInfinity;
  run.begin_stage("choosing thresholds");
  for (std::size_t i = 0; i < tried.size(); ++i) {
    run.set_done(i, tried.size());
    const auto [score, level] = best_level(levels, cores[i], modularity, run);
    if (score <= best_score) continue;
    best = {strength ? strength : Threshold(levels.least_strength(level)), tried[i]};
    best_score = score;
  }
  run.end_stage();
  return best;
}

}  // namespace nnclust::detail
