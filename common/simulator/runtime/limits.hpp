#pragma once

// What a launch must keep to. Each function throws InputError if the kernel cannot be compiled for
// that GPU.

#include <optional>
#include <string>

#include "common/simulator/runtime/launch.hpp"

namespace course::sim {

struct Violation {
  std::string what;
  std::string hint;
  cudaError_t error = cudaErrorInvalidValue;  // As under CUDA 13.
};

std::optional<Violation> check_limits(const Launch& launch, const Gpu& gpu);

unsigned most_threads_in_block(const Kernel& kernel, const Gpu& gpu);
std::size_t most_dynamic_shared_bytes(const Kernel& kernel, const Gpu& gpu);

// How many blocks fit on one SM together. 0 if such a block could not be launched.
int resident_blocks(const Kernel& kernel, unsigned threads, std::size_t dynamic_shared_bytes,
                    const Gpu& gpu);

}  // namespace course::sim
