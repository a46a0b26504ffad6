__device__ float factor() { return FACTOR; }
