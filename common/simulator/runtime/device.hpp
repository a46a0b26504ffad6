#pragma once

// This file describes the one simulated device. Its figures are those of the current Recording's
// GPU.

#include <driver_types.h>

#include "common/simulator/gpus/gpus.hpp"
#include "common/simulator/memory/code.hpp"

namespace course::sim {

const Gpu& current_gpu();
cudaDeviceProp properties_of(const Gpu& gpu);

cudaError_t check_device(int device);  // The check fails for every device but number 0.

std::size_t device_limit(cudaLimit limit);  // cudaDeviceSetLimit can change the result.

// cudaDeviceReset calls these functions, which other files define.
void free_all_memory(Code code);
void abandon_captures();
void empty_heap();

}  // namespace course::sim
