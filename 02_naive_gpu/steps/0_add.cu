// A first kernel: add two vectors, with one thread for each element.
//
// The loop over the elements is gone. Every thread runs its body once, and works out from its place
// in the grid which element is its own.

constexpr int kBlock = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];  // The grid is rounded up, so the last threads have no element.
}

void vector_add(const float* a, const float* b, float* c, int n) {
  add<<<(n + kBlock - 1) / kBlock, kBlock>>>(a, b, c, n);
}
