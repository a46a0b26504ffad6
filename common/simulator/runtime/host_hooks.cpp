// This file defines the hooks that the user's host code calls before each access to memory. Almost
// every access is to ordinary memory, and passes a quick test. The others are checked by
// host_checks.hpp.

#include "common/simulator/runtime/host_hooks.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <istream>
#include <map>
#include <ostream>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/announcements.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"

namespace course::sim {
namespace {

// Raising this number makes every thread's AllowedRanges out of date.
constinit std::atomic<std::uint64_t> memory_epoch = 0;

// AllowedRanges caches the ranges that have lately passed the check. Each thread has its own cache,
// so no lock is needed.
class AllowedRanges {
 public:
  bool covers(const Range& access) const {
    return epoch_ == memory_epoch.load(std::memory_order_relaxed) &&
           std::ranges::any_of(ranges_, [&](const Range& range) {
             return range.contains(access.start) && access.end() <= range.end();
           });
  }

  void add(const Range& range) {
    if (std::exchange(epoch_, memory_epoch) != memory_epoch) ranges_ = {};
    std::shift_right(ranges_.begin(), ranges_.end(), 1);
    ranges_.front() = range;
  }

 private:
  std::uint64_t epoch_ = 0;
  std::array<Range, 8> ranges_ = {};
};

constinit thread_local AllowedRanges allowed_to_read, allowed_to_write;

// A loop repeats its mistake for every element, and the stack is unwound only for the first.
Code code_of_access(const void* instruction) {
  static constinit std::mutex one_at_a_time;
  static auto& codes = *new std::map<const void*, Code>;
  const std::lock_guard lock(one_at_a_time);
  Code& code = codes[instruction];
  if (!code) code = host_caller();
  return code;
}

// This class keeps the accesses that threads have made while another thread had the ApiLock.
class DeferredAccesses {
 public:
  struct OfInstruction {
    Code code;
    bool may_poll;
    GrowingFootprint footprint;
  };
  using All = std::map<std::pair<const void*, Action>, OfInstruction>;

  static DeferredAccesses& instance() {
    // The object is never destroyed, because static objects may still use CUDA.
    static auto& accesses = *new DeferredAccesses;
    return accesses;
  }

  void add(const Range& access, Action action, bool may_poll, const void* instruction) {
    const Code code = code_of_access(instruction);
    const std::lock_guard lock(one_at_a_time_);
    all_.try_emplace({instruction, action}, OfInstruction{code, may_poll, GrowingFootprint(action)})
        .first->second.footprint.add(access);
  }

  All take() {
    const std::lock_guard lock(one_at_a_time_);
    return std::exchange(all_, {});
  }

 private:
  std::mutex one_at_a_time_;
  All all_;
};

// A hook runs before its access, and another thread may run a whole launch in between. So a
// thread's latest poll counts for later kernels too, until that thread gives the device work
// itself.
class LatestPolls {
 public:
  static void note(const Range& range) {
    if (!own_) own_ = &all_.at(threads_++ % all_.size());
    own_->store(range.start | Address{range.bytes} << kSizeShift, std::memory_order_release);
  }

  static void forget_own() {
    if (own_) *own_ = 0;
  }

  static void repeat_all() {
    for (std::size_t i = 0; i < std::min(threads_.load(), all_.size()); ++i) {
      const Address poll = all_[i];
      const Range range{poll % (Address{1} << kSizeShift), poll >> kSizeShift};
      if (range.bytes > 0) StreamOrder::instance().host_polls(range, Action::kRead);
    }
  }

 private:
  // A poll's size is kept above its address, so that one atomic word holds both.
  static constexpr int kSizeShift = 56;

