#pragma once

// This file prints progress lines, so that the user knows that a slow launch is still running.

#include <chrono>
#include <cstdint>
#include <string>

namespace course::sim {

// Nothing is printed until launches have taken some seconds in all. Each phase has its own
// LaunchProgress, because checking a block takes far longer than running it.
class LaunchProgress {
 public:
  static inline constinit bool is_wanted = false;
  static inline constinit std::uint64_t launches = 0;

  // `doing` is "checking" or "running".
  LaunchProgress(const std::string& kernel, const char* doing, std::uint64_t blocks)
      : kernel_(kernel), doing_(doing), blocks_(blocks) {}

  // `is_all` is true if the phase will go on to the last block, and is not taking a sample.
  void reached(std::uint64_t blocks_done, bool is_all = true);

 private:
  using Clock = std::chrono::steady_clock;

  const std::string& kernel_;
  const char* doing_;
  std::uint64_t blocks_;
  Clock::time_point start_ = Clock::now(), latest_ = start_;
};

}  // namespace course::sim
