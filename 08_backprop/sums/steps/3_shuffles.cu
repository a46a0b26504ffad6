// Step 3: add in registers, and pass sums from lane to lane.
//
// The cheapest addition needs no other thread, so each first adds up many values alone. A shuffle
// then reads another lane's register, with no shared memory and no barrier. Only the warps' eight
// sums go through shared memory.

constexpr int kBlock = 256, kEach = 32;

// Every lane gets the sum of all 32 values.
static __device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__global__ void shuffles(const float* in, float* total, int n) {
  float sum = 0;
#pragma unroll
  for (int j = 0; j < kEach; ++j) {
    const int i = (blockIdx.x * kEach + j) * kBlock + threadIdx.x;
    if (i < n) sum += in[i];
  }
  sum = warp_sum(sum);

  __shared__ float of_warps[kBlock / 32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (lane == 0) of_warps[warp] = sum;
  __syncthreads();  // Below, the first warp reads what the others stored.

  if (warp > 0) return;
  sum = warp_sum(lane < kBlock / 32 ? of_warps[lane] : 0);
  if (lane == 0) atomicAdd(total, sum);
}

void sum_shuffles(const float* in, float* total, int n) {
  cudaMemsetAsync(total, 0, sizeof(float));
  shuffles<<<(n + kEach * kBlock - 1) / (kEach * kBlock), kBlock>>>(in, total, n);
}
