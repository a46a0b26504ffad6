#include "common/simulator/memory/shared_memory.hpp"

#include <algorithm>
#include <cmath>

#include "common/simulator/memory/worker.hpp"

namespace course::sim {

// Gives the variable's address. Shared memory does not start out as zeros, and NaN makes that show.
static Address furnish(const Range& window, std::size_t bytes) {
  const std::size_t half = window.bytes / 2;
  std::fill_n(reinterpret_cast<float*>(window.start + half), std::min(bytes, half) / 4, NAN);
  return window.start + half;
}

// Nothing is traced on the other workers, so they need only the room.
static Address declare_for_worker(std::size_t bytes) {
  static thread_local const Mapping dynamic(SharedMemory::kWindow);
  return furnish(bytes > 0 ? *new Mapping(SharedMemory::kWindow) : dynamic, bytes);
}

SharedMemory& SharedMemory::instance() {
  static auto& memory = *new SharedMemory;
  return memory;
}

SharedMemory::SharedMemory() { add_variable("dynamic shared memory", {}); }

void SharedMemory::add_variable(const char* name, const Layout& layout) {
  const Range window{arena_.start + variables_.size() * kWindow, kWindow};
  if (variables_.size() == kWindows || !Arena::open(window)) throw std::bad_alloc();
  variables_.push_back(
      {{furnish(window, layout.bytes), layout.bytes}, MemoryKind::kShared, layout, name});
}

Address SharedMemory::declare(const char* name, const Layout& layout, Code code) {
  if (layout.bytes > 0) add_variable(name, layout);
  Region& region = layout.bytes > 0 ? variables_.back() : variables_[kDynamicWindow];
  region.name = name;
  region.layout = layout;
  region.made_at = code;
  return region.start;
}

void* declare_shared(const char* name, const Layout& layout) {
  if (worker > 0) return reinterpret_cast<void*>(declare_for_worker(layout.bytes));
  const auto caller = reinterpret_cast<Code>(__builtin_return_address(0));
  return reinterpret_cast<void*>(SharedMemory::instance().declare(name, layout, caller));
}

}  // namespace course::sim
