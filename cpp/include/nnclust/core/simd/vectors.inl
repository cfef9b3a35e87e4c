// The only file that knows an instruction set. Lanes are kLanes 32-bit values, or half as many
// 64-bit ones.

inline constexpr std::size_t kLanes = NNCLUST_VECTOR_BYTES / 4;
inline constexpr std::size_t kWideLanes = kLanes / 2;
#if defined(NNCLUST_NEON) || NNCLUST_VECTOR_BYTES == 64
inline constexpr std::size_t kRegisters = 32;
#else
inline constexpr std::size_t kRegisters = 16;
#endif

#if defined(NNCLUST_VECTOR_EXTENSIONS)
#define NNCLUST_VECTOR(T, lanes) T __attribute__((vector_size(sizeof(T) * (lanes))))
#else
#define NNCLUST_VECTOR(T, lanes) PlainVector<T, lanes>
#endif
using Floats = NNCLUST_VECTOR(float, kLanes);
using Ints = NNCLUST_VECTOR(std::int32_t, kLanes);
using Doubles = NNCLUST_VECTOR(double, kWideLanes);
using HalfFloats = NNCLUST_VECTOR(float, kWideLanes);
using Words = NNCLUST_VECTOR(std::uint64_t, kWideLanes);
#undef NNCLUST_VECTOR

template <class V>
using Lane = std::decay_t<decltype(std::declval<V&>()[0])>;

