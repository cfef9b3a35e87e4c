// The helper threads of one loop.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <nnclust/core/function_ref.hpp>
#include <nnclust/core/limits.hpp>
#include <optional>
#include <thread>
#include <vector>

namespace nnclust::detail {

/// glibc allocates a thread's exception state at its first use, and ends the process if it cannot.
/// That use must not be the throwing of `std::bad_alloc`.
inline void prepare_to_throw() {
  [[maybe_unused]] const volatile int in_flight = std::uncaught_exceptions();
}

/// Runs `work`, which must not throw, on as many of `size` threads as can be started.
class Team {
 public:
  Team(std::size_t size, FunctionRef<void()> work) {
    const bool is_capped = is_address_space_capped();
    try {
      threads_.reserve(size);
      while (threads_.size() < size) start(work, is_capped);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads will do
    }
    announce([&] { may_work_ = true; });
  }

  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() {
    for (std::thread& thread : threads_) thread.join();
  }

  bool finishes_within(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, time, [&] { return finished_ == threads_.size(); });
  }

 private:
  /// Under a cap, room is set aside while the thread's stack is mapped, and then freed for its
  /// `prepare_to_throw`, while no other thread of the team runs.
  void start(FunctionRef<void()> work, bool is_capped) {
    constexpr std::size_t kRoom = std::size_t{1} << 18;
    std::unique_lock lock(mutex_);
    std::optional<ReservedAddresses> room;
    if (is_capped) room.emplace(kRoom);
    threads_.emplace_back([this, work] {
      announce([&] {
        prepare_to_throw();
        ++prepared_;
      });
      {
        std::unique_lock waiting(mutex_);
        changed_.wait(waiting, [&] { return may_work_; });
      }
      work();
      announce([&] { ++finished_; });
    });
    room.reset();
    if (is_capped) changed_.wait(lock, [&] { return prepared_ == threads_.size(); });
  }

  template <class Change>
  void announce(Change change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t prepared_ = 0;
  std::size_t finished_ = 0;
  bool may_work_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace nnclust::detail
