// Chameleon with METIS as its bisector. Link with -lmetis.
#include <metis.h>

#include <cmath>
#include <iostream>
#include <limits>
#include <nnclust/nnclust.hpp>
#include <numeric>
#include <stdexcept>
#include <vector>

// METIS keeps its random state in globals, so run one such clustering at a time.
static std::vector<std::uint8_t> bisect(const nnclust::Graph<std::int64_t>& graph,
                                        double least_share) {
  std::vector<idx_t> starts(graph.starts.begin(), graph.starts.end());
  std::vector<idx_t> indices(graph.indices.begin(), graph.indices.end());
  // METIS sums weights in idx_t, which has 32 bits in most builds.
  const std::int64_t total =
      std::accumulate(graph.weights.begin(), graph.weights.end(), std::int64_t{0});
  const std::int64_t divisor = 1 + total / (std::numeric_limits<idx_t>::max() / 4);
  std::vector<idx_t> weights(graph.weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i)
    weights[i] = static_cast<idx_t>(1 + (graph.weights[i] - 1) / divisor);

  idx_t options[METIS_NOPTIONS];
  METIS_SetDefaultOptions(options);
  options[METIS_OPTION_SEED] = 0;
  options[METIS_OPTION_UFACTOR] = static_cast<idx_t>(std::lround(1000 * (1 - 2 * least_share)));
  auto vertices = static_cast<idx_t>(graph.size());
  idx_t constraints = 1;
  idx_t parts = 2;
  idx_t cut = 0;
  std::vector<idx_t> sides(graph.size());
  if (METIS_PartGraphRecursive(&vertices, &constraints, starts.data(), indices.data(), nullptr,
                               nullptr, weights.data(), &parts, nullptr, nullptr, options, &cut,
                               sides.data()) != METIS_OK) {
    throw std::runtime_error("METIS failed");
  }
  return {sides.begin(), sides.end()};
}

int main() try {
  // Two squares of 30 x 30 points, close enough that their neighbour lists touch.
  std::vector<double> points;
  for (int x = 0; x < 60; ++x) {
    for (int y = 0; y < 30; ++y) {
      points.push_back(x < 30 ? x : x + 0.9);
      points.push_back(x < 30 ? y : y + 25);
    }
  }
  const nnclust::MatrixView<double> X(points.data(), points.size() / 2, 2);
  for (const auto& cluster : nnclust::summarize(X, nnclust::chameleon(X, 2, bisect))) {
    std::cout << "cluster " << cluster.cluster << ": " << cluster.size << " rows\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
