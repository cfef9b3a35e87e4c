/// Writes the code's residual as bytes XOR `flip`. The loops are in the forms that compilers turn
/// into single instructions on 16-bit lanes.
inline Residual code_residual(const std::int16_t* __restrict code,
                              const std::int16_t* __restrict centroid, std::size_t dimensions,
                              std::int8_t flip, std::int16_t* __restrict gaps,
                              std::int8_t* __restrict bytes) {
  const std::size_t stride = whole_vectors(Codes::stride_for(dimensions));
  std::int16_t least = 0, most = 0;
  for (std::size_t at = 0; at < stride; ++at) {
    const auto gap = static_cast<std::int16_t>(code[at] - centroid[at]);
    gaps[at] = gap;
    least = gap < least ? gap : least;
    most = gap > most ? gap : most;
  }
  Ints squares{};
  for (std::size_t at = 0; at < stride; at += 2 * kLanes)
    squares = add_pair_products(squares, load<Ints>(gaps + at), load<Ints>(gaps + at));
  std::int32_t halves[2] = {};
  NNCLUST_UNROLL
  for (std::size_t lane = 0; lane < kLanes; ++lane) halves[lane % 2] += squares[lane];

  const float longer_half = std::sqrt(static_cast<float>(std::max(halves[0], halves[1])));
  const float least_step = std::max({static_cast<float>(std::max(-least, +most)) / kLargestByte,
                                     longer_half / longest_half(round_up(dimensions, 4)), 1.0001F});
  const auto factor = static_cast<std::int16_t>(0x1p15F / least_step);
  std::int32_t rounded_squares = 0;
  for (std::size_t at = 0; at < stride; ++at) {
    const auto value = static_cast<std::int16_t>((((gaps[at] * factor) >> 14) + 1) >> 1);
    bytes[at] = static_cast<std::int8_t>(value ^ flip);
    rounded_squares += value * value;
  }
  const float step = 0x1p15F / static_cast<float>(factor);
  return {step, static_cast<float>(rounded_squares) * step * step};
}

inline void place_bytes(Path /*path*/, const std::int8_t* bytes, float step, Index row,
                        std::size_t at, Cell& cell) {
  std::int32_t* to = &cell.panels[place_in_panels(at, cell.words)];
  for (std::size_t word = 0; word < cell.words; ++word)
    std::memcpy(to + word * kPanelStride, bytes + 4 * word, 4);
  std::int32_t squares = 0;
  for (std::size_t i = 0, end = whole_vectors(cell.centroid.size()); i < end; ++i)
    squares += bytes[i] * bytes[i];
  cell.rows[at] = row;
  cell.half_sums[at] = half_sums(bytes, cell.words);
  cell.steps[at] = step;
  cell.squares[at] = static_cast<float>(squares) * step * step;
  cell.total_squares += cell.squares[at];
}

inline void append_rows(Path path, ChosenCodes added, Index first_row, Cell& cell, CellRoom& room) {
  const std::size_t first = cell.size(), stride = added.codes.stride();
  cell.resize(first + added.count);
  room.gaps.resize(stride);
  room.words.resize(stride / 4);
  auto* bytes = reinterpret_cast<std::int8_t*>(room.words.data());
  for (std::size_t i = 0; i < added.count; ++i) {
    if (i + 2 < added.count) prefetch(added[i + 2], 2 * stride);
    const Residual residual =
        code_residual(added[i], cell.centroid.data(), 4 * cell.words, 0, room.gaps.data(), bytes);
    place_bytes(path, bytes, residual.step, first_row + added.numbers[i], first + i, cell);
  }
}

/// Up to a tile's height of queries, and their scores against all of a cell's rows.
struct ScoredQueries {
  static constexpr std::size_t kMost = ByteProducts::kTileRows;

  const Index* numbers;
  std::size_t count;
  Residual residuals[kMost];
  float* scores;  ///< For each query in turn, as many as the cell's padded size.
};

