#pragma once

// This file keeps CUDA's two kinds of error. An ordinary error belongs to one call. A sticky error
// comes from a kernel that failed, and stays until cudaDeviceReset.

#include <driver_types.h>

#include <string>

#include "common/simulator/memory/code.hpp"

namespace course::sim {

// This function records an ordinary error for this host thread's cudaGetLastError, and returns it.
cudaError_t fail(cudaError_t error);

// This function records that a kernel failed. The host learns of that at its next call that waits
// for the device. From then on every call fails, in every host thread.
void set_sticky_error(cudaError_t error);
cudaError_t wait_for_device();     // This lets the host learn of any sticky error, and returns it.
cudaError_t known_sticky_error();  // The result is cudaSuccess until the host has learnt of one.
bool has_sticky_error();           // This is true even before the host has learnt of the error.
void clear_sticky_error();

// This function reports that the program uses a feature that the simulator cannot run, such as
// "sRGB textures". The call fails with cudaErrorNotSupported.
cudaError_t refuse_unsupported(const std::string& feature, Code code);

}  // namespace course::sim
