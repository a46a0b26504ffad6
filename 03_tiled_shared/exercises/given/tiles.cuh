#pragma once

// The tiles of steps 4 to 6, for a block of 256 threads and 128×128 outputs.

constexpr int kTile = 128;
constexpr int kDepth = 16;
constexpr int kThreads = 256;

struct __align__(16) Tiles {
  float a[kDepth][kTile + 4];  // a[i][y] is A's row top + y, at column start + i.
  float b[kDepth][kTile];      // b[i][x] is B's row start + i, at column left + x.
};

// All threads call it. Beyond the edges it stores zeros. It has no barrier.
inline __device__ void load(Tiles& tiles, const float* a, const float* b, int m, int n, int k,
                            int top, int left, int start) {
#pragma unroll
  for (int round = 0; round < kTile * kDepth; round += kThreads) {
    const int e = round + threadIdx.x;
    const int a_y = e / kDepth, a_x = e % kDepth, b_y = e / kTile, b_x = e % kTile;
    tiles.a[a_x][a_y] = top + a_y < m && start + a_x < k ? a[(top + a_y) * k + start + a_x] : 0;
    tiles.b[b_y][b_x] = start + b_y < k && left + b_x < n ? b[(start + b_y) * n + left + b_x] : 0;
  }
}
