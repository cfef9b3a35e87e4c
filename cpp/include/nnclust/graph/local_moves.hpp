// Moves single vertices to the community that raises modularity most.
#pragma once

#include <algorithm>
#include <nnclust/core/scratch.hpp>
#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/graph/weighted_graph.hpp>
#include <vector>

namespace nnclust::detail {

/// Enough for moves to die down.
inline constexpr int kSettlingPasses = 20;

struct MoveRules {
  double resolution = 1;
  /// If not 0, no community appears, and none shrinks to fewer rows.
  Index least_rows = 0;
  /// If not null, a group for each vertex; it joins only communities of its own group.
  const Index* within = nullptr;
  std::uint64_t salt = 0;  ///< Another gives another order of visits.
};

/// Vertices go in batches drawn by their keys. A batch decides in parallel against the state before
/// it, and then moves, so threads cannot change the result. In a small graph, where one vertex can
/// outweigh a community, each is a batch of its own.
template <class G>
class LocalMoves {
 public:
  LocalMoves(const G& graph, Grouping start, const MoveRules& rules, Run& run)
      : graph_(graph),
        rules_(rules),
        run_(run),
        are_alone_(start.count == graph.size()),
        of_(std::move(start.of)),
        communities_(graph.size(), Community{0, 0}),
        keys_(graph.size(), UINT64_MAX),
        targets_(graph.size()),
        batch_of_(2 * graph.size(), kNoBatch),
        is_awake_(graph.size()) {
    std::int64_t total = 0;
    for (std::size_t vertex = 0; vertex < graph.size(); ++vertex) {
      Community& own = communities_[of_[vertex]];
      own = {own.volume + graph.volumes[vertex], own.rows + graph.rows[vertex]};
      keys_[of_[vertex]] = std::min(keys_[of_[vertex]], graph.keys[vertex]);
      total += graph.volumes[vertex];
    }
    per_volume_ = rules.resolution / static_cast<double>(std::max<std::int64_t>(total, 1));
    for (std::size_t vertex = 0; has_spares() && vertex < graph.size(); ++vertex) {
      communities_.push_back({0, 0});
      keys_.push_back(~graph.keys[vertex]);
    }
  }

  /// Each pass visits the vertices that saw a neighbour move in the one before.
  Grouping settle(int passes) && {
    wake_where([&](Index vertex) { return has_spares() || are_alone_ || is_on_border(vertex); });
    for (int pass = 0; pass < passes; ++pass) {
      is_last_pass_ = pass + 1 == passes;
      if (!sweep<false>(pass)) break;
    }
    return number_by_appearance(std::move(of_));
  }

  /// Leiden's refinement, from singletons: only a vertex that is still alone moves, so every
  /// community stays connected.
  Grouping pair_off() && {
    wake_where([](Index /*vertex*/) { return true; });
    sweep<true>(-1);
    return number_by_appearance(std::move(of_));
  }

 private:
  static constexpr std::size_t kBatches = 8;
  static constexpr std::uint8_t kNoBatch = kBatches;
  static constexpr std::size_t kSmallGraph = 4096;

  struct Community {
    std::int64_t volume;
    Index rows;
  };

  /// One vertex's weight to each community.
  struct Tally {
    explicit Tally(std::size_t size) : weights(size, 0), met(size + 1) {}
    Buffer<std::int64_t> weights;
    Buffer<Index> met;
  };

  bool is_small() const { return graph_.size() <= kSmallGraph; }
  /// A vertex heavy enough to do better alone has a spare community to found.
  bool has_spares() const { return is_small() && rules_.least_rows == 0; }
  Index spare_of(Index vertex) const { return static_cast<Index>(graph_.size()) + vertex; }
  bool may_found(Index vertex) const {
    return has_spares() && communities_[spare_of(vertex)].rows == 0;
  }

  std::uint64_t draw(Index vertex) const { return scramble(salt_ + graph_.keys[vertex]); }

