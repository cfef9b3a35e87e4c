// Batcher's odd-even networks, which sort each lane of an array of vectors without a branch.
// Counts are powers of two.

template <std::size_t kLow, std::size_t kHigh>
NNCLUST_INLINE void order_vectors(Ints* vectors) {
  const Ints lower = min(vectors[kLow], vectors[kHigh]);
  vectors[kHigh] = max(vectors[kLow], vectors[kHigh]);
  vectors[kLow] = lower;
}

/// Orders each pair `kStep` apart, from `kAt` up to `kEnd`.
template <std::size_t kAt, std::size_t kEnd, std::size_t kStep>
NNCLUST_INLINE void order_pairs(Ints* vectors) {
  if constexpr (kAt + kStep < kEnd) {
    order_vectors<kAt, kAt + kStep>(vectors);
    order_pairs<kAt + 2 * kStep, kEnd, kStep>(vectors);
  }
}

/// For every `kStep`-th of a stretch whose two halves are sorted.
template <std::size_t kFirst, std::size_t kCount, std::size_t kStep = 1>
NNCLUST_INLINE void merge_vectors(Ints* vectors) {
  if constexpr (2 * kStep < kCount) {
    merge_vectors<kFirst, kCount, 2 * kStep>(vectors);
    merge_vectors<kFirst + kStep, kCount, 2 * kStep>(vectors);
    order_pairs<kFirst + kStep, kFirst + kCount, kStep>(vectors);
  } else {
    order_vectors<kFirst, kFirst + kStep>(vectors);
  }
}

template <std::size_t kFirst, std::size_t kCount>
NNCLUST_INLINE void sort_vectors(Ints* vectors) {
  if constexpr (kCount > 1) {
    sort_vectors<kFirst, kCount / 2>(vectors);
    sort_vectors<kFirst + kCount / 2, kCount / 2>(vectors);
    merge_vectors<kFirst, kCount>(vectors);
  }
}
