#pragma once

// This file has the sizes that all of NVIDIA's GPUs have in common.

namespace course::sim {

inline constexpr int kLanes = 32;        // A warp has this many threads, which are called lanes.
inline constexpr int kSectorBytes = 32;  // A sector is the unit in which global memory is read.
inline constexpr int kLineBytes = 128;   // A cache line has four sectors.
inline constexpr int kBanks = 32;     // Shared memory has this many banks, which work in parallel.
inline constexpr int kBankBytes = 4;  // Consecutive words of this size lie in consecutive banks.

}  // namespace course::sim
