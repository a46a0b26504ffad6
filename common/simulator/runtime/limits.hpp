#pragma once

// What a launch must keep to. The limits are an H100's.

#include <optional>
#include <sim/launch.hpp>
#include <string>

namespace course::sim {

struct Violation {
  std::string what;
  std::string hint;
  cudaError_t error = cudaErrorInvalidValue;  // As under CUDA 13.
};

std::optional<Violation> check_shape(dim3 grid, dim3 block);
std::optional<Violation> check_shared(std::size_t static_bytes, std::size_t dynamic_bytes);

// `most_threads` is from the kernel's __launch_bounds__, and `registers` from nvcc. Each is 0 if
// unknown.
std::optional<Violation> check_kernel(dim3 block, unsigned most_threads, unsigned registers);

}  // namespace course::sim
