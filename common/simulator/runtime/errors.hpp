#pragma once

// CUDA's two ways of reporting an error, and the simulator's way of saying what it lacks.

#include <driver_types.h>

#include <string>

#include "common/simulator/memory/code.hpp"

namespace course::sim {

// A call fails now. Returns the error, and keeps it for this host thread's cudaGetLastError.
cudaError_t fail(cudaError_t error);

// A kernel failed, which the host learns at the next call that waits for the device. From then on
// every call fails, in every host thread, until cudaDeviceReset.
void fail_later(cudaError_t error);
cudaError_t wait_for_device();
cudaError_t known_fault();
bool is_broken();  // Whether the host knows it or not.
void mend_device();

// Reports that the program uses `feature`, such as "mipmapped arrays", which the simulator cannot
// run. The call fails with cudaErrorNotSupported.
cudaError_t refuse_unsupported(const std::string& feature, Code code);

}  // namespace course::sim
