#pragma once

// Blocks that nobody traces.

#include "common/simulator/runtime/launch.hpp"

namespace course::sim {

struct Blocks {
  std::uint64_t first, end;
};

struct Manner {
  bool on_all_cores = false;  // Only optimised code may. A kernel that has printed keeps to one.
  bool is_quiet = false;      // A crash is no finding: the caller will look into it.
};

struct Failure {
  cudaError_t error;
  std::uint64_t block;
};

// Workers take the blocks in their order, so one may wait for an earlier one.
std::optional<Failure> run_untraced(Launch& launch, const KernelCall& call, Blocks blocks,
                                    Manner manner);

}  // namespace course::sim
