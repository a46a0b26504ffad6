#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace course::sim {

// Once launches have taken some seconds in all, says now and then how far they have got. There is
// one of these for each phase, since checking a block takes far longer than running it.
class LaunchProgress {
 public:
  static inline constinit bool is_wanted = false;
  static inline constinit std::uint64_t launches = 0;

  // `doing` is "checking" or "running".
  LaunchProgress(const std::string& kernel, const char* doing, std::uint64_t blocks)
      : kernel_(kernel), doing_(doing), blocks_(blocks) {}

  // `is_all` says that the phase will go on to the last block.
  void reached(std::uint64_t blocks_done, bool is_all = true);

 private:
  using Clock = std::chrono::steady_clock;

  const std::string& kernel_;
  const char* doing_;
  std::uint64_t blocks_;
  Clock::time_point start_ = Clock::now(), latest_ = start_;
};

}  // namespace course::sim
