#pragma once

// A fragment gives a lane only two neighbours in a row of C, so storing it directly would fill half
// a sector at best. Here a warp first collects a *box* in shared memory: up to 128 bytes of each of
// its 16 rows.

#include "04_column_major/lib/narrow/product.cuh"

namespace course::narrow {

// This holds one box. It has step 2's swizzle, which spreads the rows over the banks, and which TMA
// uses too.
struct Staging {
  uint4 chunks[16][8];

  template <class T>
  __device__ T& at(int row, int index) {
    constexpr int kInChunk = 16 / sizeof(T);
    return reinterpret_cast<T*>(&chunks[row][index / kInChunk ^ row % 8])[index % kInChunk];
  }
};

// A box has this many columns, for a warp that has kCols in all.
template <class Out, int kCols>
inline constexpr int kBoxCols = kCols * sizeof(Out) % 128 == 0 ? 128 / sizeof(Out) : 64;

// Turns the sums of the box that starts at (top, left) into entries.
template <bool kPlain, int kWidth, class Epilogue>
__device__ __forceinline__ void fill_box(Staging& box, const typename Epilogue::Sum* sums, int top,
                                         int left, const Epilogue& epilogue) {
  using Out = typename Epilogue::Out;
  struct alignas(2 * sizeof(Out)) Pair {
    Out first, second;
  };
  const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
  const decltype(epilogue.of_row(0)) rows[2] = {epilogue.of_row(top + g),
                                                epilogue.of_row(top + g + 8)};
  Pair pairs[kWidth / 8][2];  // What the epilogue loads can then all be in flight before any store.
#pragma unroll
  for (int x = 0; x < kWidth; x += 8) {
    const auto first = epilogue.of_col(left + x + 2 * t);
    const auto second = epilogue.of_col(left + x + 2 * t + 1);
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const auto* two = &sums[x / 2 + 2 * i];
      pairs[x / 8][i] = {epilogue.template entry<kPlain>(rows[i], first, two[0]),
                         epilogue.template entry<kPlain>(rows[i], second, two[1])};
    }
  }
#pragma unroll
  for (int i = 0; i < kWidth / 4; ++i)
    box.at<Pair>(g + i % 2 * 8, i / 2 * 4 + t) = pairs[i / 2][i % 2];
}

// The warp's lanes copy a box to C.
template <int kWidth, class Out>
__device__ __forceinline__ void store_box(Staging& box, int top, int left,
                                          const Target<Out>& target) {
  constexpr int kInChunk = 16 / sizeof(Out), kChunks = kWidth / kInChunk;
  const int lane = threadIdx.x % 32;
  __syncwarp();  // Each lane reads what others stored.
  const int width = min(kWidth, target.n - left);
  const int whole_chunks = target.c.rows_are_aligned() ? width / kInChunk : 0;
#pragma unroll
  for (int pass = 0; pass < 16; pass += 32 / kChunks) {
    const int y = pass + lane / kChunks, chunk = lane % kChunks;
    if (top + y < target.m && chunk < whole_chunks)
      reinterpret_cast<uint4*>(&target.at(top + y, left))[chunk] = box.at<uint4>(y, chunk);
  }
#pragma unroll 1
  for (int x = whole_chunks * kInChunk + lane; x < width; x += 32) {
#pragma unroll 2
    for (int y = 0; y < min(16, target.m - top); ++y)
      target.at(top + y, left + x) = box.at<Out>(y, x);
  }
  __syncwarp();  // The next columns may now take their place.
}

template <bool kPlain, int kCount, class Epilogue>
__device__ __forceinline__ void store_rows_as(const typename Epilogue::Sum (&sums)[kCount], int top,
                                              int left, const Epilogue& epilogue, Staging& box) {
  constexpr int kWidth = kBoxCols<typename Epilogue::Out, 2 * kCount>;
#pragma unroll
  for (int x = 0; x < 2 * kCount; x += kWidth) {
    if (left + x >= epilogue.n) return;
    fill_box<kPlain, kWidth>(box, &sums[x / 2], top, left + x, epilogue);
    store_box<kWidth>(box, top, left + x, epilogue);
  }
}

// Stores a warp's fragments of C, which lie side by side from (top, left) on.
template <int kCount, class Epilogue>
__device__ __forceinline__ void store_rows(const typename Epilogue::Sum (&sums)[kCount], int top,
                                           int left, const Epilogue& epilogue, Staging& box) {
  epilogue.is_plain() ? store_rows_as<true>(sums, top, left, epilogue, box)
                      : store_rows_as<false>(sums, top, left, epilogue, box);
}

}  // namespace course::narrow
