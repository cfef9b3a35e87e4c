struct Product {
  template <class V>
  NNCLUST_INLINE V operator()(V a, V b) const {
    return rounded(a * b);
  }
};

/// Multiplying by `scale` is exact, so fusing it changes nothing.
template <class T>
void widen(Path /*path*/, const T* values, std::size_t count, const RowScaling& scaling,
           double* out) {
  const double scale = scaling.scale, mean = scaling.mean;
  for (std::size_t at = 0; at < count; ++at) out[at] = values[at] * scale - mean;
}

/// The rows that one row is compared with at once, whose running sums fill half the registers.
inline constexpr std::size_t kRowsAbreast = kRegisters / 2 * kWideLanes / kRunningSums;

template <class Term>
NNCLUST_INLINE void add_terms(const double* a, const double* others, std::size_t stride,
                              std::size_t columns, double* running_sums) {
  constexpr std::size_t kVectors = kRunningSums / kWideLanes;
  Doubles sums[kRowsAbreast * kVectors];
  NNCLUST_UNROLL
  for (std::size_t v = 0; v < kRowsAbreast * kVectors; ++v)
    sums[v] = load<Doubles>(running_sums + v * kWideLanes);
  for (std::size_t column = 0; column < columns; column += kRunningSums) {
    NNCLUST_UNROLL
    for (std::size_t v = 0; v < kRowsAbreast * kVectors; ++v) {
      const std::size_t at = column + v % kVectors * kWideLanes;
      sums[v] =
          sums[v] + Term()(load_doubles(a + at), load_doubles(others + v / kVectors * stride + at));
    }
  }
  NNCLUST_UNROLL
  for (std::size_t v = 0; v < kRowsAbreast * kVectors; ++v)
    store(running_sums + v * kWideLanes, sums[v]);
}

template <class Term>
void sum_blocks_by(const RowBlock& a, const RowBlock& b, std::size_t columns, double* out) {
  constexpr std::size_t kColumns = 256;
  constexpr std::size_t kStride = kColumns + 8;  // rows that are read together must not alias
  const std::size_t padded = round_up(b.size, kRowsAbreast),
                    in_sums = columns / kRunningSums * kRunningSums;
  const bool is_symmetric = &a == &b;
  Buffer<double> own_a(is_symmetric ? 0 : a.size * kStride), of_b(padded * kStride, 0);
  const Buffer<double>& of_a = is_symmetric ? of_b : own_a;
  Buffer<double> sums(a.size * padded * kRunningSums, 0);
  const auto read = [&](Range some) {
    for (std::size_t i = 0; i < a.size && !is_symmetric; ++i) a.read(i, some, &own_a[i * kStride]);
    for (std::size_t j = 0; j < b.size; ++j) b.read(j, some, &of_b[j * kStride]);
  };
  for (Range some{0, 0}; some.end < in_sums;) {
    read(some = {some.end, std::min(some.end + kColumns, in_sums)});
    for (std::size_t j = 0; j < padded; j += kRowsAbreast) {
      for (std::size_t i = is_symmetric ? j : 0; i < a.size; ++i)
        add_terms<Term>(&of_a[i * kStride], &of_b[j * kStride], kStride, some.size(),
                        &sums[(i * padded + j) * kRunningSums]);
    }
  }
  read({in_sums, columns});
  for (std::size_t i = 0; i < a.size; ++i) {
    for (std::size_t j = 0; j < (is_symmetric ? i + 1 : b.size); ++j) {
      double& total = out[i * b.size + j] = total_of(&sums[(i * padded + j) * kRunningSums]);
      for (std::size_t at = 0; at < columns - in_sums; ++at)
        total += Term()(of_a[i * kStride + at], of_b[j * kStride + at]);
      if (is_symmetric) out[j * b.size + i] = total;
    }
  }
}

/// `out` gets a row of sums for each of a's rows. If a and b are one object, that halves the work.
inline void sum_blocks(Path /*path*/, PairTerm term, const RowBlock& a, const RowBlock& b,
                       std::size_t columns, double* out) {
  if (term == PairTerm::product) return sum_blocks_by<Product>(a, b, columns, out);
  sum_blocks_by<SquaredGap>(a, b, columns, out);
}