template <class V>
NNCLUST_INLINE V load(const void* from) {
  V vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V>
NNCLUST_INLINE void store(void* to, V vector) {
  std::memcpy(to, &vector, sizeof vector);
}

template <class To, class From>
NNCLUST_INLINE To reinterpret(From vector) {
  static_assert(sizeof(To) == sizeof(From));
  return load<To>(&vector);
}

template <class V>
NNCLUST_INLINE V splat(Lane<V> value) {
#if defined(NNCLUST_VECTOR_EXTENSIONS)
  return value - V{};
#else
  return V{} + value;
#endif
}

template <class To, class From>
NNCLUST_INLINE To convert(From vector) {
#if defined(NNCLUST_VECTOR_EXTENSIONS)
  return __builtin_convertvector(vector, To);
#else
  To result;
  for (std::size_t i = 0; i < vector.lanes.size(); ++i) result[i] = Lane<To>(vector[i]);
  return result;
#endif
}

/// a < b ? yes : no, lane by lane.
template <class V>
NNCLUST_INLINE V if_less(V a, V b, V yes, V no) {
#if defined(NNCLUST_VECTOR_EXTENSIONS)
  return a < b ? yes : no;
#else
  if constexpr (std::is_arithmetic_v<V>) {
    return a < b ? yes : no;
  } else {
    for (std::size_t i = 0; i < a.lanes.size(); ++i) no[i] = a[i] < b[i] ? yes[i] : no[i];
    return no;
  }
#endif
}

template <class V>
NNCLUST_INLINE V min(V a, V b) {
  return if_less(a, b, a, b);
}

template <class V>
NNCLUST_INLINE V max(V a, V b) {
  return if_less(b, a, a, b);
}

NNCLUST_INLINE double abs(double x) { return std::abs(x); }
NNCLUST_INLINE Floats abs(Floats x) {
  return reinterpret<Floats>(reinterpret<Ints>(x) & INT32_MAX);
}
NNCLUST_INLINE Doubles abs(Doubles x) {
  return reinterpret<Doubles>(reinterpret<Words>(x) & (UINT64_MAX >> 1));
}

/// Stops a product from being fused into the next addition, which only some processors would do.
template <class V>
NNCLUST_INLINE V rounded(V product) {
#if defined(NNCLUST_X86_PATHS)
  asm("" : "+v"(product));
#elif defined(NNCLUST_NEON)
  asm("" : "+w"(product));
#elif defined(__GNUC__)
  asm("" : "+m"(product));
#endif
  return product;
}

// GCC turns the min and max above into compares and blends, so the wide paths have their own.
// load_doubles widens narrower values. not_above sets bit i unless a[i] > b[i], so also for NaN.
// add_pair_products reads each lane of a and b as two 16-bit integers, and adds both products.
// add_byte_products does so for four signed bytes, of which b's were XORed with kByteFlip. From its
// sum, byte_dots makes each lane's dot product, given the `half_sums` of a's row. That is exact
// only within the limits of index/tile.hpp.
#if defined(NNCLUST_NEON)
inline constexpr std::int32_t kByteFlip = 0;
#else
inline constexpr std::int32_t kByteFlip = INT32_MIN | 0x808080;  // x86 wants one side unsigned
inline constexpr std::int32_t kLessByteFlip = -0x7F0080;         // -128 in both halves
#endif

#if NNCLUST_VECTOR_BYTES == 64

// The masked forms compile to the same code and spare GCC 12 a false warning.
NNCLUST_INLINE Doubles load_doubles(const float* from) {
  return _mm512_maskz_cvtps_pd(0xFF, _mm256_loadu_ps(from));
}
NNCLUST_INLINE Doubles load_doubles(const Float16* from) {
  return _mm512_maskz_cvtps_pd(0xFF, _mm256_cvtph_ps(load<__m128i>(from)));
}
NNCLUST_INLINE Doubles load_doubles(const std::int8_t* from) {
  return _mm512_maskz_cvtepi32_pd(
      0xFF, _mm256_cvtepi8_epi32(_mm_cvtsi64_si128(load<std::int64_t>(from))));
}
NNCLUST_INLINE Floats square_root(Floats x) { return _mm512_maskz_sqrt_ps(0xFFFF, x); }

NNCLUST_INLINE Ints min(Ints a, Ints b) {
  return Ints(_mm512_maskz_min_epi32(0xFFFF, __m512i(a), __m512i(b)));
}
NNCLUST_INLINE Ints max(Ints a, Ints b) {
  return Ints(_mm512_maskz_max_epi32(0xFFFF, __m512i(a), __m512i(b)));
}
NNCLUST_INLINE Floats min(Floats a, Floats b) { return _mm512_maskz_min_ps(0xFFFF, a, b); }
NNCLUST_INLINE Floats max(Floats a, Floats b) { return _mm512_maskz_max_ps(0xFFFF, a, b); }
NNCLUST_INLINE Doubles min(Doubles a, Doubles b) { return _mm512_maskz_min_pd(0xFF, a, b); }
NNCLUST_INLINE Doubles max(Doubles a, Doubles b) { return _mm512_maskz_max_pd(0xFF, a, b); }
NNCLUST_INLINE unsigned not_above(Floats a, Floats b) {
  return _mm512_cmp_ps_mask(a, b, _CMP_NGT_UQ);
}
NNCLUST_INLINE unsigned nonzero_lanes(Words x) {
  return _mm512_test_epi64_mask(__m512i(x), __m512i(x));
}
NNCLUST_INLINE Ints add_pair_products(Ints sum, Ints a, Ints b) {
  // GCC copies the sum to another register around the intrinsic, which halves the speed.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}
NNCLUST_INLINE Ints add_byte_products(Ints sum, Ints a, Ints b) {
  asm("vpdpbusd %1, %2, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}
NNCLUST_INLINE Ints byte_dots(Ints sum, Ints half_sums) {
  return add_pair_products(sum, half_sums, splat<Ints>(kLessByteFlip));
}
NNCLUST_INLINE unsigned negative_lanes(Ints x) { return _mm512_movepi32_mask(__m512i(x)); }
NNCLUST_INLINE Words add_bits(Words& sum, Words a, Words b) {
  const auto carry = Words(_mm512_ternarylogic_epi64(__m512i(a), __m512i(b), __m512i(sum), 0xE8));
  sum = Words(_mm512_ternarylogic_epi64(__m512i(sum), __m512i(a), __m512i(b), 0x96));
  return carry;
}

#else

/// Adds a and b into `sum` bit by bit, and returns the carries.
NNCLUST_INLINE Words add_bits(Words& sum, Words a, Words b) {
  const Words odd = a ^ b;
#if defined(NNCLUST_NEON)
  const Words carry = vbslq_u64(odd, sum, a);
#else
  const Words carry = (a & b) | (odd & sum);
#endif
  sum = sum ^ odd;
  return carry;
}

NNCLUST_INLINE unsigned nonzero_lanes(Words x) {
  unsigned mask = 0;
  for (std::size_t i = 0; i < kWideLanes; ++i) mask |= static_cast<unsigned>(x[i] != 0) << i;
  return mask;
}

#if NNCLUST_VECTOR_BYTES == 32

NNCLUST_INLINE Doubles load_doubles(const float* from) {
  return _mm256_cvtps_pd(_mm_loadu_ps(from));
}
NNCLUST_INLINE Doubles load_doubles(const Float16* from) {
  return _mm256_cvtps_pd(_mm_cvtph_ps(_mm_cvtsi64_si128(load<std::int64_t>(from))));
}
NNCLUST_INLINE Doubles load_doubles(const std::int8_t* from) {
  return _mm256_cvtepi32_pd(_mm_cvtepi8_epi32(_mm_cvtsi32_si128(load<std::int32_t>(from))));
}
NNCLUST_INLINE Floats square_root(Floats x) { return _mm256_sqrt_ps(x); }

NNCLUST_INLINE Ints min(Ints a, Ints b) { return Ints(_mm256_min_epi32(__m256i(a), __m256i(b))); }
NNCLUST_INLINE Ints max(Ints a, Ints b) { return Ints(_mm256_max_epi32(__m256i(a), __m256i(b))); }
NNCLUST_INLINE Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
NNCLUST_INLINE Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
NNCLUST_INLINE Doubles min(Doubles a, Doubles b) { return _mm256_min_pd(a, b); }
NNCLUST_INLINE Doubles max(Doubles a, Doubles b) { return _mm256_max_pd(a, b); }
NNCLUST_INLINE unsigned not_above(Floats a, Floats b) {
  return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NGT_UQ));
}
NNCLUST_INLINE Ints add_pair_products(Ints sum, Ints a, Ints b) {
  // As above, GCC would copy each sum.
  asm("vpaddd %1, %0, %0" : "+x"(sum) : "x"(_mm256_madd_epi16(__m256i(a), __m256i(b))));
  return sum;
}
/// Each half of a lane has a 16-bit sum of its own, which may wrap around on the way.
NNCLUST_INLINE Ints add_byte_products(Ints sum, Ints a, Ints b) {
  asm("vpaddw %1, %0, %0" : "+x"(sum) : "x"(_mm256_maddubs_epi16(__m256i(b), __m256i(a))));
  return sum;
}
NNCLUST_INLINE Ints byte_dots(Ints sum, Ints half_sums) {
  const __m256i halves = _mm256_sub_epi16(__m256i(sum), _mm256_slli_epi16(__m256i(half_sums), 7));
  return Ints(_mm256_madd_epi16(halves, _mm256_set1_epi16(1)));
}
NNCLUST_INLINE unsigned negative_lanes(Ints x) { return _mm256_movemask_ps(__m256(x)); }

#elif defined(NNCLUST_NEON)

NNCLUST_INLINE Doubles load_doubles(const float* from) { return vcvt_f64_f32(vld1_f32(from)); }
NNCLUST_INLINE Doubles load_doubles(const Float16* from) {
  const float16x4_t halves = vreinterpret_f16_u32(vdup_n_u32(load<std::uint32_t>(from)));
  return vcvt_f64_f32(vget_low_f32(vcvt_f32_f16(halves)));
}
NNCLUST_INLINE Doubles load_doubles(const std::int8_t* from) {
  return vcvtq_f64_s64(int64x2_t{from[0], from[1]});
}
NNCLUST_INLINE Floats square_root(Floats x) { return vsqrtq_f32(x); }

NNCLUST_INLINE unsigned not_above(Floats a, Floats b) {
  return vaddvq_u32(vbicq_u32(uint32x4_t{1, 2, 4, 8}, vcgtq_f32(a, b)));
}
NNCLUST_INLINE Ints add_pair_products(Ints sum, Ints a, Ints b) {
  return vmlal_s16(vmlal_s16(sum, vmovn_s32(a), vmovn_s32(b)), vshrn_n_s32(a, 16),
                   vshrn_n_s32(b, 16));
}
/// Unzipping `a` is shared by all the rows of a tile, and `pair` needs no more than its load.
NNCLUST_INLINE Ints add_pair_products(Ints sum, Ints a, std::int32_t pair) {
  const int16x4_t b = vreinterpret_s16_s32(vdup_n_s32(pair));
  return vmlal_lane_s16(vmlal_lane_s16(sum, vmovn_s32(a), b, 0), vshrn_n_s32(a, 16), b, 1);
}
NNCLUST_INLINE Ints add_byte_products(Ints sum, Ints a, Ints b) {
  const int8x16_t x = vreinterpretq_s8_s32(a), y = vreinterpretq_s8_s32(b);
#if defined(__ARM_FEATURE_DOTPROD)
  return vdotq_s32(sum, x, y);
#else
  return vpadalq_s16(sum,
                     vpaddq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(y)), vmull_high_s8(x, y)));
#endif
}
NNCLUST_INLINE Ints byte_dots(Ints sum, Ints /*half_sums*/) { return sum; }
NNCLUST_INLINE unsigned negative_lanes(Ints x) {
  return vaddvq_u32(vandq_u32(uint32x4_t{1, 2, 4, 8}, vcltzq_s32(x)));
}

