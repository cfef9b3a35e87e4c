// Moves the vertices of a graph in the plane: its heaviest edges pull each, and a sample of all
// vertices pushes it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <nnclust/core/bits.hpp>
#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/core/sort.hpp>
#include <nnclust/graph/weighted_graph.hpp>
#include <nnclust/layout/api.hpp>
#include <vector>

namespace nnclust::detail {

inline constexpr std::size_t kBlockVertices = 16;
inline constexpr std::size_t kPullers = 12;
inline constexpr std::size_t kPushers = 32;
inline constexpr float kMomentum = 0.5F;
inline constexpr float kMemory = 0.9F;     ///< Of the forces' squares.
inline constexpr float kSoftness = 0.01F;  ///< The squared distance within which a push fades.
/// The pull back to the start, which keeps the far distances, and holds vertices with few edges.
inline constexpr float kAnchor = 1.8e-4F * kPushers;

/// Vertices that move together. The edges are each vertex's first, then each one's second.
struct Block {
  std::array<float, kBlockVertices> x, y, start_x, start_y, charge;
  std::array<float, kBlockVertices> momentum_x, momentum_y, square;
  std::array<Index, kPullers * kBlockVertices> ends;
  std::array<float, kPullers * kBlockVertices> weights;
};

/// Neighbours are read at random, so their places are packed as two 16-bit halves.
struct BlockStep {
  Block* block;
  const std::int32_t* pullers;
  const float *pusher_xs, *pusher_ys;
  std::int32_t* packed;  ///< For the new places.
};

inline constexpr float kMostUnits = 32'000;

struct StepRules {
  float rate;
  float unit;  ///< Of packed places.
};

}  // namespace nnclust::detail

#define NNCLUST_KERNEL "nnclust/layout/forces.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust::detail {

/// A step moves every vertex against the places before it, so threads cannot change the result.
class ForceLayout {
 public:
  /// `charges` say how strongly each vertex is pushed. `pushers` lists vertices in a random order,
  /// heavy ones often. No coordinate goes beyond `reach`.
  template <class G>
  ForceLayout(const G& graph, const Buffer<Point>& start, const std::vector<double>& charges,
              Buffer<Index> pushers, float reach, Run& run)
      : pushers_(std::move(pushers)),
        blocks_(divide_up(graph.size(), kBlockVertices)),
        packed_(blocks_.size() * kBlockVertices, 0),
        moved_(packed_),
        unit_(reach / kMostUnits),
        run_(run) {
    const Buffer<Keyed> order = by_place(graph.keys, start);
    slot_of_ = places_in(order, run);
    for (Index& pusher : pushers_) pusher = slot_of_[pusher];
    const auto fill = [&](std::size_t at, Edges& edges) {
      Block& block = blocks_[at] = {};
      const std::size_t first = at * kBlockVertices;
      for (std::size_t lane = 0; lane < std::min(kBlockVertices, order.size() - first); ++lane) {
        const Index vertex = order[first + lane].item;
        const float x = block.x[lane] = block.start_x[lane] =
            std::clamp(start[vertex].x, -reach, reach);
        const float y = block.y[lane] = block.start_y[lane] =
            std::clamp(start[vertex].y, -reach, reach);
        packed_[first + lane] = static_cast<std::int32_t>(x / unit_) * 0x10000 +
                                static_cast<std::int32_t>(y / unit_) + 0x8000;
        block.charge[lane] = static_cast<float>(charges[vertex] / kPushers);
        edges.clear();
        graph.for_each_edge(vertex, [&](Index other, typename G::Weight weight) {
          edges.emplace_back(static_cast<float>(weight), slot_of_[other]);
        });
        std::sort(edges.begin(), edges.end(), std::greater<>());
        for (std::size_t edge = 0; edge < std::min(edges.size(), kPullers); ++edge) {
          block.weights[edge * kBlockVertices + lane] = edges[edge].first;
          block.ends[edge * kBlockVertices + lane] = edges[edge].second;
        }
      }
    };
    run.for_each_with(blocks_.size(), 64, [] { return Edges(); }, fill);
  }

  /// The vertices' places afterwards. They move by about `first_rate` in a step at first, and that
  /// falls evenly to 0.
  Buffer<Point> settle(std::size_t steps, float first_rate) && {
    float momentum = 0;  // the sums of the weights in Adam's running means
    float memory = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      momentum = baseline::rounded(momentum * kMomentum) + 1;
      memory = baseline::rounded(memory * kMemory) + 1;
      const float left = static_cast<float>(steps - step) / static_cast<float>(steps);
      move({first_rate * left * std::sqrt(memory) / momentum, unit_}, step);
      run_.set_done(step, steps);
    }
    Buffer<Point> result(slot_of_.size());
    for (std::size_t vertex = 0; vertex < result.size(); ++vertex)
      result[vertex] = point_in(slot_of_[vertex]);
    return result;
  }

 private:
  using Edges = std::vector<std::pair<float, Index>>;

  static constexpr std::size_t kPoolSize = 2048;

  /// By cells of the map, so that neighbours are close in memory.
  Buffer<Keyed> by_place(const Buffer<std::uint64_t>& keys, const Buffer<Point>& points) const {
    const auto key = [&](Index vertex, std::size_t level) {
      const auto cell = [&](float place) {
        return static_cast<std::uint64_t>(std::clamp(place / (256 * unit_), -128.0F, 127.0F) + 128);
      };
      return level == 0
                 ? cell(points[vertex].x) << 56 | cell(points[vertex].y) << 48 | keys[vertex] >> 16
                 : keys[vertex];
    };
    return sort_by_keys(keys.size(), 2, key, run_);
  }

  Point point_in(std::size_t slot) const {
    const Block& block = blocks_[slot / kBlockVertices];
    return {block.x[slot % kBlockVertices], block.y[slot % kBlockVertices]};
  }

  /// A block is pushed by one stretch of a pool, so that those points need no gathering.
  void move(const StepRules& rules, std::size_t step) {
    constexpr std::size_t kPadded = kPoolSize + kPushers + kBlockVertices;
    std::array<float, kPadded> pool_xs{}, pool_ys{};
    for (std::size_t at = 0, next = step * kPoolSize % pushers_.size(); at < kPadded; ++at) {
      const std::int32_t packed = packed_[pushers_[next]];
      pool_xs[at] = static_cast<float>(packed >> 16) * rules.unit;
      pool_ys[at] = static_cast<float>((packed & 0xFFFF) - 0x8000) * rules.unit;
      next = next + 1 < pushers_.size() ? next + 1 : 0;
    }
    run_.for_each(blocks_.size(), 128, [&](std::size_t at) {
      Block& block = blocks_[at];
      std::array<std::int32_t, kPullers * kBlockVertices>
          pullers;  // NOLINT(*-member-init): filled at once
      const std::int32_t* packed = packed_.data();
      for (std::size_t edge = 0; edge < pullers.size(); ++edge)
        pullers[edge] = packed[block.ends[edge]];
      const std::size_t stretch = scramble(step << 32 | at) % kPoolSize;
      const BlockStep work{&block, pullers.data(), &pool_xs[stretch], &pool_ys[stretch],
                           &moved_[at * kBlockVertices]};
      with_simd([&](auto path) { move_block(path, work, rules); });
    });
    packed_.swap(moved_);
  }

  Buffer<Index> slot_of_;
  Buffer<Index> pushers_;
  Buffer<Block> blocks_;
  Buffer<std::int32_t> packed_, moved_;
  float unit_;
  Run& run_;
};

}  // namespace nnclust::detail
