// Each target has a binary counter, one digit to a vector. Adding a column adds 1 to the counters
// of the targets that have its bit.

/// Adds eight columns to the three lowest digits, and returns the carry out of them.
NNCLUST_INLINE Words add_eight(Words* digits, const std::uint64_t* block,
                               const std::uint32_t* columns) {
  Words twos[4];
  NNCLUST_UNROLL
  for (std::size_t i = 0; i < 4; ++i) {
    twos[i] = add_bits(digits[0], load<Words>(block + columns[2 * i]),
                       load<Words>(block + columns[2 * i + 1]));
  }
  const Words fours = add_bits(digits[1], twos[0], twos[1]);
  return add_bits(digits[2], fours, add_bits(digits[1], twos[2], twos[3]));
}

template <std::size_t kFrom, std::size_t kTo>
NNCLUST_INLINE void ripple(Words* digits, Words carry) {
  NNCLUST_UNROLL
  for (std::size_t digit = kFrom; digit <= kTo; ++digit) {
    const Words next = digits[digit] & carry;
    digits[digit] = digits[digit] ^ carry;
    carry = next;
  }
}

/// Counters start at 2^kTop - needed, so that their top digit says which have reached it.
template <std::size_t kTop>
BitHit* match_with_digits(const std::uint64_t* block, const std::uint32_t* columns,
                          std::uint32_t ones, std::uint32_t needed, BitHit* hits) {
  static constexpr std::uint64_t kFills[2] = {0, UINT64_MAX};
  const std::uint32_t start = (std::uint32_t{1} << kTop) - needed;
  for (std::size_t part = 0; part < kBlockWords; part += kWideLanes) {
    Words digits[kTop + 1];
    NNCLUST_UNROLL
    for (std::size_t digit = 0; digit <= kTop; ++digit)
      digits[digit] = splat<Words>(kFills[start >> digit & 1]);
    std::size_t at = 0;
    for (; at + 8 < ones; at += 16) {
      const Words eights = add_eight(digits, block + part, columns + at);
      ripple<4, kTop>(
          digits, add_bits(digits[3], eights, add_eight(digits, block + part, columns + at + 8)));
    }
    if (at < ones) ripple<3, kTop>(digits, add_eight(digits, block + part, columns + at));

    unsigned lanes = nonzero_lanes(digits[kTop]);
    if (lanes == 0) continue;
    std::uint64_t words[kTop + 1][kWideLanes];
    NNCLUST_UNROLL
    for (std::size_t digit = 0; digit <= kTop; ++digit) store(words[digit], digits[digit]);
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = lowest_one(lanes);
      for (std::uint64_t reached = words[kTop][lane]; reached != 0; reached &= reached - 1) {
        const int bit = lowest_one(reached);
        std::uint32_t surplus = 0;
        NNCLUST_UNROLL
        for (std::size_t digit = 0; digit < kTop; ++digit) {
          surplus |= static_cast<std::uint32_t>(words[digit][lane] >> bit & 1) << digit;
        }
        *hits++ = {static_cast<std::uint32_t>((part + lane) * 64 + bit), needed + surplus};
      }
    }
  }
  return hits;
}

inline BitHit* match_block(Path /*path*/, const std::uint64_t* block, const std::uint32_t* columns,
                           std::uint32_t ones, std::uint32_t needed, BitHit* hits) {
  if (ones <= 64) return match_with_digits<6>(block, columns, ones, needed, hits);
  if (ones <= 256) return match_with_digits<8>(block, columns, ones, needed, hits);
  if (ones <= 2048) return match_with_digits<11>(block, columns, ones, needed, hits);
  return match_with_digits<27>(block, columns, ones, needed, hits);
}
