// One query to a lane. Coordinates are floats, but measured from the packet's own middle and in its
// own unit, so they are fine wherever the packet is. Each lane keeps its best keys sorted by min
// and max alone: a key is a sum of powers, with the candidate's slot number in its lowest bits.

/// `kFixed` is the number of dimensions where it is worth knowing at compile time, otherwise 0.
template <class Norm, std::size_t kFixed>
class PacketWalk {
 public:
  /// Of `places`, only the points are used: they are the queries.
  PacketWalk(const KdTree& tree, const KdTree& places, const Search& search, Norm norm)
      : tree_(tree),
        places_(places),
        search_(search),
        ranker_(search),
        norm_(norm),
        width_(search.width),
        fewest_bits_(std::min(bit_width(16 * width_ + 64), 20)),
        queries_(dimensions() * kLanes),
        origins_(kLeafSize * dimensions() + kMaxLanes),
        framed_(origins_.size() + kAbreast * dimensions(), 0),
        best_(round_up(width_ + 1, kBatch) * kLanes) {}

  void search(Range queries, std::size_t lanes) {
    int bits = fewest_bits_;
    lanes = std::min(lanes, kLanes);
    for (std::size_t first = queries.begin; first < queries.end; first += lanes) {
      const std::size_t count = std::min(lanes, queries.end - first);
      for (std::size_t i = first; i < first + count; ++i)
        search_.collector.expect({static_cast<Index>(i), search_.rows[i]});
      if (is_crowded_) {
        walk_each(first, count);
        continue;
      }
      bool fits = walk(first, count, bits);
      while (!fits && bits < fewest_bits_ + 3) fits = walk(first, count, ++bits);
      if (fits) {
        finish(first, count);
        continue;
      }
      bits = fewest_bits_;
      if (count > 1 && !is_join()) {
        search({first, first + count}, 1);
        continue;
      }
      walk_each(first, count);
    }
  }

  std::size_t points_met(std::size_t first) {
    met_ = 0;
    walk(first, std::min(kLanes, tree_.size - first), fewest_bits_ + 3);
    return met_;
  }

 private:
  static constexpr std::size_t kAbreast = 4;
  static constexpr std::size_t kBatch = 8;
  static constexpr std::int32_t kInfiniteKey = 0x7F800000;

  /// Then the way down to a packet's own leaf is known.
  bool is_join() const { return &places_ == &tree_; }
  std::size_t dimensions() const { return kFixed != 0 ? kFixed : tree_.dimensions; }
  NNCLUST_INLINE Floats query(std::size_t axis) const {
    return load<Floats>(&queries_[axis * kLanes]);
  }
  NNCLUST_INLINE Ints best(std::size_t place) const { return load<Ints>(&best_[place * kLanes]); }

  /// The least and the most that the sum in a key can be.
  NNCLUST_INLINE Floats least(Ints keys) const { return reinterpret<Floats>(keys & ~slot_mask_); }
  NNCLUST_INLINE Floats most(Ints keys) const {
    return reinterpret<Floats>(min(keys | slot_mask_, splat<Ints>(kInfiniteKey)));
  }

  /// For queries with too many candidates for a packet.
  void walk_each(std::size_t first, std::size_t count) {
    std::size_t at_zero = 0;
    for (std::size_t i = first; i < first + count; ++i) {
      if (ranker_.finish_among_earliest(static_cast<Index>(i))) {
        ++at_zero;
      } else {
        walk_exactly(tree_, search_, places_.point(i), static_cast<Index>(i), ranker_);
      }
    }
    is_crowded_ = 2 * at_zero > count;
  }

