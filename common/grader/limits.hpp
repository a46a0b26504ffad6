#pragma once

// What the learner's code may use of the examiner. Each limit ends it with a signal of its own.

#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <thread>

namespace course {

inline constexpr int kOutOfTime = SIGALRM, kOutOfMemory = SIGUSR1, kOutOfPaper = SIGXFSZ;

// On each file that is written from now on, what is printed among them.
void limit_file_size(std::uint64_t bytes);

// On time and memory, as long as it lives. The memory is ample for operands of `operand_bytes`.
class RunLimits {
 public:
  explicit RunLimits(int seconds, double operand_bytes = 0);
  ~RunLimits();
  RunLimits(const RunLimits&) = delete;
  RunLimits& operator=(const RunLimits&) = delete;

 private:
  void watch(int seconds, double most_bytes);

  std::mutex mutex_;
  std::condition_variable ending_;
  bool has_ended_ = false;
  std::thread watcher_;
};

}  // namespace course
