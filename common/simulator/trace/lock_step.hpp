#pragma once

// The simulator runs a warp's lanes one after another, but a GPU runs them together, and its
// counters depend on which accesses share a request. So each lane leaves a trail, and the trails
// are then walked in lock step.
//
// Unoptimised code is laid out in the order of its source. Whichever lanes are deepest in calls,
// and among them at the lowest address, are therefore behind, and go next. Lanes that took a short
// cut wait until the rest catch up, which is how a warp comes together again after a branch.

#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/simulator/memory/region.hpp"
#include "common/simulator/report/report.hpp"

namespace course::sim {

// For the first instruction of each loop, the furthest place from which any lane jumped back to it.
// A lane that jumps back from earlier, by `continue`, waits there for the others.
class LoopEnds {
 public:
  const Code* note(Code start, Code from) {
    if (start != latest_start_) {
      latest_start_ = start;
      latest_end_ = &ends_[start];
    }
    if (from > *latest_end_) *latest_end_ = from;
    return latest_end_;
  }

 private:
  std::unordered_map<Code, Code> ends_;
  Code latest_start_ = 0;
  Code* latest_end_ = nullptr;
};

class Trail {
 public:
  void start() { frames_.assign(1, 0); }
  std::size_t length() const { return events_.size(); }
  Code latest_code() const {  // In the caller, if the function has only just been entered.
    return frames_.back() == 0 && frames_.size() > 1 ? frames_[frames_.size() - 2] : frames_.back();
  }

  void access(Code code, Operation operation, std::uint64_t address, int width) {
    frames_.back() = code;
    add(code, static_cast<Kind>(operation), address << 8 | width);
  }
  void call(Code from) {
    frames_.back() = from;
    add(from, kCall, 0);
    frames_.push_back(0);
    left_at_ = 0;
  }
  void leave(Code code) {
    left_at_ = code;
    if (frames_.size() > 1) frames_.pop_back();
  }
  // Call at each basic block. Returns true if the lane got there by going round a loop.
  bool enter(Code code, LoopEnds& loops) {
    // g++ announces one more block of a function just after announcing that it was left.
    if (code - std::exchange(left_at_, 0) <= kOneCall) return false;
    const Code from = frames_.back();
    frames_.back() = code;
    if (code > from) return false;
    add(0, kLoop, reinterpret_cast<Address>(loops.note(code, from)));
    return true;
  }

  void step(Code code) {
    add(code, kStep, 0);
  }  // So that the walk sees who enters this block together.

  // Walks up to 32 trails, passes on each request that they make, and drops what has been walked.
  // A step is passed on as a request of no width. Lanes in `unfinished` have more to come, so the
  // walk stops when one of them runs out.
  static void walk(std::span<Trail> lanes, std::uint32_t unfinished,
                   const std::function<void(Code, const Request&)>& on_request);

 private:
  enum Kind : std::uint64_t { kStep = 6, kCall, kLoop };  // The Operations come first.
  static constexpr Code kOneCall = 16;                    // More bytes than a call instruction has.
  static constexpr int kKindBits = 4, kCodeBits = 48;
  static constexpr std::uint64_t kDeepest = (1 << (64 - kCodeBits - kKindBits)) - 1;

  struct Event {
    std::uint64_t order;  // From the top bit down: shallowness, code, kind. The lowest goes first.
    std::uint64_t
        detail;  // An access's address, then 8 bits of width. Or a loop's entry in LoopEnds.
  };

  void add(Code code, Kind kind, std::uint64_t detail) {
    const std::uint64_t shallowness = (kDeepest - frames_.size()) & kDeepest;
    Event& event = events_.emplace_back();
    event.order = (shallowness << kCodeBits | code) << kKindBits | kind;
    event.detail = detail;
  }
  std::uint64_t order_at(std::size_t position) const;

  std::vector<Event> events_;
  std::vector<Code> frames_;  // For each open call, the latest place that the lane has been in it.
  Code left_at_ = 0;
};

}  // namespace course::sim
