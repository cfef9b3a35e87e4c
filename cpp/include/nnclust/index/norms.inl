// A norm folds gaps into a sum with `add`, merges sums with `join`, and converts between sums and
// lengths with `root` and `power`. `error` is the relative error of one of those steps.

struct Squares {
  static constexpr float error = 0x1p-22F;
  NNCLUST_INLINE Floats add(Floats sum, Floats gap) const { return sum + gap * gap; }
  NNCLUST_INLINE Floats root(Floats sum) const { return square_root(sum); }
  NNCLUST_INLINE Floats power(Floats length) const { return length * length; }
  static float join(float a, float b) { return a + b; }
};

struct Gaps {
  static constexpr float error = 0x1p-22F;
  NNCLUST_INLINE Floats add(Floats sum, Floats gap) const { return sum + abs(gap); }
  NNCLUST_INLINE Floats root(Floats sum) const { return sum; }
  NNCLUST_INLINE Floats power(Floats length) const { return length; }
  static float join(float a, float b) { return a + b; }
};

struct LargestGap : Gaps {
  NNCLUST_INLINE Floats add(Floats sum, Floats gap) const { return max(sum, abs(gap)); }
  static float join(float a, float b) { return std::max(a, b); }
};

struct Powers {
  static constexpr float error = 0x1p-14F;
  float p;

  NNCLUST_INLINE Floats add(Floats sum, Floats gap) const { return sum + power(abs(gap)); }
  NNCLUST_INLINE Floats root(Floats sum) const { return raise(sum, 1 / p); }
  NNCLUST_INLINE Floats power(Floats length) const { return raise(length, p); }
  static float join(float a, float b) { return a + b; }

  /// 2^(exponent * log2 x), by series; never less than 2^-125.
  static NNCLUST_INLINE Floats raise(Floats x, float exponent) {
    constexpr std::int32_t kRootOfHalf = 0x3F3504F3;
    const Ints shifted = reinterpret<Ints>(x) - kRootOfHalf;
    const auto mantissa = reinterpret<Floats>((shifted & 0x7FFFFF) + kRootOfHalf);
    const Floats t = (mantissa - 1.0F) / (mantissa + 1.0F);
    const Floats tt = t * t;
    const Floats series = ((tt * 0.41219858F + 0.57707802F) * tt + 0.96179669F) * tt + 2.88539008F;
    const Floats y = (convert<Floats>(shifted >> 23) + t * series) * exponent;

    const Floats clamped = min(max(y, splat<Floats>(-125)), splat<Floats>(127));
    const Ints biased = convert<Ints>(clamped + 127.5F);
    const Floats f = (clamped - convert<Floats>(biased - 127)) * 0.69314718F;
    const Floats fraction =
        ((((f * (1.0F / 120) + 1.0F / 24) * f + 1.0F / 6) * f + 0.5F) * f + 1.0F) * f + 1.0F;
    const auto infinity = splat<Floats>(std::numeric_limits<float>::infinity());
    const Floats result = fraction * reinterpret<Floats>(biased << 23);
    return if_less(x, infinity, if_less(y, splat<Floats>(127), result, infinity), infinity);
  }
};

/// Calls `use(norm)`. Being no kernel itself, `use` must leave vectors to the functions it calls.
template <class Use>
auto with_norm(double p, Use use) {
  if (p == 2) return use(Squares{});
  if (p == 1) return use(Gaps{});
  if (p == kInfinity) return use(LargestGap{});
  return use(Powers{static_cast<float>(p)});
}

/// out[i] = (values[i] - origin[i]) * scale, for whole vectors that cover `count`.
NNCLUST_INLINE void to_offsets(const double* values, const double* origin, double scale,
                               std::size_t count, float* out) {
  for (std::size_t i = 0; i < count; i += kWideLanes) {
    store(out + i,
          convert<HalfFloats>((load<Doubles>(values + i) - load<Doubles>(origin + i)) * scale));
  }
}
