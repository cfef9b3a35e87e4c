// The errors that every layer throws.
#pragma once

#include <cstdint>
#include <nnclust/core/simd/hints.hpp>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace nnclust {

/// Thrown when a progress callback returns false.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled by the progress callback") {}
};

namespace detail {

// NOLINTBEGIN(performance-unnecessary-value-param): by value, literals of all lengths are one type.
template <class... Parts>
NNCLUST_COLD std::string message(Parts... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

}  // namespace detail

/// Bad input. The message is the place, the reason and the remedy, which a program can also read
/// apart, so as to put them in its own terms.
class InputError : public std::invalid_argument {
 public:
  struct Cause {
    std::optional<std::size_t> row{}, column{};
    const char* option = nullptr;
    const char* remedy = nullptr;  ///< Set where it names parts of this library.
  };

  NNCLUST_COLD InputError(const Cause& at, const std::string& reason)
      : std::invalid_argument(place_of(at) + reason +
                              (at.remedy != nullptr ? detail::message("; ", at.remedy) : "")),
        cause(at),
        reason_size_(reason.size()) {}

  std::string_view reason() const { return {what() + place_of(cause).size(), reason_size_}; }

  Cause cause;

 private:
  static std::string place_of(const Cause& at) {
    if (!at.row) return {};
    return detail::message("row ", *at.row,
                           at.column ? detail::message(", column ", *at.column) : "", ' ');
  }

  std::size_t reason_size_;
};

namespace detail {

template <class... Parts>
[[noreturn]] NNCLUST_COLD void reject(Parts... parts) {
  throw InputError({}, message(parts...));
}

/// The message starts with "option=".
template <class... Parts>
[[noreturn]] NNCLUST_COLD void reject_option(const char* option, Parts... parts) {
  InputError::Cause cause;
  cause.option = option;
  throw InputError(cause, message(option, '=', parts...));
}

/// The message starts with "row 7 ".
template <class... Parts>
[[noreturn]] NNCLUST_COLD void reject_row(std::size_t row, Parts... parts) {
  throw InputError({row}, message(parts...));
}

// NOLINTEND(performance-unnecessary-value-param)

inline void require_at_least(const char* option, std::int64_t value, std::int64_t least) {
  if (value < least) reject_option(option, value, " is too small; use ", least, " or more");
}

}  // namespace detail
}  // namespace nnclust
