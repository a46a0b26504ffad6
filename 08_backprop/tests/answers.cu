// Answers to the two challenges that are no steps of this chapter. advice_test.cpp puts them in
// order. The worked answers' constants have the same names, so each has a namespace.

#include <cuda_pipeline.h>

// NOLINTBEGIN(bugprone-suspicious-include)
namespace by_warps {
#include "08_backprop/attention/exercises/solutions/warp_rows.cu"
}
namespace by_tiles {
#include "08_backprop/attention/exercises/solutions/skipping.cu"
}
namespace best {
#include "08_backprop/attention/exercises/solutions/register_tiles.cu"
}
// NOLINTEND(bugprone-suspicious-include)

namespace {

constexpr int kBlock = 256;

// Every thread gets all the block's values, joined by `join`.
template <class Join>
__device__ float join_in_block(float value, Join join) {
  __shared__ float values[kBlock];
  values[threadIdx.x] = value;
  for (int half = kBlock / 2; half > 0; half /= 2) {
    __syncthreads();  // The last round's values are there.
    if (threadIdx.x < half)
      values[threadIdx.x] = join(values[threadIdx.x], values[threadIdx.x + half]);
  }
  __syncthreads();  // So is the result.
  return values[0];
}

// A block reads its row three times, and L1 serves the last two.
__global__ void three_passes(const float* scores, float* out, int cols) {
  const int first = blockIdx.x * cols + threadIdx.x, end = (blockIdx.x + 1) * cols;
  float largest = -INFINITY, total = 0;
  for (int i = first; i < end; i += kBlock) largest = fmaxf(largest, scores[i]);
  largest = join_in_block(largest, [](float a, float b) { return fmaxf(a, b); });
  for (int i = first; i < end; i += kBlock) total += expf(scores[i] - largest);
  total = join_in_block(total, [](float a, float b) { return a + b; });
  for (int i = first; i < end; i += kBlock) out[i] = expf(scores[i] - largest) / total;
}

constexpr int kHead = 64, kQueries = 128, kKeys = 32;

// A thread has one query, and takes the keys one at a time.
struct Query {
  float q[kHead], sums[kHead] = {}, largest = -INFINITY, total = 0;

  __device__ explicit Query(const float* row) {
    for (int i = 0; i < kHead; ++i) q[i] = row[i];
  }
  __device__ void take(const float* key, const float* value) {
    float score = 0;
    for (int i = 0; i < kHead; ++i) score += q[i] * key[i];
    score *= rsqrtf(kHead);
    const float new_largest = fmaxf(largest, score);
    const float rescale = expf(largest - new_largest), weight = expf(score - new_largest);
    largest = new_largest;
    total = total * rescale + weight;
    for (int i = 0; i < kHead; ++i) sums[i] = sums[i] * rescale + weight * value[i];
  }
  __device__ void store(float* row) const {
    for (int i = 0; i < kHead; ++i) row[i] = sums[i] / total;
  }
};

template <bool kHasTiles>
__global__ void thread_queries(const float* q, const float* k, const float* v, float* out, int n,
                               bool causal) {
  const int head = blockIdx.y * n * kHead, top = blockIdx.x * kQueries;
  const int row = min(top + static_cast<int>(threadIdx.x), n - 1), end = causal ? row + 1 : n;
  Query query(q + head + row * kHead);
  if constexpr (kHasTiles) {
    __shared__ float keys[kKeys * kHead], values[kKeys * kHead];
    for (int start = 0; start < (causal ? min(n, top + kQueries) : n); start += kKeys) {
#pragma unroll
      for (int pass = 0; pass < kKeys * kHead; pass += kQueries) {
        const int i = pass + threadIdx.x, from = head + min(start * kHead + i, n * kHead - 1);
        keys[i] = k[from];
        values[i] = v[from];
      }
      __syncthreads();  // The tiles are whole.
      for (int j = 0; j < min(kKeys, end - start); ++j)
        query.take(keys + j * kHead, values + j * kHead);
      __syncthreads();  // Everyone has finished with them.
    }
  } else {
    for (int j = 0; j < end; ++j) query.take(k + head + j * kHead, v + head + j * kHead);
  }
  if (top + threadIdx.x < n) query.store(out + head + row * kHead);
}

}  // namespace

void softmax_three_passes(const float* scores, float* out, int rows, int cols) {
  three_passes<<<rows, kBlock>>>(scores, out, cols);
}

// These two are only for the timed size's d, which is 64.
void attention_thread_queries(const float* q, const float* k, const float* v, float* out, int heads,
                              int n, int /*d*/, bool causal) {
  const dim3 grid((n + kQueries - 1) / kQueries, heads);
  thread_queries<false><<<grid, kQueries>>>(q, k, v, out, n, causal);
}

void attention_shared_keys(const float* q, const float* k, const float* v, float* out, int heads,
                           int n, int /*d*/, bool causal) {
  const dim3 grid((n + kQueries - 1) / kQueries, heads);
  thread_queries<true><<<grid, kQueries>>>(q, k, v, out, n, causal);
}
