#pragma once

// Compute capability 7.5 lacks our mma for BF16 and bytes. This kernel uses a thread for each
// output instead.

#include "04_column_major/lib/narrow/product.cuh"
#include "04_column_major/lib/tile_order.cuh"

namespace course::narrow {

inline constexpr int kPlainTile = 16;  // A block has 16×16 threads.

__device__ inline float dot(unsigned x, unsigned y, float sum) {  // A BF16 is a float's top half.
  sum += __uint_as_float(x << 16) * __uint_as_float(y << 16);
  return sum + __uint_as_float(x & 0xFFFF0000) * __uint_as_float(y & 0xFFFF0000);
}
__device__ inline unsigned dot(unsigned x, unsigned y, unsigned sum) { return __dp4a(x, y, sum); }

template <class Epilogue>
__global__ void multiply_plainly(const Products<Epilogue> p, const TileOrder tiles) {
  const TileOrder::Place tile = tiles[blockIdx.x];
  const int row = tile.row * kPlainTile + threadIdx.y, col = tile.col * kPlainTile + threadIdx.x;
  if (row >= p.a.lines || col >= p.b.lines) return;
  const uint4* const a = p.a.chunks_of(blockIdx.y) + row * p.a.pitch();
  const uint4* const b = p.b.chunks_of(blockIdx.y) + col * p.b.pitch();
  typename Epilogue::Sum sum = 0;
  for (int i = 0; i < p.a.chunks(); ++i) {
    const uint4 x = a[i], y = b[i];
    sum = dot(x.w, y.w, dot(x.z, y.z, dot(x.y, y.y, dot(x.x, y.x, sum))));
  }
  store_entry(p.epilogue.of_product(blockIdx.y), row, col, sum);
}

}  // namespace course::narrow
