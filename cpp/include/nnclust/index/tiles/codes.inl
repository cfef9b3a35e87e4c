// A code turns a row's gaps from the centre into words, and scores a vector of database rows
// against one query. The margins are derived in docs/error-bounds.md#tiles.

/// Sums beyond this may overflow, so such a row gets infinite bounds and the exact route.
inline constexpr float kLargestSum = 1e30F;

/// Euclidean rows as 16-bit integers, two to a word. Their dot product is exact and twice as fast
/// as in floats, and scaling each row to a fixed norm keeps it within 32 bits.
struct DotCode : PairProducts {
  explicit DotCode(const TileCoding& coding) : words(divide_up(coding.dimensions, 2)) {
    const auto dimensions = static_cast<double>(coding.dimensions);
    const double moved = steps_moved(coding.dimensions);
    first_sum = static_cast<std::int32_t>((2 * kCodeNorm + moved) * moved * 1.01) + 1;
    widening.cross = 4 * static_cast<float>(first_sum);
    share = static_cast<float>((dimensions / kLanes + 64) * 0x1p-23 + 0x1p-16);
    floor = static_cast<float>(std::min(1e-23 + coding.slack * coding.slack * 0x1p18, 1e38));
  }

  void encode(const float* gaps, float sum, CodedRows& out) const {
    const bool is_coded = sum > 1e-30F && sum < kLargestSum;
    const float step = is_coded ? std::sqrt(sum) / kCodeNorm : 0;
    const float margin = share * sum + floor;
    out.steps[out.count] = step;
    out.bases[out.count] = sum < kLargestSum ? sum - margin : -kNoLimit;
    out.spans[out.count] = 2 * margin;
    const float units = is_coded ? 1 / step : 0;
    constexpr float kRounder = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
    std::int32_t* codes = &out.words[out.count * out.stride];
    for (std::size_t at = 0; at < words; at += kLanes) {
      const auto low = reinterpret<Ints>(load<Floats>(gaps + at) * units + kRounder);
      const auto high = reinterpret<Ints>(load<Floats>(gaps + words + at) * units + kRounder);
      store(codes + at, (low & 0xFFFF) | (high << 16));
    }
  }

  NNCLUST_INLINE Floats score(Ints sums, Floats database_steps, float query_step) const {
    return convert<Floats>(sums) * database_steps * (-2 * query_step);
  }

  Squares norm;
  std::size_t words;
  std::int32_t first_sum;  ///< The most that rounding can take from a dot product.
  float share, floor;
  Widening widening;
};

/// The other norms, in floats.
template <class Norm>
struct GapCode {
  using Sums = Floats;
  static constexpr std::size_t kTileRows = kRegisters == 32 ? 6 : 4;

  GapCode(const TileCoding& coding, Norm own_norm) : norm(own_norm), words(coding.dimensions) {
    constexpr double h = 0x1p-13;
    const double p = power_of(coding.p);
    const double error =
        std::pow(1 + h, p - 1) * (1 + 4 * Norm::error + static_cast<double>(words) * 0x1p-23);
    shrink = static_cast<float>(1 / error);
    widening.growth = static_cast<float>(error * error * (1 + 0x1p-20));
    share = static_cast<float>(std::pow(1 + 1 / h, p - 1) * std::pow(0x1p-21, p)) + FLT_MIN;
  }

  void encode(const float* gaps, float sum, CodedRows& out) const {
    const float margin = share * sum + 0x1p-118F * static_cast<float>(words);
    out.bases[out.count] = sum < kLargestSum ? -margin : -kNoLimit;
    out.spans[out.count] = 2 * margin;
    std::memcpy(&out.words[out.count * out.stride], gaps, words * sizeof(float));
  }

  NNCLUST_INLINE Floats add(Floats sums, Ints database, std::int32_t query) const {
    return norm.add(sums, reinterpret<Floats>(database) - reinterpret<Floats>(splat<Ints>(query)));
  }
  NNCLUST_INLINE Floats score(Floats sums, Floats /*database_steps*/, float /*query_step*/) const {
    return min(sums, splat<Floats>(FLT_MAX / 2)) * shrink;
  }

