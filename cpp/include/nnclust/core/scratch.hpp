// Scratch space that outlives a loop, for loops too short to make their own.
#pragma once

#include <list>
#include <mutex>

namespace nnclust::detail {

template <class Scratch>
class ScratchPool {
 public:
  /// Calls `use(scratch)` with one that no other thread holds, made from `arguments` if need be.
  template <class Use, class... Arguments>
  void lend(Use use, const Arguments&... arguments) {
    std::list<Scratch> own;
    {
      const std::lock_guard lock(mutex_);
      if (!idle_.empty()) own.splice(own.end(), idle_, idle_.begin());
    }
    if (own.empty()) own.emplace_back(arguments...);
    use(own.front());
    const std::lock_guard lock(mutex_);
    idle_.splice(idle_.begin(), own);
  }

 private:
  std::mutex mutex_;
  std::list<Scratch> idle_;
};

}  // namespace nnclust::detail
