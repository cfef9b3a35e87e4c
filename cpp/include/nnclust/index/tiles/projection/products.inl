// Linear algebra on 16-bit codes, whose products are exact, and on the few floats that make axes.

/// out[i * held.count + j] is the dot product of row `range.begin + i` and held row j.
inline void multiply_codes(Path /*path*/, const CodedRows& rows, Range range, const HeldRows& held,
                           std::size_t words, float* out) {
  constexpr std::size_t kHeight = PairProducts::kTileRows;
  for (std::size_t first = 0; first < held.count; first += kTileColumns) {
    for (std::size_t top = range.begin; top < range.end; top += kHeight) {
      Ints sums[kHeight][kTileVectors] = {};
      sum_tile(PairProducts(), held.panels.data(), first, &rows.words[top * rows.stride],
               rows.stride, words, sums);
      float products[kHeight][kTileColumns];
      NNCLUST_UNROLL
      for (std::size_t r = 0; r < kHeight; ++r) {
        NNCLUST_UNROLL
        for (std::size_t v = 0; v < kTileVectors; ++v) {
          const auto steps = load<Floats>(&held.steps[first + v * kLanes]);
          store(&products[r][v * kLanes],
                convert<Floats>(sums[r][v]) * steps * rows.steps[top + r]);
        }
      }
      for (std::size_t r = 0; r < std::min(kHeight, range.end - top); ++r) {
        std::copy_n(products[r], std::min(kTileColumns, held.count - first),
                    out + (top + r - range.begin) * held.count + first);
      }
    }
  }
}

/// Gives each hit the lower bound that a tile would, for rows that are coded in `frame` and padded
/// with zeros. The hits name those rows.
inline void rescore_hits(Path /*path*/, const TileFrame& frame, const CodedRows& held,
                         const CodedRows& passing, TileHit* first, TileHit* last) {
  constexpr std::ptrdiff_t kAhead = 3;
  const DotCode code(frame);
  const std::size_t stride = held.stride;
  for (TileHit* hit = first; hit != last; ++hit) {
    const TileHit& coming = hit[std::min(kAhead, last - hit - 1)];
    const std::int32_t* a = &held.words[hit->held * stride];
    const std::int32_t* b = &passing.words[hit->passing * stride];
    Ints sums[kMaxLanes / kLanes] = {};
    for (std::size_t at = 0; at < stride; at += kMaxLanes) {
      prefetch(&held.words[coming.held * stride + at]);
      prefetch(&passing.words[coming.passing * stride + at]);
      NNCLUST_UNROLL
      for (std::size_t v = 0; v < kMaxLanes / kLanes; ++v) {
        sums[v] = add_pair_products(sums[v], load<Ints>(a + at + v * kLanes),
                                    load<Ints>(b + at + v * kLanes));
      }
    }
    for (std::size_t v = 1; v < kMaxLanes / kLanes; ++v) sums[0] = sums[0] + sums[v];
    const auto sum = static_cast<float>(code.first_sum + sum_of_lanes(sums[0]));
    hit->lower = sum * held.steps[hit->held] * (-2 * passing.steps[hit->passing]) +
                 (held.bases[hit->held] + passing.bases[hit->passing]);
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
