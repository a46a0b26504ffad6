// This file enforces the limits. Linux limits the size of files, and a watchdog thread checks time
// and memory.

#include "common/grader/limits.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace course {
namespace {

// resident_bytes() returns the physical memory that the process uses. A limit on virtual memory
// would not work, because CUDA and AddressSanitizer reserve terabytes of addresses.
double resident_bytes() {
  static const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 128> text{};
  double pages = 0;
  if (pread(file, text.data(), text.size() - 1, 0) > 0) std::sscanf(text.data(), "%*s %lf", &pages);
  return pages * getpagesize();
}

[[noreturn]] void end_with(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  std::abort();
}

}  // namespace

void limit_file_size(std::uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = std::min<rlim_t>(bytes, limit.rlim_max);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(kOutputLimit, SIG_DFL);
}

void end_for_lack_of_memory() { end_with(kOutOfMemory); }

// A run may add 1.5 GB to the memory in use, and 16 times its operands for the copies and the
// checks.
RunLimits::RunLimits(int seconds, double operand_bytes)
    : watcher_(&RunLimits::watch, this, seconds, resident_bytes() + 1.5e9 + 16 * operand_bytes) {}

RunLimits::~RunLimits() {
  std::unique_lock lock(mutex_);
  has_ended_ = true;
  lock.unlock();
  ending_.notify_one();
  watcher_.join();
}

// Right code takes longer on a busy machine. So a run is out of time only when both its wall time
// and its processor time reach the limit. A deadlock uses no processor time, so the run also ends
// when its wall time is kWallTimeFactor times the limit.
void RunLimits::watch(int seconds, double most_bytes) {
  constexpr int kPollsPerSecond = 50, kWallTimeFactor = 6;
  const std::clock_t start = std::clock();
  std::unique_lock lock(mutex_);
  for (int polls = 1; !ending_.wait_for(lock, std::chrono::milliseconds(1000 / kPollsPerSecond),
                                        [&] { return has_ended_; });
       ++polls) {
    const std::clock_t wall_seconds = polls / kPollsPerSecond,
                       processor_seconds = (std::clock() - start) / CLOCKS_PER_SEC;
    if (std::min(wall_seconds, processor_seconds) >= seconds ||
        wall_seconds / kWallTimeFactor >= seconds)
      end_with(kOutOfTime);
    if (resident_bytes() > most_bytes) end_with(kOutOfMemory);
  }
}

}  // namespace course
