// Step 5: the grid-stride loop, with so many warps on each multiprocessor.
//
// A load from memory takes hundreds of cycles, and a warp that needs its result just waits. The GPU
// does not make the wait shorter. It runs other warps meanwhile, if it has been given any.

__global__ void with_warps(const float* a, const float* b, float* c, int n) {
  const int stride = gridDim.x * blockDim.x;
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) c[i] = a[i] + b[i];
}

void vector_warps(const float* a, const float* b, float* c, int n, int warps) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  with_warps<<<2 * multiprocessors, 32 * warps / 2>>>(a, b, c, n);  // A block has 32 warps at most.
}
