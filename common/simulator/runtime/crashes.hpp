#pragma once

#include <csignal>
#include <cstdint>

namespace course::sim {

// While this exists, a signal raised by a kernel ends its launch, and not the process.
class CrashGuard {
 public:
  CrashGuard();
  ~CrashGuard();
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
};

// A worker's own stack may be what overflowed, so it needs another to handle signals on.
class SpareStack {
 public:
  SpareStack();
  ~SpareStack();
  SpareStack(const SpareStack&) = delete;
  SpareStack& operator=(const SpareStack&) = delete;

 private:
  stack_t previous_{};
};

// Optimised code counts no loop trips. While this exists, a block that has run for long enough to
// make so many is stopped.
class Watchdog {
 public:
  explicit Watchdog(std::uint64_t loop_limit);
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
};

}  // namespace course::sim
