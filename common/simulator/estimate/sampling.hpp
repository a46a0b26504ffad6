#pragma once

// This file chooses the blocks that are replayed for a launch's estimate.
//
// Effort is the measure of the replay's own work, roughly in instructions. A million take about 50
// ms. Effort is counted and never timed, so the same launch always gets the same estimate.

#include "common/simulator/estimate/floors.hpp"
#include "common/simulator/sass/replay.hpp"

namespace course::sim {

// A sample takes about a tenth of a second. A single block is cut short after some seconds.
inline constexpr double kEffortForSample = 2e6, kEffortForBlock = 1.2e8;

// This function replays blocks for about `effort`, and sets the launch's counters. It leaves memory
// as it was. With `checks_last_block`, the last block runs to its end, to find a missing bounds
// check.
LaunchSummary summarise_by_replay(sass::Replay& replay, const Names& names, const Gpu& gpu,
                                  double effort, bool checks_last_block, LaunchCounters& launch);

}  // namespace course::sim
