#pragma once

#include <cstddef>
#include <string>

namespace course {

// Makes sure that this program's kernels can run here, and returns the name of the device.
// If they cannot, throws an InputError with the cause and the cure.
const std::string& require_device();

// Whether there is a real GPU that require_device() accepts.
bool has_gpu();

int compute_capability();  // 90 for an H100. In the gpu build only.

std::size_t free_device_bytes();

std::string cuda_versions();  // "CUDA 13.0; driver for 13.2"

}  // namespace course
