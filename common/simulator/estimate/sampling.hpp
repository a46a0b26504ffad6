#pragma once

// Which of a launch's blocks are run for its estimate. Effort is counted and never timed, so that
// the same launch always gets the same estimate. A million is about 50 ms.

#include "common/simulator/estimate/floors.hpp"
#include "common/simulator/sass/replay.hpp"

namespace course::sim {

// A sample takes about a tenth of a second. A single block is cut short after some seconds.
inline constexpr double kEffortForSample = 2e6, kEffortForBlock = 1.2e8;

// Replays blocks for about so much effort, and sets the launch's counters. Memory is
// left as it was. With `finds_strays`, the last block is run to its end.
Survey survey_by_replay(sass::Replay& replay, const Names& names, const Gpu& gpu, double effort,
                        bool finds_strays, LaunchCounters& launch);

}  // namespace course::sim
