#pragma once

// These functions answer questions about the device, which is a real GPU or the simulator.

#include <cstddef>
#include <string>

namespace course {

// This function returns the name of the device. If the program's kernels cannot run here, it throws
// an InputError that says why, and what to do.
const std::string& require_device();

// The result is true if there is a real GPU, and require_device() accepts it.
bool has_gpu();

int compute_capability();  // An H100 gives 90. Only the gpu build has this function.

std::size_t free_device_bytes();

std::string cuda_versions();  // An example is "CUDA 13.0; driver for 13.2".

}  // namespace course
