#pragma once

// This stands in for NVIDIA's header where the toolkit lacks it.

#include <driver_types.h>

extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();
