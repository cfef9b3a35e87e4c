/// The row's place in the list, or else the list's last.
NNCLUST_INLINE std::size_t place_to_give_up(CandidateList list, Index row) {
  auto least = splat<Ints>(1);
  for (std::size_t at = 0; at < list.width; at += kWideLanes)
    least = min(least, load<Ints>(list.keys + at) ^ row);
  std::size_t place = negative_lanes(least - 1) != 0 ? 0 : list.width - 1;
  while (place + 1 < list.width && list.row(place) != row) ++place;
  return place;
}

/// Puts a row into a list if its score is good enough, and returns the list's limit.
NNCLUST_INLINE float offer(CandidateLists& lists, Index list, float score, Index row) {
  CandidateLists::Head& head = lists.head(list);
  std::uint64_t* keys = lists.keys(list);
  const std::size_t width = lists.width();
  const std::uint64_t key = CandidateList::key_of(score, row);
  std::size_t place = width - 1;
  if (lists.are_shared()) {
    while (head.is_locked.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    place = place_to_give_up({keys, width}, row);
  }
  if (place == width - 1) {
    const auto entering = splat<Doubles>(bit_cast<double>(key));
    for (std::uint64_t* at = keys + width; at != keys;) {
      at -= kWideLanes;
      store(at, max(load<Doubles>(at - 1), min(load<Doubles>(at), entering)));
    }
  } else if (key < keys[place]) {
    std::uint64_t* at = keys + place;
    for (; key < at[-1]; --at) *at = at[-1];
    *at = key;
  }
  const float limit = CandidateList{keys, width}.score(width - 1);
  head.limit.store(limit, std::memory_order_relaxed);
  head.is_locked.store(false, std::memory_order_release);
  return limit;
}

inline void offer_list(Path /*path*/, CandidateList offered, Index list, CandidateLists& lists) {
  for (std::size_t at = 0; at < offered.width && offered.has(at); ++at)
    offer(lists, list, offered.score(at), offered.row(at));
}