  static inline constinit std::array<std::atomic<Address>, 64> all_ = {};
  static inline constinit std::atomic<std::size_t> threads_ = 0;
  static inline constinit thread_local std::atomic<Address>* own_ = nullptr;
};

// The Schedule must hear of the host's first access to each managed page. So only the part of an
// allowed range whose pages are on the host may be cached.
Range without_page_faults(const Range& allowed, const Range& access, Action action,
                          const void* instruction) {
  Schedule* schedule = current_schedule();
  const Region* region = schedule ? GlobalMemory::instance().find(access.start) : nullptr;
  if (!region || region->kind != MemoryKind::kManaged || !region->contains(access.start))
    return allowed;
  const Range settled =
      schedule->host_touches(code_of_access(instruction), *region, access, action != Action::kRead);
  const Address start = std::max(allowed.start, settled.start);
  return {start, std::min(allowed.end(), settled.end()) - start};
}

// A volatile or an atomic access may poll a flag.
enum class HostAccess : std::uint8_t { kPlain, kVolatile, kAtomic };

[[gnu::noinline]] void check_suspect_access(Range access, Action action, HostAccess kind,
                                            const void* instruction) {
  AllowedRanges& allowed = action == Action::kRead ? allowed_to_read : allowed_to_write;
  if (is_in_runtime) return;
  const bool may_poll = kind != HostAccess::kPlain, is_checked = kind != HostAccess::kAtomic;
  if (may_poll && action == Action::kRead) LatestPolls::note(access);
  if (allowed.covers(access)) return;
  // This thread may be one that a launch is waiting for, so it must not wait for the launch.
  const ApiLock lock(std::try_to_lock);
  if (!lock.owns_lock()) {
    if (is_checked) DeferredAccesses::instance().add(access, action, may_poll, instruction);
    return;
  }
  if (may_poll) StreamOrder::instance().host_polls(access, action);
  if (is_checked) announce_host_access(access, action);
  if (const std::optional<Range> range = allowed_range_around(access, action)) {
    allowed.add(without_page_faults(*range, access, action, instruction));
  } else if (is_checked) {
    report_host_access(access, action, code_of_access(instruction));
  }
}

// Almost every access ends here, after two comparisons.
[[gnu::always_inline]] inline void observe_host(const void* pointer, std::size_t bytes,
                                                Action action,
                                                HostAccess kind = HostAccess::kPlain) {
  const auto address = reinterpret_cast<Address>(pointer);
  if (GlobalMemory::may_hold(address) && bytes > 0) [[unlikely]]
    check_suspect_access({address, bytes}, action, kind, __builtin_return_address(0));
}

}  // namespace

void forget_allowed_ranges() {
  ++memory_epoch;
  LatestPolls::forget_own();
}

void check_deferred_host_accesses() {
  DeferredAccesses::All accesses = DeferredAccesses::instance().take();
  LatestPolls::repeat_all();
  for (const bool is_turn_of_polls : {true, false}) {
    for (auto& [key, deferred] : accesses) {
      if (deferred.may_poll != is_turn_of_polls) continue;
      const Footprint footprint = deferred.footprint.take();
      for (const Range& access : footprint.ranges) {
        if (deferred.may_poll) StreamOrder::instance().host_polls(access, footprint.action);
        announce_host_access(access, footprint.action);
        if (!allowed_range_around(access, footprint.action))
          report_host_access(access, footprint.action, deferred.code);
      }
    }
  }
}

void observe_host_atomic(const void* address, std::size_t bytes, bool reads) {
  observe_host(address, bytes, reads ? Action::kRead : Action::kWrite, HostAccess::kAtomic);
}

#define COURSE_HOOKS(prefix, bytes, kind)                           \
  void prefix##read##bytes(const void* address) {                   \
    observe_host(address, bytes, Action::kRead, HostAccess::kind);  \
  }                                                                 \
  void prefix##write##bytes(const void* address) {                  \
    observe_host(address, bytes, Action::kWrite, HostAccess::kind); \
  }
#define COURSE_WIDE_HOOKS(prefix, kind) \
  COURSE_HOOKS(prefix, 2, kind)         \
  COURSE_HOOKS(prefix, 4, kind) COURSE_HOOKS(prefix, 8, kind) COURSE_HOOKS(prefix, 16, kind)

extern "C" {

COURSE_HOOKS(__tsan_, 1, kPlain)
COURSE_WIDE_HOOKS(__tsan_, kPlain)
COURSE_WIDE_HOOKS(__tsan_unaligned_, kPlain)
COURSE_HOOKS(__tsan_volatile_, 1, kVolatile)
COURSE_WIDE_HOOKS(__tsan_volatile_, kVolatile)
COURSE_WIDE_HOOKS(__tsan_unaligned_volatile_, kVolatile)

void __tsan_read_range(const void* address, std::size_t bytes) {
  observe_host(address, bytes, Action::kRead);
}
void __tsan_write_range(const void* address, std::size_t bytes) {
  observe_host(address, bytes, Action::kWrite);
}

// The simulator has nothing to do in these hooks.
void __tsan_init() {}
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void** /*pointer*/) {}
void __tsan_vptr_update(void** /*pointer*/, void* /*value*/) {}

// In the user's object files, the C library's functions are renamed to the following ones.
void* course_sim_memmove(void* to, const void* from, std::size_t bytes) {
  observe_host(from, bytes, Action::kRead);
  observe_host(to, bytes, Action::kWrite);
  return std::memmove(to, from, bytes);
}
void* course_sim_memset(void* to, int byte, std::size_t bytes) {
  observe_host(to, bytes, Action::kWrite);
  return std::memset(to, byte, bytes);
}
int course_sim_memcmp(const void* one, const void* other, std::size_t bytes) {
  observe_host(one, bytes, Action::kRead);
  observe_host(other, bytes, Action::kRead);
  return std::memcmp(one, other, bytes);
}
std::size_t course_sim_fwrite(const void* from, std::size_t size, std::size_t count,
                              std::FILE* file) {
  observe_host(from, size * count, Action::kRead);
  return std::fwrite(from, size, count, file);
}
std::size_t course_sim_fread(void* to, std::size_t size, std::size_t count, std::FILE* file) {
  const std::size_t done = std::fread(to, size, count, file);
  observe_host(to, size * done, Action::kWrite);
  return done;
}
std::ostream* course_sim_stream_write(std::ostream* stream, const char* from,
                                      std::streamsize bytes) {
  observe_host(from, bytes, Action::kRead);
  return &stream->write(from, bytes);
}
std::istream* course_sim_stream_read(std::istream* stream, char* to, std::streamsize bytes) {
  observe_host(to, stream->read(to, bytes).gcount(), Action::kWrite);
  return stream;
}
void course_sim_free(void* pointer) {
  if (!GlobalMemory::in_arena(reinterpret_cast<Address>(pointer))) return std::free(pointer);
  const ApiLock lock;
  report_wrong_free("free is given memory that CUDA allocated", host_caller());
}
[[gnu::alias("course_sim_memmove")]] decltype(course_sim_memmove) course_sim_memcpy;

// clang++ copies structs with these.
[[gnu::alias("course_sim_memmove")]] decltype(course_sim_memmove) __tsan_memcpy, __tsan_memmove;
[[gnu::alias("course_sim_memset")]] decltype(course_sim_memset) __tsan_memset;

}  // extern "C"

}  // namespace course::sim
