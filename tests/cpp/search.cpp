// Searches, on every instruction set, against a scan.
#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numeric>
#include <string>
#include <valarray>
#include <vector>

#include "inputs.hpp"

using namespace nnclust;

namespace {

template <class Input>
void check_against_a_scan(const Input& input, Metric metric, Index k,
                          std::initializer_list<SearchMethod> methods) {
  CAPTURE(metric);
  auto options = threaded<JarvisPatrickOptions>();
  options.metric = metric;
  options.p = 3;
  options.method = SearchMethod::scan;
  const Neighbors expected = knn(input, k, options);
  const Neighbors expected_of_queries = knn(input, k, input, options);
  for (const SimdPath path : simd_paths()) {
    limit_simd(path);
    for (const SearchMethod method : methods) {
      options.method = method;
      const Neighbors found = knn(input, k, options);
      CAPTURE(path);
      CAPTURE(method);
      CHECK(found.indices == expected.indices);
      CHECK(found.distances == expected.distances);
      CHECK(SearchIndex(input, options).knn(input, k, kInfinity, options).indices ==
            expected_of_queries.indices);
      CHECK(jarvis_patrick(input, k, {}, options) == jarvis_patrick(expected));
    }
  }
}

TEST_CASE("dense rows") {
  const auto methods = {SearchMethod::tree, SearchMethod::tiles};
  for (const std::size_t levels : {5, 100'000}) {
    for (const std::size_t columns : {1, 2, 3, 37}) {
      check_against_a_scan(Points(columns == 2 ? 2500 : 300, columns, levels).view(),
                           Metric::euclidean, 11, methods);
    }
    for (const Metric metric : {Metric::manhattan, Metric::chebyshev, Metric::minkowski,
                                Metric::cosine, Metric::correlation, Metric::hamming}) {
      check_against_a_scan(Points(200, 5, levels).view(), metric, 6, methods);
    }
    check_against_a_scan(Points(200, 2, levels).view(), Metric::haversine, 6, methods);
  }
}

TEST_CASE("wide rows that a few axes tell apart") {
  constexpr std::size_t kRows = 6000, kColumns = 70, kAxes = 14;
  const Points few(3 * kRows, kAxes, 1000);
  std::vector<float> values(kRows * kColumns);
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = static_cast<float>(few.view()[at / kColumns * 3][at % kAxes]);
  const MatrixView<float> rows(values.data(), kRows, kColumns);
  auto options = threaded();
  options.method = SearchMethod::scan;
  const Neighbors expected = knn(rows, 4, MatrixView<float>(values.data(), 60, kColumns), options);
  options.method = SearchMethod::tiles;
  bool is_projected = false;
  options.progress = [&](const std::string& stage, double /*done*/) {
    is_projected = is_projected || stage == "projecting rows";
    return true;
  };
  const Neighbors found = knn(rows, 3, options);
  CHECK(is_projected);
  for (std::size_t at = 0; at < 3 * expected.rows; ++at)
    CHECK(found.indices[at] == expected.indices[at / 3 * 4 + at % 3 + 1]);
}

TEST_CASE("extreme values") {
  Points points(300, 3, 1000);
  points.values[0] = 1e300;
  points.values[4] = -1e39;
  for (std::size_t i = 30; i < 300; ++i) points.values[i] *= 1e-310;
  for (const Metric metric :
       {Metric::euclidean, Metric::manhattan, Metric::minkowski, Metric::cosine}) {
    check_against_a_scan(points.view(), metric, 5, {SearchMethod::tree, SearchMethod::tiles});
  }
}

/// More of them than a leaf of the tree holds, and away from the origin on either side.
TEST_CASE("coincident coordinates") {
  for (const double sign : {-1.0, 1.0}) {
    std::vector<double> ray, subnormal;
    for (int i = 1; i <= 300; ++i) {
      for (const int axis : {1, 2, 4}) ray.push_back(sign * i * axis);
      subnormal.push_back(sign * i * std::numeric_limits<double>::denorm_min());
    }
    for (const Metric metric : {Metric::cosine, Metric::correlation})
      check_against_a_scan(MatrixView<double>(ray.data(), 300, 3), metric, 5, {SearchMethod::tree});
    for (const std::size_t rows : {40, 300}) {
      check_against_a_scan(MatrixView<double>(subnormal.data(), rows, 1), Metric::euclidean, 5,
                           {SearchMethod::tree});
    }
  }
}

TEST_CASE("fingerprints") {
  Random random;
  std::vector<std::uint8_t> bytes(std::size_t{1100} * 19);
  for (std::uint8_t& byte : bytes)
    byte = static_cast<std::uint8_t>(random.below(256) & random.below(256));
  check_against_a_scan(PackedBits(bytes.data(), 1100, 19), Metric::tanimoto, 7,
                       {SearchMethod::automatic});
}

TEST_CASE("sparse rows") {
  Random random;
  std::vector<std::int64_t> starts{0};
  std::vector<std::int64_t> columns;
  for (int row = 0; row < 400; ++row) {
    for (auto column = random.below(70); column < 60; column += 1 + random.below(30))
      columns.push_back(static_cast<std::int64_t>(column));
    starts.push_back(static_cast<std::int64_t>(columns.size()));
  }
  const std::vector<float> ones(columns.size(), 1);
  for (const Metric metric : {Metric::cosine, Metric::euclidean, Metric::tanimoto}) {
    const SparseView<float> rows{starts.data(), columns.data(), ones.data(), 400, 5000};
    check_against_a_scan(rows, metric, 7, {SearchMethod::automatic});
  }
}

TEST_CASE("any functor") {
  const std::vector<std::string> words{"aaaa", "b", "ccc", "dd", "eeeee"};
  const FunctionSpace space(words, [](const std::string& a, const std::string& b) {
    return std::max(a.size(), b.size()) - std::min(a.size(), b.size());
  });
  CHECK(knn(space, 1, threaded()).indices == Buffer<Index>{2, 3, 0, 1, 0});
  const std::vector<std::string> queries{"zzzzzzz", "dd"};
  CHECK(SearchIndex(space).knn(FunctionSpace(queries, space), 1).indices == Buffer<Index>{4, 3});
}

TEST_CASE("the options' metric says nothing about a functor") {
  const Points points(600, 1, 100'000);
  const FunctionSpace space(points.values, [](double a, double b) { return std::abs(a - b); });
  SearchOptions options;
  options.metric = Metric::cosine;
  CHECK(neighbor_graph(space, 5, options).metric == neighbor_graph(space, 5).metric);
}

TEST_CASE("items with no order") {
  using Signal = std::vector<std::complex<double>>;
  static_assert(detail::is_ordered<std::vector<std::pair<int, std::string>>>());
  static_assert(!detail::is_ordered<std::map<int, Signal>>());
  static_assert(!detail::is_ordered<std::tuple<int, std::optional<Signal>>>());
  static_assert(!detail::is_ordered<std::valarray<double>>());
  const std::vector<Signal> signals{{{0, 1}}, {{9, 0}}, {{0, 2}}, {{8, 0}}};
  const FunctionSpace space(signals,
                            [](const Signal& a, const Signal& b) { return std::abs(a[0] - b[0]); });
  CHECK(knn(space, 1).indices == Buffer<Index>{2, 3, 0, 1});
}

TEST_CASE("an index keeps its own copy") {
  Points points(300, 40, 1000);
  const Points queries(20, 40, 900);
  const SearchIndex index(points.view());
  const Neighbors expected = knn(points.view(), 5, queries.view());
  points.values = std::vector<double>();
  CHECK(index.knn(queries.view(), 5).indices == expected.indices);
  CHECK(index.knn(MatrixView<float>(nullptr, 0, 40), 5).rows == 0);
  CHECK_THROWS_AS(index.knn(Points(2, 39, 10).view()), std::invalid_argument);
}

TEST_CASE("approximate lists are the same on every platform") {
  constexpr std::size_t kRows = 24'000;
  Random random;
  std::vector<float> values(kRows * 9);
  for (float& value : values) value = static_cast<float>(random.below(100'000));
  auto options = threaded();
  options.method = SearchMethod::tiles;
  options.recall = 0.9;
  for (const SimdPath path : {SimdPath::baseline, SimdPath::avx512}) {
    limit_simd(path);
    const Neighbors found = knn(MatrixView<float>(values.data(), kRows, 9), 10, options);
    CHECK(found.recall < 1);
    CHECK(std::accumulate(found.indices.begin(), found.indices.end(), std::int64_t{0}) ==
          2881279242);
    const SearchIndex index(MatrixView<float>(values.data(), kRows - 500, 9), options);
    const Neighbors asked = index.knn(MatrixView<float>(&values[(kRows - 500) * 9], 500, 9), 10);
    CHECK(asked.recall < 1);
    CHECK(std::accumulate(asked.indices.begin(), asked.indices.end(), std::int64_t{0}) == 57926118);
  }
}

TEST_CASE("bad input") {
  Points points(10, 2, 100);
  CHECK_THROWS_AS((knn(points.view(), 10)), std::invalid_argument);
  CHECK_THROWS_AS((jarvis_patrick(points.view(), 3, 4)), std::invalid_argument);
  CHECK_THROWS_AS((knn(MatrixView<float>(nullptr, 5, 2), 1)), std::invalid_argument);
  CHECK_THROWS_AS((jarvis_patrick(Neighbors{})), std::invalid_argument);
  CHECK_THROWS_AS((jarvis_patrick(Neighbors{5, 2, {1, 0}})), std::invalid_argument);
  points.values[7] = std::nan("");
  InputError::Cause cause;
  try {
    knn(points.view(), 3);
  } catch (const InputError& error) {
    cause = error.cause;
  }
  CHECK(cause.row == 3);
  CHECK(cause.column == 1);
}

TEST_CASE("offsets pass 32 bits") {
  detail::Lists lists;
  lists.stride = 1000;
  CHECK(lists.offset(5'000'000) == 5'000'000'000);
  const double zero = 0;
  CHECK_THROWS_AS((knn(MatrixView<double>(&zero, 3'000'000, 1, 0), 2'000'000)), std::bad_alloc);
}

TEST_CASE("a callback cancels") {
  auto options = threaded();
  int calls = 0;
  options.progress = [&](const char* /*stage*/, double /*done*/) { return ++calls < 2; };
  CHECK_THROWS_AS((knn(Points(20'000, 2, 1000).view(), 5, options)), Cancelled);
  CHECK(calls == 2);
}

/// Random lists, mostly nearly valid, must be refused or give lists that every algorithm takes,
/// unless copies fill them.
TEST_CASE("fuzzed outside lists") {
  Random random;
  const double odd[] = {0, -1, -1e-9, kInfinity, -kInfinity, std::nan(""), 1e308, 1e-320};
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::size_t n = 1 + random.below(14);
    const std::size_t k = 1 + random.below(3);
    std::vector<std::int64_t> indices;
    std::vector<double> distances;
    for (std::size_t i = 0; i < n * k; ++i) {
      const auto near = static_cast<std::int64_t>((i / k + 3 * (i % k) + random.below(3)) % n);
      indices.push_back(random.below(25) != 0  ? near
                        : random.below(2) == 0 ? -1
                                               : static_cast<std::int64_t>(random.below(SIZE_MAX)));
      distances.push_back(random.below(12) != 0 ? static_cast<double>(random.below(4))
                                                : odd[random.below(8)]);
    }
    Neighbors lists;
    const MatrixView<double> lengths =
        round % 3 == 0 ? MatrixView<double>() : MatrixView<double>(distances.data(), n, k);
    try {
      lists = neighbors_from_arrays(MatrixView<std::int64_t>(indices.data(), n, k), lengths);
    } catch (const std::invalid_argument&) {
      continue;
    }
    ++accepted;
    SnnGraphOptions options;
    options.pairs = static_cast<Pairs>(round % 3);
    options.weight = static_cast<Weight>(round / 3 % 6);
    if (lists.graph.duplicates == Duplicates::keep)
      CHECK(snn_graph(lists, {}, options).size() == n);
    CHECK(snn_hierarchy(lists).cut_at_weight(1) == jarvis_patrick(lists, {}, 1));
    CHECK(snn_density(lists).size() == n);
    try {
      const Labels found = auto_cluster(lists);
      CHECK(found.size() == n);
      CHECK(auto_cluster(lists, 1) == Labels(n, 0));
    } catch (const InputError& error) {
      CHECK(error.reason().substr(0, 11) == "copies fill");
    }
  }
  CHECK(accepted > 500);
  CHECK(accepted < 2500);
}

}  // namespace
