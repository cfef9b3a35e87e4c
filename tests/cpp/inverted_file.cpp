// The inverted file's bytes and cells, against plain loops over the 16-bit codes.
#include <doctest/doctest.h>

#include <nnclust/index/inverted_file/residuals.hpp>
#include <nnclust/index/inverted_file/two_levels.hpp>

using namespace nnclust;
using namespace nnclust::detail;

namespace {

constexpr std::size_t kRows = 59, kCells = 5;

/// Pairs of opposite rows, from tiny to clipped, with one, a few or all of their columns used.
Codes extreme_codes(std::size_t dimensions) {
  Codes codes(kRows, dimensions);
  for (std::size_t row = 0; row < kRows; ++row) {
    const std::size_t pair = row / 2, used = pair % 3 == 0 ? dimensions : pair % 3 == 1 ? 1 : 4;
    const double size = std::pow(1.4, static_cast<double>(pair)) * (row % 2 == 0 ? 1 : -1);
    codes.set(row, [&](std::size_t axis) {
      const auto random = static_cast<double>(scramble(pair * dimensions + axis) % 201) / 100 - 1;
      return axis >= used ? 0 : pair % 2 == 0 ? size : size * random;
    });
  }
  return codes;
}

double distance(const Codes& a, std::size_t i, const Codes& b, std::size_t j) {
  double sum = 0;
  for (std::size_t axis = 0; axis < a.dimensions(); ++axis)
    sum += std::pow(a[i][axis] - b[j][axis], 2);
  return std::sqrt(sum);
}

/// Every row's list of all the rows, which are added in two steps.
std::vector<std::uint64_t> all_scores(const Codes& codes, InvertedFile& file, Run& run) {
  const Buffer<Index> rows = counting(kRows);
  for (const Range some : {Range{0, 20}, Range{20, kRows}}) {
    const Codes added(codes, {rows.data() + some.begin, rows.data() + some.end});
    file.add(added, file.quantiser().search(added, 1, run), run);
  }
  CandidateLists lists(kRows, kRows, CandidateLists::Access::shared, run);
  CellRoom room;
  for (std::size_t twice = 0; twice < 2 * kCells; ++twice)
    file.probe(twice % kCells, {codes, rows.data(), kRows}, Served::queries, lists, room, run);
  std::vector<std::uint64_t> keys;
  for (std::size_t row = 0; row < kRows; ++row)
    keys.insert(keys.end(), lists[row].keys, lists[row].keys + kRows);
  return keys;
}

TEST_CASE("only rounding parts a score from its distance, and every path gives the same") {
  Run run(RunOptions{});
  for (const std::size_t dimensions : {std::size_t{5}, std::size_t{200}, std::size_t{2050}}) {
    const Codes codes = extreme_codes(dimensions), centroids(codes, {0, 25, 44, 55, 56});
    std::vector<std::uint64_t> first;
    for (const SimdPath path : simd_paths()) {
      limit_simd(path);
      InvertedFile file{CoarseQuantiser(centroids)};
      const std::vector<std::uint64_t> keys = all_scores(codes, file, run);
      if (first.empty()) first = keys;
      CHECK(keys == first);
      std::vector<std::size_t> cell_of(kRows);
      for (std::size_t cell = 0; cell < kCells; ++cell) {
        for (const Index row : file.cells()[cell].rows) cell_of[row] = cell;
      }
      const double most_moved = std::sqrt(static_cast<double>(dimensions)) / 2;  // in steps
      for (std::size_t query = 0; query < kRows; ++query) {
        const CandidateList list{&keys[query * kRows], kRows};
        REQUIRE(list.has(kRows - 1));
        for (std::size_t at = 0; at < kRows; ++at) {
          const std::size_t row = list.row(at), cell = cell_of[row];
          const double steps = 2.1 + (distance(codes, query, centroids, cell) +
                                      distance(codes, row, centroids, cell)) /
                                         78;
          CHECK(std::abs(list.length(at) - distance(codes, query, codes, row)) <=
                most_moved * steps);
        }
      }
    }
  }
}

TEST_CASE("centroids that lie close together, far from the centre, come in order") {
  Run run(RunOptions{});
  Codes codes(kRows, 40);
  for (std::size_t row = 0; row < kRows; ++row)
    codes.set(row, [&](std::size_t axis) {
      return 2000 + static_cast<double>(scramble(row * 40 + axis) % 9);
    });
  for (const SimdPath path : simd_paths()) {
    limit_simd(path);
    const NearestCells nearest = CoarseQuantiser(codes).search(codes, kRows, run);
    for (std::size_t row = 0; row < kRows; ++row) {
      std::vector<std::pair<double, Index>> expected;
      for (const Index cell : counting(kRows))
        expected.emplace_back(distance(codes, row, codes, cell), cell);
      std::sort(expected.begin(), expected.end());
      for (std::size_t rank = 0; rank < kRows; ++rank)
        CHECK(nearest.cell(row, rank) == expected[rank].second);
    }
  }
}

TEST_CASE("a row comes back from its residual within a step, on every path") {
  Run run(RunOptions{});
  for (const std::size_t dimensions : {std::size_t{5}, std::size_t{200}}) {
    const Codes codes = extreme_codes(dimensions), centroids(codes, {0, 25});
    const auto encode = [&](Range rows) { return Codes(codes, counting(rows)); };
    for (const SimdPath path : simd_paths()) {
      limit_simd(path);
      const ResidualRows rows(centroids, {{20, kRows}, {0, 20}}, kRows, encode, run);
      Codes decoded(kRows, dimensions);
      rows.decode(counting(kRows).data(), kRows, decoded);
      for (std::size_t row = 0; row < kRows; ++row) {
        CHECK(rows.cell_of(row) == (row < 20 ? 1 : 0));
        CHECK(rows.steps().is_clipped(row) == codes.is_clipped(row));
        for (std::size_t axis = 0; axis < dimensions; ++axis)
          CHECK(std::abs(decoded[row][axis] - codes[row][axis]) <= 1 + rows.steps().of_rows[row]);
      }
    }
  }
}

TEST_CASE("two levels find nearly the cells that a scan of the centroids does") {
  constexpr std::size_t kCentroids = 3000, kWidth = 8;
  Run run(RunOptions{});
  Codes codes(kCentroids + kRows, 4);
  for (std::size_t row = 0; row < codes.size(); ++row)
    codes.set(row, [&](std::size_t axis) {
      return static_cast<double>(scramble(4 * row + axis) % 5000);
    });
  const Codes centroids(codes, counting(kCentroids)),
      queries(codes, counting({kCentroids, codes.size()}));
  REQUIRE(TwoLevelQuantiser::cost_of_search(kCentroids, kWidth) < kCentroids);
  Buffer<std::int32_t> first;
  for (const SimdPath path : simd_paths()) {
    limit_simd(path);
    const NearestCells found = TwoLevelQuantiser(centroids, run).search(queries, kWidth, run);
    if (first.empty()) first = found.keys;
    CHECK(found.keys == first);
    std::size_t hits = 0;
    for (std::size_t query = 0; query < kRows; ++query) {
      std::vector<double> lengths(kCentroids);
      for (std::size_t cell = 0; cell < kCentroids; ++cell)
        lengths[cell] = distance(queries, query, centroids, cell);
      std::sort(lengths.begin(), lengths.end());
      for (std::size_t rank = 0; rank < kWidth; ++rank)
        hits +=
            distance(queries, query, centroids, found.cell(query, rank)) < lengths[kWidth] ? 1 : 0;
    }
    CHECK(100 * hits > 95 * kRows * kWidth);
  }
}

}  // namespace
