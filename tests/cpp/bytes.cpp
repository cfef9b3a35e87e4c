// The byte codes of a projection, at the edges of their range.
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include "inputs.hpp"

using namespace nnclust;
using namespace nnclust::detail;

namespace {

constexpr std::size_t kRows = ByteScorer::kQueryBatch - 1;

/// Pairs of opposite rows, of many lengths, and with few or all of their columns used.
std::vector<float> extreme_rows(std::size_t width) {
  Random random;
  std::vector<float> values((kRows + 1) * width);
  for (std::size_t row = 0; row < kRows; row += 2) {
    const std::size_t used = row % 3 == 0 ? 4 : width;
    for (std::size_t at = 0; at < used; ++at) {
      const float value = row % 4 == 0 ? 1 : static_cast<float>(random.below(201)) / 100 - 1;
      values[row * width + at] = value * static_cast<float>(row * row) / 4;
      values[(row + 1) * width + at] = -values[row * width + at];
    }
  }
  return values;
}

ByteCodes code(std::vector<float> values, std::size_t width) {
  ByteCodes codes(kRows, width);
  for (std::size_t row = 0; row < kRows; ++row) codes.set(row, &values[row * width], 1);
  return codes;
}

TEST_CASE("only rounding takes bytes farther apart than their rows") {
  for (const std::size_t width : {16, 208}) {
    const std::vector<float> values = extreme_rows(width);
    const ByteCodes codes = code(values, width);
    for (std::size_t a = 0; a < kRows; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        double squared = 0;
        for (std::size_t at = 0; at < width; ++at)
          squared += std::pow(values[a * width + at] - values[b * width + at], 2);
        CHECK(std::sqrt(codes.squared_distance(a, codes[b])) <=
              std::sqrt(squared) + 2 * codes.largest_move());
      }
    }
  }
}

TEST_CASE("tiles of bytes find exactly the pairs within a limit") {
  const Buffer<Index> points = counting(kRows);
  const std::vector<float> reach(kRows, kNoLimit);
  for (const std::size_t width : {std::size_t{16}, std::size_t{208}, ByteCodes::kWidest}) {
    const ByteCodes codes = code(extreme_rows(width), width);
    const Coordinates coordinates{codes.view()};
    for (const SimdPath path : simd_paths()) {
      limit_simd(path);
      ByteScorer scorer(codes, codes);
      scorer.set_database({coordinates, points.data()}, points.data(), kRows);
      scorer.admit({coordinates, points.data()}, points.data(), kRows, reach.data());
      std::set<std::pair<std::size_t, std::size_t>> expected, found;
      const auto squared = [&](std::size_t a, std::size_t b) {
        return static_cast<float>(codes.squared_distance(a, codes[b]));
      };
      for (std::size_t row = 0; row < kRows; ++row) {
        scorer.database_limits[row] = squared(row, row * 7 % kRows);
        scorer.query_limits[row] = squared(row, row * 11 % kRows) - 1;
      }
      for (std::size_t a = 0; a < kRows; ++a) {
        for (std::size_t b = 0; b < kRows; ++b) {
          if (squared(a, b) <= std::max(scorer.database_limits[a], scorer.query_limits[b]))
            expected.emplace(a, b);
        }
      }
      const auto [first, last] = scorer.find_hits();
      for (const TileHit* hit = first; hit != last; ++hit) found.emplace(hit->database, hit->query);
      CHECK(found == expected);
    }
  }
}

TEST_CASE("a sample with no spread keeps an infinite limit infinite") {
  const std::vector<float> ones(kRows * 32, 1);
  const Coordinates values{MatrixView<float>(ones.data(), kRows, 32)};
  const Buffer<Index> points = counting(kRows);
  const RowsOf source{values, points.data()};
  const FixedCoding coding{values, std::vector<double>(32, 1), 1, 0};
  Run run(RunOptions{});
  const CodedRows axes = principal_axes(coding, source, {points.begin(), points.end()}, 16, run);
  const Projection projection(coding, axes, 16, coding.code(source, points.data(), kRows, run),
                              run);
  CHECK(projection.stretch() * kInfinity == kInfinity);
}

}  // namespace
