#pragma once

// This file has the counts of how much a launch uses the instructions that feed tensor cores.

#include <cstdint>

namespace course::sim {

// Exercises set budgets for these counts.
struct UnitWork {
  std::uint64_t ldmatrix_bytes = 0;
  std::uint64_t wgmma_multiply_adds = 0;
  std::uint64_t tma_bytes = 0;  // TMA loads these from global memory.
  // This part of them is loaded by warps that never start a wgmma.
  std::uint64_t producer_bytes = 0;

  UnitWork& operator+=(const UnitWork& more) {
    ldmatrix_bytes += more.ldmatrix_bytes;
    wgmma_multiply_adds += more.wgmma_multiply_adds;
    tma_bytes += more.tma_bytes;
    producer_bytes += more.producer_bytes;
    return *this;
  }
};

}  // namespace course::sim
