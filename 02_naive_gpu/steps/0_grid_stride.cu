// The grid-stride loop: a grid of any size adds vectors of any length.
//
// Each thread moves on by the size of the whole grid. So at every trip, neighbouring threads still
// have neighbouring elements.

constexpr int kBlocks = 1024, kBlock = 256;

__global__ void grid_stride(const float* a, const float* b, float* c, int n) {
  const int stride = gridDim.x * blockDim.x;
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) c[i] = a[i] + b[i];
}

void vector_grid_stride(const float* a, const float* b, float* c, int n) {
  grid_stride<<<kBlocks, kBlock>>>(a, b, c, n);
}
