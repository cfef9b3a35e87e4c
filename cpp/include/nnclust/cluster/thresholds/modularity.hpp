// How well a partition fits the neighbour lists. docs/definitions.md has the rule and its reason.
#pragma once

#include <algorithm>
#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/graph/overlap.hpp>
#include <nnclust/neighbors/vertex_sample.hpp>
#include <vector>

namespace nnclust::detail {

/// Judged by the lists of a sample.
class SampledModularity {
 public:
  SampledModularity(const Lists& lists, Run& run) : lists_(lists) {
    const SamplesByStructure samples(lists, run);
    take(samples.draw(kSample), run);
    if (resolution_ == 1 && sample_.size() < lists.size) take(samples.draw(kLargeSample), run);
    std::vector<bool> is_involved(lists.size);
    for (const Index vertex : sample_) {
      is_involved[vertex] = true;
      std::for_each(lists[vertex], lists[vertex] + lists.count(vertex),
                    [&](Index other) { is_involved[other] = true; });
    }
    for (Index vertex = 0; vertex < static_cast<Index>(lists.size); ++vertex) {
      if (is_involved[vertex]) involved_.push_back(vertex);
    }
  }

  /// For each vertex, on average.
  double mutual_links() const { return mutual_links_; }

  /// One for each partition that is judged at a time.
  struct Scratch {
    explicit Scratch(std::size_t vertices) : names(vertices + 1), sizes(vertices, 0) {
      names[0] = kNone;
    }
    Buffer<Index> names;  ///< Shifted by one, so that kNone can index it.
    Buffer<Index> sizes;
  };

  /// `name_of(vertex)` is a vertex of its cluster; noise names itself.
  template <class NameOf>
  double of(NameOf name_of, Scratch& scratch) const {
    Index* names = scratch.names.data() + 1;
    for (const Index vertex : involved_) names[vertex] = name_of(vertex);
    std::uint64_t inside = 0, total = 0, pairs = 0;
    const std::uint32_t* weight = weights_.data();
    for (const Index vertex : sample_) {
      const Index own = names[vertex];
      for (const Index *other = lists_[vertex], *end = other + lists_.k; other != end;
           ++other, ++weight) {
        inside += *weight * static_cast<std::uint32_t>(names[*other] == own);
        total += *weight;
      }
      pairs += 2 * scratch.sizes[own]++ + 1;
    }
    for (const Index vertex : sample_) scratch.sizes[names[vertex]] = 0;
    const auto size = static_cast<double>(sample_.size());
    return static_cast<double>(inside) / std::max(1.0, static_cast<double>(total)) -
           baseline::rounded(resolution_ * (static_cast<double>(pairs) / (size * size)));
  }

 private:
  /// In wide data no clusters are clean, so the scores lie closer and need the larger sample.
  static constexpr std::size_t kSample = 1024, kLargeSample = 8192;

  void take(std::vector<Index> sample, Run& run) {
    sample_ = std::move(sample);
    weights_.assign(sample_.size() * lists_.k, 0);
    std::atomic<std::size_t> listed{0}, mutual{0};
    run.for_each_with(
        sample_.size(), row_grain(lists_.k * lists_.k / 4), [&] { return ListMatcher<>(lists_); },
        [&](std::size_t i, ListMatcher<>& matcher) {
          listed += lists_.count(sample_[i]);
          mutual += weigh(i, matcher);
        });
    mutual_links_ = static_cast<double>(mutual) / static_cast<double>(sample_.size());
    const double one_way =
        2 * static_cast<double>(listed - mutual) / std::max(1.0, static_cast<double>(mutual));
    resolution_ = std::min(1.0, one_way * one_way * one_way);
  }

  /// Returns how many of the list's pairs are mutual.
  std::size_t weigh(std::size_t i, ListMatcher<>& matcher) {
    const Index vertex = sample_[i];
    const std::size_t copies = lists_.copies(vertex);
    std::size_t mutual = 0;
    for (std::size_t at = 0, count = lists_.count(vertex); at < count; ++at) {
      const Overlap overlap = matcher.overlap(vertex, lists_[vertex][at]);
      weights_[i * lists_.k + at] = overlap.strength() * overlap.strength();
      mutual += overlap.is_mutual() || at < copies ? 1 : 0;
    }
    return mutual;
  }

  const Lists& lists_;
  std::vector<Index> sample_, involved_;
  Buffer<std::uint32_t> weights_;
  double mutual_links_ = 0, resolution_ = 1;
};

}  // namespace nnclust::detail
