// Values that an immutable object works out when they are first asked for.
#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace nnclust::detail {

/// Threads may share it. No lock is held while a value is made, since making it may report progress
/// to the caller; two threads may then both make it, and the first is kept.
template <class Value>
class Memo {
 public:
  /// `make()` returns a `std::unique_ptr` to the value, which then lasts as long as the memo.
  template <class Make>
  const Value& get(std::size_t key, Make make) const {
    {
      const std::lock_guard lock(mutex_);
      if (const auto found = values_.find(key); found != values_.end()) return *found->second;
    }
    std::unique_ptr<const Value> value = make();
    const std::lock_guard lock(mutex_);
    return *values_.emplace(key, std::move(value)).first->second;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::size_t, std::unique_ptr<const Value>> values_;
};

}  // namespace nnclust::detail
