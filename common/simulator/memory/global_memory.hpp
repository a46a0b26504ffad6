#pragma once

#include <deque>
#include <map>
#include <set>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

// The simulated device's memory. Allocations lie far apart in one arena, so that an access which
// misses one lands in no other, and freed ones stay on the books, so that a late use is noticed.
class GlobalMemory {
 public:
  static constexpr std::size_t kRedZone = 256 << 10;

  static GlobalMemory& instance();
  static bool in_arena(Address address) { return arena_.contains(address); }

  // This is a quick test that is true of every region, and of little else.
  static bool may_hold(Address address) {
    return in_arena(address) || around_host_regions_.contains(address);
  }

  std::size_t capacity() const { return capacity_; }
  std::size_t available() const { return capacity_ - in_use_; }
  void limit_capacity(std::size_t bytes);  // The limit is that of the simulated GPU.

  // It is null if there is no room.
  Region* allocate(std::size_t bytes, MemoryKind kind, Code code);
  void release(Address start, Code freed_at);
  void discard(Address start);  // It is then as if it had never been allocated.

  // These are for parts of the host's own memory: registered arrays, and the stand-ins of device
  // variables.
  void declare(const Region& region);
  void withdraw(Address start);

  void take_all_as_set();  // Call this after a launch that was not run whole.
  // Call this when the host may use managed memory again. It may then set any byte there, even in
  // a library whose stores the simulator cannot see.
  void take_managed_as_set();

  // This gives the allocation that holds the address or has it in a red zone, or the host's region
  // that does.
  Region* find(Address address);
  const std::map<Address, Region>& allocations() const { return allocations_; }
  const std::map<Address, Region>& host_regions() const { return host_regions_; }

  bool tracks_set_bytes = false;  // It holds for the allocations that are made from now on.

 private:
  GlobalMemory();
  Address find_gap(std::size_t bytes) const;
  void forget(Address start);
  void forget_oldest();

  static inline constinit Range arena_, around_host_regions_;
  std::size_t most_capacity_, capacity_;
  std::size_t in_use_ = 0, freed_bytes_ = 0;
  std::map<Address, Region> allocations_, host_regions_;
  std::set<const Region*> managed_;  // These are the managed allocations that are tracked.
  std::deque<Address> freed_;
};

}  // namespace course::sim
