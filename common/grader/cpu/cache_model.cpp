// This file models a fully associative cache of 64 lines, which evicts the least recently used
// line. The compiler makes the answer call the hooks at the end of this file before each load and
// store.

#include "common/grader/cpu/cache_model.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "common/grader/cpu/store_watcher.hpp"

namespace course {
namespace {

constexpr int kCacheLineBytes = 64;

// Each thread has a cache of its own, and only the one that calls the answer is counted.
// The most recently used line comes first.
thread_local std::array<std::uintptr_t, 64> cached_lines;
thread_local std::uint64_t misses = 0;

// touch() counts one access. While a StoreWatcher is active, the access goes to that watcher
// instead.
void touch(std::uintptr_t address, std::size_t bytes, bool is_store) {
  if (StoreWatcher::is_watching()) return StoreWatcher::before_access(address, bytes, is_store);
  const std::uintptr_t line = address / kCacheLineBytes;
  auto* slot = std::find(cached_lines.begin(), cached_lines.end() - 1, line);
  misses += *slot != line;
  std::copy_backward(cached_lines.begin(), slot, slot + 1);
  cached_lines.front() = line;
}

}  // namespace

void reset_cache_model() {
  cached_lines = {};
  misses = 0;
}

std::uint64_t cache_misses() { return misses; }

}  // namespace course

// With -fsanitize=kernel-address, the compiler calls one of these hooks before each load or store.
// No library defines them, so this file does.
#define COURSE_ACCESS_HOOKS(bytes)                             \
  void __asan_load##bytes##_noabort(std::uintptr_t address) {  \
    course::touch(address, bytes, false);                      \
  }                                                            \
  void __asan_store##bytes##_noabort(std::uintptr_t address) { \
    course::touch(address, bytes, true);                       \
  }

extern "C" {

COURSE_ACCESS_HOOKS(1)
COURSE_ACCESS_HOOKS(2)
COURSE_ACCESS_HOOKS(4)
COURSE_ACCESS_HOOKS(8)
COURSE_ACCESS_HOOKS(16)

void __asan_loadN_noabort(std::uintptr_t address, std::size_t bytes) {
  course::touch(address, bytes, false);
}
void __asan_storeN_noabort(std::uintptr_t address, std::size_t bytes) {
  course::touch(address, bytes, true);
}

// The compiler also calls these hooks, which a cache does not need. The linker's option --wrap
// redirects the calls here. Under their own names, these functions would hide those of the real
// AddressSanitizer.
void __wrap___asan_handle_no_return() {}
void __wrap___asan_before_dynamic_init(const char* /*file*/) {}
void __wrap___asan_after_dynamic_init() {}

}  // extern "C"
