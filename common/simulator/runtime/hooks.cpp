// Kernels are compiled with -fsanitize=thread, which makes the compiler call a function before
// every access to memory. We do not link ThreadSanitizer: we supply those functions ourselves.

#include "common/simulator/runtime/hooks.hpp"

#include <cstdlib>
#include <cstring>
#include <sim/atomics.hpp>
#include <sim/vector_types.hpp>
#include <utility>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/block.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/host_cache.hpp"

namespace course::sim {
namespace {

template <class Message>
[[gnu::always_inline]] inline void tell(Message message) {
  if (!Block::listener) return;
  const Block::Deafness deaf;
  message(*deaf.tracer);
}

bool models_host_cache() {
  return Recording::current() && Recording::current()->options.models_host_cache;
}

[[gnu::always_inline]] inline bool needs_host_check(Address address) {
  return GlobalMemory::may_hold(address) &&
         std::ranges::none_of(harmless_to_host,
                              [=](const Range& range) { return range.contains(address); });
}

void observe_host(const Access& access) {
  if (GlobalMemory::may_hold(access.address)) check_host_access(access);
  static constinit HostCache cache;
  if (models_host_cache())
    Recording::current()->report.host_cache_misses += cache.misses(access.address);
}

[[gnu::noinline]] void observe_access(const Access& access) {
  if (!Block::listener && !Block::running()) observe_host(access);
  tell([&](Tracer& tracer) {
    if (tracer.access(access) == Tracer::Next::kStop)
      Block::running()->stop(cudaErrorIllegalAddress);
  });
}

[[gnu::always_inline]] inline void observe_inline(const void* pointer, int width, Action action,
                                                  Code code, bool is_volatile = false) {
  const auto address = reinterpret_cast<Address>(pointer);
  // On a kernel's stack is a local variable that nobody watches: on a GPU, a register.
  if (Block::listener ? !FiberPool::is_stack(address)
                      : needs_host_check(address) || models_host_cache())
    observe_access({address, code, width, action, is_volatile});
}

void observe_pieces(const void* address, std::size_t bytes, std::size_t width, Action action,
                    Code code, bool is_of_struct = false) {
  if (FiberPool::is_stack(reinterpret_cast<Address>(address))) return;
  if (!Block::listener) bytes = std::min(bytes, width);  // Only the pointer itself is checked.
  for (std::size_t offset = 0; offset < bytes; offset += width) {
    observe_access({reinterpret_cast<Address>(address) + offset, code, static_cast<int>(width),
                    action, false, is_of_struct, Update::kCombines, offset == 0});
  }
}

// A GPU moves a struct in pieces as wide as its alignment, which the compiler does not tell us.
// We guess: fields of 4 bytes, unless the size or the address rules that out.
void observe_struct(const void* address, std::size_t bytes, Action action, Code code) {
  const Address bits = reinterpret_cast<Address>(address) | bytes;
  const std::size_t width = bytes <= 4 || bits % 2 ? 1 : bits % 4 ? 2 : 4;
  observe_pieces(address, bytes, width, action, code, true);
}

// g++ also reports a struct of two doubles as 16 bytes, and that need not be aligned to 16.
void observe_sixteen(const void* address, Action action, Code code) {
  observe_pieces(address, 16, reinterpret_cast<Address>(address) % 16 == 8 ? 8 : 16, action, code,
                 true);
}

}  // namespace

void observe(const void* address, int width, Action action, Code code) {
  observe_inline(address, width, action, code);
}

void copy_vector(void* to, const void* from, std::size_t size, std::size_t width) {
  observe_pieces(from, size, width, Action::kRead, COURSE_CALLER);
  observe_pieces(to, size, width, Action::kWrite, COURSE_CALLER);
  std::memmove(to, from, size);
}

void atomic_read(const void* address, void* value, std::size_t size, Update update) {
  observe_access({.address = reinterpret_cast<Address>(address),
                  .code = COURSE_CALLER,
                  .width = static_cast<int>(size),
                  .action = Action::kAtomic,
                  .update = update});
  std::memcpy(value, address, size);
}

void atomic_write(void* address, const void* value, std::size_t size) {
  const bool in_vain = std::memcmp(address, value, size) == 0;
  std::memcpy(address, value, size);
  if (in_vain) give_way();
}

// When traced, its loop's hook would pause it anyway.
void give_way() {
  if (!Block::running()->tracer()) Block::running()->pause();
}

#define COURSE_HOOKS(prefix, width, is_volatile)                                \
  void prefix##read##width(const void* address) {                               \
    observe_inline(address, width, Action::kRead, COURSE_CALLER, is_volatile);  \
  }                                                                             \
  void prefix##write##width(const void* address) {                              \
    observe_inline(address, width, Action::kWrite, COURSE_CALLER, is_volatile); \
  }
