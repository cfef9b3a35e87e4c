// The walk of a packet of queries through the tree, under one norm.

/// The packet's origin and its stack of nodes.
class PacketOrigin : public PacketLists {
 protected:
  static constexpr std::size_t kAbreast = 4;

  NNCLUST_NOINLINE PacketOrigin(const KdTree& tree, const KdTree& places, const Search& search)
      : PacketLists(tree, places, search),
        queries_(tree.dimensions * kLanes),
        origins_(kLeafSize * tree.dimensions + kMaxLanes),
        offsets_(origins_.size() + kAbreast * tree.dimensions, 0) {}
  NNCLUST_NOINLINE ~PacketOrigin() override = default;

  NNCLUST_NOINLINE void deepen_stack() {
    pending_.resize(2 * pending_.size() + 32);
    pending_distances_.resize(pending_.size() * kLanes);
  }

  double scale_ = 1;
  Buffer<float> queries_;        ///< By axis, then lane.
  std::vector<double> origins_;  ///< The origin, repeated for each point of a leaf.
  Buffer<float> offsets_;        ///< The leaf or box in hand.
  std::vector<std::size_t> pending_;
  Buffer<float> pending_distances_;
};

template <class Norm>
class PacketWalk final : public PacketOrigin {
 public:
  PacketWalk(const KdTree& tree, const KdTree& places, const Search& search, Norm norm)
      : PacketOrigin(tree, places, search), norm_(norm) {}

 private:
  std::size_t dimensions() const { return tree_.dimensions; }
  NNCLUST_INLINE Floats query(std::size_t axis) const {
    return load<Floats>(&queries_[axis * kLanes]);
  }

  /// Measures the queries from their origin. Returns how far rounding can shift the gap between two
  /// lengths, for each lane: docs/error-bounds.md#trees.
  NNCLUST_INLINE Floats set_origin(std::size_t first, std::size_t count) {
    const double* origin = places_.point(first + count / 2);
    for (std::size_t at = 0; at + dimensions() <= origins_.size(); at += dimensions()) {
      for (std::size_t axis = 0; axis < dimensions(); ++axis) origins_[at + axis] = origin[axis];
    }
    const double* values = places_.point(first);
    double extent = 0;
    for (std::size_t i = 0; i < count * dimensions(); ++i)
      extent = std::max(extent, std::abs(values[i] - origins_[i]));
    scale_ = unit_scale(extent);
    to_offsets(values, origins_.data(), scale_, count * dimensions(), offsets_.data());

    // The floor stands for sums that underflow.
    auto offset = splat<Floats>(0x1p-118F * static_cast<float>(dimensions()));
    const Floats floor = norm_.root(offset);
    for (std::size_t axis = 0; axis < dimensions(); ++axis) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        queries_[axis * kLanes + lane] = offsets_[std::min(lane, count - 1) * dimensions() + axis];
      }
      offset = norm_.add(offset, query(axis));
    }
    const auto slack = static_cast<float>(std::min(search_.from.traits().slack * scale_, 1e30));
    return (norm_.root(offset) * 0x1p-23F + floor + slack) * 2.1F;
  }

  NNCLUST_INLINE Floats distance_to(std::size_t node) {
    to_offsets(tree_.box(node), origins_.data(), scale_, 2 * dimensions(), offsets_.data());
    const float* low = offsets_.data();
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
    if (top == pending_.size()) deepen_stack();
    store(&pending_distances_[top * kLanes], distance);
    pending_[top++] = node;
  }

  NNCLUST_INLINE Floats limit_from_best(Floats slack) const {
    const float growth = 1 + static_cast<float>(dimensions()) * 0x1p-22F + 8 * Norm::error;
    return norm_.power(norm_.root(most(best(width_ - 1)) * growth) + slack) * (1 + 2 * Norm::error);
  }

  bool walk(std::size_t first, std::size_t count, int bits) override {
    const std::size_t capacity = std::size_t{1} << bits;
    slot_mask_ = static_cast<std::int32_t>(capacity - 1);
    used_ = 0;
    std::fill(best_.begin(), best_.end(), kInfiniteKey);
    const Floats slack = set_origin(first, count);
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
    if (slots_.size() < used_ + 2 * kLeafSize) add_slots();
    to_offsets(tree_.point(leaf.begin), origins_.data(), scale_, count * dimensions(),
               offsets_.data());
    met_ += count;
    const std::size_t axes = dimensions();
    const float* queries = queries_.data();
    const float* points = offsets_.data();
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

  Norm norm_;
};

inline std::unique_ptr<PacketLists> make_walk(const KdTree& tree, const KdTree& places,
                                              const Search& search) {
  using Walk = std::unique_ptr<PacketLists>;
  return with_norm(tree.p, [&](auto norm) {
    return Walk(new PacketWalk<decltype(norm)>(tree, places, search, norm));
  });
}

inline void walk_packets(Path /*path*/, const KdTree& tree, const KdTree& places, std::size_t lanes,
                         const Search& search, Run::Ranges& ranges) {
  const auto walk = make_walk(tree, places, search);
  while (const Range range = ranges.next()) walk->search(range, lanes);
}

inline double sample_walks(Path /*path*/, const KdTree& tree, const Search& search) {
  const auto walk = make_walk(tree, tree, search);
  const std::size_t draws = std::clamp<std::size_t>(tree.size / 1024, 1, 16);
  std::size_t met = 0;
  for (std::size_t draw = 0; draw < draws; ++draw)
    met += walk->points_met(spread_sample(draw, draws, tree.size));
  return static_cast<double>(met) / static_cast<double>(draws);
}
