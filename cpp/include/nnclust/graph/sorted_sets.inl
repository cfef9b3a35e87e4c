/// How many values two ascending sets share. The first is followed by kMaxLanes of `kPastEnd`.
/// Each value of the second is compared, at once, with the one vector of the first that could hold
/// it.
inline std::size_t count_common(Path /*path*/, const Index* a, std::size_t a_size, const Index* b,
                                std::size_t b_size) {
  const Ints ones = splat<Ints>(1);
  Ints hits{};
  for (std::size_t i = 0, j = 0; i < a_size; i += kLanes) {
    const auto block = load<Ints>(a + i);
    for (const Index last = a[i + kLanes - 1]; j < b_size && b[j] <= last; ++j)
      hits = hits + (ones - min(block ^ b[j], ones));
  }
  std::size_t count = 0;
  for (std::size_t lane = 0; lane < kLanes; ++lane) count += hits[lane];
  return count;
}
