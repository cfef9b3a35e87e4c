// In wide data, runs of Louvain vote on the cuts between auto_cluster's seeds.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/cluster/auto/borders.hpp>
#include <nnclust/graph/ensemble.hpp>
#include <vector>

namespace nnclust::detail {

/// Small data would fall into pieces too small to judge, so its resolutions are lower.
inline std::vector<double> voting_resolutions(std::size_t vertices) {
  std::vector<double> resolutions{kHighestResolution};
  while (resolutions.back() * kHighestResolution > 1) resolutions.push_back(resolutions.back() / 2);
  const double scale = std::min(1.0, static_cast<double>(vertices) / kUsualRows);
  for (double& resolution : resolutions) resolution *= scale;
  return resolutions;
}

/// Multiplies each cut by the square of the share of votes that keep its seeds together. `voters`
/// names each seed in the ensemble. Returns the leak: the share of all weight that most votes cut.
inline double weigh_by_vote(const Ensemble& ensemble, const Buffer<Index>& voters, Graph<Cut>& cuts,
                            std::vector<Region>& regions, Run& run) {
  Buffer<double> shares(cuts.indices.size());
  run.for_each(cuts.size(), row_grain(kRuns * shares.size() / cuts.size()), [&](std::size_t seed) {
    for (auto at = cuts.starts[seed]; at < cuts.starts[seed + 1]; ++at)
      shares[at] = ensemble.together(voters[seed], voters[cuts.indices[at]]);
  });

  double total = 1, leaked = 0;
  for (const Region& seed : regions) total += seed.volume;
  for (std::size_t seed = 0; seed < cuts.size(); ++seed) {
    for (auto at = cuts.starts[seed]; at < cuts.starts[seed + 1]; ++at) {
      double& weight = cuts.weights[at].weight;
      leaked += shares[at] < 0.5 ? 2 * weight : 0;
      const double lost = weight - std::ceil(weight * shares[at] * shares[at]);
      weight -= lost;
      regions[seed].volume -= lost;
      regions[cuts.indices[at]].volume -= lost;
    }
  }
  return leaked / total;
}

}  // namespace nnclust::detail
