// An nvcc is chosen only if it compiles this. It includes the C library's headers, which is where
// an nvcc that is too old for the system fails.

#include <cmath>
#include <cstdio>

__global__ void take_root(float* value) { *value = std::sqrt(*value); }
