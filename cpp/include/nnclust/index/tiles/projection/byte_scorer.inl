inline void sum_halves(Path /*path*/, std::size_t words, ByteCentre& centre) {
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    centre.half_sums[lane] = half_sums(&centre.code[4 * lane], words, kLanes);
}

/// Appends the points that lie within their reach of the centre.
inline void admit_bytes(Path /*path*/, const ByteCodes& codes, const ByteCentre& centre,
                        const Index* points, std::size_t count, const float* reach,
                        ByteRows& query) {
  const std::size_t words = codes.words();
  const std::int8_t* middle = centre.code.data();
  std::size_t size = query.count;
  for (std::size_t i = 0; i < count; ++i) {
    const std::int8_t* code = codes[points[i]];
    std::int32_t* flipped = &query.words[size * words];
    Ints sums{};
    for (std::size_t at = 0; at < words; at += kLanes) {
      const Ints part = load<Ints>(code + 4 * at) ^ kByteFlip;
      store(flipped + at, part);
      sums = add_byte_products(sums, load<Ints>(middle + 4 * at), part);
    }
    const std::int32_t squares = codes.squares(points[i]);
    const std::int32_t dot = sum_of_lanes(byte_dots(sums, load<Ints>(centre.half_sums)));
    query.points[size] = points[i];
    query.squares[size] = squares;
    size += static_cast<float>(squares + centre.squares - 2 * dot) > reach[i] * reach[i] ? 0 : 1;
  }
  query.count = size;
}

/// Squared distances are whole numbers, and well within this range.
NNCLUST_INLINE Ints whole_limits(const float* limits) {
  return convert<Ints>(min(max(load<Floats>(limits), splat<Floats>(-1)), splat<Floats>(0x1p24F)));
}

/// Reports the pairs within a limit, and returns the end of the report.
inline TileHit* score_bytes(Path /*path*/, const ByteRows& database, const ByteRows& query,
                            std::size_t words, HitReport report) {
  constexpr std::size_t kHeight = ByteProducts::kTileRows;
  constexpr std::uint32_t kEveryColumn = UINT32_MAX >> (32 - kTileColumns);
  std::int32_t query_limits[2 * TileScorer::kQueryBatch];
  for (std::size_t r = 0; r < TileScorer::kQueryBatch; r += kLanes)
    store(query_limits + r, whole_limits(report.query_limits + r));
  TileHit* hits = report.hits;
  for (std::size_t first = 0; first < database.count; first += kTileColumns) {
    const Ints database_limits[kTileVectors] = {
        whole_limits(report.database_limits + first),
        whole_limits(report.database_limits + first + kLanes)};
    for (std::size_t top = 0; top < query.count; top += kHeight) {
      Ints sums[kHeight][kTileVectors] = {};
      sum_tile(ByteProducts(), database.words.data(), first, &query.words[top * words], words,
               words, sums);
      Ints spare[kHeight][kTileVectors];  // the limit minus the squared distance
      auto all = splat<Ints>(-1);
      NNCLUST_UNROLL
      for (std::size_t r = 0; r < kHeight; ++r) {
        NNCLUST_UNROLL
        for (std::size_t v = 0; v < kTileVectors; ++v) {
          const std::size_t at = first + v * kLanes;
          const Ints dots = byte_dots(sums[r][v], load<Ints>(&database.half_sums[at]));
          spare[r][v] = max(database_limits[v], splat<Ints>(query_limits[top + r])) +
                        (dots + dots) -
                        (load<Ints>(&database.squares[at]) + query.squares[top + r]);
          all = all & spare[r][v];
        }
      }
      if (negative_lanes(all) == (1U << kLanes) - 1) continue;
      std::uint32_t masks[kHeight];
      NNCLUST_UNROLL
      for (std::size_t r = 0; r < kHeight; ++r)
        masks[r] =
            kEveryColumn ^ (negative_lanes(spare[r][0]) | negative_lanes(spare[r][1]) << kLanes);
      for_each_hit(masks, query.count - top, database.count - first,
                   [&](std::size_t r, std::size_t column) {
                     *hits++ = {static_cast<std::uint32_t>(database.points[first + column]),
                                static_cast<std::uint32_t>(query.points[top + r]), 0};
                   });
    }
  }
  return hits;
}
