// Exercise: add up a vector.
//
// This is right, but all the threads queue for one address. Let them add up among themselves first.
//
// Grade it with: ./course check 08 sum

__global__ void sum(const float* in, float* total, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, in[i]);  // TODO
}

void sum_vector(const float* in, float* total, int n) {
  cudaMemsetAsync(total, 0, sizeof(float));
  sum<<<(n + 255) / 256, 256>>>(in, total, n);
}
