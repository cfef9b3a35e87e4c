// Exact distances between dense rows. A term works on a vector of columns and on a single one.

struct SquaredGap {
  template <class V>
  NNCLUST_INLINE V operator()(V a, V b) const {
    return rounded((a - b) * (a - b));
  }
};

struct Gap {
  template <class V>
  NNCLUST_INLINE V operator()(V a, V b) const {
    return abs(a - b);
  }
};

struct Mismatch {
  template <class V>
  NNCLUST_INLINE V operator()(V a, V b) const {
    return if_less(V{}, abs(a - b), V{} + 1.0, V{});
  }
};

struct ScaledProduct {
  RowScaling of_a, of_b;

  template <class V>
  NNCLUST_INLINE V operator()(V a, V b) const {
    return rounded((a * of_a.scale - of_a.mean) * (b * of_b.scale - of_b.mean));
  }
};

template <class U, class T, class Term>
NNCLUST_INLINE double sum_terms(const U* a, const T* b, std::size_t columns, const Term& term) {
  constexpr std::size_t kVectors = kRunningSums / kWideLanes;
  double total = 0;
  std::size_t column = 0;
  if (columns >= kRunningSums) {
    Doubles sums[kVectors] = {};
    for (; column + kRunningSums <= columns; column += kRunningSums) {
      NNCLUST_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        const std::size_t at = column + v * kWideLanes;
        sums[v] = sums[v] + term(load_doubles(a + at), load_doubles(b + at));
      }
    }
    double lanes[kRunningSums];
    std::memcpy(lanes, sums, sizeof lanes);
    total = total_of(lanes);
  }
  for (; column < columns; ++column)
    total += term(static_cast<double>(a[column]), static_cast<double>(b[column]));
  return total;
}

template <class U, class T>
double largest_gap(const U* a, const T* b, std::size_t columns) {
  Doubles lanes{};
  std::size_t column = 0;
  for (; column + kWideLanes <= columns; column += kWideLanes) {
    lanes = max(lanes, abs(load_doubles(a + column) - load_doubles(b + column)));
  }
  double parts[kWideLanes];
  store(parts, lanes);
  NNCLUST_UNROLL
  for (std::size_t half = kWideLanes / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane)
      parts[lane] = std::max(parts[lane], parts[lane + half]);
  }
  double largest = parts[0];
  for (; column < columns; ++column)
    largest = std::max(largest, abs(static_cast<double>(a[column]) - b[column]));
  return largest;
}

template <class U, class T>
NNCLUST_NOINLINE double rescaled_euclidean(const U* a, const T* b, std::size_t columns) {
  struct ScaledSquaredGap {
    double scale;
    Doubles operator()(Doubles x, Doubles y) const {
      return SquaredGap{}((x - y) * scale, Doubles{});
    }
    double operator()(double x, double y) const { return SquaredGap{}((x - y) * scale, 0.0); }
  };
  const double largest = largest_gap(a, b, columns);
  if (largest == 0) return 0;
  const double scale = unit_scale(largest);
  return std::sqrt(sum_terms(a, b, columns, ScaledSquaredGap{scale})) / scale;
}

template <class U, class T>
double minkowski(const U* a, const T* b, std::size_t columns, double p) {
  double sum = 0;
  for (std::size_t c = 0; c < columns; ++c)
    sum += std::pow(abs(static_cast<double>(a[c]) - b[c]), p);
  if (is_safe_sum(sum)) return std::pow(sum, 1 / p);
  const double largest = largest_gap(a, b, columns);
  if (largest == 0) return 0;
  sum = 0;
  for (std::size_t c = 0; c < columns; ++c)
    sum += std::pow(abs(static_cast<double>(a[c]) - b[c]) / largest, p);
  return largest * std::pow(sum, 1 / p);
}

template <class U, class T>
void euclidean_distances(MatrixView<T> rows, const U* from, const Index* to, std::size_t count,
                         double* out) {
  const std::size_t columns = rows.columns;
  for (std::size_t i = 0; i < count; ++i) {
    if (i + 4 < count) prefetch(rows[to[i + 4]], columns * sizeof(T));
    const double sum = sum_terms(from, rows[to[i]], columns, SquaredGap{});
    out[i] = is_safe_sum(sum) ? std::sqrt(sum)
             : static_cast<const void*>(rows[to[i]]) == from
                 ? 0
                 : rescaled_euclidean(from, rows[to[i]], columns);
  }
}

template <class U, class T>
void norm_distances(Path /*path*/, MatrixView<T> rows, double p, const U* from, const Index* to,
                    std::size_t count, double* out) {
  if (p == 2) return euclidean_distances(rows, from, to, count, out);
  for (std::size_t i = 0; i < count; ++i) {
    out[i] = p == 1           ? sum_terms(from, rows[to[i]], rows.columns, Gap{})
             : p == kInfinity ? largest_gap(from, rows[to[i]], rows.columns)
                              : minkowski(from, rows[to[i]], rows.columns, p);
  }
}

template <class U, class T>
void hamming_distances(Path /*path*/, MatrixView<T> rows, const U* from, const Index* to,
                       std::size_t count, double* out) {
  for (std::size_t i = 0; i < count; ++i) {
    out[i] =
        sum_terms(from, rows[to[i]], rows.columns, Mismatch{}) / static_cast<double>(rows.columns);
  }
}

template <class T>
double scaled_squares(Path /*path*/, const T* row, std::size_t columns, RowScaling scaling) {
  return sum_terms(row, row, columns, ScaledProduct{scaling, scaling});
}

template <class U, class T>
void cosine_distances(Path /*path*/, MatrixView<T> rows, const RowScaling* scalings, const U* from,
                      RowScaling own, const Index* to, std::size_t count, double* out) {
  for (std::size_t i = 0; i < count; ++i) {
    if (i + 2 < count) prefetch(rows[to[i + 2]], rows.columns * sizeof(T));
    const RowScaling other = scalings[to[i]];
    out[i] = cosine_distance(sum_terms(from, rows[to[i]], rows.columns, ScaledProduct{own, other}),
                             own.squares, other.squares);
  }
}

inline std::size_t common_bits(Path /*path*/, const std::uint8_t* a, const std::uint8_t* b,
                               std::size_t bytes) {
  std::size_t both = 0;
  std::size_t at = 0;
  for (; at + 8 <= bytes; at += 8) {
    both += count_ones(load<std::uint64_t>(a + at) & load<std::uint64_t>(b + at));
  }
  for (; at < bytes; ++at) both += count_ones(a[at] & b[at]);
  return both;
}
