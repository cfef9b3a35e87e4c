// The algorithms on inputs large enough to use every thread. The Python tests compare them with the
// naive references; these show that threads, compilers and processors change nothing.
#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include "inputs.hpp"

using namespace nnclust;

namespace {

/// Cuts the vertices, which come in breadth-first order, in half.
std::vector<std::uint8_t> first_half(const Graph<std::int64_t>& graph, double /*least_share*/) {
  std::vector<std::uint8_t> sides(graph.size(), 0);
  std::fill_n(sides.begin(), sides.size() / 2, 1);
  return sides;
}

template <class Options, class Call>
void check_on_any_threads(Options options, Call call) {
  for (const std::size_t levels : {60, 100'000}) {
    const Points points(34'000, 2, levels);
    options.n_jobs = 1;
    const auto expected = call(points.view(), options);
    options.n_jobs = 7;
    CHECK(call(points.view(), options) == expected);
  }
}

TEST_CASE("threads change nothing") {
  JarvisPatrickOptions linking;
  linking.rescue = true;
  linking.pairs = Pairs::overlap;
  check_on_any_threads(
      linking, [](auto X, const auto& options) { return jarvis_patrick(X, 6, 5, options); });
  check_on_any_threads(SnnDensityOptions(), [](auto X, const auto& options) {
    return snn_density(X, 6, 4, 4, options);
  });
  check_on_any_threads(SnnDensityOptions(), [](auto X, const auto& options) {
    return snn_density(X, 6, {}, {}, options);
  });
  check_on_any_threads(SearchOptions(), [](auto X, const auto& options) {
    return std::tuple(radius_neighbors(X, 0.001, options).indices, butina(X, 0.01, options),
                      dbscan(X, 0.003, 8, options), maxmin(X, 400, {}, options));
  });
  check_on_any_threads(SnnGraphOptions(), [](auto X, const auto& options) {
    return snn_graph(X, 6, options).weights;
  });
  check_on_any_threads(SnnHierarchyOptions(), [](auto X, const auto& options) {
    return snn_hierarchy(X, 6, options).linkage;
  });
  check_on_any_threads(SearchOptions(), [](auto X, const auto& options) {
    return sweep(X, {6}, {4}, options)[0].n_clusters;
  });
  check_on_any_threads(SearchOptions(),
                       [](auto X, const auto& options) { return auto_cluster(X, 5, options); });
  check_on_any_threads(SearchOptions(),
                       [](auto X, const auto& options) { return auto_levels(X, options); });
  check_on_any_threads(SearchOptions(), [](auto X, const auto& options) {
    std::vector<float> coordinates;
    for (const Point point : layout(X, options))
      coordinates.insert(coordinates.end(), {point.x, point.y});
    return coordinates;
  });
  check_on_any_threads(SnnGraphOptions(), [](auto X, const auto& options) {
    return std::pair(leiden(X, 6, 1, options), leiden_graph(snn_graph(X, 6, options), 1, options));
  });
  check_on_any_threads(ChameleonOptions(), [](auto X, const auto& options) {
    return chameleon(X, 3, first_half, options);
  });
}

TEST_CASE("wide clusters, their support and their tree do not depend on threads") {
  const Points points(1500, 12, 1000);
  const auto found_on = [&](int threads) {
    AutoClusterOptions options;
    options.n_jobs = threads;
    return auto_cluster_tree(points.view(), 6, options);
  };
  const ClusterLevels expected = found_on(1), found = found_on(7);
  CHECK(found.levels == expected.levels);
  CHECK(found.support == expected.support);
  CHECK(found.support.size() == 6);
  CHECK(std::count(found.levels.begin(), found.levels.end(), found.labels) == 1);
  std::vector<Index> rows(found.levels.size());
  for (const LevelCluster& node : found.tree) {
    rows[node.level] += node.size;
    CHECK((node.parent == kNone) == (node.level == 0));
  }
  CHECK(rows == std::vector<Index>(rows.size(), 1500));
}

TEST_CASE("predictions do not depend on threads, and fitted rows keep their labels") {
  const Points points(3000, 2, 1000);
  const Points queries(3000, 2, 900);
  const auto check = [&](const auto& predictor, const Labels& labels) {
    CHECK(predictor.predict(points.view(), threaded()) == labels);
    CHECK(predictor.predict(queries.view(), threaded()) ==
          predictor.predict(queries.view(), {1, nullptr}));
  };
  JarvisPatrickOptions linking;
  linking.pairs = Pairs::overlap;
  const Labels linked = jarvis_patrick(points.view(), 18, 14, linking);
  check(JarvisPatrickPredictor(points.view(), linked, 18, 14, linking), linked);
  const Labels dense = snn_density(points.view(), 10);
  check(SnnDensityPredictor(points.view(), dense, 10), dense);
  const Labels bounded = fixed_diameter(points.view(), 0.05);
  check(FixedDiameterPredictor(points.view(), bounded, 0.05), bounded);
  const ButinaClusters families = butina_with_centroids(points.view(), 0.02);
  check(ButinaPredictor(points.view(), families, 0.02), families.labels);
  const DbscanClusters cores = dbscan_with_cores(points.view(), 0.008);
  check(DbscanPredictor(points.view(), cores, 0.008), cores.labels);
  CHECK(assign(SearchIndex(points.view()), dense, points.view(), {}, threaded()) == dense);
}

TEST_CASE("every index finds the same pairs within a radius") {
  const Points points(900, 40, 2);
  std::vector<std::int8_t> counts, bits;
  for (const double value : points.values) {
    counts.push_back(static_cast<std::int8_t>(std::lround(14 * value) % 5));
    bits.push_back(static_cast<std::int8_t>(counts.back() % 2));
  }
  const auto check = [](auto X, Metric metric, double radius) {
    auto options = threaded();
    options.metric = metric;
    const auto results = [&](SearchMethod method) {
      options.method = method;
      return std::tuple(radius_neighbors(X, radius, options).indices,
                        radius_neighbors(X, radius, X, options).weights, butina(X, radius, options),
                        dbscan(X, radius, 70, options), maxmin(X, 200, {}, options));
    };
    const auto expected = results(SearchMethod::scan);
    CHECK(std::get<0>(expected).size() > X.rows);
    CHECK(results(SearchMethod::tree) == expected);
    CHECK(results(SearchMethod::tiles) == expected);
  };
  check(points.view(), Metric::euclidean, 0.42);
  check(points.view(), Metric::minmax, 0.2);
  check(MatrixView<std::int8_t>(counts.data(), 900, 40), Metric::minmax, 0.35);
  check(MatrixView<std::int8_t>(bits.data(), 900, 40), Metric::tanimoto, 0.55);
}

TEST_CASE("sorted sets have in common what the standard library finds") {
  Random random;
  for (const SimdPath path : simd_paths()) {
    limit_simd(path);
    for (std::size_t round = 0; round < 300; ++round) {
      std::array<std::vector<Index>, 2> sets;
      for (std::vector<Index>& set : sets) {
        for (auto row = random.below(9); row < round / 2; row += 1 + random.below(4))
          set.push_back(static_cast<Index>(row));
      }
      std::vector<Index> common;
      std::set_intersection(sets[0].begin(), sets[0].end(), sets[1].begin(), sets[1].end(),
                            std::back_inserter(common));
      sets[1].push_back(kNone);
      detail::Lists lists;
      lists.set_lists(1, sets[1].size(), detail::borrow(sets[1].data()));
      detail::Run run({});
      detail::HeldSet held;
      held.hold(sets[0].data(), sets[0].size());
      CHECK(held.common_with(detail::SortedSets(lists, run), 0) == common.size());
    }
  }
}

TEST_CASE("diameters hold") {
  for (const std::size_t columns : {2, 12}) {
    const Points points(columns == 2 ? 20'000 : 3000, columns, 1000);
    const double diameter = columns == 2 ? 0.05 : 0.2;
    const Labels labels = fixed_diameter(points.view(), diameter, threaded<FixedDiameterOptions>());
    for (const ClusterSummary& cluster : summarize(points.view(), labels, threaded()))
      CHECK(cluster.diameter <= diameter);
  }
}

template <class Values>
std::uint64_t digest(const Values& values) {
  std::uint64_t hash = 0;
  for (const auto value : values) hash = detail::scramble(hash + detail::ordered_bits(value));
  return hash;
}

/// The digests were recorded on x86-64. The values are full of ties that rounding could break.
TEST_CASE("every platform agrees") {
  const Points narrow(3000, 3, 12);
  const Points wide(500, 45, 3);
  const std::uint64_t found[] = {digest(knn(narrow.view(), 10).distances),
                                 digest(knn(wide.view(), 10).distances),
                                 digest(jarvis_patrick(narrow.view(), 10, 7)),
                                 digest(jarvis_patrick(wide.view(), 10, 3)),
                                 digest(snn_density(narrow.view(), 10, 6, 5)),
                                 digest(fixed_diameter(narrow.view(), 0.1)),
                                 digest(chameleon(narrow.view(), 9, first_half)),
                                 digest(auto_cluster(narrow.view(), 9)),
                                 digest(auto_cluster(wide.view(), 9)),
                                 digest(leiden(wide.view()))};
  std::uint64_t all = 0;
  for (const std::uint64_t one : found) all = detail::scramble(all + one);
  CHECK(all == 7769786540080653418U);
}

TEST_CASE("the data, its graph and its lists give one answer") {
  const Points points(900, 2, 40);  // many rows repeat
  const NeighborGraph graph = neighbor_graph(points.view(), 20);
  const Neighbors lists = knn(points.view(), 20);
  CHECK(graph.size < graph.rows);
  CHECK(std::accumulate(graph.weights.get(), graph.weights.get() + graph.size, 0) == 900);
  CHECK(jarvis_patrick(graph, 10, 6) == jarvis_patrick(points.view(), 10, 6));
  CHECK(snn_density(lists, 10) == snn_density(points.view(), 10));
  CHECK(leiden(graph) == leiden(points.view()));
  CHECK(auto_cluster(lists) == auto_cluster(points.view()));
}

TEST_CASE("a weight counts as that many copies") {
  const Points points(400, 3, 1000);
  Points repeated = points;
  AutoClusterOptions options;
  for (std::size_t row = 0; row < 400; ++row) {
    options.sample_weight.push_back(row % 7 == 0 ? 9 : 1);
    for (int copy = 1; copy < options.sample_weight.back(); ++copy)
      repeated.values.insert(repeated.values.end(), points.view()[row], points.view()[row] + 3);
  }
  const MatrixView<double> all(repeated.values.data(), repeated.values.size() / 3, 3);
  const auto first = [](const Labels& labels) { return Labels(&labels[0], &labels[400]); };
  CHECK(auto_cluster(points.view(), 5, options) == first(auto_cluster(all, 5)));
  CHECK(leiden(points.view(), {}, 1, options) == first(leiden(all, {}, 1)));
  CHECK(dbscan(points.view(), 0.1, 6, options) == first(dbscan(all, 0.1, 6)));
  CHECK(butina(points.view(), 0.2, options) == first(butina(all, 0.2)));
}

TEST_CASE("a hub takes in its neighbours in nearly the right order, without quadratic work") {
  using namespace detail;
  constexpr Index kLeaves = 20'000;
  struct AverageLinkage {
    std::vector<double> sizes = std::vector<double>(kLeaves + 1, 1), weights{};
    std::size_t ratings = 0;

    double rate(Index a, Index b, const Cut& cut) {
      ++ratings;
      return cut.weight / (sizes[a] * sizes[b]);
    }
    void merge(Index a, Index b, const Cut& cut) {
      sizes[a] += sizes[b];
      weights.push_back(cut.weight);
    }
  };
  for (const std::size_t levels : {1, 1000}) {
    Random random;
    Graph<Cut> star;
    star.starts.assign(kLeaves + 2, kLeaves);
    star.starts[0] = 0;
    std::vector<double> heaviest_first;
    for (Index leaf = 1; leaf <= kLeaves; ++leaf) {
      heaviest_first.push_back(static_cast<double>(1 + random.below(levels)));
      star.indices.push_back(leaf);
      star.weights.push_back({heaviest_first.back(), 1, 0, 0});
    }
    std::sort(heaviest_first.rbegin(), heaviest_first.rend());
    AverageLinkage linkage;
    Run run{SearchOptions()};
    REQUIRE(Agglomeration(star, linkage, MergeOrder::nearly_strict, run).finish().size() ==
            kLeaves);
    CHECK(linkage.ratings < std::size_t{300} * kLeaves);
    for (std::size_t step = 0; step < kLeaves; step += 100)
      CHECK(linkage.weights[step] >= 0.75 * heaviest_first[step]);
  }
}

TEST_CASE("relabel numbers by first appearance") {
  CHECK(relabel({7, -3, 1'000'000, 7, 2}) == Labels{0, -1, 1, 0, 2});
  CHECK(relabel({4, 0, 0, 1}, 2) == Labels{-1, 0, 0, -1});
}

TEST_CASE("control groups") {
  namespace fs = std::filesystem;
  const fs::path mount = fs::current_path() / "control-groups";
  const auto put = [&](const char* name, const char* text) {
    fs::create_directories((mount / name).parent_path());
    std::ofstream(mount / name) << text << '\n';
  };
  const auto limits_of = [&](const char* membership) {
    put("self", membership);
    const detail::ControlGroups groups((mount / "self").string(), mount.string());
    return std::pair(groups.bytes, groups.cores);
  };
  put("jobs/memory.max", "4000");
  put("jobs/cpu.max", "max 100000");
  put("jobs/7/memory.max", "max");
  put("jobs/7/cpu.max", "150000 100000");
  put("memory/memory.limit_in_bytes", "9000");
  put("cpu,cpuacct/cpu.cfs_quota_us", "-1");
  put("cpu,cpuacct/pod/cpu.cfs_quota_us", "50000");
  put("cpu,cpuacct/pod/cpu.cfs_period_us", "100000");
  CHECK(limits_of("0::/jobs/7") == std::pair(4000.0, 2.0));
  CHECK(limits_of("4:memory:/not/mounted\n3:cpu,cpuacct:/pod") == std::pair(9000.0, 1.0));
  CHECK(limits_of("0::/") == std::pair(kInfinity, kInfinity));
  fs::remove_all(mount);
}

}  // namespace
