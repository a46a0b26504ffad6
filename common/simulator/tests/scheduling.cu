// Correct kernels whose lanes part and meet again, call functions, and wait for one another. This
// runs on a GPU too, which shows that what it expects is true of hardware.

#include <cstdio>
#include <vector>

#include "expect.cuh"

namespace {

constexpr int kThreads = 64;
constexpr unsigned kAllLanes = ~0U;

// The first `count` values, after the kernel has run on zeros.
template <class Kernel, class... Arguments>
std::vector<int> results(Kernel kernel, int blocks, int threads, int count,
                         Arguments... arguments) {
  std::vector<int> values(count);
  int* out = nullptr;
  cudaMalloc(&out, count * sizeof(int));
  cudaMemset(out, 0, count * sizeof(int));
  kernel<<<blocks, threads>>>(out, arguments...);
  cudaMemcpy(values.data(), out, count * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(out);
  return values;
}

template <class Expected>
bool is_each(const std::vector<int>& values, Expected expected) {
  for (int i = 0; i < static_cast<int>(values.size()); ++i) {
    if (values[i] != expected(i)) return false;
  }
  return true;
}

__host__ __device__ int tangle(int seed) {
  int sum = 0;
  for (int i = 0; i < seed % 11; ++i) {
    if ((seed + i) % 3 == 0) continue;
    for (int j = 0; j < 5; ++j) {
      if (i * j > seed % 13) break;
      if (sum > 60) return -sum;
      sum += i ^ j;
    }
    switch ((seed + i) % 9) {
      case 0:
        sum += 3;
        [[fallthrough]];
      case 1:
        sum *= 2;
        break;
      case 2:
        sum -= 5;
        break;
      case 4:
        sum ^= 9;
        break;
      case 5:
        sum += seed;
        break;
      case 7:
        sum /= 3;
        break;
      default:
        ++sum;
    }
  }
  return sum;
}

__global__ void diverge(int* out) { out[threadIdx.x] = tangle(threadIdx.x); }

// A value that all lanes agree on until a branch, and that they keep across a call.
__device__ __noinline__ int twice(int value) { return 2 * value; }

__global__ void agree_then_differ(int* out, int start) {
  int value = start;
  for (unsigned i = 0; i < threadIdx.x % 4; ++i) value = twice(value);
  if (threadIdx.x % 8 == 7) value = 1;
  out[threadIdx.x] = value;
}

__global__ void meet_from_two_places(int* out) {
  __shared__ int row[kThreads];
  const int mine = threadIdx.x;
  if (mine % 2) {
    row[mine] = mine;
    __syncwarp();
    out[mine] = row[mine ^ 1] + __shfl_xor_sync(kAllLanes, 100, 1);
  } else {
    row[mine] = -mine;
    __syncwarp();
    out[mine] = row[mine ^ 1] + __shfl_xor_sync(kAllLanes, 200, 1);
  }
}

// The lanes of one warp take the lock in turn.
__global__ void count_under_lock(int* out) {
  while (atomicCAS(&out[1], 0, 1) != 0) {
  }
  __threadfence();
  volatile int& count = out[0];
  count = count + 1;
  __threadfence();
  atomicExch(&out[1], 0);
}

__global__ void wait_for_later_block(int* out) {
  if (threadIdx.x > 0) return;
  int later = 0;
  while (blockIdx.x + 1 < gridDim.x && later == 0) later = atomicAdd(&out[blockIdx.x + 1], 0);
  atomicExch(&out[blockIdx.x], later + 1);
}

struct Mixed {
  char tag;
  short steps[3];
  double weight;
  int table[9];
};

__host__ __device__ __noinline__ Mixed advance(Mixed from, int which) {
  from.table[which % 9] += from.steps[which % 3] * from.tag;
  from.weight *= which;
  return from;
}

__host__ __device__ int digest(const Mixed& start, int which) {
  const Mixed end = advance(advance(start, which), which + 1);
  return end.table[which % 9] + static_cast<int>(end.weight) + end.tag;
}

__global__ void pass_structs(int* out, Mixed start) {
  out[threadIdx.x] = digest(start, threadIdx.x);
}

__host__ __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int (*const kFunctions[])(int) = {twice, fibonacci, tangle};

__global__ void call_through_pointers(int* out) {
  out[threadIdx.x] = kFunctions[threadIdx.x % 3](threadIdx.x % 10);
}

__global__ void use_the_heap(int* out) {
  int* own = new int[threadIdx.x + 1];
  for (unsigned i = 0; i <= threadIdx.x; ++i) own[i] = 2;
  for (unsigned i = 0; i <= threadIdx.x; ++i) out[threadIdx.x] += own[i];
  delete[] own;
}

}  // namespace

int main() {
  EXPECT(is_each(results(diverge, 1, 1000, 1000), tangle));
  EXPECT(is_each(results(agree_then_differ, 1, 45, 45, 3),
                 [](int i) { return i % 8 == 7 ? 1 : 3 << i % 4; }));
  EXPECT(is_each(results(meet_from_two_places, 1, kThreads, kThreads),
                 [](int i) { return i % 2 ? 200 - (i ^ 1) : 100 + (i ^ 1); }));
  EXPECT(results(count_under_lock, 3, kThreads, 2)[0] == 3 * kThreads);
  EXPECT(is_each(results(wait_for_later_block, 20, kThreads, 20), [](int i) { return 20 - i; }));

  const Mixed start{-3, {5, -6, 7}, 1.5, {1, 2, 3, 4, 5, 6, 7, 8, 9}};
  EXPECT(is_each(results(pass_structs, 1, kThreads, kThreads, start),
                 [&](int i) { return digest(start, i); }));
  EXPECT(is_each(results(call_through_pointers, 1, kThreads, kThreads), [](int i) {
    return i % 3 == 0 ? 2 * (i % 10) : i % 3 == 1 ? fibonacci(i % 10) : tangle(i % 10);
  }));
  EXPECT(is_each(results(use_the_heap, 1, kThreads, kThreads), [](int i) { return 2 * (i + 1); }));
  std::printf("%d failures\n", failures);
  return failures;
}
