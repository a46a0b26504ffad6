#pragma once

// This file finds the lines of a CPU answer that write one entry of the output. The answer must be
// compiled as CpuBuild::kCounted, which calls a hook before each access.

#include <map>
#include <mutex>

#include "common/grader/cpu/answer_lines.hpp"
#include "common/grader/writers.hpp"

namespace course {

class StoreWatcher final : public EntryWatcher {
 public:
  explicit StoreWatcher(std::filesystem::path answer) : answer_(std::move(answer)) {}

  void start(std::span<const std::byte> entry, bool is_on_host) override;
  void stop() override;

  static bool is_watching() { return active_ != nullptr; }

  // While a watcher is active, the compiler's hooks call this function just before each access.
  static void before_access(std::uintptr_t address, std::size_t bytes, bool is_store) {
    if (address < active_->end_ && active_->start_ < address + bytes)
      active_->before_access_to_entry(is_store);
  }

 private:
  struct Access {
    ReturnAddresses calls;
    bool is_store;
  };

  void before_access_to_entry(bool is_store);
  void judge_latest_access();

  static inline StoreWatcher* active_ = nullptr;

  std::filesystem::path answer_;
  std::uintptr_t start_ = 0, end_ = 0;
  std::mutex mutex_;  // The answer may have threads.
  std::optional<Access> latest_;
  std::map<ReturnAddresses, sim::SourceLine> lines_;
};

}  // namespace course
