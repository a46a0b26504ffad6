#pragma once

// This first pass copies an operand so that each line runs along K, starts at a multiple of 16
// bytes, and ends in zeros. For bytes, the same pass adds up each line.

#include "04_column_major/lib/narrow/product.cuh"

namespace course::narrow {

// Loads 16 bytes of a stored row of one of the operand's matrices, with zeros beyond its edges.
template <class T>
__device__ uint4 load_chunk(const Operand<T>& x, const T* matrix, int row, int col) {
  constexpr int kCount = Operand<T>::kInChunk;
  const int count = row < x.rows() ? x.cols() - col : 0;
  const T* first = matrix + row * x.matrices.ld + col;
  if (count >= kCount && x.matrices.rows_are_aligned())
    return *reinterpret_cast<const uint4*>(first);
  __align__(16) T values[kCount];
#pragma unroll
  for (int i = 0; i < kCount; ++i) values[i] = i < count ? first[i] : 0;
  return reinterpret_cast<const uint4&>(values);
}

constexpr int kPackThreads = 256;

// A block takes a square whose side is 128 bytes, and a row of the grid takes one product of a
// batch. `to` and `sums` may be null.
template <class T>
__global__ void __launch_bounds__(kPackThreads)
    pack(const Operand<T> x, uint4* to, unsigned* sums) {
  constexpr int kCount = Operand<T>::kInChunk, kSide = 8 * kCount, kAtOnce = kPackThreads / 8;
  __shared__ uint4 tile[kSide][8];
  const T* const matrix = x.matrices.of(blockIdx.y);
  const std::int64_t earlier_lines = std::int64_t{blockIdx.y} * x.lines;
  const int chunks = x.chunks(), deep = (chunks + 7) / 8, groups = gridDim.x / deep;
  const int first_line = (x.lines_are_rows ? blockIdx.x / deep : blockIdx.x % groups) * kSide;
  const int first_k = (x.lines_are_rows ? blockIdx.x % deep : blockIdx.x / groups) * kSide;
  const int chunk = threadIdx.x % 8;

  uint4 loaded[kSide / kAtOnce];
#pragma unroll
  for (int pass = 0; pass < kSide / kAtOnce; ++pass) {
    const int y = pass * kAtOnce + threadIdx.x / 8;
    loaded[pass] = x.lines_are_rows
                       ? load_chunk(x, matrix, first_line + y, first_k + chunk * kCount)
                       : load_chunk(x, matrix, first_k + y, first_line + chunk * kCount);
  }
  if (!x.lines_are_rows) {
#pragma unroll
    for (int pass = 0; pass < kSide / kAtOnce; ++pass) {
      const int y = pass * kAtOnce + threadIdx.x / 8;
      tile[y][chunk ^ y / kCount] = loaded[pass];  // The swizzle helps the reading below.
    }
    __syncthreads();  // Each thread reads values that others stored.
  }

#pragma unroll
  for (int pass = 0; pass < kSide / kAtOnce; ++pass) {
    const int y = pass * kAtOnce + threadIdx.x / 8, line = first_line + y;
    uint4 values = loaded[pass];
    if (!x.lines_are_rows) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        reinterpret_cast<T*>(&values)[i] =
            reinterpret_cast<const T*>(&tile[chunk * kCount + i][y / kCount ^ chunk])[y % kCount];
      }
    }
    const int place = first_k / kCount + chunk;
    if (to && line < x.lines && place < chunks)
      to[(earlier_lines + line) * chunks + place] = values;
    if (!sums) continue;
    unsigned sum = sum_of_bytes(values);
    for (int apart = 1; apart < 8; apart *= 2) sum += __shfl_xor_sync(~0U, sum, apart);
    if (chunk == 0 && line < x.lines) atomicAdd(&sums[earlier_lines + line], sum);
  }
}

// Returns the size of one product's copy, in chunks.
template <class T>
std::size_t packed_chunks(const Operand<T>& x) {
  return std::size_t{1} * x.lines * x.chunks();
}

// Copies the operand of `count` products to `space`, unless that is null. Adds each line's sum to
// `sums`, unless that is null. Returns the operand to multiply: the copy, if there is one.
template <class T>
Operand<T> first_pass(const Operand<T>& x, int count, uint4* space, unsigned* sums,
                      cudaStream_t stream) {
  constexpr int kCount = Operand<T>::kInChunk;
  if (x.k > 0 && (space || sums)) {
    const dim3 grid((x.chunks() + 7) / 8 * ((x.lines - 1) / (8 * kCount) + 1), count);
    pack<<<grid, kPackThreads, 0, stream>>>(x, space, sums);
  }
  if (!space) return x;
  const std::int64_t ld = std::int64_t{x.chunks()} * kCount;
  return {{reinterpret_cast<const T*>(space), ld, count, ld * x.lines}, x.lines, x.k, true};
}

}  // namespace course::narrow