  /// Moves the queries into their frame. Returns how far rounding can shift the gap between two
  /// lengths, for each lane: docs/error-bounds.md#trees.
  NNCLUST_INLINE Floats set_frame(std::size_t first, std::size_t count) {
    const double* origin = places_.point(first + count / 2);
    for (std::size_t at = 0; at + dimensions() <= origins_.size(); at += dimensions()) {
      for (std::size_t axis = 0; axis < dimensions(); ++axis) origins_[at + axis] = origin[axis];
    }
    const double* values = places_.point(first);
    double extent = 0;
    for (std::size_t i = 0; i < count * dimensions(); ++i)
      extent = std::max(extent, std::abs(values[i] - origins_[i]));
    scale_ = unit_scale(extent);
    to_frame(values, origins_.data(), scale_, count * dimensions(), framed_.data());

    // The floor stands for sums that underflow.
    auto offset = splat<Floats>(0x1p-118F * static_cast<float>(dimensions()));
    const Floats floor = norm_.root(offset);
    for (std::size_t axis = 0; axis < dimensions(); ++axis) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        queries_[axis * kLanes + lane] = framed_[std::min(lane, count - 1) * dimensions() + axis];
      }
      offset = norm_.add(offset, query(axis));
    }
    const auto slack = static_cast<float>(std::min(search_.from.traits().slack * scale_, 1e30));
    return (norm_.root(offset) * 0x1p-23F + floor + slack) * 2.1F;
  }

  NNCLUST_INLINE Floats distance_to(std::size_t node) {
    to_frame(tree_.box(node), origins_.data(), scale_, 2 * dimensions(), framed_.data());
    const float* low = framed_.data();
    const float* high = low + dimensions();
    Floats sum{};
    for (std::size_t axis = 0; axis < dimensions(); ++axis) {
      const Floats inside =
          min(max(query(axis), splat<Floats>(low[axis])), splat<Floats>(high[axis]));
      sum = norm_.add(sum, query(axis) - inside);
    }
    return sum;
  }

  NNCLUST_INLINE void push(std::size_t node, Floats distance, std::size_t& top) {
    if (top == pending_.size()) {
      pending_.resize(2 * top + 32);
      pending_distances_.resize(pending_.size() * kLanes);
    }
    store(&pending_distances_[top * kLanes], distance);
    pending_[top++] = node;
  }

  NNCLUST_INLINE Floats limit_from_best(Floats slack) const {
    const float growth = 1 + static_cast<float>(dimensions()) * 0x1p-22F + 8 * Norm::error;
    return norm_.power(norm_.root(most(best(width_ - 1)) * growth) + slack) * (1 + 2 * Norm::error);
  }

  /// Finds each lane's best keys. Returns false if there are more candidates than `bits` can name.
  bool walk(std::size_t first, std::size_t count, int bits) {
    const std::size_t capacity = std::size_t{1} << bits;
    slot_mask_ = static_cast<std::int32_t>(capacity - 1);
    used_ = 0;
    std::fill(best_.begin(), best_.end(), kInfiniteKey);
    const Floats slack = set_frame(first, count);
    std::size_t inserted = 0;
    auto limit = reinterpret<Floats>(splat<Ints>(kInfiniteKey));

    const TreeNode* nodes = tree_.nodes.data();
    const auto middle = static_cast<Index>(first + count / 2);
    std::size_t top = 0;
    std::size_t at = 0;
    while (is_join() && nodes[at].right != 0) {
      const std::size_t right = at + nodes[at].right;
      const bool goes_left = middle < nodes[right].begin;
      const std::size_t other = goes_left ? right : at + 1;
      push(other, distance_to(other), top);
      at = goes_left ? at + 1 : right;
    }
    push(at, Floats{}, top);

    while (top > 0) {
      at = pending_[--top];
      if (not_above(load<Floats>(&pending_distances_[top * kLanes]), limit) == 0) continue;
      if (nodes[at].right != 0) {
        const std::size_t right = at + nodes[at].right;
        const Floats to_left = distance_to(at + 1);
        const Floats to_right = distance_to(right);
        const unsigned left_lanes = not_above(to_left, min(to_right, limit));
        const bool left_first =
            count_ones(left_lanes) >= count_ones(not_above(to_right, min(to_left, limit)));
        push(left_first ? right : at + 1, left_first ? to_right : to_left, top);
        push(left_first ? at + 1 : right, left_first ? to_left : to_right, top);
        continue;
      }
      if (used_ + kLeafSize > capacity) return false;
      admit(nodes[at], limit);
      if (used_ < inserted + kBatch) continue;
      for (; inserted + kBatch <= used_; inserted += kBatch) insert(inserted);
      limit = limit_from_best(slack);
    }
    for (std::size_t spare = 0; spare < kBatch; ++spare)
      store(&keys_[(used_ + spare) * kLanes], splat<Ints>(kInfiniteKey));
    insert(inserted);
    store(limits_, limit_from_best(slack));
    return true;
  }

  /// Gives a slot and a key to each point of the leaf that some lane may want.
  NNCLUST_INLINE void admit(const TreeNode& leaf, Floats limit) {
    const auto count = static_cast<std::size_t>(leaf.end - leaf.begin);
    if (slots_.size() < used_ + 2 * kLeafSize) {
      slots_.resize(2 * (used_ + 2 * kLeafSize));
      keys_.resize(slots_.size() * kLanes);
    }
    to_frame(tree_.point(leaf.begin), origins_.data(), scale_, count * dimensions(),
             framed_.data());
    met_ += count;
    const std::size_t axes = dimensions();
    const float* queries = queries_.data();
    const float* points = framed_.data();
    std::int32_t* keys = keys_.data();
    Index* slots = slots_.data();
    const Index begin = leaf.begin;
    const auto sum_mask = splat<Ints>(~slot_mask_);
    std::size_t used = used_;
    for (std::size_t i = 0; i < count; i += kAbreast, points += kAbreast * axes) {
      Floats sums[kAbreast] = {};
      for (std::size_t axis = 0; axis < axes; ++axis) {
        const auto own = load<Floats>(queries + axis * kLanes);
        NNCLUST_UNROLL
        for (std::size_t j = 0; j < kAbreast; ++j)
          sums[j] = norm_.add(sums[j], own - points[j * axes + axis]);
      }
      NNCLUST_UNROLL
      for (std::size_t j = 0; j < kAbreast; ++j) {
        store(keys + used * kLanes,
              (reinterpret<Ints>(sums[j]) & sum_mask) | static_cast<std::int32_t>(used));
        slots[used] = begin + static_cast<Index>(i + j);
        used += not_above(sums[j], limit) != 0 ? 1 : 0;
      }
    }
    // The last few may lie past the end of the leaf.
    while (count % kAbreast != 0 && used > used_ && slots[used - 1] >= leaf.end) --used;
    used_ = used;
  }

  /// Sorts a batch of keys, from slot `from` on, into the best.
  NNCLUST_INLINE void insert(std::size_t from) {
    Ints both[2 * kBatch];  // a stretch of the best, then the keys that are yet to find a place
    NNCLUST_UNROLL
    for (std::size_t i = 0; i < kBatch; ++i)
      both[kBatch + i] = load<Ints>(&keys_[(from + i) * kLanes]);
    sort_vectors<kBatch, kBatch>(both);
    std::int32_t* stretch = best_.data();
    const std::int32_t* end = stretch + std::min(width_ + 1, from + kBatch) * kLanes;
    for (; stretch < end; stretch += kBatch * kLanes) {
      NNCLUST_UNROLL
      for (std::size_t i = 0; i < kBatch; ++i) both[i] = load<Ints>(stretch + i * kLanes);
      merge_vectors<0, 2 * kBatch>(both);
      NNCLUST_UNROLL
      for (std::size_t i = 0; i < kBatch; ++i) store(stretch + i * kLanes, both[i]);
    }
  }

  /// The points that missed some lane's list but lie within its limit. Returns how many.
  NNCLUST_INLINE std::size_t find_close_calls(Floats limit) {
    close_calls_.resize(used_);
    const Ints last = best(width_ - 1), bound = reinterpret<Ints>(limit) | slot_mask_;
    std::size_t count = 0;
    for (std::size_t slot = 0; slot < used_; ++slot) {
      const auto keys = load<Ints>(&keys_[slot * kLanes]);
      const unsigned lanes = negative_lanes((last - keys) & ((bound - keys) ^ -1));
      close_calls_[count] = {slots_[slot], lanes};
      count += lanes != 0 ? 1 : 0;
    }
    return count;
  }

  void finish(std::size_t first, std::size_t count) {
    // Rounding blurs a smaller sum no more than it does the last one.
    const auto limit = load<Floats>(limits_);
    const Floats blur = limit - most(best(width_ - 1));
    const unsigned crowded = not_above(least(best(width_)), limit);
    unsigned unsure = crowded;
    for (std::size_t place = 1; place < width_; ++place) {
      unsure |= not_above(least(best(place)), most(best(place - 1)) + blur);
    }

    const std::size_t close_calls = crowded != 0 ? find_close_calls(limit) : 0;
    found_.resize(width_ + close_calls + 1);
    Index* found = found_.data();
    const Index* slots = slots_.data();
    const std::int32_t slot_mask = slot_mask_;
    for (std::size_t lane = 0; lane < count; ++lane) {
      const auto own = static_cast<Index>(first + lane);
      const std::int32_t* keys = &best_[lane];
      const auto bound = bit_cast<std::int32_t>(limits_[lane]);
      if (bound >= kInfiniteKey - slot_mask) {
        walk_exactly(tree_, search_, places_.point(own), own, ranker_);
        continue;
      }
      for (std::size_t place = 0; place < width_; ++place)
        found[place] = slots[keys[place * kLanes] & slot_mask];
      if ((unsure >> lane & 1) == 0) {
        ranker_.finish_sorted(own, found);
        continue;
      }
      std::size_t size = width_;
      for (std::size_t i = 0; (crowded >> lane & 1) != 0 && i < close_calls; ++i) {
        found[size] = close_calls_[i].point;
        size += close_calls_[i].lanes >> lane & 1;
      }
      ranker_.finish_nearest(own, found, size);
    }
  }

  const KdTree& tree_;
  const KdTree& places_;
  const Search& search_;
  Ranker ranker_;
  Norm norm_;
  std::size_t width_;
  int fewest_bits_;
  bool is_crowded_ = false;  ///< The last packet lay in a crowd at distance 0, as the next may.

  double scale_ = 1;
  Buffer<float> queries_;        ///< By axis, then lane.
  std::vector<double> origins_;  ///< The origin, repeated for each point of a leaf.
  Buffer<float> framed_;         ///< The leaf or box in hand.

  std::int32_t slot_mask_ = 0;
  std::size_t used_ = 0;
  std::size_t met_ = 0;
  Buffer<Index> slots_;
  Buffer<std::int32_t> keys_;  ///< By slot, then lane.
  Buffer<std::int32_t> best_;  ///< By place, then lane; at least one place more than lists need.
  float limits_[kLanes] = {};

  std::vector<std::size_t> pending_;
  Buffer<float> pending_distances_;

  struct CloseCall {
    Index point;
    unsigned lanes;
  };
  Buffer<CloseCall> close_calls_;
  Buffer<Index> found_;
};

