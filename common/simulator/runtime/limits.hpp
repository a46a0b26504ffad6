#pragma once

// This file checks a launch against the limits of a GPU: threads, registers and shared memory. Each
// function throws InputError if the kernel cannot be compiled for that GPU.

#include <optional>
#include <string>

#include "common/simulator/runtime/launch.hpp"

namespace course::sim {

// A Violation says which limit a launch breaks, and what the user can do about it.
struct Violation {
  std::string what;
  std::string hint;
  cudaError_t error = cudaErrorInvalidValue;  // CUDA 13 returns this error.
};

std::optional<Violation> check_limits(const Launch& launch, const Gpu& gpu);

unsigned most_threads_in_block(const Kernel& kernel, const Gpu& gpu);
std::size_t most_dynamic_shared_bytes(const Kernel& kernel, const Gpu& gpu);

// This many blocks fit on one SM together. The result is 0 if such a block could not be launched.
int resident_blocks(const Kernel& kernel, unsigned threads, std::size_t dynamic_shared_bytes,
                    const Gpu& gpu);

}  // namespace course::sim
