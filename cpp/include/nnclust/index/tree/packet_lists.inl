// One query to a lane. Coordinates are floats, but measured from the packet's own middle and in its
// own unit, so they are fine wherever the packet is. Each lane keeps its best keys sorted by min
// and max alone: a key is a sum of powers, with the candidate's slot number in its lowest bits.

/// The part of a walk that knows no norm: it keeps each lane's list, and hands it to the ranker.
class PacketLists {
 public:
  PacketLists(const PacketLists&) = delete;
  PacketLists& operator=(const PacketLists&) = delete;
  virtual ~PacketLists() = default;

  NNCLUST_NOINLINE void search(Range queries, std::size_t lanes) {
    int bits = fewest_bits_;
    lanes = std::min(lanes, kLanes);
    for (std::size_t first = queries.begin; first < queries.end; first += lanes) {
      const std::size_t count = std::min(lanes, queries.end - first);
      for (std::size_t i = first; i < first + count; ++i)
        search_.collector.expect({static_cast<Index>(i), search_.rows[i]});
      if (is_crowded_ || first < exact_until_) {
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
      if (exact_.has_pivot()) exact_until_ = first + 256;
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

 protected:
  static constexpr std::size_t kBatch = 8;
  static constexpr std::int32_t kInfiniteKey = 0x7F800000;

  /// Of `places`, only the points are used: they are the queries.
  NNCLUST_NOINLINE PacketLists(const KdTree& tree, const KdTree& places, const Search& search)
      : tree_(tree),
        places_(places),
        search_(search),
        width_(search.width),
        best_(round_up(width_ + 1, kBatch) * kLanes),
        ranker_(search),
        exact_(tree, search),
        fewest_bits_(std::min(bit_width(16 * width_ + 64), 20)) {}

  /// Finds each lane's best keys. Returns false if there are more candidates than `bits` can name.
  virtual bool walk(std::size_t first, std::size_t count, int bits) = 0;

  /// Then the way down to a packet's own leaf is known.
  bool is_join() const { return &places_ == &tree_; }
  NNCLUST_INLINE Ints best(std::size_t place) const { return load<Ints>(&best_[place * kLanes]); }

  /// The least and the most that the sum in a key can be.
  NNCLUST_INLINE Floats least(Ints keys) const { return reinterpret<Floats>(keys & ~slot_mask_); }
  NNCLUST_INLINE Floats most(Ints keys) const {
    return reinterpret<Floats>(min(keys | slot_mask_, splat<Ints>(kInfiniteKey)));
  }

  /// Sorts a batch of keys, from slot `from` on, into the best.
  NNCLUST_NOINLINE void insert(std::size_t from) {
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

  NNCLUST_NOINLINE void add_slots() {
    slots_.resize(2 * (used_ + 2 * kLeafSize));
    keys_.resize(slots_.size() * kLanes);
  }

  const KdTree& tree_;
  const KdTree& places_;
  const Search& search_;
  std::size_t width_;

  std::int32_t slot_mask_ = 0;
  std::size_t used_ = 0;
  std::size_t met_ = 0;
  Buffer<Index> slots_;
  Buffer<std::int32_t> keys_;  ///< By slot, then lane.
  Buffer<std::int32_t> best_;  ///< By place, then lane; at least one place more than lists need.
  float limits_[kLanes] = {};

 private:
  /// For queries with too many candidates for a packet.
  void walk_each(std::size_t first, std::size_t count) {
    std::size_t at_zero = 0;
    for (std::size_t i = first; i < first + count; ++i) {
      if (ranker_.finish_among_earliest(static_cast<Index>(i))) {
        ++at_zero;
      } else {
        exact_.find(places_.point(i), static_cast<Index>(i), ranker_);
      }
    }
    is_crowded_ = 2 * at_zero > count;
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
    // Rounding moves a smaller sum no more than it does the last one.
    const auto limit = load<Floats>(limits_);
    const Floats error = limit - most(best(width_ - 1));
    const unsigned crowded = not_above(least(best(width_)), limit);
    unsigned unsure = crowded;
    for (std::size_t place = 1; place < width_; ++place) {
      unsure |= not_above(least(best(place)), most(best(place - 1)) + error);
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
        exact_.find(places_.point(own), own, ranker_);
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

  Ranker ranker_;
  ExactWalk exact_;
  int fewest_bits_;
  bool is_crowded_ = false;      ///< The last packet lay in a crowd at distance 0, as the next may.
  std::size_t exact_until_ = 0;  ///< Boxes failed just before, and would again.

  struct CloseCall {
    Index point;
    unsigned lanes;
  };
  Buffer<CloseCall> close_calls_;
  Buffer<Index> found_;
};
