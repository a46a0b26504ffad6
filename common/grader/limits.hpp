#pragma once

// This file limits the time, the memory and the output of the learner's code. Each limit ends the
// examiner with a different signal, so the grader can tell which limit was reached.

#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <thread>

namespace course {

inline constexpr int kOutOfTime = SIGALRM, kOutOfMemory = SIGUSR1, kOutputLimit = SIGXFSZ;

// An answer may print 4 MiB. The examiner's own files, such as compiled code, may have 512 MiB.
inline constexpr std::uint64_t kMostPrinted = 4 << 20, kLargestFile = 1 << 29;

// limit_file_size() limits the size of each file that the process writes from now on. The standard
// output is such a file.
void limit_file_size(std::uint64_t bytes);

// While this object exists, the examiner may write large files. Its destructor restores the limit
// on what the answer prints.
class AllowLargeFiles {
 public:
  explicit AllowLargeFiles(std::uint64_t bytes = kLargestFile) { limit_file_size(bytes); }
  ~AllowLargeFiles() { limit_file_size(kMostPrinted); }
  AllowLargeFiles(const AllowLargeFiles&) = delete;
  AllowLargeFiles& operator=(const AllowLargeFiles&) = delete;
};

[[noreturn]] void end_for_lack_of_memory();

// While this object exists, a thread watches the process's time and memory. The limit on memory
// leaves ample room for operands of `operand_bytes` bytes.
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
