#pragma once

// These functions transpose row-major matrices of any shape. An element has 1 to 8 bytes, at any
// alignment.

#include <cuda_runtime.h>

namespace course {

struct TransposeOptions {
  int rows = 0, cols = 0;  // The input is rows×cols, and the output is cols×rows.
  int element_bytes = 4;
  int batch = 1;  // This many matrices follow one another without gaps, in `in` and in `out`.
};

// Both throw std::invalid_argument, naming the argument. `in` and `out` must not overlap.

// This is for device memory. It only launches a kernel, and neither allocates nor waits. Throws
// std::runtime_error if the launch fails.
void transpose(const TransposeOptions& options, const void* in, void* out,
               cudaStream_t stream = nullptr);

// This is for host memory, and uses all cores.
void cpu_transpose(const TransposeOptions& options, const void* in, void* out);

}  // namespace course
