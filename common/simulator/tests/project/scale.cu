#include "scale.hpp"

__device__ float factor();

static __global__ void multiply(float* data) { data[threadIdx.x] *= factor(); }

void scale(float* data, int count) { multiply<<<1, count>>>(data); }
