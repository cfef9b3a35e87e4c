// One call's threads, progress reports and cancellation.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <mutex>
#include <nnclust/core/limits.hpp>
#include <nnclust/core/team.hpp>
#include <nnclust/core/types.hpp>
#include <thread>
#include <utility>

namespace nnclust {

/// Receives the current stage and the share of it that is done, on the calling thread, about 20
/// times a second. Return false, or throw, to stop the call.
using Progress = std::function<bool(const char* stage, double done)>;

struct RunOptions {
  int n_jobs = -1;  ///< Threads; -1 is every core that this process may use, -2 all but one.
  Progress progress;
  /// Told, on the calling thread, what ready-made lists lack if that may change the answer.
  std::function<void(const std::string& text)> warn{};
};

namespace detail {

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  explicit operator bool() const { return begin < end; }
};

/// Threads start and end inside each loop: a pool would not survive `fork`.
class Run {
 public:
  /// Hands the threads of one loop their next range.
  class Ranges {
   public:
    Ranges(Run& run, std::size_t count, std::size_t grain, bool reported)
        : run_(run), count_(count), grain_(grain), reported_(reported) {}

    NNCLUST_NOINLINE Range next() {
      const std::size_t begin = std::min(next_.fetch_add(grain_), count_);
      if (reported_ && begin < count_) run_.set_done(begin, count_);
      run_.poll();
      return {begin, std::min(begin + grain_, count_)};
    }

   private:
    Run& run_;
    std::size_t count_, grain_;
    bool reported_;
    std::atomic<std::size_t> next_{0};
  };

  NNCLUST_NOINLINE explicit Run(const RunOptions& options) : progress_(options.progress) {
    constexpr int kMaxThreads = 1024;
    prepare_to_throw();
    if (options.n_jobs == 0)
      reject_option("n_jobs", "0 is no threads; use 1 or more, or -1 for every core");
    const int wanted = options.n_jobs > 0 ? options.n_jobs : usable_cores() + 1 + options.n_jobs;
    threads_ = std::clamp(wanted, 1, kMaxThreads);
  }

  /// The threads that a loop started now would get: loops inside a loop run on their own thread.
  std::size_t threads() const { return in_loop_ ? 1 : threads_; }

  void begin_stage(const char* stage) {
    stage_ = stage;
    set_done(0, 1);
    report();
  }
  void set_done(double share) { done_.store(share, std::memory_order_relaxed); }
  void set_done(std::size_t done, std::size_t total) {
    set_done(static_cast<double>(done) / static_cast<double>(total));
  }
  void end_stage() {
    set_done(1, 1);
    report();
  }

  /// Calls `work()` as a part of the current stage: its own stages are not reported.
  template <class Work>
  void within_stage(Work work) {
    const bool before = std::exchange(is_within_stage_, true);
    work();
    is_within_stage_ = before;
  }

  /// Throws if the call is to stop. Any thread may call it; long work must.
  NNCLUST_NOINLINE void poll() {
    if (stopped_.load(std::memory_order_relaxed)) throw Cancelled();
    if (progress_ && std::this_thread::get_id() == caller_ && Clock::now() >= next_report_) {
      report();
    }
  }

  /// Calls `worker(ranges)` once on each thread, so that a thread can keep scratch space.
  NNCLUST_NOINLINE void share(std::size_t count, std::size_t grain,
                              FunctionRef<void(Ranges&)> worker, const char* stage = nullptr) {
    if (is_within_stage_) stage = nullptr;
    if (stage != nullptr) begin_stage(stage);
    Ranges ranges(*this, count, grain, stage != nullptr);
    const std::size_t team = std::min(threads(), divide_up(count, grain));
    if (team > 1) {
      run_team(team, [&] { worker(ranges); });
    } else {
      worker(ranges);
    }
    if (stage != nullptr) end_stage();
  }

  /// Calls `body(i, scratch)` for each i below `count`, `grain` at a time. Each thread has its own
  /// `make_scratch()`.
  template <class MakeScratch, class Body>
  void for_each_with(std::size_t count, std::size_t grain, MakeScratch make_scratch, Body&& body,
                     const char* stage = nullptr) {
    const auto worker = [&](Ranges& ranges) {
      auto scratch = make_scratch();
      while (const Range range = ranges.next()) {
        for (std::size_t i = range.begin; i < range.end; ++i) body(i, scratch);
      }
    };
    share(count, grain, worker, stage);
  }

  /// Likewise `body(i)`.
  template <class Body>
  void for_each(std::size_t count, std::size_t grain, Body&& body, const char* stage = nullptr) {
    const auto worker = [&](Ranges& ranges) {
      while (const Range range = ranges.next()) {
        for (std::size_t i = range.begin; i < range.end; ++i) body(i);
      }
    };
    share(count, grain, worker, stage);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kReportEvery{50};

  NNCLUST_NOINLINE void report() {
    if (!progress_) return;
    if (!progress_(stage_, done_.load(std::memory_order_relaxed))) throw Cancelled();
    next_report_ = Clock::now() + kReportEvery;
  }

  void run_team(std::size_t team, FunctionRef<void()> work) {
    std::mutex mutex;
    std::exception_ptr first_error;
    const auto guarded = [&](const auto& action) {
      try {
        action();
      } catch (...) {
        const std::lock_guard lock(mutex);
        if (!first_error) first_error = std::current_exception();
        stopped_ = true;
      }
    };

    const auto guarded_work = [&] { guarded(work); };
    in_loop_ = true;
    {
      Team helpers(team - 1, guarded_work);
      guarded_work();
      while (!helpers.finishes_within(kReportEvery)) guarded([&] { poll(); });
    }
    in_loop_ = false;
    if (first_error) std::rethrow_exception(first_error);
  }

  Progress progress_;
  std::size_t threads_ = 1;
  std::thread::id caller_ = std::this_thread::get_id();
  bool in_loop_ = false;
  bool is_within_stage_ = false;
  const char* stage_ = "preparing";
  Clock::time_point next_report_ = Clock::now() + kReportEvery;
  std::atomic<double> done_{0};
  std::atomic<bool> stopped_{false};
};

/// The grain for loops that spend a few nanoseconds on each element.
inline constexpr std::size_t kLightGrain = 16384;

/// The grain for loops that spend a few nanoseconds on each of a row's `cells`.
inline std::size_t row_grain(std::size_t cells) { return 1 + 4 * kLightGrain / (cells + 4); }

}  // namespace detail
}  // namespace nnclust
