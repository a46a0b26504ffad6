// This file defines the functions that -fsanitize=thread calls in place of std::atomic's
// operations. They must do the operation itself too.

#include <cstdint>

#include "common/simulator/runtime/host_hooks.hpp"

namespace {

template <class Word>
Word* observed(Word* address, bool reads = true) {
  course::sim::observe_host_atomic(address, sizeof(Word), reads);
  return address;
}

}  // namespace

#define COURSE_ATOMIC_UPDATE(bits, name, builtin)                                    \
  std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t* address,     \
                                                   std::uint##bits##_t value, int) { \
    return builtin(observed(address), value, __ATOMIC_SEQ_CST);                      \
  }

#define COURSE_ATOMIC_HOOKS(bits, Word)                                                            \
  Word __tsan_atomic##bits##_load(const Word* address, int) {                                      \
    return __atomic_load_n(observed(address), __ATOMIC_SEQ_CST);                                   \
  }                                                                                                \
  void __tsan_atomic##bits##_store(Word* address, Word value, int) {                               \
    __atomic_store_n(observed(address, false), value, __ATOMIC_SEQ_CST);                           \
  }                                                                                                \
  Word __tsan_atomic##bits##_compare_exchange_val(Word* address, Word old, Word value, int, int) { \
    return __sync_val_compare_and_swap(observed(address), old, value);                             \
  }                                                                                                \
  int __tsan_atomic##bits##_compare_exchange_strong(Word* address, Word* old, Word value, int,     \
                                                    int) {                                         \
    return __atomic_compare_exchange_n(observed(address), old, value, false, __ATOMIC_SEQ_CST,     \
                                       __ATOMIC_SEQ_CST);                                          \
  }                                                                                                \
  int __tsan_atomic##bits##_compare_exchange_weak(Word* address, Word* old, Word value, int,       \
                                                  int) {                                           \
    return __tsan_atomic##bits##_compare_exchange_strong(address, old, value, 0, 0);               \
  }                                                                                                \
  COURSE_ATOMIC_UPDATE(bits, exchange, __atomic_exchange_n)                                        \
  COURSE_ATOMIC_UPDATE(bits, fetch_add, __atomic_fetch_add)                                        \
  COURSE_ATOMIC_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                        \
  COURSE_ATOMIC_UPDATE(bits, fetch_and, __atomic_fetch_and)                                        \
  COURSE_ATOMIC_UPDATE(bits, fetch_or, __atomic_fetch_or)                                          \
  COURSE_ATOMIC_UPDATE(bits, fetch_nand, __atomic_fetch_nand)                                      \
  COURSE_ATOMIC_UPDATE(bits, fetch_xor, __atomic_fetch_xor)

extern "C" {

COURSE_ATOMIC_HOOKS(8, std::uint8_t)
COURSE_ATOMIC_HOOKS(16, std::uint16_t)
COURSE_ATOMIC_HOOKS(32, std::uint32_t)
COURSE_ATOMIC_HOOKS(64, std::uint64_t)

void __tsan_atomic_thread_fence(int /*order*/) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int /*order*/) {}

}  // extern "C"