  template <class Holds>
  void wake_where(Holds holds) {
    run_.for_each(graph_.size(), row_grain(graph_.mean_degree()), [&](std::size_t vertex) {
      is_awake_[vertex].store(holds(static_cast<Index>(vertex)), std::memory_order_relaxed);
    });
  }

  bool is_on_border(Index vertex) const {
    bool is_on = false;
    graph_.for_each_edge(vertex, [&, own = of_[vertex]](Index other, std::int64_t /*weight*/) {
      is_on |= of_[other] != own;
    });
    return is_on;
  }

  /// Returns whether any vertex moved.
  template <bool kPairs>
  bool sweep(int pass) {
    salt_ = scramble((rules_.salt << 32) + pass);
    Buffer<Index> awake;
    awake.reserve(graph_.size());
    for (Index vertex = 0; vertex < static_cast<Index>(graph_.size()); ++vertex) {
      if (!is_awake_[vertex].load(std::memory_order_relaxed)) continue;
      is_awake_[vertex].store(false, std::memory_order_relaxed);
      awake.push_back(vertex);
    }
    has_moved_ = false;
    if (is_small()) {
      sweep_in_turn<kPairs>(awake);
    } else {
      sweep_in_batches<kPairs>(awake);
    }
    return has_moved_;
  }

  template <bool kPairs>
  void sweep_in_turn(const Buffer<Index>& awake) {
    const auto key = [&](Index at, std::size_t /*level*/) { return draw(awake[at]); };
    const auto visit = [&](Tally& tally) {
      for (const Keyed& entry : sort_by_keys(awake.size(), 1, key, run_)) {
        const Index target = choose<kPairs>(awake[entry.item], tally);
        if (target != kNone) apply(&awake[entry.item], &target, 1);
      }
    };
    tallies_.lend(visit, communities_.size());
    run_.poll();
  }

  template <bool kPairs>
  void sweep_in_batches(const Buffer<Index>& awake) {
    run_.for_each(awake.size(), 4 * kLightGrain,
                  [&](std::size_t at) { batch_of_[awake[at]] = draw(awake[at]) % kBatches; });
    Buffer<Index> order(awake.size());
    const auto starts = group_items(
        awake.size(), kBatches, [&](std::size_t at) { return batch_of_[awake[at]]; },
        [&](std::size_t at, std::size_t place) { order[place] = awake[at]; }, run_);
    const std::size_t grain = row_grain(4 * graph_.mean_degree());
    for (std::size_t batch = 0; batch < kBatches; ++batch) {
      const Index* vertices = order.data() + starts[batch];
      const std::size_t count = starts[batch + 1] - starts[batch];
      run_.share(count, grain, [&](Run::Ranges& ranges) {
        const auto visit = [&](Tally& tally) {
          while (const Range range = ranges.next()) {
            for (std::size_t at = range.begin; at < range.end; ++at) {
              if (at + 4 < range.end) graph_.prefetch_edges(vertices[at + 4]);
              targets_[at] = choose<kPairs>(vertices[at], tally);
            }
          }
        };
        tallies_.lend(visit, communities_.size());
      });
      apply(vertices, targets_.data(), count);
    }
  }

