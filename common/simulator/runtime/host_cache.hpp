#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace course::sim {

// A CPU's cache, so small that even a small matrix shows whether a loop uses its lines well.
class HostCache {
 public:
  // Whether the address's line had to be fetched. The one that was used longest ago makes room.
  bool misses(std::uintptr_t address) {
    const std::uintptr_t line = address / kLineBytes;
    auto* place = std::find(lines_.begin(), lines_.end() - 1, line);
    const bool missed = *place != line;
    std::copy_backward(lines_.begin(), place, place + 1);
    lines_.front() = line;
    return missed;
  }

 private:
  static constexpr int kLineBytes = 64;
  std::array<std::uintptr_t, 64> lines_{};  // The latest first.
};

}  // namespace course::sim