#define COURSE_WIDE_HOOKS(prefix, is_volatile) \
  COURSE_HOOKS(prefix, 2, is_volatile)         \
  COURSE_HOOKS(prefix, 4, is_volatile) COURSE_HOOKS(prefix, 8, is_volatile)

extern "C" {

COURSE_HOOKS(__tsan_, 1, false)
COURSE_WIDE_HOOKS(__tsan_, false)
COURSE_WIDE_HOOKS(__tsan_unaligned_, false)
COURSE_HOOKS(__tsan_unaligned_, 16, false)
COURSE_HOOKS(__tsan_volatile_, 1, true)
COURSE_WIDE_HOOKS(__tsan_volatile_, true)
COURSE_HOOKS(__tsan_volatile_, 16, true)
COURSE_WIDE_HOOKS(__tsan_unaligned_volatile_, true)

void __tsan_read16(const void* address) { observe_sixteen(address, Action::kRead, COURSE_CALLER); }
void __tsan_write16(const void* address) {
  observe_sixteen(address, Action::kWrite, COURSE_CALLER);
}

void __tsan_read_range(const void* address, std::size_t bytes) {
  observe_struct(address, bytes, Action::kRead, COURSE_CALLER);
}
void __tsan_write_range(const void* address, std::size_t bytes) {
  observe_struct(address, bytes, Action::kWrite, COURSE_CALLER);
}

// clang++ copies structs with these. sim/prelude.hpp sends the C library's three here as well.
void* __tsan_memmove(void* to, const void* from, std::size_t bytes) {
  observe_struct(from, bytes, Action::kRead, COURSE_CALLER);
  observe_struct(to, bytes, Action::kWrite, COURSE_CALLER);
  return std::memmove(to, from, bytes);
}
[[gnu::alias("__tsan_memmove")]] void* __tsan_memcpy(void* to, const void* from, std::size_t bytes);
void* __tsan_memset(void* to, int byte, std::size_t bytes) {
  observe_struct(to, bytes, Action::kWrite, COURSE_CALLER);
  return std::memset(to, byte, bytes);
}

void __tsan_func_entry(void* caller) {
  has_run_traced_code = true;
  tell([=](Tracer& tracer) { tracer.call(reinterpret_cast<Code>(caller)); });
}
void __tsan_func_exit() {
  const Code code = COURSE_CALLER;
  tell([=](Tracer& tracer) { tracer.leave(code); });
}

// From -fsanitize=bounds, which tests each index into an array whose length is in its type.
struct UbsanType {
  std::uint16_t kind,
      details;   // For an integer: whether it is signed, and above that log2 of its bits.
  char name[1];  // "'float [32]'"
};
struct UbsanIndexing {
  const char* file;
  std::uint32_t line, column;
  const UbsanType *array, *index;
};
void __ubsan_handle_out_of_bounds(const UbsanIndexing* place, std::uintptr_t index) {
  const char* bracket = std::strchr(place->array->name, '[');
  const int unused_bits = 64 - (1 << (place->index->details >> 1));
  if (!bracket || unused_bits < 0) return;
  tell([&](Tracer& tracer) {
    tracer.checks().note_bad_index(static_cast<std::int64_t>(index << unused_bits) >> unused_bits,
                                   std::atoll(bracket + 1));
  });
}

// From -fsanitize-coverage=trace-pc, at the start of every basic block.
void __sanitizer_cov_trace_pc() {
  const Code code = COURSE_CALLER;
  tell([=](Tracer& tracer) {
    const Tracer::Next next = tracer.enter(code);
    if (next == Tracer::Next::kPause) Block::running()->pause();
    if (next == Tracer::Next::kStop) Block::running()->stop(cudaErrorLaunchTimeout);
    if (next == Tracer::Next::kCutShort) Block::running()->stop(Block::kCutShort);
  });
}

}  // extern "C"

}  // namespace course::sim
