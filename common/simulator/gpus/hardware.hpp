#pragma once

// The sizes that all of NVIDIA's GPUs have in common.

namespace course::sim {

inline constexpr int kLanes = 32;
inline constexpr int kSectorBytes = 32;
inline constexpr int kLineBytes = 128;
inline constexpr int kBanks = 32;
inline constexpr int kBankBytes = 4;

}  // namespace course::sim
