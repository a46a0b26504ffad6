#pragma once

// Which accesses of a launch are in a fixed order, and which could come either way round.

#include <array>
#include <bitset>
#include <cstdint>
#include <unordered_map>

#include "common/simulator/diagnosis/explain.hpp"

namespace course::sim {

// One access, small enough to travel in two registers. All zeros means that there was none.
struct Touch {
  static constexpr std::uint64_t kVolatile = 4, kFenced = 8;  // Fenced: its thread has passed one.

  std::uint32_t block;  // Counted from 1.
  std::uint32_t time;
  std::uint64_t deed;  // From the top bit down: 50 of code, 10 of thread, those 2, and 2 of action.

  Code code() const { return deed >> 14; }
  unsigned thread() const { return deed >> 4 & 1023; }
  bool is(std::uint64_t quality) const { return deed & quality; }
  Action action() const { return static_cast<Action>(deed & 3); }
  Culprit culprit() const { return {block - 1, thread(), code(), action()}; }
};

// Time moves only at barriers and fences. Two threads' accesses with neither between them could
// happen in either order on a GPU, whichever order they happened to have here. So a race is found
// on the first run, without luck.
//
// Locks and flags order accesses too. A fence *publishes* what its thread has done or has seen
// done. A thread *acquires* all that is published when it looks, by an atomic or a volatile read,
// at a word that was changed after a fence.
class Clock {
 public:
  void start_block(unsigned number) {
    if (for_device_.any) earlier_blocks_[block_] = for_device_;
    block_ = number + 1;
    now_ = block_met_ = 0;
    warp_met_.fill(0);
    for_block_ = for_device_ = {};
    fenced_ = acquired_ = {};
  }
  void block_meets() {
    block_met_ = ++now_;
    if (acquired_.any()) acquired_.set();
  }
  void warp_meets(unsigned warp) {
    warp_met_[warp] = ++now_;
    const Threads lanes = Threads(~0U) << warp * kLanes;
    if ((acquired_ & lanes).any()) acquired_ |= lanes;
  }
  void fence(unsigned thread, bool device_wide) {
    fenced_[thread] = true;
    ++now_;
    for (Published* published : {&for_block_, device_wide ? &for_device_ : &for_block_}) {
      published->any = true;
      published->by_thread[thread] = now_;
      published->by_warp[thread / kLanes] = warp_met_[thread / kLanes];
      published->by_all = block_met_;
    }
  }
  void acquire(unsigned thread) { acquired_[thread] = true; }

  unsigned block() const { return block_ - 1; }
  std::uint32_t now() const { return now_; }
  bool has_met_since(std::uint32_t time) const { return block_met_ > time; }
  Touch stamp(unsigned thread, Code code, Action action, bool is_volatile = false) const {
    const std::uint64_t qualities = (is_volatile ? Touch::kVolatile : 0) |
                                    (for_block_.any && fenced_[thread] ? Touch::kFenced : 0);
    return {block_, now_, code << 14 | thread << 4 | qualities | static_cast<unsigned>(action)};
  }

  bool in_this_block(const Touch& touch) const { return touch.block == block_; }

  // Whether no barrier keeps `thread`, of this block, behind an earlier access of this block.
  bool can_overtake(unsigned thread, const Touch& earlier) const {
    if (!in_this_block(earlier) || earlier.time < block_met_ || earlier.thread() == thread)
      return false;
    const unsigned warp = thread / kLanes;
    return earlier.thread() / kLanes != warp || earlier.time >= warp_met_[warp];
  }

  bool has_acquired(unsigned thread, const Touch& earlier) const {
    if (!acquired_[thread]) return false;
    if (in_this_block(earlier)) return for_block_.covers(earlier);
    const auto published = earlier_blocks_.find(earlier.block);
    return published != earlier_blocks_.end() && published->second.covers(earlier);
  }

 private:
  using Threads = std::bitset<1024>;

  struct Published {  // The times before which accesses are.
    bool any = false;
    std::uint32_t by_all = 0;
    std::array<std::uint32_t, 32> by_warp{};
    std::unordered_map<unsigned, std::uint32_t> by_thread;

    bool covers(const Touch& touch) const {
      const auto own = by_thread.find(touch.thread());
      return touch.time < by_all || touch.time < by_warp[touch.thread() / kLanes] ||
             (own != by_thread.end() && touch.time < own->second);
    }
  };

  std::uint32_t block_ = 0, now_ = 0, block_met_ = 0;
  std::array<std::uint32_t, 32> warp_met_{};
  Threads fenced_, acquired_;
  Published for_block_, for_device_;
  std::unordered_map<std::uint32_t, Published> earlier_blocks_;
};

}  // namespace course::sim
