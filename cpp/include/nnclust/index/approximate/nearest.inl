/// Puts a code into a list that lacks it, and returns the list's limit.
NNCLUST_INLINE std::int32_t offer_code(CodeLists& lists, Index slot, std::int32_t squared,
                                       Index code) {
  CodeLists::Head& head = lists.head(slot);
  std::uint64_t* keys = lists.keys(slot);
  const std::size_t width = lists.width();
  const auto key =
      splat<Words>(static_cast<std::uint64_t>(squared) << 32 | static_cast<std::uint32_t>(code));
  while (head.is_locked.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  auto difference = splat<Words>(1);
  for (std::size_t at = 0; at < width; at += kWideLanes)
    difference = min(difference, load<Words>(keys + at) ^ key);
  if (nonzero_lanes(difference) == (1U << kWideLanes) - 1) {
    for (std::uint64_t* at = keys + width; at != keys;) {
      at -= kWideLanes;
      store(at, max(load<Words>(at - 1), min(load<Words>(at), key)));
    }
  }
  const auto limit = static_cast<std::int32_t>(keys[width - 1] >> 32);
  head.limit.store(limit, std::memory_order_relaxed);
  head.is_locked.store(false, std::memory_order_release);
  return limit;
}

/// A tile's height of passing codes. The limit of a side that wants no lists is 0.
struct PassingCodes {
  static constexpr std::size_t kHeight = PairProducts::kTileRows;

  const Index* names;
  std::size_t count;
  CodeLists* lists;
  std::int32_t squares[kHeight];
  std::int32_t limits[kHeight];
};

NNCLUST_INLINE void meet_tile(HeldCodes& held, std::size_t first, PassingCodes& passing,
                              std::size_t words) {
  Ints squared[PassingCodes::kHeight][kTileVectors] = {};
  sum_tile(PairProducts(), held.panels.data(), first, held.room.data(), words, words, squared);
  std::int32_t values[PassingCodes::kHeight][kTileColumns];
  std::uint32_t masks[PassingCodes::kHeight];
  NNCLUST_UNROLL
  for (std::size_t r = 0; r < PassingCodes::kHeight; ++r) {
    masks[r] = 0;
    NNCLUST_UNROLL
    for (std::size_t v = 0; v < kTileVectors; ++v) {
      const std::size_t at = first + v * kLanes;
      const Ints value =
          load<Ints>(&held.squares[at]) + passing.squares[r] - (squared[r][v] + squared[r][v]);
      const Ints limit = max(load<Ints>(&held.limits[at]), splat<Ints>(passing.limits[r]));
      // Positive floats are in the order of their bits.
      masks[r] |= not_above(reinterpret<Floats>(value), reinterpret<Floats>(limit)) << (v * kLanes);
      store(&values[r][v * kLanes], value);
    }
  }
  for_each_hit(
      masks, passing.count, held.names.size() - first, [&](std::size_t r, std::size_t column) {
        const std::size_t at = first + column;
        const std::int32_t value = values[r][column];
        if (value <= passing.limits[r] && passing.lists != nullptr)
          passing.limits[r] = offer_code(*passing.lists, passing.names[r], value, held.names[at]);
        if (value <= held.limits[at] && held.lists != nullptr)
          held.limits[at] = offer_code(*held.lists, held.names[at], value, passing.names[r]);
      });
}

inline void meet_codes(Path /*path*/, HeldCodes& held, const Codes& codes, const Index* names,
                       std::size_t count, CodeLists* lists) {
  constexpr std::size_t kHeight = PassingCodes::kHeight;
  const std::size_t bytes = codes.words() * sizeof(std::int32_t);
  for (std::size_t top = 0; top < count; top += kHeight) {
    PassingCodes passing{names + top, std::min(kHeight, count - top), lists, {}, {}};
    for (std::size_t r = 0; r < kHeight; ++r) {
      const Index name = passing.names[std::min(r, passing.count - 1)];
      std::memcpy(&held.room[r * codes.words()], codes[name], bytes);
      passing.squares[r] = codes.squares(name);
      if (lists != nullptr) passing.limits[r] = lists->limit(name);
    }
    std::size_t coming = top + kHeight;
    const std::size_t last_coming = std::min(count, top + 2 * kHeight);
    const std::size_t per_tile = divide_up(kHeight * kTileColumns, held.names.size());
    for (std::size_t first = 0; first < held.names.size(); first += kTileColumns) {
      for (const std::size_t end = std::min(last_coming, coming + per_tile); coming < end;
           ++coming) {
        prefetch(codes[names[coming]], bytes);
        prefetch(&codes.squares(names[coming]));
        if (lists != nullptr) lists->prefetch_list(names[coming]);
      }
      meet_tile(held, first, passing, codes.words());
    }
  }
}
