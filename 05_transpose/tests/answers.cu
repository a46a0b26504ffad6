// Answers to the challenge that are no steps of this chapter. advice_test.cpp puts them in order.

#include "05_transpose/exercises/solutions/thread_rows.cu"  // NOLINT(bugprone-suspicious-include)

namespace {

constexpr int kTile = 32, kBlockY = 8;

dim3 tiles_of(int rows, int cols) {
  return dim3((cols + kTile - 1) / kTile, (rows + kTile - 1) / kTile);
}

// A block has a thread for each element of its tile.
__global__ void one_each(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[kTile][kTile + 1];
  const int top = blockIdx.y * kTile, left = blockIdx.x * kTile, x = threadIdx.x, y = threadIdx.y;
  if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
  __syncthreads();  // Below, each thread reads a value that another thread stored.
  if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
}

// A warp covers 8 rows of 4 elements. So its loads waste half of their sectors, and L1 hides that.
__global__ void untiled(const float* __restrict__ in, float* __restrict__ out, int rows, int cols) {
  const int col = blockIdx.x * kTile + threadIdx.y;
#pragma unroll
  for (int pass = 0; pass < kTile; pass += 8) {
    const int row = blockIdx.y * kTile + pass + threadIdx.x;
    if (row < rows && col < cols) out[col * rows + row] = in[row * cols + col];
  }
}

__device__ int next_tile;

// Each block takes the number of its tile from a counter: once, or until no tile is left.
__global__ void by_ticket(const float* in, float* out, int rows, int cols, bool repeats) {
  __shared__ float tile[kTile][kTile + 1];
  __shared__ int ticket;
  const int tiles_across = (cols + kTile - 1) / kTile, x = threadIdx.x;
  do {
    if (x == 0 && threadIdx.y == 0) ticket = atomicAdd(&next_tile, 1);
    __syncthreads();  // The ticket is there, and everyone has finished with the last tile.
    const int top = ticket / tiles_across * kTile, left = ticket % tiles_across * kTile;
    if (top >= rows) return;
#pragma unroll
    for (int pass = 0; pass < kTile; pass += kBlockY) {
      const int y = pass + threadIdx.y;
      if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
    }
    __syncthreads();  // The tile is whole, and everyone has read the ticket.
#pragma unroll
    for (int pass = 0; pass < kTile; pass += kBlockY) {
      const int y = pass + threadIdx.y;
      if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
    }
  } while (repeats);
}

void launch_by_ticket(const float* in, float* out, int rows, int cols, unsigned blocks,
                      bool repeats) {
  const int zero = 0;
  cudaMemcpyToSymbol(next_tile, &zero, sizeof zero);
  by_ticket<<<blocks, dim3(kTile, kBlockY)>>>(in, out, rows, cols, repeats);
}

}  // namespace

void transpose_one_each(const float* in, float* out, int rows, int cols) {
  one_each<<<tiles_of(rows, cols), dim3(kTile, kTile)>>>(in, out, rows, cols);
}

void transpose_untiled(const float* in, float* out, int rows, int cols) {
  untiled<<<tiles_of(rows, cols), dim3(8, kTile)>>>(in, out, rows, cols);
}

void transpose_by_ticket(const float* in, float* out, int rows, int cols) {
  const dim3 tiles = tiles_of(rows, cols);
  launch_by_ticket(in, out, rows, cols, tiles.x * tiles.y, false);
}

void transpose_from_queue(const float* in, float* out, int rows, int cols) {
  constexpr int kBlocksOnH100 = 132 * 8;
  launch_by_ticket(in, out, rows, cols, kBlocksOnH100, true);
}
