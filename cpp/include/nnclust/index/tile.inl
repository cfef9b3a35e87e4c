// A tile is two vectors of database rows wide, and keeps every sum in a register.

inline constexpr std::size_t kTileVectors = 2;
inline constexpr std::size_t kTileColumns = kTileVectors * kLanes;

/// Dot products of 16-bit integers.
struct PairProducts {
  using Sums = Ints;
  static constexpr std::size_t kTileRows = kLanes == 16 ? 12 : kRegisters == 32 ? 10 : 5;

  NNCLUST_INLINE Ints add(Ints sums, Ints database, std::int32_t query) const {
    return add_pair_products(sums, database, query);
  }
};

/// Dot products of bytes; see `add_byte_products`.
struct ByteProducts {
  using Sums = Ints;
  static constexpr std::size_t kTileRows = PairProducts::kTileRows;

  NNCLUST_INLINE Ints add(Ints sums, Ints database, std::int32_t query) const {
    return add_byte_products(sums, database, splat<Ints>(query));
  }
};

/// The sums of the database rows from `first` with `kHeight` queries, `stride` apart.
template <class Code, std::size_t kHeight>
NNCLUST_INLINE void sum_tile(const Code& code, const std::int32_t* panels, std::size_t first,
                             const std::int32_t* row_words, std::size_t stride, std::size_t words,
                             typename Code::Sums (&sums)[kHeight][kTileVectors]) {
  const std::int32_t* panel = &panels[place_in_panels(first, words)];
  const std::size_t next_vector = kLanes < kPanelStride ? kLanes : kPanelStride * words;
  for (const std::int32_t* end = row_words + words; row_words != end;
       ++row_words, panel += kPanelStride) {
    NNCLUST_UNROLL
    for (std::size_t r = 0; r < kHeight; ++r) {
      const std::int32_t word = row_words[r * stride];
      NNCLUST_UNROLL
      for (std::size_t v = 0; v < kTileVectors; ++v) {
        sums[r][v] = code.add(sums[r][v], load<Ints>(panel + v * next_vector), word);
      }
    }
  }
}

/// Calls `visit(row, column)` for each bit of a tile's masks, except in padding: `rows` queries and
/// `columns` database rows are left from its corner on.
template <std::size_t kHeight, class Visit>
NNCLUST_INLINE void for_each_hit(const std::uint32_t (&masks)[kHeight], std::size_t rows,
                                 std::size_t columns, Visit visit) {
  const auto lowest_bits = [](std::size_t count) { return (std::uint64_t{1} << count) - 1; };
  std::uint64_t rows_hit = 0;
  NNCLUST_UNROLL
  for (std::size_t r = 0; r < kHeight; ++r)
    rows_hit |= static_cast<std::uint64_t>(masks[r] != 0) << r;
  const std::uint64_t real_columns = lowest_bits(std::min(kTileColumns, columns));
  for (rows_hit &= lowest_bits(std::min(kHeight, rows)); rows_hit != 0; rows_hit &= rows_hit - 1) {
    const std::size_t row = lowest_one(rows_hit);
    for (std::uint64_t mask = masks[row] & real_columns; mask != 0; mask &= mask - 1)
      visit(row, static_cast<std::size_t>(lowest_one(mask)));
  }
}
