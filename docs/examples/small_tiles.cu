// Lesson 03's product with tiles of 8×8, so that a block has only two warps and is easy to watch.
// With -DNO_SECOND_BARRIER, it lacks its second barrier.

#include <initializer_list>

constexpr int kTile = 8, kSide = 16;

__global__ void tiled(const float* a, const float* b, float* c) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, col = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < kSide; start += kTile) {
    a_tile[y][x] = a[row * kSide + start + x];
    b_tile[y][x] = b[(start + y) * kSide + col];
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += a_tile[y][i] * b_tile[i][x];
#ifndef NO_SECOND_BARRIER
    __syncthreads();  // Without this one, there is a race.
#endif
  }
  c[row * kSide + col] = sum;
}

int main() {
  float *a, *b, *c;
  for (float** matrix : {&a, &b, &c}) cudaMallocManaged(matrix, sizeof(float) * kSide * kSide);
  for (int i = 0; i < kSide * kSide; ++i) {
    a[i] = i;  // Each entry of A is its own index, which shows where it came from.
    b[i] = i % 3;
  }
  tiled<<<dim3(kSide / kTile, kSide / kTile), dim3(kTile, kTile)>>>(a, b, c);
  return cudaDeviceSynchronize();
}
