#pragma once

// The commits and the waits in one queue of a warp, or the waits at one mbarrier. Groups and phases
// complete in their order, so a wait is known by how many of them it has seen complete.

#include "common/simulator/checks/clock.hpp"

namespace course::sim {

class WaitLog {
 public:
  struct Entry {
    AccessRecord who;  // This is the first of the lanes.
    Mask lanes;
    // They have then committed this many groups, or know this many to be complete.
    std::uint32_t groups;
    unsigned left_pending = 0;
    bool is_for_sources = false;
  };

  // Each entry must have a later time than all that came before it.
  void commit(const AccessRecord& who, Mask lanes);
  void wait(const AccessRecord& who, Mask lanes, const GroupWait& wait);
  void pass(const AccessRecord& who, Mask lanes, std::uint32_t phases) {
    waits_.push_back({who, lanes, phases});
  }

  std::span<const Entry> waits() const { return waits_; }
  std::span<const Entry> waits_since(std::uint32_t time) const { return since(waits_, time); }
  std::span<const Entry> commits_since(std::uint32_t time) const { return since(commits_, time); }

  std::uint32_t group_of(const AccessRecord& operation) const;  // They are counted from 1.

 private:
  static std::span<const Entry> since(std::span<const Entry> entries, std::uint32_t time);
  Mask lanes_like_first(Mask lanes) const;

  std::vector<Entry> commits_, waits_;
  Lanes<std::uint32_t> committed_{};
};

}  // namespace course::sim