#else

NNCLUST_INLINE Doubles load_doubles(const float* from) {
  return convert<Doubles>(load<HalfFloats>(from));
}
template <class Narrow>
NNCLUST_INLINE Doubles load_doubles(const Narrow* from) {
  Doubles values{};
  for (std::size_t i = 0; i < kWideLanes; ++i) values[i] = from[i];
  return values;
}
NNCLUST_INLINE Floats square_root(Floats x) {
  for (std::size_t i = 0; i < kLanes; ++i) x[i] = std::sqrt(x[i]);
  return x;
}
NNCLUST_INLINE unsigned not_above(Floats a, Floats b) {
#if defined(NNCLUST_X86_PATHS)
  return _mm_movemask_ps(_mm_cmpngt_ps(a, b));
#else
  unsigned mask = 0;
  for (std::size_t i = 0; i < kLanes; ++i) mask |= static_cast<unsigned>(!(a[i] > b[i])) << i;
  return mask;
#endif
}
NNCLUST_INLINE Ints add_pair_products(Ints sum, Ints a, Ints b) {
#if defined(NNCLUST_X86_PATHS)
  return rounded(sum + Ints(_mm_madd_epi16(__m128i(a), __m128i(b))));
#else
  const Ints low_a = ((a & 0xFFFF) ^ 0x8000) - 0x8000;
  const Ints low_b = ((b & 0xFFFF) ^ 0x8000) - 0x8000;
  return sum + low_a * low_b + (a >> 16) * (b >> 16);
#endif
}
/// A signed byte keeps its sign at the top of 16 bits, so the sums are 256 times too large.
NNCLUST_INLINE Ints add_byte_products(Ints sum, Ints a, Ints b) {
  constexpr std::int32_t kLow = 0x00FF00FF;
  return add_pair_products(add_pair_products(sum, (a & kLow) << 8, b & kLow), a & ~kLow,
                           (b >> 8) & kLow);
}
NNCLUST_INLINE Ints byte_dots(Ints sum, Ints half_sums) {
  return add_pair_products(sum >> 8, half_sums, splat<Ints>(kLessByteFlip));
}
NNCLUST_INLINE unsigned negative_lanes(Ints x) {
#if defined(NNCLUST_X86_PATHS)
  return _mm_movemask_ps(__m128(x));
#else
  unsigned mask = 0;
  for (std::size_t i = 0; i < kLanes; ++i) mask |= static_cast<unsigned>(x[i] < 0) << i;
  return mask;
#endif
}

#endif
#endif

NNCLUST_INLINE Doubles load_doubles(const double* from) { return load<Doubles>(from); }

#if !defined(NNCLUST_NEON)
NNCLUST_INLINE Ints add_pair_products(Ints sum, Ints a, std::int32_t pair) {
  return add_pair_products(sum, a, splat<Ints>(pair));
}
#endif

template <class V>
NNCLUST_INLINE Lane<V> sum_of_lanes(V vector) {
  Lane<V> parts[sizeof(V) / sizeof(Lane<V>)];
  store(parts, vector);
  Lane<V> sum = 0;
  for (const Lane<V> part : parts) sum += part;
  return sum;
}
