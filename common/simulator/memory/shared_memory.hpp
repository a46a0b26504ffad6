#pragma once

#include <vector>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

// Each __shared__ variable lives in the middle of a wide window of its own, so an address tells
// by one division which variable it was meant for, even when it misses.
class SharedMemory {
 public:
  static constexpr std::size_t kWindow = 1 << 20;
  static constexpr std::size_t kWindows = 1 << 13;
  static constexpr std::size_t kDynamicWindow = 0;  // All `extern __shared__` arrays are one.

  static SharedMemory& instance();

  Address declare(const char* name, const Layout& layout, Code code);
  void resize_dynamic(std::size_t bytes) { variables_[kDynamicWindow].bytes = bytes; }

  // The window of an address. Only windows below variables().size() are in use.
  std::size_t window_of(Address address) const { return (address - arena_.start) / kWindow; }
  const std::vector<Region>& variables() const { return variables_; }

 private:
  SharedMemory();
  void add_variable(const char* name, const Layout& layout);

  Arena arena_{kWindow * kWindows};
  std::vector<Region> variables_;
};

}  // namespace course::sim
