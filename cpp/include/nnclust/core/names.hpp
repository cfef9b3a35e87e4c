// Turns the names that users type into enumerators.
#pragma once

#include <initializer_list>
#include <nnclust/core/types.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace nnclust::detail {

template <class Value>
Value look_up(const char* option, std::string_view name,
              std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::string known;
  for (const auto& [choice, value] : choices) {
    if (choice == name) return value;
    known.append(known.empty() ? "" : ", ").append(choice);
  }
  reject_option(option, "'", name, "' is unknown; use one of: ", known);
}

}  // namespace nnclust::detail
