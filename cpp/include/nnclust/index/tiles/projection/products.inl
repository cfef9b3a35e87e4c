// Linear algebra on 16-bit codes, whose products are exact, and on the few floats that make axes.

/// out[i * database.count + j] is the dot product of row `range.begin + i` and database row j.
inline void multiply_codes(Path /*path*/, const CodedRows& rows, Range range,
                           const DatabaseRows& database, std::size_t words, float* out) {
  constexpr std::size_t kHeight = PairProducts::kTileRows;
  for (std::size_t first = 0; first < database.count; first += kTileColumns) {
    for (std::size_t top = range.begin; top < range.end; top += kHeight) {
      Ints sums[kHeight][kTileVectors] = {};
      sum_tile(PairProducts(), database.panels.data(), first, &rows.words[top * rows.stride],
               rows.stride, words, sums);
      float products[kHeight][kTileColumns];
      NNCLUST_UNROLL
      for (std::size_t r = 0; r < kHeight; ++r) {
        NNCLUST_UNROLL
        for (std::size_t v = 0; v < kTileVectors; ++v) {
          const auto steps = load<Floats>(&database.steps[first + v * kLanes]);
          store(&products[r][v * kLanes],
                convert<Floats>(sums[r][v]) * steps * rows.steps[top + r]);
        }
      }
      for (std::size_t r = 0; r < std::min(kHeight, range.end - top); ++r) {
        std::copy_n(products[r], std::min(kTileColumns, database.count - first),
                    out + (top + r - range.begin) * database.count + first);
      }
    }
  }
}

/// Gives each hit the lower bound that a tile would, for rows that are coded by `coding` and padded
/// with zeros. The hits name those rows.
inline void rescore_hits(Path /*path*/, const TileCoding& coding, const CodedRows& database,
                         const CodedRows& query, TileHit* first, TileHit* last) {
  constexpr std::ptrdiff_t kAhead = 3;
  const DotCode code(coding);
  const std::size_t stride = database.stride;
  for (TileHit* hit = first; hit != last; ++hit) {
    const TileHit& coming = hit[std::min(kAhead, last - hit - 1)];
    const std::int32_t* a = &database.words[hit->database * stride];
    const std::int32_t* b = &query.words[hit->query * stride];
    Ints sums[kMaxLanes / kLanes] = {};
    for (std::size_t at = 0; at < stride; at += kMaxLanes) {
      prefetch(&database.words[coming.database * stride + at]);
      prefetch(&query.words[coming.query * stride + at]);
      NNCLUST_UNROLL
      for (std::size_t v = 0; v < kMaxLanes / kLanes; ++v) {
        sums[v] = add_pair_products(sums[v], load<Ints>(a + at + v * kLanes),
                                    load<Ints>(b + at + v * kLanes));
      }
    }
    for (std::size_t v = 1; v < kMaxLanes / kLanes; ++v) sums[0] = sums[0] + sums[v];
    const auto sum = static_cast<float>(code.first_sum + sum_of_lanes(sums[0]));
    hit->lower = sum * database.steps[hit->database] * (-2 * query.steps[hit->query]) +
                 (database.bases[hit->database] + query.bases[hit->query]);
  }
}

NNCLUST_INLINE float dot(const float* a, const float* b, std::size_t stride) {
  Floats even{}, odd{};
  for (std::size_t at = 0; at < stride; at += 2 * kLanes) {
    even = even + load<Floats>(a + at) * load<Floats>(b + at);
    odd = odd + load<Floats>(a + at + kLanes) * load<Floats>(b + at + kLanes);
  }
  return sum_of_lanes(even + odd);
}

/// Gram-Schmidt, on rows that zeros pad to a `stride` of whole pairs of vectors. A row that the
/// earlier ones span becomes zero.
inline void orthonormalize(Path /*path*/, float* rows, std::size_t count, std::size_t stride) {
  for (float* row = rows; row != rows + count * stride; row += stride) {
    float kept = 0;  // of its length; if little, rounding has left it askew
    for (int pass = 0; pass < 2 && kept < 0.02F; ++pass) {
      const float before = std::sqrt(dot(row, row, stride));
      for (const float* earlier = rows; earlier != row; earlier += stride) {
        const float along = dot(row, earlier, stride);
        for (std::size_t at = 0; at < stride; at += kLanes)
          store(row + at, load<Floats>(row + at) - load<Floats>(earlier + at) * along);
      }
      const float after = std::sqrt(dot(row, row, stride));
      kept = after > 1e-15F && before < 1e15F ? after / before : 0;
      for (std::size_t at = 0; at < stride; ++at) row[at] = kept > 0 ? row[at] / after : 0;
    }
    if (kept < 0.02F) std::fill_n(row, stride, 0.0F);
  }
}
