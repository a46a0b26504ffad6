#include "common/simulator/memory/global_memory.hpp"

#include <algorithm>
#include <sim/runtime_api.hpp>

#include "common/simulator/recording.hpp"
#include "common/support/host.hpp"

namespace course::sim {
namespace {

constexpr std::size_t kRememberedFrees = 256;
constexpr std::size_t kReachOfInt = std::size_t{16}
                                    << 30;  // Left empty, for negative indices to land in.

// A region with its red zones, in whole red zones. That keeps every start aligned to a page.
Range footprint(Address start, std::size_t bytes) {
  constexpr std::size_t kZone = GlobalMemory::kRedZone;
  return {start - kZone, (bytes + kZone - 1) / kZone * kZone + 2 * kZone};
}

}  // namespace

GlobalMemory& GlobalMemory::instance() {
  static auto& memory = *new GlobalMemory;  // Never destroyed: static objects may still free.
  return memory;
}

GlobalMemory::GlobalMemory()
    : capacity_(std::min<std::size_t>(cudaDeviceProp{}.totalGlobalMem, host_memory_bytes() / 2)) {
  arena_ = Arena(kReachOfInt + 4 * capacity_);
}

Address GlobalMemory::allocate(std::size_t bytes, MemoryKind kind, Code code) {
  if (bytes > available()) return 0;
  const std::size_t needed = footprint(0, bytes).bytes;
  Address gap = arena_.start + kReachOfInt;
  for (const auto& [start, region] : allocations_) {
    const Range taken = footprint(start, region.bytes);
    if (taken.start - gap >= needed) break;
    gap = taken.end();
  }
  if (arena_.end() - gap < needed || !Arena::open({gap, needed})) {
    if (freed_.empty()) return 0;
    forget_oldest();
    return allocate(bytes, kind, code);
  }
  const Address start = gap + kRedZone;
  allocations_[start] = {{start, bytes}, kind, {}, nullptr, code};
  if (kind == MemoryKind::kDevice && Recording::current())
    allocations_[start].set = std::make_shared<SetBytes>(bytes);
  in_use_ += bytes;
  return start;
}

void GlobalMemory::release(Address start, Code freed_at) {
  Region& region = allocations_.at(start);
  region.freed_at = freed_at;
  region.set = nullptr;
  in_use_ -= region.bytes;
  const Range pages = footprint(start, region.bytes);
  madvise(reinterpret_cast<void*>(pages.start), pages.bytes, MADV_DONTNEED);
  freed_.push_back(start);
  freed_bytes_ += region.bytes;
  while (freed_.size() > kRememberedFrees || (freed_bytes_ > capacity_ / 8 && address_limit()))
    forget_oldest();
}

void GlobalMemory::forget_oldest() {
  const Range oldest = allocations_.extract(freed_.front()).mapped();
  Arena::close(footprint(oldest.start, oldest.bytes));
  freed_bytes_ -= oldest.bytes;
  freed_.pop_front();
}

void GlobalMemory::declare(const Region& variable) {
  if (variables_.empty()) around_variables_ = variable;
  const Address first = std::min(around_variables_.start, variable.start);
  around_variables_ = {first, std::max(around_variables_.end(), variable.end()) - first};
  variables_.push_back(variable);
}

void GlobalMemory::withdraw(Address start) {
  std::erase_if(variables_, [&](const Region& variable) { return variable.start == start; });
}

void GlobalMemory::take_all_as_set() {
  for (auto& [start, region] : allocations_) {
    if (region.set) region.set->add(0, region.bytes);  // For a tracer that still holds it.
    region.set = nullptr;
  }
}

Region* GlobalMemory::find(Address address) {
  if (!in_arena(address)) {
    for (Region& variable : variables_) {
      if (variable.contains(address)) return &variable;
    }
    return nullptr;
  }
  const auto after = allocations_.upper_bound(address + kRedZone);
  if (after == allocations_.begin()) return nullptr;
  Region& region = std::prev(after)->second;
  return footprint(region.start, region.bytes).contains(address) ? &region : nullptr;
}

void declare_variable(const char* name, const volatile void* address, const Layout& layout,
                      Storage storage, bool is_const) {
  const MemoryKind kind = storage == Storage::kManaged    ? MemoryKind::kManaged
                          : storage == Storage::kConstant ? MemoryKind::kConstant
                                                          : MemoryKind::kDevice;
  Region variable{{reinterpret_cast<Address>(address), layout.bytes}, kind, layout, name};
  variable.is_const = is_const;
  GlobalMemory::instance().declare(variable);
}

}  // namespace course::sim
