// Exercise: choose which outputs each lane has, so that its loads have no bank conflicts.
//
// The tiles are loaded for you. The block's 256 threads have 64 outputs each, and which 64 is up to
// you: they need not be neighbours. Look at what a whole warp loads at once.
//
// Grade it with: ./course check 03 warp_tiles

#include "03_tiled_shared/exercises/given/tiles.cuh"  // Tiles, load() and the sizes.

__global__ void __launch_bounds__(kThreads, 2)
    warp_tiles(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ Tiles tiles;
  const int tiles_across = (n + kTile - 1) / kTile;
  const int top = blockIdx.x / tiles_across * kTile, left = blockIdx.x % tiles_across * kTile;

  // TODO: this thread's place, and its sums.
  for (int start = 0; start < k; start += kDepth) {
    load(tiles, a, b, m, n, k, top, left, start);
    __syncthreads();  // The tiles are whole.

    // TODO: multiply them. tiles.a[i][y] is of row top + y, and tiles.b[i][x] of column left + x.
    __syncthreads();  // Everyone has finished with them.
  }

  // TODO: store the sums that lie inside C.
}

void gemm_warp_tiles(const float* a, const float* b, float* c, int m, int n, int k) {
  const int tiles = ((m + kTile - 1) / kTile) * ((n + kTile - 1) / kTile);
  warp_tiles<<<tiles, kThreads>>>(a, b, c, m, n, k);
}
