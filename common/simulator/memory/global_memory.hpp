#pragma once

#include <deque>
#include <map>
#include <vector>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

// The simulated device's memory. Allocations lie far apart in one arena, so that an access which
// misses one lands in no other, and freed ones stay on the books, so that a late use is noticed.
class GlobalMemory {
 public:
  static constexpr std::size_t kRedZone = 256 << 10;

  static GlobalMemory& instance();
  static bool in_arena(Address address) { return arena_.contains(address); }

  // A quick test that is true of every allocation and variable, and of little else.
  static bool may_hold(Address address) {
    return in_arena(address) || around_variables_.contains(address);
  }

  std::size_t capacity() const { return capacity_; }
  std::size_t available() const { return capacity_ - in_use_; }

  Address allocate(std::size_t bytes, MemoryKind kind, Code code);  // 0 if there is no room.
  void release(Address start, Code freed_at);
  void declare(const Region& variable);
  void withdraw(Address start);  // A variable.
  void take_all_as_set();        // After work that nobody watched.

  // The allocation that holds the address or has it in a red zone, or the variable that holds it.
  Region* find(Address address);
  const std::vector<Region>& variables() const { return variables_; }
  const std::map<Address, Region>& allocations() const { return allocations_; }

 private:
  GlobalMemory();
  void forget_oldest();

  static inline constinit Range arena_, around_variables_;
  std::size_t capacity_;
  std::size_t in_use_ = 0, freed_bytes_ = 0;
  std::map<Address, Region> allocations_;
  std::deque<Address> freed_;
  std::vector<Region> variables_;  // __device__, __constant__, __managed__, and registered
};

}  // namespace course::sim
