#pragma once

// The one device, which takes its figures from the GPU that the Recording is for.

#include <driver_types.h>

#include "common/simulator/gpus/gpus.hpp"
#include "common/simulator/memory/code.hpp"

namespace course::sim {

const Gpu& current_gpu();
cudaDeviceProp properties_of(const Gpu& gpu);

cudaError_t check_device(int device);  // Fails unless it is 0.

std::size_t device_limit(cudaLimit limit);  // As cudaDeviceSetLimit left it.

// The parts of cudaDeviceReset that other files look after.
void free_all_memory(Code code);
void abandon_captures();

}  // namespace course::sim
