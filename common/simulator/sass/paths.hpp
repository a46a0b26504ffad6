#pragma once

// This file tracks where the lanes of a warp are in the code. A path is a group of lanes that are
// at the same instruction. A divergent branch splits a path in two. The paths then take turns,
// until the compiler's code makes them wait for one another.

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "common/simulator/memory/lanes.hpp"

namespace course::sim::sass {

class Paths {
 public:
  struct Path {
    std::size_t next;  // This is the index of the path's next instruction.
    Mask lanes;
    const Mask* awaits = nullptr;     // The path waits for these lanes.
    std::optional<int> barrier = {};  // The path waits at this barrier of the block.
    bool sleeps = false;  // The path sleeps until an mbarrier or the cluster's barrier changes.
    bool is_reconverging = false;  // It waits only for speed, and not because the program says so.
    bool waits() const { return awaits || barrier; }
    bool can_run() const { return !waits() && !sleeps; }
  };

  void start(Mask lanes) {
    paths_.assign(1, {0, lanes});
    spins_ = 0;
  }
  bool have_ended() const { return paths_.empty(); }
  Path& running() { return paths_.front(); }

  // These functions act on some lanes of the running path. The other lanes become a new path.
  void jump(Mask lanes, std::size_t target) { split_off(lanes).next = target; }
  void wait(Mask lanes, const Mask& others, bool is_reconverging = false) {
    Path& path = split_off(lanes);
    path.awaits = &others;
    path.is_reconverging = is_reconverging;
  }
  void wait_at_barrier(Mask lanes, int number) { split_off(lanes).barrier = number; }
  void end(Mask lanes) {
    running().lanes &= ~lanes;
    if (!running().lanes) paths_.erase(paths_.begin());
  }

  void sleep_at(std::size_t instruction) {
    running() = {.next = instruction, .lanes = running().lanes, .sleeps = true};
  }
  bool any_sleeps() const { return std::ranges::any_of(paths_, &Path::sleeps); }
  void wake() {
    for (Path& path : paths_) path.sleeps = false;
  }

  Mask lanes_left() const {
    Mask lanes = 0;
    for (const Path& path : paths_) lanes |= path.lanes;
    return lanes;
  }

  // A lane that spins on a lock must let the lane that holds the lock run.
  void yield() { std::rotate(paths_.begin(), paths_.begin() + 1, paths_.end()); }

  // The compiler puts YIELD into a loop that may wait for another thread. That thread may be a lane
  // that has left the loop with a lock, and now waits to reconverge. A GPU lets it go on alone.
  void note_spin() {
    // A loop that ends sooner than this is taken to be no such wait.
    constexpr int kLongestOrdinaryLoop = 64;
    if (spins_ < kLongestOrdinaryLoop) {
      const bool holds_back_others = std::ranges::any_of(paths_, &Path::awaits);
      const bool has_same_lanes = std::exchange(spinning_, running().lanes) == running().lanes;
      spins_ = holds_back_others && has_same_lanes ? spins_ + 1 : 0;
      return;
    }
    for (Path& path : paths_) {
      if (path.is_reconverging) path.awaits = nullptr;
    }
  }

  bool waits_at(int number) const {
    return std::ranges::any_of(paths_, [=](const Path& path) { return path.barrier == number; });
  }
  void pass_barrier(int number) {
    for (Path& path : paths_) {
      if (path.barrier == number) path.barrier.reset();
    }
  }

  // This function chooses the path that runs next. It returns false if all paths have ended or are
  // blocked.
  bool choose() {
    if (paths_.size() > 1) join_those_that_wait();
    auto chosen = std::ranges::find_if(paths_, &Path::can_run);
    // The awaited lanes have ended, or wait somewhere else. So a waiting path has to go on.
    if (chosen == paths_.end() && !any_sleeps())
      chosen = std::ranges::find_if(paths_, [](const Path& path) { return !path.barrier; });
    if (chosen == paths_.end()) return false;
    chosen->awaits = nullptr;
    std::iter_swap(paths_.begin(), chosen);
    return true;
  }

 private:
  Path& split_off(Mask lanes) {
    if (const Mask others = running().lanes & ~lanes) paths_.push_back({running().next, others});
    running().lanes = lanes;
    return running();
  }

  void join_those_that_wait() {
    Mask alive = 0;
    for (auto path = paths_.begin(); path != paths_.end(); ++path) {
      for (auto other = path + 1; other != paths_.end() && path->waits(); ++other) {
        if (other->waits() && other->next == path->next)
          path->lanes |= std::exchange(other->lanes, 0);
      }
      alive |= path->lanes;
    }
    std::erase_if(paths_, [](const Path& path) { return !path.lanes; });
    for (Path& path : paths_) {
      if (path.awaits && !(*path.awaits & alive & ~path.lanes)) path.awaits = nullptr;
    }
  }

  std::vector<Path> paths_;
  Mask spinning_ = 0;  // These lanes have gone round a loop with a YIELD `spins_` times.
  int spins_ = 0;
};

}  // namespace course::sim::sass
