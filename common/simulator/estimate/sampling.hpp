#pragma once

// Which of a launch's blocks are run for its estimate. Effort is counted and never timed, so that
// the same launch always gets the same estimate. A million is about 50 ms.

#include "common/simulator/estimate/floors.hpp"
#include "common/simulator/sass/replay.hpp"

namespace course::sim {

inline constexpr double kEffortForSample = 2e6, kEffortForBlock = 1.2e8;

// Block numbers that spread evenly over the grid, however many are taken. Each comes once.
class Spread {
 public:
  explicit Spread(std::uint64_t blocks);
  std::uint64_t operator[](std::uint64_t turn) const;

 private:
  std::uint64_t blocks_, stride_;
};

// How many of a launch's blocks share an SM.
int blocks_together(const Gpu& gpu, const Occupancy& occupancy, std::uint64_t blocks);

// Replays blocks for about so much effort, and sets the launch's counters and estimate. Memory is
// left as it was. Returns the effort of one block.
double estimate_by_replay(Replay& replay, const Gpu& gpu, unsigned threads, double effort,
                          bool finds_strays, LaunchCounters& launch);

}  // namespace course::sim
