// The instruction sets that kernels are compiled for, and the choice among them at run time.
#pragma once

#include <atomic>
#include <cstdlib>
#include <nnclust/core/names.hpp>
#include <vector>

#if defined(__GNUC__) && !defined(NNCLUST_PLAIN_VECTORS)
#define NNCLUST_VECTOR_EXTENSIONS
// On Windows, GCC does not align the stack for wide vectors.
#if defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))
#define NNCLUST_X86_PATHS
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define NNCLUST_NEON
#endif
#endif

namespace nnclust {

enum class SimdPath : std::uint8_t { baseline, avx2, avx512 };

/// The paths that this processor can run, slowest first.
inline std::vector<SimdPath> simd_paths() {
  std::vector<SimdPath> paths{SimdPath::baseline};
#if defined(NNCLUST_X86_PATHS)
  // Not by __builtin_cpu_supports, which needs a runtime that Clang may lack on Windows.
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a = 0, b = 0, c = 0, d = 0;
  __get_cpuid(1, &a, &b, &c, &d);
  if (!has(c, bit_OSXSAVE | bit_FMA | bit_F16C | bit_POPCNT)) return paths;
  constexpr unsigned kAvxRegisters = 0x06, kAvx512Registers = 0xE6;
  unsigned saved = 0;  // the registers that the system keeps for each thread
  asm volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (__get_cpuid_count(7, 0, &a, &b, &c, &d) == 0 || !has(saved, kAvxRegisters) ||
      !has(b, bit_AVX2 | bit_BMI))
    return paths;
  paths.push_back(SimdPath::avx2);
  if (has(saved, kAvx512Registers) && has(c, bit_AVX512VNNI) &&
      has(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL))
    paths.push_back(SimdPath::avx512);
#endif
  return paths;
}

namespace detail {

inline SimdPath fastest_path_up_to(SimdPath cap) { return std::min(cap, simd_paths().back()); }

inline SimdPath parse_simd_path(std::string_view name) {
  return look_up<SimdPath>(
      "NNCLUST_SIMD", name,
      {{"baseline", SimdPath::baseline}, {"avx2", SimdPath::avx2}, {"avx512", SimdPath::avx512}});
}

inline std::atomic<SimdPath>& active_path() {
  static std::atomic<SimdPath> path{[] {
    const char* cap = std::getenv("NNCLUST_SIMD");
    return fastest_path_up_to(cap != nullptr && *cap != 0 ? parse_simd_path(cap)
                                                          : SimdPath::avx512);
  }()};
  return path;
}

// A kernel's first parameter is its namespace's tag, so argument-dependent lookup finds it.
namespace baseline {
struct Path {};
}  // namespace baseline
namespace avx2 {
struct Path {};
}  // namespace avx2
namespace avx512 {
struct Path {};
}  // namespace avx512

/// Calls `kernel(path)` with the tag of the active path.
template <class Kernel>
auto with_simd(Kernel&& kernel) {
#if defined(NNCLUST_X86_PATHS)
  const SimdPath path = active_path().load(std::memory_order_relaxed);
  if (path == SimdPath::avx512) return kernel(avx512::Path{});
  if (path == SimdPath::avx2) return kernel(avx2::Path{});
#endif
  return kernel(baseline::Path{});
}

}  // namespace detail

/// Keeps later calls to `cap` or slower, as the environment variable NNCLUST_SIMD does. Results are
/// the same on every path.
inline void limit_simd(SimdPath cap) { detail::active_path() = detail::fastest_path_up_to(cap); }

}  // namespace nnclust
