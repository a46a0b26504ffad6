#pragma once

namespace course::sim {

// Blocks that are not traced may run on several cores. Each core's worker has stacks and shared
// memory of its own. Worker 0 is the host's thread, and the only one that ever traces.
inline constexpr int kMostWorkers = 24;  // Linux limits a process's mappings, and so its stacks.
inline constinit thread_local int worker = 0;

}  // namespace course::sim
