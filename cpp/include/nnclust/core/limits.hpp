// The cores and the memory that this process may use.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <new>
#include <nnclust/core/types.hpp>
#include <string>
#include <thread>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif
#if defined(__linux__)
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#endif

namespace nnclust::detail {

/// The tightest limits of a process's control groups and of all their ancestors, v1 or v2.
class ControlGroups {
 public:
  double bytes = kInfinity;
  double cores = kInfinity;

  NNCLUST_COLD ControlGroups(const std::string& membership, const std::string& mount) {
    std::ifstream lines(membership);
    for (std::string id, controllers, group; std::getline(lines, id, ':') &&
                                             std::getline(lines, controllers, ':') &&
                                             std::getline(lines, group);) {
      // A container mounts its own group as the root, so the deeper folders may not exist.
      const std::string root = message(mount, '/', controllers);
      for (; !group.empty(); group.erase(std::min(group.rfind('/'), group.size() - 1)))
        read_limits(root + group);
      read_limits(root);
    }
  }

 private:
  /// No limit is written as "max" or as -1.
  void read_limits(const std::string& folder) {
    double limit = 0;
    double period = 0;
    for (const char* name : {"/memory.max", "/memory.limit_in_bytes"}) {
      if (std::ifstream(folder + name) >> limit && limit > 0) bytes = std::min(bytes, limit);
    }
    const bool has_quota = std::ifstream(folder + "/cpu.max") >> limit >> period ||
                           (std::ifstream(folder + "/cpu.cfs_quota_us") >> limit &&
                            std::ifstream(folder + "/cpu.cfs_period_us") >> period);
    if (has_quota && limit > 0 && period > 0) cores = std::min(cores, std::ceil(limit / period));
  }
};

inline const ControlGroups& own_control_groups() {
  static const ControlGroups groups("/proc/self/cgroup", "/sys/fs/cgroup");
  return groups;
}

/// Bytes of memory in the machine, or in the container if that has fewer.
inline double memory_limit() {
  static const double limit = [] {
    double bytes = kInfinity;
#if defined(_SC_PHYS_PAGES)
    bytes =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
#endif
    return std::min(bytes, own_control_groups().bytes);
  }();
  return limit;
}

inline int visible_cores() {
#if defined(__linux__)
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

inline int allowed_cores() {
  return static_cast<int>(std::min<double>(visible_cores(), own_control_groups().cores));
}

/// OMP_NUM_THREADS is how joblib, Dask and batch systems tell a worker its share.
inline int usable_cores() {
  static const long share = [] {
    const char* text = std::getenv("OMP_NUM_THREADS");
    return text != nullptr ? std::strtol(text, nullptr, 10) : 0;
  }();
  return share > 0 ? static_cast<int>(std::min<long>(allowed_cores(), share)) : allowed_cores();
}

/// Whether even a small allocation can fail, as under `ulimit -v`.
inline bool is_address_space_capped() {
#if defined(__linux__)
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) return true;
  }
#endif
  return false;
}

/// Holds address space back from everyone else. Memory freed by `malloc` might stay in its heap.
class ReservedAddresses {
 public:
#if defined(__linux__)
  explicit ReservedAddresses(std::size_t bytes)
      : start_(mmap(nullptr, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
        bytes_(bytes) {
    if (start_ == MAP_FAILED) throw std::bad_alloc();
  }
  ReservedAddresses(const ReservedAddresses&) = delete;
  ReservedAddresses& operator=(const ReservedAddresses&) = delete;
  ~ReservedAddresses() { munmap(start_, bytes_); }

 private:
  void* start_;
  std::size_t bytes_;
#else
  explicit ReservedAddresses(std::size_t /*bytes*/) {}
#endif
};

}  // namespace nnclust::detail
