// Planted bugs. `planted NAME` runs one, and `planted NAME fixed` its correct twin, which differs
// only where the code says `bug`. A comment "<- NAME" marks the line that the finding must name.

// clang-format off
#include <cuda_pipeline.h>

#include <cassert>
#include <string>
#include <vector>

constexpr int kThreads = 64;
#define T static_cast<int>(threadIdx.x)
#define KERNEL(name) __global__ void name(float* data, bool bug)

KERNEL(global_overrun) {
  if (bug ? T <= 40 : T < 40) data[216 + T] = 1;  // <- global_overrun
}
KERNEL(global_underrun) {
  if (bug || T > 0) data[128 + T] = data[T - 1];  // <- global_underrun
}
KERNEL(wild_index) {
  data[bug ? threadIdx.x - 1 : threadIdx.x] = 1;  // <- wild_index
}
KERNEL(shared_overrun) {
  [[maybe_unused]] __shared__ float tile[8][8];
  tile[T / 8 + bug][T % 8] = data[T];  // <- shared_overrun
}
KERNEL(dynamic_overrun) {
  extern __shared__ float row[];
  row[T] = data[bug];  // <- dynamic_overrun
}
KERNEL(misaligned) {
  const float4 four = *reinterpret_cast<float4*>(&data[bug ? 1 : 4]);  // <- misaligned
  data[128 + T] = four.x;
}
KERNEL(read_too_early) {
  __shared__ float tile[8][8];
  tile[T / 8][T % 8] = data[T];
  if (!bug) __syncthreads();
  data[T] = tile[T % 8][T / 8];  // <- read_too_early
}
KERNEL(write_too_early) {
  __shared__ float row[kThreads];
  for (int round = 0; round < 2; ++round) {
    row[T] = data[T];  // <- write_too_early
    __syncthreads();
    data[T] = row[kThreads - 1 - T];
    if (!bug) __syncthreads();
  }
}
KERNEL(trusts_the_warp) {
  __shared__ unsigned char bytes[kThreads];
  bytes[T] = T;
  if (!bug) __syncwarp();
  data[T] = bytes[T ^ 1];  // <- trusts_the_warp
}
KERNEL(two_writers) {
  data[bug ? T / 2 : T] = T;  // <- two_writers
}
KERNEL(two_blocks) {
  data[bug ? T : blockIdx.x * kThreads + T] = blockIdx.x;  // <- two_blocks
}
KERNEL(same_value) {
  if (bug || T == 0) data[0] = 1;  // <- same_value
}
KERNEL(unfilled) {
  __shared__ float row[kThreads];
  if (!bug || T < 40) row[T] = 0;
  __syncthreads();
  data[T] = row[kThreads - 1 - T];  // <- unfilled
}
KERNEL(skipped_barrier) {
  if (!bug || T < 32) __syncthreads();  // <- skipped_barrier
  data[T] = 1;
}
KERNEL(two_barriers) {
  if (bug && T < 32) {
    __syncthreads();  // <- two_barriers
    data[T] = 1;
  } else {
    __syncthreads();
  }
}
KERNEL(skipped_shuffle) {
  if (!bug || T < 16) data[T] = __shfl_sync(~0U, T, 0);  // <- skipped_shuffle
  __syncthreads();
}
KERNEL(early_return) {
  if (bug && T >= 40) return;  // <- early_return
  __syncthreads();
  data[T] = 1;
}
KERNEL(named_barrier_short) {
  if (!bug || T < 32) asm volatile("bar.sync 1, 64;");  // <- named_barrier_short
  __syncthreads();
  data[T] = 1;
}
KERNEL(named_barrier_race) {
  __shared__ float row[32];
  if (T < 32) {
    if (bug) asm volatile("bar.arrive 1, 64;");
    row[T] = 1;
    if (!bug) asm volatile("bar.arrive 1, 64;");
  } else {
    asm volatile("bar.sync 1, 64;");
    data[T] = row[T - 32];  // <- named_barrier_race
  }
}
KERNEL(no_wait) {
  __shared__ float row[kThreads];
  __pipeline_memcpy_async(&row[T], &data[T], sizeof(float));
  __pipeline_commit();
  __pipeline_wait_prior(bug ? 1 : 0);
  __syncthreads();
  data[128 + T] = row[T ^ 1];  // <- no_wait
}
KERNEL(no_barrier_after_wait) {
  __shared__ float row[kThreads];
  __pipeline_memcpy_async(&row[T], &data[T], sizeof(float));
  __syncthreads();
  __pipeline_commit();
  __pipeline_wait_prior(0);
  if (!bug) __syncthreads();
  data[128 + T] = row[T / 2];  // <- no_barrier_after_wait
}
KERNEL(endless) {
  for (int i = 0; i < 4; i += bug ? 0 : 1) data[T] += 1;  // <- endless
}
KERNEL(endless_barriers) {
  for (int i = 0; i < 4; i += bug ? 0 : 1) __syncthreads();  // <- endless_barriers
  data[T] = 1;
}
KERNEL(trap) {
  if (bug) __trap();  // <- trap
  data[T] = 1;
}
KERNEL(assertion) {
  assert(!bug || T < 40);  // <- assertion
  data[T] = 1;
}
KERNEL(by_zero) {
  data[T] = 100 / (bug ? T - 7 : T + 1);  // <- by_zero
}
__device__ void put(float* place) { *place = 1; }
KERNEL(through_helper) {
  put(data + T);
  put(data + (bug ? 200 : 100) + T);  // <- through_helper
}
__device__ int recurse(int depth, int step) { return depth ? 1 + recurse(depth - step, step) : 0; }  // <- bottomless
KERNEL(bottomless) { data[T] = recurse(5, bug ? 0 : 1); }