  Norm norm;
  std::size_t words;
  float first_sum = 0;
  float share, shrink;
  Widening widening;
};

template <class Use>
auto with_code(const TileCoding& coding, Use use) {
  return with_norm(coding.p, [&](auto norm) {
    if constexpr (std::is_same_v<decltype(norm), Squares>) {
      return use(DotCode(coding));
    } else {
      return use(GapCode<decltype(norm)>(coding, norm));
    }
  });
}

inline Widening widening_of(Path /*path*/, const TileCoding& coding) {
  return with_code(coding, [](const auto& code) { return code.widening; });
}

/// gaps = (row - centre) * scale. The last vector overlaps the one before it, to stay within the
/// row.
template <class T>
NNCLUST_INLINE void subtract(const T* row, const T* centre, T scale, std::size_t count,
                             float* gaps) {
  constexpr std::size_t kStep = std::is_same_v<T, float> ? kLanes : kWideLanes;
  if (count < kStep) {
    for (std::size_t at = 0; at < count; ++at)
      gaps[at] = static_cast<float>((row[at] - centre[at]) * scale);
    return;
  }
  for (std::size_t next = 0; next < count; next += kStep) {
    const std::size_t at = std::min(next, count - kStep);
    if constexpr (std::is_same_v<T, float>) {
      store(gaps + at, (load<Floats>(row + at) - load<Floats>(centre + at)) * scale);
    } else {
      to_offsets(row + at, centre + at, scale, kStep, gaps + at);
    }
  }
}

template <class Code>
void code_rows_as(const Code& code, TileCoding& coding, const RowsOf& source, const Index* points,
                  std::size_t count, const float* reach, CodedRows& out) {
  const std::size_t dimensions = coding.dimensions;
  const std::size_t stride = dimensions + 2 * kMaxLanes;
  const auto* doubles = source.values.stored<double>();
  for (std::size_t i = 0; i < count; ++i) {
    float* gaps = &coding.gaps[i * stride];
    const Index row = source.rows[points[i]];
    if (doubles != nullptr) {
      subtract((*doubles)[row], coding.centre.data(), coding.scale, dimensions, gaps);
      continue;
    }
    const float* floats = source.values.floats(row, coding.row.data());
    if (coding.in_floats) {
      subtract(floats, coding.float_centre.data(), static_cast<float>(coding.scale), dimensions,
               gaps);
    } else {
      for (std::size_t axis = 0; axis < dimensions; ++axis)
        gaps[axis] = static_cast<float>((floats[axis] - coding.centre[axis]) * coding.scale);
    }
  }
  float sums[4 * kMaxLanes] = {};
  for (std::size_t i = 0; i < count; ++i) {
    Floats lanes{};
    for (std::size_t at = 0; at < dimensions; at += kLanes) {
      lanes = code.norm.add(lanes, load<Floats>(&coding.gaps[i * stride + at]));
    }
    float parts[kLanes];
    store(parts, lanes);
    NNCLUST_UNROLL
    for (std::size_t half = kLanes / 2; half > 0; half /= 2) {
      for (std::size_t lane = 0; lane < half; ++lane)
        parts[lane] = code.norm.join(parts[lane], parts[lane + half]);
    }
    sums[i] = parts[0];
  }
  float radii[4 * kMaxLanes];
  for (std::size_t i = 0; i < count; i += kLanes)
    store(radii + i, code.norm.root(load<Floats>(sums + i)));

  for (std::size_t i = 0; i < count; ++i) {
    const bool is_known = sums[i] < kLargestSum;
    if (reach != nullptr && is_known && radii[i] > reach[i]) continue;
    code.encode(&coding.gaps[i * stride], sums[i], out);
    out.radii[out.count] = is_known ? radii[i] : kNoLimit;
    out.points[out.count++] = points[i];
  }
}

inline void code_rows(Path /*path*/, TileCoding& coding, const RowsOf& source, const Index* points,
                      std::size_t count, const float* reach, CodedRows& out) {
  with_code(coding, [&](const auto& code) {
    code_rows_as(code, coding, source, points, count, reach, out);
  });
}
