// Large arrays, and the refusal of those that cannot fit.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <nnclust/core/limits.hpp>
#include <nnclust/core/types.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#if defined(__GLIBC__)
#include <malloc.h>
#endif
#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace nnclust {

/// A `std::bad_alloc` thrown before allocating, which states the size and the remedy.
class TooLarge : public std::bad_alloc {
 public:
  explicit TooLarge(const std::string& text) : text_(text) {}
  const char* what() const noexcept override { return text_.what(); }

 private:
  std::runtime_error text_;  // unlike a string, it copies without throwing
};

namespace detail {

/// Linux grants more than it has and kills the process later, so sizes are checked first.
template <class... What>
void require_memory(double bytes, const char* remedy, const What&... what) {
  constexpr double kUsableShare = 0.8;
  if (bytes <= kUsableShare * memory_limit()) return;
  throw TooLarge(message(what..., " would need ", static_cast<std::uint64_t>(bytes / 1e9) + 1,
                         " GB, and only ",
                         static_cast<std::uint64_t>(kUsableShare * memory_limit() / 1e9),
                         " GB can be used; ", remedy));
}

/// glibc keeps freed blocks of up to 32 MB, where no larger array can use them. Handing them back
/// takes a walk through the heap, which is worth it only after about `bytes` were freed.
inline void return_freed_memory([[maybe_unused]] std::size_t bytes) {
#if defined(__GLIBC__)
  if (bytes > std::size_t{8} << 20) malloc_trim(0);
#endif
}

inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

inline std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t{bytes >= kHugePage ? kHugePage : 64};
}

/// Aligns for vectors, and asks for huge pages.
NNCLUST_NOINLINE inline void* allocate_bytes(std::size_t bytes) {
  void* memory = ::operator new(bytes, alignment_for(bytes));
#if defined(MADV_HUGEPAGE)
  if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

NNCLUST_NOINLINE inline void free_bytes(void* memory, std::size_t bytes) noexcept {
  ::operator delete(memory, alignment_for(bytes));
}

/// Leaves plain values unset, so that the threads that fill an array share its page faults.
template <class T>
struct BufferAllocator {
  using value_type = T;
  /// Lets a buffer be moved without its elements, which may be atomics.
  using propagate_on_container_move_assignment = std::true_type;

  BufferAllocator() = default;
  template <class U>
  BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_bytes(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) { free_bytes(memory, count * sizeof(T)); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  friend bool operator==(BufferAllocator /*a*/, BufferAllocator /*b*/) { return true; }
  friend bool operator!=(BufferAllocator /*a*/, BufferAllocator /*b*/) { return false; }
};

}  // namespace detail

/// A vector whose new elements are not zeroed unless a value is given.
template <class T>
using Buffer = std::vector<T, detail::BufferAllocator<T>>;

/// An array that no one changes, which its holders own together or borrow.
template <class T>
using Shared = std::shared_ptr<const T[]>;

namespace detail {

template <class T>
struct BufferOwner {
  Buffer<T> buffer;

  void operator()(const T* /*values*/) { Buffer<T>().swap(buffer); }
};

/// Null if the buffer is empty.
template <class T>
NNCLUST_NOINLINE Shared<T> share(Buffer<T> buffer) {
  const T* values = buffer.data();
  return buffer.empty() ? nullptr : Shared<T>(values, BufferOwner<T>{std::move(buffer)});
}

template <class T>
Shared<T> borrow(const T* values) {
  return Shared<T>(Shared<T>(), values);
}

/// Undoes `share`; it copies only if others hold the array too.
template <class T>
Buffer<T> unshare(Shared<T>&& shared, std::size_t size) {
  const Shared<T> array = std::move(shared);
  auto* owner = std::get_deleter<BufferOwner<T>>(array);
  if (owner != nullptr && array.use_count() == 1) return std::move(owner->buffer);
  return Buffer<T>(array.get(), array.get() + (array ? size : 0));
}

}  // namespace detail
}  // namespace nnclust