template <class Use>
auto with_packet_walk(const KdTree& tree, const KdTree& places, const Search& search, Use use) {
  if (tree.p == 2 && tree.dimensions == 2)
    return use(PacketWalk<Squares, 2>(tree, places, search, {}));
  if (tree.p == 2 && tree.dimensions == 3)
    return use(PacketWalk<Squares, 3>(tree, places, search, {}));
  return with_norm(tree.p, [&](auto norm) {
    return use(PacketWalk<decltype(norm), 0>(tree, places, search, norm));
  });
}

inline void walk_packets(Path /*path*/, const KdTree& tree, const KdTree& places, std::size_t lanes,
                         const Search& search, Run::Ranges& ranges) {
  with_packet_walk(tree, places, search, [&](auto&& walk) {
    while (const Range range = ranges.next()) walk.search(range, lanes);
  });
}

inline double sample_walks(Path /*path*/, const KdTree& tree, const Search& search) {
  return with_packet_walk(tree, tree, search, [&](auto&& walk) {
    const std::size_t draws = std::clamp<std::size_t>(tree.size / 1024, 1, 16);
    std::size_t met = 0;
    for (std::size_t draw = 0; draw < draws; ++draw)
      met += walk.points_met(spread_sample(draw, draws, tree.size));
    return static_cast<double>(met) / static_cast<double>(draws);
  });
}
