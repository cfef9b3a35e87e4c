// Times the two ways to score every listed pair of a self-join, on one thread:
//   c++ -std=c++17 -O3 -pthread -Icpp/include bench/intersections.cpp && ./a.out
#include <chrono>
#include <iostream>
#include <nnclust/graph/overlap.hpp>
#include <nnclust/graph/sorted_sets.hpp>
#include <nnclust/neighbors/knn.hpp>

using namespace nnclust;
using namespace nnclust::detail;

namespace {

template <class Count>
void report(const char* name, const Lists& lists, Count count) {
  const auto start = std::chrono::steady_clock::now();
  const std::size_t shared = count();
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  std::cout << "k=" << lists.k << ", " << name << ": "
            << time.count() / static_cast<double>(lists.size * lists.k) << " ns a pair, " << shared
            << " shared\n";
}

std::size_t by_marks(const Lists& lists) {
  ListMatcher<> matcher(lists);
  std::size_t shared = 0;
  for (Index vertex = 0; vertex < static_cast<Index>(lists.size); ++vertex) {
    for (std::size_t at = 0; at < lists.k; ++at) {
      const Overlap overlap = matcher.overlap(vertex, lists[vertex][at]);
      shared += overlap.common - overlap.ends;
    }
  }
  return shared;
}

std::size_t by_sorted_sets(const Lists& lists, Run& run) {
  const SortedSets sets(lists, run);
  HeldSet own;
  std::size_t shared = 0;
  for (std::size_t vertex = 0; vertex < lists.size; ++vertex) {
    own.hold(sets[vertex], lists.k);
    for (std::size_t at = 0; at < lists.k; ++at) shared += own.common_with(sets, lists[vertex][at]);
  }
  return shared;
}

}  // namespace

int main() {
  std::vector<double> values(1'000'000);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<double>(scramble(i) >> 11);
  Run run({1, nullptr});
  for (const Index k : {10, 20, 50}) {
    const Lists lists =
        GraphSource(MatrixView<double>(values.data(), values.size() / 2, 2), {k}, {}, run)
            .with_copies(Output::lists);
    report("marks", lists, [&] { return by_marks(lists); });
    report("sorted sets", lists, [&] { return by_sorted_sets(lists, run); });
  }
}
