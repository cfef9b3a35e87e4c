// The strength that a link needs.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/neighbors/lists.hpp>
#include <optional>
#include <type_traits>

namespace nnclust {

/// A whole number; or a share of the shorter of the two lists, rounded up; or, if left unset, to be
/// chosen from the data.
struct Threshold {
  std::optional<Index> whole;
  std::optional<double> share;

  Threshold() = default;
  Threshold(std::nullopt_t /*unset*/) {}
  Threshold(std::optional<Index> strength) : whole(strength) {}

  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Threshold(Number value) {
    if constexpr (std::is_integral_v<Number>) {
      whole = static_cast<Index>(value);
    } else {
      share = value;
    }
  }

  explicit operator bool() const { return whole || share; }

  /// For a pair whose shorter list has this length. The margin is because 0.28 * 25 rounds to
  /// above 7.
  Index for_length(std::size_t length) const {
    if (whole) return *whole;
    return std::max(1, static_cast<Index>(std::ceil(share.value_or(0) *
                                                    static_cast<double>(length) * (1 - 1e-7))));
  }

  Index between(const detail::Lists& lists, Index a, Index b) const {
    return whole ? *whole : for_length(std::min(lists.count(a), lists.count(b)));
  }
};

namespace detail {

/// Checks a threshold, as far as k is known.
inline void check_threshold(const char* name, const Threshold& threshold, std::optional<Index> k) {
  if (threshold.share && !(*threshold.share > 0 && *threshold.share < 1))
    reject_option(name, *threshold.share,
                  " is not a share; use a number between 0 and 1, or an integer");
  if (!threshold.whole || (k && *k < 1)) return;
  if (k && (*threshold.whole < 1 || *threshold.whole > *k))
    reject_option(name, *threshold.whole, " does not fit k=", *k, "; use ", name, " from 1 to ",
                  *k);
  require_at_least(name, *threshold.whole, 1);
}

}  // namespace detail
}  // namespace nnclust
