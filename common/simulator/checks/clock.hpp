#pragma once

// Which accesses of a launch are in a fixed order, and which could come either way round.

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

// One thread's access. All zeros means that there was none.
struct Touch {
  std::uint32_t block;  // Counted from 1.
  std::uint32_t time;
  Code code;
  std::uint16_t thread : 15;
  bool is_fenced : 1;  // Whether the thread had passed a fence.
  Action action;
  Ordering ordering;

  unsigned warp() const { return thread / kLanes; }
  Culprit culprit() const { return {block - 1, thread, code, action}; }
};

// A fence *publishes* what its thread has done, or has seen done.
struct Publication {
  std::uint32_t time, block_met, warp_met;
  unsigned warp;
  Mask lanes;
  bool is_device_wide;

  bool covers(const Touch& touch) const;
};

// What the blocks of a launch have in common.
struct LaunchClock {
  std::uint32_t now = 1;
  std::unordered_map<std::uint32_t, std::vector<Publication>> publications;  // By Touch::block.
};

// One block's view of time. Time moves only at barriers and fences. Two threads' accesses with
// neither between them could happen in either order on a GPU, whichever order they happened to have
// here. So a race is found on the first run, without luck.
//
// Locks and flags order accesses too. A thread *acquires* all that has been published when it
// looks, by an atomic or a volatile read, at a word that was changed after a fence.
class Clock {
 public:
  explicit Clock(LaunchClock& launch) : launch_(launch) {}

  void start_block(std::uint64_t number);
  void block_meets();
  void warp_meets(unsigned warp);
  void fence(unsigned warp, Mask lanes, bool is_device_wide);
  void acquire(unsigned thread);

  // For a named barrier or an mbarrier.
  void arrive(unsigned warp, Address barrier);
  void complete_phase(Address barrier);
  void pass(unsigned warp, Address barrier);

  Touch stamp(unsigned thread, Code code, Action action,
              Ordering ordering = Ordering::kWeak) const {
    const bool is_fenced = has_lane(fenced_[thread / kLanes], static_cast<int>(thread % kLanes));
    return {block_,    launch_.now, code,    static_cast<std::uint16_t>(thread),
            is_fenced, action,      ordering};
  }

  bool is_before_barrier(const Touch& touch) const { return touch.time < block_met_; }
  bool in_this_block(const Touch& touch) const { return touch.block == block_; }

  // Whether no barrier keeps `thread`, of this block, behind an earlier access of this block.
  bool can_overtake(unsigned thread, const Touch& earlier) const {
    return in_this_block(earlier) && earlier.time >= block_met_ && earlier.thread != thread &&
           earlier.time >= known_[thread / kLanes][earlier.warp()];
  }

  bool has_acquired(unsigned thread, const Touch& earlier) const;

 private:
  // A vector clock: for each warp, the time before which its accesses are known to be done.
  using WarpTimes = std::array<std::uint32_t, kLanes>;

  struct Barrier {
    WarpTimes arrived{}, completed{};
  };

  LaunchClock& launch_;
  std::uint32_t block_ = 0, block_met_ = 0;
  std::array<WarpTimes, kLanes> known_{};  // By each warp. Old times do no harm to a new block.
  std::map<Address, Barrier> barriers_;

  std::array<Mask, kLanes> fenced_{};
  std::vector<std::uint32_t> acquired_at_;  // By each thread. Empty if none has acquired.
};

}  // namespace course::sim
