// A reference to any callable. Code that takes one is compiled once, and not once for each caller.
#pragma once

#include <utility>

namespace nnclust::detail {

template <class Signature>
class FunctionRef;

/// The callable must outlive it.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* own, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(own))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace nnclust::detail
