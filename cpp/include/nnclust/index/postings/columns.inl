// Adds whole columns to the scores. An absent value is minus zero, which leaves any score as it is.

template <bool kIsProduct, std::size_t kCount>
NNCLUST_INLINE void add_some(const DenseTerm* terms, std::size_t size, float* scores) {
  DenseTerm own[kCount];
  std::copy_n(terms, kCount, own);
  for (std::size_t at = 0; at < size; at += kLanes) {
    auto sums = load<Floats>(scores + at);
    NNCLUST_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) {
      const auto values = load<Floats>(own[i].values + at);
      sums =
          sums + (kIsProduct ? values * own[i].weight : min(values, splat<Floats>(own[i].weight)));
    }
    store(scores + at, sums);
  }
}

template <bool kIsProduct>
void add_columns(Path /*path*/, std::bool_constant<kIsProduct> /*kind*/,
                 const std::vector<DenseTerm>& terms, std::size_t size, float* scores) {
  std::size_t done = 0;
  for (; done + 4 <= terms.size(); done += 4) add_some<kIsProduct, 4>(&terms[done], size, scores);
  for (; done < terms.size(); ++done) add_some<kIsProduct, 1>(&terms[done], size, scores);
}

/// The first place from `first` on whose score is not below `least`, or else `size` or more.
inline std::size_t next_at_least(Path /*path*/, const float* scores, std::size_t first,
                                 std::size_t size, float least) {
  for (; first < size; first += kLanes) {
    if (const unsigned lanes = not_above(splat<Floats>(least), load<Floats>(scores + first)))
      return first + lowest_one(lanes);
  }
  return first;
}
