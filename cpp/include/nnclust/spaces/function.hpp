// Any items under the caller's own distance.
#pragma once

#include <iterator>
#include <nnclust/spaces/space.hpp>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace nnclust {
namespace detail {

template <class T, class = void>
inline constexpr bool kHasLess = false;
template <class T>
inline constexpr bool
    kHasLess<T, std::void_t<decltype(bool(std::declval<T>() < std::declval<T>()))>> = true;

template <class T>
constexpr bool is_ordered();

/// Standard containers declare `<` whatever they hold, so their contents are asked too.
template <class T, class = void>
inline constexpr bool kHoldsOrdered = true;
template <class T>
inline constexpr bool
    kHoldsOrdered<T, std::enable_if_t<!std::is_same_v<T, typename T::value_type>>> =
        is_ordered<typename T::value_type>();
template <class A, class B>
inline constexpr bool kHoldsOrdered<std::pair<A, B>> = is_ordered<A>() && is_ordered<B>();
template <class... Parts>
inline constexpr bool kHoldsOrdered<std::tuple<Parts...>> = (is_ordered<Parts>() && ...);
template <class... Parts>
inline constexpr bool kHoldsOrdered<std::variant<Parts...>> = (is_ordered<Parts>() && ...);

template <class T>
constexpr bool is_ordered() {
  using Item = std::remove_cv_t<std::remove_reference_t<T>>;
  return kHasLess<const Item&> && kHoldsOrdered<Item>;
}

}  // namespace detail

/// `items` is anything with a size and `[]`, and must outlive the space. `function(a, b)` is taken
/// to be symmetric, but need not obey the triangle inequality; several threads call it at once
/// unless `n_jobs` is 1. Items that have `<` break ties by it, and equivalent ones are copies.
template <class Items, class Function>
class FunctionSpace final : public Space {
 public:
  FunctionSpace(const Items& items, Function function)
      : Space(std::size(items)), items_(items), others_(items), function_(std::move(function)) {
    detail::check_shape(&items, size(), 1);
    traits_.has_triangle_inequality = false;
    traits_.cost = 10'000;
  }
  FunctionSpace(const Items&& items, Function function) = delete;

  /// Queries for an index of `target`.
  FunctionSpace(const Items& queries, const FunctionSpace& target)
      : Space(std::size(queries), &target),
        items_(queries),
        others_(target.items_),
        function_(target.function_) {
    detail::check_shape(&queries, size(), 1);
    traits_ = target.traits_;
  }
  FunctionSpace(const Items&& queries, const FunctionSpace& target) = delete;

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    for (std::size_t i = 0; i < count; ++i) {
      // A fixed order of arguments keeps rounding inside the function from depending on row order.
      const int order = compare(from, to[i]);
      out[i] = order == 0  ? 0
               : order < 0 ? static_cast<double>(function_(items_[from], others_[to[i]]))
                           : static_cast<double>(function_(others_[to[i]], items_[from]));
      if (!detail::is_rounded_distance(out[i])) {
        detail::reject("the metric returned ", out[i], " for rows ", from, " and ", to[i], "; ",
                       detail::kDistanceRule);
      }
      out[i] = std::max(0.0, out[i]);
    }
  }

  int compare(Index a, Index b) const override {
    if constexpr (detail::is_ordered<decltype(items_[a])>()) {
      return detail::three_way(items_[a], others_[b]);
    } else {
      return Space::compare(a, b);
    }
  }

 private:
  const Items& items_;
  const Items& others_;
  Function function_;
};

}  // namespace nnclust
