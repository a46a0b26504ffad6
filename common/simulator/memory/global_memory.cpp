#include "common/simulator/memory/global_memory.hpp"

#include <algorithm>

#include "common/support/host.hpp"

namespace course::sim {
namespace {

constexpr std::size_t kRememberedFrees = 256;
// So much of the arena's start is left empty, for negative indices to land in.
constexpr std::size_t kReachOfInt = std::size_t{16} << 30;

// A region with its red zones, in whole red zones. That keeps every start aligned to a page.
Range footprint(Address start, std::size_t bytes) {
  constexpr std::size_t kZone = GlobalMemory::kRedZone;
  return {start - kZone, (bytes + kZone - 1) / kZone * kZone + 2 * kZone};
}

// Host code may overrun managed memory, so the red zones are mapped too.
Range pages_of(const Range& region) { return footprint(region.start, region.bytes); }

}  // namespace

GlobalMemory& GlobalMemory::instance() {
  // It is never destroyed, because static objects may still free.
  static auto& memory = *new GlobalMemory;
  return memory;
}

GlobalMemory::GlobalMemory() : most_capacity_(host_memory_bytes() / 2), capacity_(most_capacity_) {
  constexpr std::size_t kForRedZones = std::size_t{256} << 30;
  arena_ = Arena(kReachOfInt + kForRedZones + 4 * capacity_);
}

void GlobalMemory::limit_capacity(std::size_t bytes) {
  capacity_ = std::max(in_use_, std::min(most_capacity_, bytes));
}

// This returns 0 if there is none.
Address GlobalMemory::find_gap(std::size_t bytes) const {
  const auto end_of = [](const Region& region) {
    return footprint(region.start, region.bytes).end();
  };
  Address gap = arena_.start + kReachOfInt;
  const Address after_all = allocations_.empty() ? gap : end_of(allocations_.rbegin()->second);
  if (arena_.end() - after_all >= bytes) return after_all;
  for (const auto& [start, region] : allocations_) {
    if (start - kRedZone - gap >= bytes) return gap;
    gap = end_of(region);
  }
  return 0;
}

Region* GlobalMemory::allocate(std::size_t bytes, MemoryKind kind, Code code) {
  if (bytes > available()) return nullptr;
  const std::size_t needed = footprint(0, bytes).bytes;
  const Address gap = find_gap(needed);
  if (!gap || !Arena::open(pages_of({gap + kRedZone, bytes}))) {
    if (freed_.empty()) return nullptr;
    forget_oldest();
    return allocate(bytes, kind, code);
  }
  const Address start = gap + kRedZone;
  Region& region = allocations_[start] = {{start, bytes}, kind, {}, {}, code};
  if ((kind == MemoryKind::kDevice || kind == MemoryKind::kManaged) && tracks_set_bytes)
    region.set = std::make_shared<SetBytes>(bytes);
  if (kind == MemoryKind::kManaged && region.set) {
    region.set->fill(0, bytes);
    managed_.insert(&region);
  }
  in_use_ += bytes;
  return &region;
}

void GlobalMemory::release(Address start, Code freed_at) {
  Region& region = allocations_.at(start);
  region.freed_at = freed_at;
  region.set = nullptr;
  managed_.erase(&region);
  in_use_ -= region.bytes;
  const Range pages = pages_of(region);
  madvise(reinterpret_cast<void*>(pages.start), pages.bytes, MADV_DONTNEED);
  freed_.push_back(start);
  freed_bytes_ += region.bytes;
  while (freed_.size() > kRememberedFrees || (freed_bytes_ > capacity_ / 8 && address_limit()))
    forget_oldest();
}

void GlobalMemory::discard(Address start) {
  in_use_ -= allocations_.at(start).bytes;
  managed_.erase(&allocations_.at(start));
  forget(start);
}

void GlobalMemory::forget(Address start) {
  Arena::close(pages_of(allocations_.extract(start).mapped()));
}

void GlobalMemory::forget_oldest() {
  freed_bytes_ -= allocations_.at(freed_.front()).bytes;
  forget(freed_.front());
  freed_.pop_front();
}

void GlobalMemory::declare(const Region& region) {
  host_regions_[region.start] = region;
  const Address first = host_regions_.begin()->first;
  around_host_regions_ = {first, host_regions_.rbegin()->second.end() - first};
}

void GlobalMemory::withdraw(Address start) { host_regions_.erase(start); }

void GlobalMemory::take_all_as_set() {
  for (auto& [start, region] : allocations_) region.set = nullptr;
}

void GlobalMemory::take_managed_as_set() {
  for (const Region* region : managed_) {
    if (region->set && !region->set->has_all()) region->set->fill(0, region->bytes);
  }
}

Region* GlobalMemory::find(Address address) {
  const bool is_allocation = in_arena(address);
  std::map<Address, Region>& regions = is_allocation ? allocations_ : host_regions_;
  const auto after = regions.upper_bound(is_allocation ? address + kRedZone : address);
  if (after == regions.begin()) return nullptr;
  Region& region = std::prev(after)->second;
  const Range reach = is_allocation ? footprint(region.start, region.bytes) : region;
  return reach.contains(address) ? &region : nullptr;
}

}  // namespace course::sim
