#pragma once

// This kernel is for a *thin* product, which has at most eight rows or eight columns. That is a
// matrix times a few vectors.
//
// Each entry of the matrix is used only once for each vector, so reading the matrix takes all the
// time. A tile would be mostly empty, and shared memory would save nothing. Instead, the matrix
// goes straight into registers, with many loads in flight, while the vectors come from the cache.

#include "04_column_major/lib/matrices.cuh"

namespace course::gemm {

// A *line* is a row of A, or a column of B. Entry i of line j is at j · line_step + i · k_step. One
// of the two steps is 1.
template <class Float>
struct StridedLines {
  Matrices<Float> matrices;
  std::int64_t line_step, k_step;

  __device__ Float* at(int product, std::int64_t line, int i) const {
    return matrices.of(product) + line * line_step + i * k_step;
  }
};

struct ThinProduct {
  static constexpr int kMostVectors = 8, kMostThreads = 256;

  StridedLines<const float> matrix, vectors;
  StridedLines<float> c;  // Its lines are the matrix's, and its k_step is from vector to vector.
  // The matrix has `lines` lines, and there are `count` vectors.
  int lines, count, k;
  float alpha, beta;
  int across = 1;  // This many neighbouring threads have different lines. The others divide K.
};

// A thread has four lines. If they are columns, it takes one entry of each in a single load.
// The launch bounds tell the compiler that it has the registers to keep many loads in flight.
template <int kVectors, bool kLinesAreColumns>
__global__ void __launch_bounds__(ThinProduct::kMostThreads, 2) multiply_thin(const ThinProduct p) {
  extern __shared__ float subtotals[];  // [warp][vector][line of the block]
  const int lines_here = 4 * p.across, x = threadIdx.x % p.across, down = blockDim.x / p.across;
  const std::int64_t first = std::int64_t{blockIdx.x} * lines_here;

  // Lines and vectors beyond the edge repeat others, so that the loop needs no guards.
  const std::int64_t mine = first + 4 * x < p.lines ? first + 4 * x : first;
  const int y = threadIdx.x / p.across;
  const float *lines[4], *vectors[kVectors];
#pragma unroll
  for (int j = 0; j < 4; ++j)
    lines[j] = p.matrix.at(blockIdx.y, mine + j < p.lines ? mine + j : mine, y);
#pragma unroll
  for (int v = 0; v < kVectors; ++v) vectors[v] = p.vectors.at(blockIdx.y, min(v, p.count - 1), y);

  // Multiplies the thread's next kPlaces indices along K. All the loads start before the thread
  // waits for any of them.
  float sums[kVectors][4] = {};
  const int matrix_step = kLinesAreColumns ? down * static_cast<int>(p.matrix.k_step) : down,
            vector_step = down * static_cast<int>(p.vectors.k_step);
  const auto take = [&]<int kPlaces>() {
    float4 fours[kPlaces];
    float factors[kPlaces][kVectors];
#pragma unroll
    for (int u = 0; u < kPlaces; ++u) {
      const int at = u * matrix_step;
      fours[u] = kLinesAreColumns ? __ldg(reinterpret_cast<const float4*>(lines[0] + at))
                                  : make_float4(__ldg(lines[0] + at), __ldg(lines[1] + at),
                                                __ldg(lines[2] + at), __ldg(lines[3] + at));
    }
#pragma unroll
    for (int u = 0; u < kPlaces; ++u) {
#pragma unroll
      for (int v = 0; v < kVectors; ++v) factors[u][v] = __ldg(vectors[v] + u * vector_step);
    }
#pragma unroll
    for (int u = 0; u < kPlaces; ++u) {
#pragma unroll
      for (int v = 0; v < kVectors; ++v) {
        sums[v][0] += factors[u][v] * fours[u].x;
        sums[v][1] += factors[u][v] * fours[u].y;
        sums[v][2] += factors[u][v] * fours[u].z;
        sums[v][3] += factors[u][v] * fours[u].w;
      }
    }
#pragma unroll
    for (const float*& line : lines) line += kPlaces * matrix_step;
#pragma unroll
    for (const float*& vector : vectors) vector += kPlaces * vector_step;
  };
  constexpr int kInFlight = kVectors <= 4 ? 8 : 4;  // More vectors leave fewer registers for loads.
  int places = (p.k - y + down - 1) / down;
#pragma unroll 1
  for (; places >= kInFlight; places -= kInFlight) take.template operator()<kInFlight>();
  if (kInFlight > 4 && places & 4) take.template operator()<4>();
  if (places & 2) take.template operator()<2>();
  if (places & 1) take.template operator()<1>();

  for (int apart = p.across; apart < 32; apart *= 2) {
#pragma unroll
    for (int e = 0; e < 4 * kVectors; ++e)
      sums[e / 4][e % 4] += __shfl_xor_sync(~0U, sums[e / 4][e % 4], apart);
  }
  if (static_cast<int>(threadIdx.x % 32) < p.across) {
#pragma unroll
    for (int e = 0; e < 4 * kVectors; ++e)
      subtotals[(threadIdx.x / 32 * kVectors + e / 4) * lines_here + 4 * x + e % 4] =
          sums[e / 4][e % 4];
  }
  __syncthreads();  // Every warp's subtotals are there.

  for (int e = threadIdx.x; e < p.count * lines_here; e += blockDim.x) {
    const std::int64_t line = first + e % lines_here;
    if (line >= p.lines) continue;
    float sum = 0;
    for (unsigned warp = 0; warp < blockDim.x / 32; ++warp)
      sum += subtotals[warp * kVectors * lines_here + e];
    float& entry = *p.c.at(blockIdx.y, line, e / lines_here);
    entry = p.beta == 0 ? p.alpha * sum : p.alpha * sum + p.beta * entry;
  }
}

// Returns whether the kernel would spend more time on adding up its threads' results than on
// reading the matrix. That is so for several vectors with a short K.
inline bool mostly_adds_up(const ThinProduct& p) {
  return p.k <= 256 && p.count > (p.matrix.k_step == 1 ? 2 : 4);
}

// Launches the kernel and returns true, unless tiles suit the shape or the alignment better.
inline bool try_thin(ThinProduct p, std::int64_t products, cudaStream_t stream) {
  const bool columns = p.matrix.k_step != 1;
  if (p.count > ThinProduct::kMostVectors || products > 65535 || p.k < 32) return false;
  if (std::max(p.matrix.k_step, p.vectors.k_step) > 1 << 18) return false;  // Offsets are ints.
  if (columns && (!p.matrix.matrices.rows_are_aligned() || p.lines % 4 != 0)) return false;

  // A wider block reads more of each stored row at once. But we make blocks narrower until at least
  // three quarters of the multiprocessors have one.
  const int processors = device_attribute(cudaDevAttrMultiProcessorCount);
  const auto blocks = [&] { return (p.lines - 1) / (4 * p.across) + 1; };
  if (columns) {
    for (p.across = 16; p.across > 2 && 4 * blocks() * products < 3 * processors;) p.across /= 2;
  }
  if (p.k > 1024 && 2 * blocks() * products < processors) return false;  // Tiles can split K.

  // When a thread has many sums, adding up the threads' results is much of the work, so we use
  // fewer threads. The same holds if K is short, and there are blocks enough to fill the device.
  const bool is_short = p.k <= 256 && blocks() * products >= 8 * processors;
  const int most_threads =
      ThinProduct::kMostThreads / (is_short || (!columns && p.count > 4) ? 2 : 1);
  int threads = 32;
  while (threads < most_threads && threads / p.across * 8 < p.k) threads *= 2;
  const dim3 grid(blocks(), static_cast<unsigned>(products));
  const auto launch = [&]<int kVectors>() {
    const auto kernel = columns ? multiply_thin<kVectors, true> : multiply_thin<kVectors, false>;
    kernel<<<grid, threads, threads / 32 * kVectors * p.across * sizeof(float4), stream>>>(p);
  };
  p.count == 1   ? launch.template operator()<1>()
  : p.count == 2 ? launch.template operator()<2>()
  : p.count <= 4 ? launch.template operator()<4>()
                 : launch.template operator()<8>();
  check_launch("launching the thin GEMM");
  return true;
}

}  // namespace course::gemm