  /// The community to move to, or kNone. A vertex that is to move wakes the neighbours that it
  /// does not join.
  template <bool kPairs>
  Index choose(Index vertex, Tally& tally) {
    const Index own = of_[vertex];
    const bool is_alone = communities_[own].rows == graph_.rows[vertex];
    if (kPairs && !is_alone) return kNone;
    const Index* end = count_weights(vertex, tally);

    const double cost = per_volume_ * static_cast<double>(graph_.volumes[vertex]);
    const auto gain = [&](Index community, std::int64_t volume) {
      return static_cast<double>(tally.weights[community]) -
             baseline::rounded(cost * static_cast<double>(volume));
    };
    Index best = kNone;
    double best_gain = gain(own, communities_[own].volume - graph_.volumes[vertex]);
    if (best_gain < 0 && may_found(vertex)) {
      best = spare_of(vertex);
      best_gain = 0;
    }
    // Which community leads is a coin toss, so only ties take a branch.
    const std::uint8_t batch = batch_of_[vertex];
    for (const Index* other = tally.met.data(); other != end; ++other) {
      const bool is_open =
          (*other != own) & !(kPairs & (batch_of_[*other] == batch) & (batch != kNoBatch));
      const double other_gain = is_open ? gain(*other, communities_[*other].volume) : -kInfinity;
      tally.weights[*other] = 0;
      if (other_gain == best_gain && best != kNone && precedes(*other, best)) best = *other;
      best = other_gain > best_gain ? *other : best;
      best_gain = std::max(best_gain, other_gain);
    }
    if (kPairs || is_last_pass_ || best == kNone) return best;
    graph_.for_each_edge(vertex, [&](Index other, std::int64_t /*weight*/) {
      is_awake_[of_[other] == best ? vertex : other].store(true, std::memory_order_relaxed);
    });
    return best;
  }

  /// Returns the end of the communities met.
  const Index* count_weights(Index vertex, Tally& tally) const {
    std::int64_t* weights = tally.weights.data();
    Index* met = tally.met.data();
    const Index* of = of_.data();
    const auto add = [&](Index other, std::int64_t weight) {
      const Index community = *met = of[other];
      met += static_cast<int>(weights[community] == 0) & static_cast<int>(weight != 0);
      weights[community] += weight;
    };
    if (const Index* within = rules_.within) {
      graph_.for_each_edge(vertex, [&, own = within[vertex]](Index other, std::int64_t weight) {
        add(other, within[other] == own ? weight : 0);
      });
    } else {
      graph_.for_each_edge(vertex, add);
    }
    return met;
  }

  bool precedes(Index a, Index b) const { return scramble(keys_[a]) < scramble(keys_[b]); }

  /// All leave before any arrives, so that the order within a batch cannot matter.
  void apply(const Index* vertices, const Index* targets, std::size_t count) {
    moves_.clear();
    for (std::size_t at = 0; at < count; ++at) {
      if (targets[at] == kNone) continue;
      moves_.push_back({vertices[at], of_[vertices[at]], targets[at]});
      add_to(moves_.back().from, vertices[at], -1);
    }
    for (Move& move : moves_) {
      if (communities_[move.from].rows < rules_.least_rows) move.to = move.from;
    }
    for (Move& move : moves_) {
      has_moved_ = has_moved_ || move.to != move.from;
      add_to(of_[move.vertex] = move.to, move.vertex, 1);
      batch_of_[move.to] = kNoBatch;
    }
  }

  void add_to(Index community, Index vertex, int sign) {
    communities_[community].volume += sign * graph_.volumes[vertex];
    communities_[community].rows += sign * graph_.rows[vertex];
  }

  struct Move {
    Index vertex, from, to;
  };

  const G& graph_;
  MoveRules rules_;
  Run& run_;
  double per_volume_;
  std::uint64_t salt_ = 0;
  bool has_moved_ = false;
  bool is_last_pass_ = false;
  bool are_alone_;  ///< At the start.
  Buffer<Index> of_;
  Buffer<Community> communities_;
  Buffer<std::uint64_t> keys_;  ///< Of the communities, for ties.
  Buffer<Index> targets_;
  /// Each vertex's, until another joins it. In `pair_off`, where a community is named for its
  /// founder, none may join a founder that could be leaving at the same time.
  Buffer<std::uint8_t> batch_of_;
  std::vector<Move> moves_;
  Buffer<std::atomic<bool>> is_awake_;
  ScratchPool<Tally> tallies_;
};

}  // namespace nnclust::detail
