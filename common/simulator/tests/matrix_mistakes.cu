// Mistakes with WMMA's fragments. The argument chooses one.

#include <mma.h>

#include <cstdio>
#include <string>

using namespace nvcuda;

struct Mistakes {
  int start = 0, stride = 16, start_per_lane = 0, lanes = 32;
  bool forgets_to_fill = false;
};

__global__ void square(const half* a, float* c, Mistakes mistakes) {
  if (threadIdx.x >= mistakes.lanes) return;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  if (!mistakes.forgets_to_fill) wmma::fill_fragment(sums, 0);
  const half* const start = a + mistakes.start + mistakes.start_per_lane * (threadIdx.x % 2);
  wmma::load_matrix_sync(left, start, mistakes.stride);
  wmma::load_matrix_sync(right, a, 16);
  wmma::mma_sync(sums, left, right, sums);
  wmma::store_matrix_sync(c, sums, 16, wmma::mem_row_major);
}

int main(int /*argc*/, char** argv) {
  const std::string mistake = argv[1];
  Mistakes mistakes;
  if (mistake == "start") mistakes.start = 8;
  if (mistake == "stride") mistakes.stride = 20;
  if (mistake == "lanes") mistakes.start_per_lane = 16;
  if (mistake == "outside") mistakes.stride = 64;
  if (mistake == "half_warp") mistakes.lanes = 16;
  mistakes.forgets_to_fill = mistake == "unfilled";

  half* a;
  float* c;
  cudaMallocManaged(&a, 512 * sizeof(half));
  cudaMallocManaged(&c, 256 * sizeof(float));
  for (int i = 0; i < 512; ++i) a[i] = i % 5;
  square<<<1, 32>>>(a, c, mistakes);
  if (cudaDeviceSynchronize() == cudaSuccess) std::printf("the corner is %g\n", c[0]);
}
