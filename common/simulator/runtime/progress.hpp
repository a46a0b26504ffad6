#pragma once

#include <chrono>
#include <cstdint>

namespace course::sim {

// Once launches have taken some seconds in all, says now and then how far they have got.
class LaunchProgress {
 public:
  static inline constinit bool is_wanted = false;

  LaunchProgress(const char* kernel, std::uint64_t blocks);
  void reached(std::uint64_t block);

 private:
  using Clock = std::chrono::steady_clock;

  const char* kernel_;
  std::uint64_t blocks_;
  Clock::time_point start_ = Clock::now(), latest_ = start_;
};

}  // namespace course::sim