__global__ void fill(float* values) {
  values[T] = 1;  // <- heap_pointer <- static_pointer <- stack_pointer <- null_pointer <- kernel_after_free
}

float on_host[256];

int main(int argc, char** argv) {
  const std::string name = argv[1];
  const bool bug = argc == 2;
  float* data = nullptr;
  cudaMalloc(&data, 256 * sizeof(float));
  cudaMemset(data, 0, 256 * sizeof(float));
  std::vector<float> on_heap(256);
  float on_stack[256] = {};

#define RUN(kernel, blocks, shared) \
  if (name == #kernel) kernel<<<blocks, kThreads, shared>>>(data, bug)
  RUN(global_overrun, 1, 0);
  RUN(global_underrun, 1, 0);
  RUN(wild_index, 1, 0);
  RUN(shared_overrun, 1, 0);
  RUN(dynamic_overrun, 1, bug ? kThreads : kThreads * sizeof(float));
  RUN(misaligned, 1, 0);
  RUN(read_too_early, 1, 0);
  RUN(write_too_early, 1, 0);
  RUN(trusts_the_warp, 1, 0);
  RUN(two_writers, 1, 0);
  RUN(two_blocks, 2, 0);
  RUN(same_value, 1, 0);
  RUN(unfilled, 1, 0);
  RUN(skipped_barrier, 1, 0);
  RUN(two_barriers, 1, 0);
  RUN(skipped_shuffle, 1, 0);
  RUN(early_return, 1, 0);
  RUN(named_barrier_short, 1, 0);
  RUN(named_barrier_race, 1, 0);
  RUN(assertion, 1, 0);
  RUN(by_zero, 1, 0);
  RUN(through_helper, 1, 0);
  RUN(no_wait, 1, 0);
  RUN(no_barrier_after_wait, 1, 0);
  RUN(endless, 1, 0);
  RUN(endless_barriers, 1, 0);
  RUN(trap, 1, 0);
  RUN(bottomless, 1, 0);

  if (name == "heap_pointer") fill<<<1, 32>>>(bug ? on_heap.data() : data);
  if (name == "static_pointer") fill<<<1, 32>>>(bug ? on_host : data);
  if (name == "stack_pointer") fill<<<1, 32>>>(bug ? on_stack : data);
  if (name == "null_pointer") fill<<<1, 32>>>(bug ? nullptr : data);
  if (name == "big_block") fill<<<1, dim3(32, bug ? 33 : 1)>>>(data);  // <- big_block
  if (name == "empty_grid") fill<<<(bug ? 31 : 32) / 32, 32>>>(data);  // <- empty_grid
  if (name == "tall_grid") fill<<<dim3(1, bug ? 65536 : 1), 32>>>(data);  // <- tall_grid
  if (name == "much_shared") fill<<<1, 32, bug ? 49153 : 49152>>>(data);  // <- much_shared

  const float* readable = bug ? data : on_host;
  if (name == "host_read") printf("%g\n", readable[1]);  // <- host_read
  if (name == "host_memcpy") memcpy(on_stack, readable, 100 * argc);  // <- host_memcpy
  if (name == "long_copy") cudaMemcpy(data, on_host, bug ? 1028 : 1024, cudaMemcpyHostToDevice);  // <- long_copy
  if (name == "wrong_way") cudaMemcpy(on_host, data, 4, bug ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);  // <- wrong_way

  if (bug && (name == "kernel_after_free" || name == "double_free")) cudaFree(data);
  if (name == "kernel_after_free") fill<<<1, 32>>>(data);
  if (name == "double_free") cudaFree(data);  // <- double_free
  cudaDeviceSynchronize();
}