template <std::size_t kHeight>
NNCLUST_NOINLINE void score_queries(const Cell& cell, const std::int32_t* words,
                                    ScoredQueries& queries) {
  const std::size_t pitch = cell.padded_size();
  for (std::size_t first = 0; first < cell.size(); first += kTileColumns) {
    Ints sums[kHeight][kTileVectors] = {};
    sum_tile(ByteProducts(), cell.panels.data(), first, words, cell.centroid.size() / 4, cell.words,
             sums);
    NNCLUST_UNROLL
    for (std::size_t r = 0; r < kHeight; ++r) {
      const Residual own = queries.residuals[r];
      NNCLUST_UNROLL
      for (std::size_t v = 0; v < kTileVectors; ++v) {
        const std::size_t at = first + v * kLanes;
        const auto dots = convert<Floats>(byte_dots(sums[r][v], load<Ints>(&cell.half_sums[at])));
        const Floats score = rounded(dots * load<Floats>(&cell.steps[at]) * (-2 * own.step)) +
                             (load<Floats>(&cell.squares[at]) + own.squares);
        store(queries.scores + r * pitch + at, max(score, splat<Floats>(kLeastScore)));
      }
    }
  }
}

/// Calls `use(scored)` for a few of the queries at a time, and `expect(number)` ahead of each.
template <class Expect, class Use>
NNCLUST_INLINE void score_cell(const Cell& cell, ChosenCodes queries, CellRoom& room, Expect expect,
                               Use use) {
  constexpr std::size_t kMost = ScoredQueries::kMost;
  const std::size_t stride = cell.centroid.size();
  room.gaps.resize(stride);
  room.words.resize(kMost * stride / 4);
  room.scores.resize(std::max(room.scores.size(), kMost * cell.padded_size()));
  auto* bytes = reinterpret_cast<std::int8_t*>(room.words.data());
  ScoredQueries scored{queries.numbers, 0, {}, room.scores.data()};
  for (std::size_t left = queries.count; left > 0; left -= scored.count) {
    const std::size_t first = queries.count - left;
    scored.numbers = queries.numbers + first;
    scored.count = left >= kMost ? kMost : left >= 4 ? 4 : std::min<std::size_t>(left, 2);
    for (std::size_t r = 0; r < scored.count; ++r) {
      if (r + kMost < left) {
        if (!queries.are_gathered) prefetch(queries[first + r + kMost], 2 * stride);
        expect(scored.numbers[r + kMost]);
      }
      scored.residuals[r] =
          code_residual(queries[first + r], cell.centroid.data(), 4 * cell.words,
                        static_cast<std::int8_t>(kByteFlip), room.gaps.data(), bytes + r * stride);
    }
    const auto score = scored.count == kMost ? score_queries<kMost>
                       : scored.count == 4   ? score_queries<4>
                       : scored.count == 2   ? score_queries<2>
                                             : score_queries<1>;
    score(cell, room.words.data(), scored);
    use(scored);
  }
}

/// `row_limits` are those of the cell's rows, and below every score if they want no lists.
inline void offer_hits(const Cell& cell, const ScoredQueries& queries, float* limits,
                       float* row_limits, CandidateLists& lists) {
  const std::size_t pitch = cell.padded_size();
  for (std::size_t first = 0; first < cell.size(); first += kTileColumns) {
    std::uint32_t masks[ScoredQueries::kMost] = {};
    for (std::size_t r = 0; r < queries.count; ++r) {
      NNCLUST_UNROLL
      for (std::size_t v = 0; v < kTileVectors; ++v) {
        const std::size_t at = first + v * kLanes;
        const Floats limit = max(load<Floats>(row_limits + at), splat<Floats>(limits[r]));
        masks[r] |= not_above(load<Floats>(queries.scores + r * pitch + at), limit) << (v * kLanes);
      }
    }
    for_each_hit(masks, queries.count, cell.size() - first, [&](std::size_t r, std::size_t column) {
      const std::size_t at = first + column;
      const float score = queries.scores[r * pitch + at];
      if (score <= limits[r])
        limits[r] = std::min(limits[r], offer(lists, queries.numbers[r], score, cell.rows[at]));
      if (score <= row_limits[at])
        row_limits[at] = offer(lists, cell.rows[at], score, queries.numbers[r]);
    });
  }
}

inline void probe_cell(Path /*path*/, const Cell& cell, ChosenCodes queries, Served served,
                       CandidateLists& lists, CellRoom& room) {
  room.limits.assign(cell.padded_size(), 0);
  for (std::size_t at = 0; served == Served::both && at < cell.size(); ++at)
    room.limits[at] = lists.limit(cell.rows[at]);
  const auto use = [&](const ScoredQueries& scored) {
    float limits[ScoredQueries::kMost];
    for (std::size_t r = 0; r < scored.count; ++r) limits[r] = lists.limit(scored.numbers[r]);
    offer_hits(cell, scored, limits, room.limits.data(), lists);
  };
  score_cell(cell, queries, room, [&](Index query) { lists.prefetch_list(query); }, use);
}
