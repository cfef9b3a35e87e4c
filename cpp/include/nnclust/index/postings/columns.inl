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

/// Lists the places in the range whose scores are not below `least`, and returns how many.
inline std::size_t places_at_least(Path /*path*/, const float* scores, Range range, float least,
                                   std::uint32_t* places) {
  std::size_t count = 0;
  for (std::size_t first = range.begin; first < range.end; first += 64) {
    const std::size_t size = std::min<std::size_t>(range.end - first, 64);
    std::uint64_t mask = 0;
    for (std::size_t at = 0; at < size; at += kLanes)
      mask |= std::uint64_t{not_above(splat<Floats>(least), load<Floats>(scores + first + at))}
              << at;
    for (mask &= UINT64_MAX >> (64 - size); mask != 0; mask &= mask - 1)
      places[count++] = static_cast<std::uint32_t>(first + lowest_one(mask));
  }
  return count;
}

/// A score that `count` of them reach, and not many more: the best of each of a few groups are
/// nearly the best of all. Minus infinity if the scores are too few, or `count` too large.
inline float guess_score(Path /*path*/, const float* scores, std::size_t size, std::size_t count) {
  constexpr std::size_t kMostGroups = 256;
  const std::size_t groups = round_up(count + count / 4, kMaxLanes);
  if (size < 2 * groups || groups > kMostGroups) return -kNoLimit;
  float best[kMostGroups];
  for (std::size_t group = 0; group < groups; group += kLanes) {
    auto most = load<Floats>(scores + group);
    for (std::size_t at = group + groups; at + kLanes <= size; at += groups)
      most = max(most, load<Floats>(scores + at));
    store(best + group, most);
  }
  auto guesses = splat<Floats>(-kNoLimit);
  for (std::size_t group = 0; group < groups; group += kLanes) {
    const auto own = load<Floats>(best + group);
    Floats lower{};
    for (std::size_t other = 0; other < groups; ++other)
      lower = lower + if_less(splat<Floats>(best[other]), own, splat<Floats>(1), Floats{});
    const auto spare = splat<Floats>(static_cast<float>(groups - count + 1));
    guesses = max(guesses, if_less(lower, spare, own, guesses));
  }
  store(best, guesses);
  return *std::max_element(best, best + kLanes);
}
