// Planted bugs in asynchronous code, as in planted.cu. Each twin also asserts its result.

// clang-format off
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cassert>
#include <cuda/pipeline>
#include <string>
#include <vector>

#include "hopper.cuh"

constexpr int kThreads = 128, kValues = 4096, kBytes = kThreads * sizeof(float);
#define T static_cast<int>(threadIdx.x)
#define KERNEL(name) __global__ void name(float* data, bool bug)
#define PAIR(name) __global__ void __cluster_dims__(2, 1, 1) name(float* data, bool bug)
#define TILE __shared__ __align__(128) float tile[kThreads]; [[maybe_unused]] __shared__ uint64_t full
#define OPERANDS __shared__ __align__(128) float a[512], b[64]; float sums[4] = {}
#define EXPECT(value, wanted) { const float found = (value); data[kValues - 1 - blockIdx.x * blockDim.x - T] = found; assert(bug || found == (wanted)); }

// cp.async. At the start, data[i] is i.

KERNEL(copy_not_committed) {
  __shared__ float tile[kThreads];
  __pipeline_memcpy_async(&tile[T], &data[T], 4);  // <- copy_not_committed
  if (!bug) __pipeline_commit();
  __pipeline_wait_prior(0);  // <- copy_not_committed
  EXPECT(tile[T], T);  // <- copy_not_committed
}
KERNEL(copy_left_pending) {
  __shared__ float tile[kThreads];
  __pipeline_memcpy_async(&tile[T], &data[T], 4);
  __pipeline_commit();
  __pipeline_wait_prior(bug);  // <- copy_left_pending
  EXPECT(tile[T], T);
}
KERNEL(commit_after_wait) {
  __shared__ float tiles[2][kThreads];
  __pipeline_memcpy_async(&tiles[0][T], &data[T], 4);
  __pipeline_commit();
  __pipeline_memcpy_async(&tiles[1][T], &data[T], 4);
  if (!bug) __pipeline_commit();
  __pipeline_wait_prior(1);  // <- commit_after_wait
  __pipeline_commit();  // <- commit_after_wait
  EXPECT(tiles[0][T], T);
}

// libcu++'s pipeline keeps its state in bit fields.
KERNEL(pipeline_not_awaited) {
  __shared__ alignas(16) float tile[kThreads];
  #pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  const auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  pipeline.producer_acquire();
  cuda::memcpy_async(&tile[T], &data[T], sizeof(float), pipeline);  // <- pipeline_not_awaited
  pipeline.producer_commit();
  if (!bug) pipeline.consumer_wait();
  EXPECT(tile[T ^ 1], T ^ 1);  // <- pipeline_not_awaited
  if (!bug) pipeline.consumer_release();
}

// mbarriers and named barriers

KERNEL(one_lane_arrives) {
  TILE;
  set_up(full, kThreads / 32);
  tile[T] = T;  // <- one_lane_arrives
  if (!bug) __syncwarp();
  if (T % 32 == 0) arrive(full);
  wait(full, 0);
  EXPECT(tile[T ^ 1], T ^ 1);  // <- one_lane_arrives
}
KERNEL(one_lane_waits) {
  TILE;
  set_up(full, kThreads);
  tile[T] = T;
  arrive(full);
  if (T % 32 == 0) wait(full, 0);
  if (!bug) __syncwarp();
  EXPECT(tile[T ^ 1], T ^ 1);  // <- one_lane_waits
}
KERNEL(arrival_is_no_wait) {
  __shared__ float tile[kThreads];
  tile[T] = T;
  if (bug) asm volatile("bar.arrive 1, 128;"); else asm volatile("bar.sync 1, 128;" ::: "memory");
  EXPECT(tile[T ^ 1], T ^ 1);  // <- arrival_is_no_wait
}
KERNEL(no_barrier_after_init) {
  __shared__ uint64_t full;
  if (T == 0) init(full, kThreads);  // <- no_barrier_after_init
  if (!bug) __syncthreads();
  arrive(full);  // <- no_barrier_after_init
}
KERNEL(no_init) {
  __shared__ uint64_t full;
  if (!bug) set_up(full, kThreads);
  arrive(full);  // <- no_init
}
KERNEL(too_few_arrivals) {
  __shared__ uint64_t full;
  set_up(full, bug ? kThreads : kThreads / 32);  // <- too_few_arrivals
  if (T % 32 == 0) arrive(full);  // <- too_few_arrivals
  wait(full, 0);  // <- too_few_arrivals
}
KERNEL(lanes_apart) {
  if (bug && T % 2 == 1) {
    asm volatile("bar.sync 1, 128;");  // <- lanes_apart
  } else {
    asm volatile("bar.sync 1, 128;" ::: "memory");  // <- lanes_apart
  }
}

KERNEL(lanes_skip) {
  if (!bug || T % 32 == 0) asm volatile("bar.sync 1, 128;");  // <- lanes_skip
}
KERNEL(all_initialise) {
  __shared__ uint64_t full;
  if (bug || T == 0) init(full, 1);  // <- all_initialise
}

// Bulk copies

KERNEL(no_wait) {
  TILE;
  set_up(full, 1);
  if (T == 0) expect(full, kBytes), load(tile, data, kBytes, full);  // <- no_wait
  bug ? __syncthreads() : wait(full, 0);
  EXPECT(tile[T], T);  // <- no_wait
}
KERNEL(stale_parity) {
  TILE;
  set_up(full, 1);
  for (int round = 0; round < 3; ++round) {
    if (T == 0) expect(full, kBytes), load(tile, data + round * kThreads, kBytes, full);  // <- stale_parity
    wait(full, bug ? round / 2 : round % 2);  // <- stale_parity
    EXPECT(tile[T], round * kThreads + T);  // <- stale_parity
    if (bug && round == 1) return;
    __syncthreads();
  }
}
KERNEL(too_many_bytes) {
  TILE;
  set_up(full, 1);
  if (T == 0) expect(full, bug ? 2 * kBytes : kBytes);  // <- too_many_bytes
  if (T == 0) load(tile, data, kBytes, full);  // <- too_many_bytes
  wait(full, 0);  // <- too_many_bytes
}
KERNEL(too_few_bytes) {
  TILE;
  set_up(full, 1);
  if (T == 0) {
    expect(full, bug ? kBytes / 2 : kBytes);  // <- too_few_bytes
    load(tile, data, kBytes / 2, full);
    load(tile + kThreads / 2, data, kBytes / 2, full);  // <- too_few_bytes
  }
  wait(full, 0);
}
KERNEL(no_expect) {
  TILE;
  set_up(full, 1);
  if (T == 0) bug ? arrive(full) : expect(full, kBytes), load(tile, data, kBytes, full);
  wait(full, 0);  // <- no_expect
  EXPECT(tile[T], T);
}

// Thread 96 is the producer, and warp 0 the consumer.
enum class Slip { kNone, kNoWaitForEmpty, kFirstParity, kEarlyRelease };
__device__ void pipeline(float* data, bool bug, Slip slip) {
  TILE;
  __shared__ uint64_t empty;
  set_up(full, 1);
  set_up(empty, 32);
  for (int round = 0; round < 4 && T == 96; ++round) {
    if (slip == Slip::kNoWaitForEmpty && round > 0) wait(full, (round - 1) % 2);  // <- refilled_early
    if (slip != Slip::kNoWaitForEmpty) wait(empty, (round + (slip != Slip::kFirstParity)) % 2);  // <- first_parity
    expect(full, kBytes);
    load(tile, data + round * kThreads, kBytes, full);  // <- refilled_early <- released_early
  }
  for (int round = 0; round < 4 && T < 32; ++round) {
    wait(full, round % 2);  // <- first_parity
    if (slip == Slip::kEarlyRelease) arrive(empty);
    EXPECT(tile[T], round * kThreads + T);  // <- refilled_early <- released_early
    if (slip != Slip::kEarlyRelease) arrive(empty);
  }
}
KERNEL(refilled_early) { pipeline(data, bug, bug ? Slip::kNoWaitForEmpty : Slip::kNone); }
KERNEL(first_parity) { pipeline(data, bug, bug ? Slip::kFirstParity : Slip::kNone); }
KERNEL(released_early) { pipeline(data, bug, bug ? Slip::kEarlyRelease : Slip::kNone); }

KERNEL(copy_too_long) {
  TILE;
  set_up(full, 1);
  if (T == 0) expect(full, kBytes), load(tile + 4 * bug, data, kBytes, full);  // <- copy_too_long
  wait(full, 0);
}
KERNEL(copy_misaligned) {
  TILE;
  set_up(full, 1);
  if (T == 0) expect(full, kBytes), load(tile, data + bug, kBytes, full);  // <- copy_misaligned
  wait(full, 0);
}
__global__ void local_map(float* data, bool bug, const __grid_constant__ CUtensorMap map) {
  TILE;
  set_up(full, 1);
  const CUtensorMap copy = map;
  if (T == 0) expect(full, kBytes), load_box(tile, bug ? copy : map, full);  // <- local_map
  wait(full, 0);
  EXPECT(tile[T], T);
}
KERNEL(store_without_fence) {
  TILE;
  tile[T] = -T;  // <- store_without_fence
  if (!bug || T == 0) fence_proxy();
  __syncthreads();
  if (T == 0) store(data, tile, kBytes), commit_stores(), wait_for_stores();  // <- store_without_fence
  __syncthreads();
  EXPECT(data[T], -T);
}
KERNEL(store_without_barrier) {
  TILE;
  tile[T] = -T;  // <- store_without_barrier
  fence_proxy();
  if (!bug) __syncthreads();
  if (T == kThreads - 1) store(data, tile, kBytes), commit_stores(), wait_for_stores();  // <- store_without_barrier
}
__device__ void start_store(float* data, float* tile) {
  tile[T] = -T;
  fence_proxy();
  __syncthreads();
  if (T == 0) store(data, tile, kBytes), commit_stores();  // <- source_reused <- target_read_early <- exit_during_store
}
KERNEL(source_reused) {
  TILE;
  start_store(data, tile);
  if (T == 0) wait_for_sources();  // <- source_reused
  if (!bug) __syncthreads();
  tile[T] = 0;  // <- source_reused
}
KERNEL(target_read_early) {
  TILE;
  start_store(data, tile);
  if (T == 0) bug ? wait_for_sources() : wait_for_stores();  // <- target_read_early
  __syncthreads();
  EXPECT(data[T], -T);  // <- target_read_early
}
KERNEL(exit_during_store) {
  TILE;
  start_store(data, tile);
  if (!bug) wait_for_sources();
}

// wgmma. With all operands 1, each sum grows by 8.

__device__ void fill(float* a, float* b) {
  for (int i = T; i < 512; i += kThreads) a[i] = 1;
  if (T < 64) b[T] = 1;
  fence_proxy();
  __syncthreads();
}
__device__ inline void multiply(float (&sums)[4], const float* a, const float* b) {
  pin(sums);
  wgmma_fence();
  wgmma(sums, describe(a, 64), describe(b, 8));  // <- operand_without_fence <- operand_overwritten <- operand_refilled <- accumulator_read_early <- wrong_descriptor
  wgmma_commit();
}
KERNEL(operand_without_fence) {
  OPERANDS;
  if (T < 64) b[T] = 1;
  fence_proxy();
  for (int i = T; i < 512; i += kThreads) a[i] = 1;  // <- operand_without_fence
  if (!bug) fence_proxy();
  __syncthreads();
  multiply(sums, a, b);
  wgmma_wait<0>(sums);
  EXPECT(sums[0], 8);
}
KERNEL(operand_overwritten) {
  OPERANDS;
  fill(a, b);
  multiply(sums, a, b);
  bug ? wgmma_wait<1>(sums) : wgmma_wait<0>(sums);  // <- operand_overwritten
  __syncthreads();
  a[T] = 0;  // <- operand_overwritten
  wgmma_wait<0>(sums);
  EXPECT(sums[0], 8);
}
// A wait for the warpgroup's wgmma is enough before a copy, with no barrier after it.
KERNEL(operand_refilled) {
  OPERANDS;
  fill(a, b);
  multiply(sums, a, b);
  bug ? wgmma_wait<1>(sums) : wgmma_wait<0>(sums);  // <- operand_refilled
  if (T == 127) __pipeline_memcpy_async(b, data, 4);  // <- operand_refilled
  __pipeline_commit(), __pipeline_wait_prior(0);
  wgmma_wait<0>(sums);
}
KERNEL(accumulator_read_early) {
  OPERANDS;
  fill(a, b);
  multiply(sums, a, b);
  if (!bug) wgmma_wait<0>(sums);
  data[T] = sums[0];  // <- accumulator_read_early
  wgmma_wait<0>(sums);
}
KERNEL(register_overwritten) {
  OPERANDS;
  fill(a, b);
#pragma unroll 1
  for (int round = 0; round < blockDim.x / 64; ++round) {
    const uint32_t of_a = reinterpret_cast<volatile uint32_t*>(data)[1 + round];  // <- register_overwritten
    wgmma_fence();
    wgmma_from_registers(sums, of_a, describe(b, 8));  // <- register_overwritten
    wgmma_commit();
    if (!bug) wgmma_wait<0>(sums);
  }
  wgmma_wait<0>(sums);
  EXPECT(sums[0], 8 + 16);
}
KERNEL(no_wgmma_fence) {
  OPERANDS;
  fill(a, b);
  if (!bug) wgmma_fence();
  wgmma(sums, describe(a, 64), describe(b, 8));  // <- no_wgmma_fence
  wgmma_commit();
  wgmma_wait<0>(sums);
  EXPECT(sums[0], 8);
}
KERNEL(wrong_descriptor) {
  OPERANDS;
  fill(a, b);
  multiply(sums, a + 4 * bug, b);
  wgmma_wait<0>(sums);
  EXPECT(sums[0], 8);
}
KERNEL(half_a_warpgroup) {
  OPERANDS;
  fill(a, b);
  if (bug && T >= 64) return;
  multiply(sums, a, b);
  wgmma_wait<0>(sums);  // <- half_a_warpgroup
  EXPECT(sums[0], 8);
}
KERNEL(half_a_warp) {
  if (!bug || T % 32 < 16) wgmma_fence();  // <- half_a_warp
  __syncthreads();  // <- half_a_warp
}
// Lane 0 falls behind in its wait, and the others call the next function without it. One thread
// releases the stage for its whole warpgroup, as in CUTLASS.
__device__ void meet() { wgmma_fence(); }
KERNEL(released_before_wait) {
  OPERANDS;
  __shared__ uint64_t full, empty;
  set_up(full, 1);
  set_up(empty, 1);
  if (T < kThreads) for (int i = T; i < 512; i += kThreads) a[i] = 1;
  fence_proxy();
  __syncthreads();
  for (int round = 0; round < 3; ++round) {
    if (T == kThreads) wait(empty, (round + 1) % 2), expect(full, 256), load(b, data + 8 * round, 256, full);  // <- released_before_wait
    if (T >= kThreads) continue;
    if (T % 32 == 0) wait(full, round % 2);
    meet();
    multiply(sums, a, b);  // <- released_before_wait
    if (bug && T == 0) arrive(empty);
    wgmma_wait<0>(sums);
    if (!bug && T == 0) arrive(empty);
  }
  if (T == 0) EXPECT(sums[0], 3 * (6 + 134) + 8 * 8 * 3);
}
template <int kForConsumers>
__global__ void __launch_bounds__(384, 1) move_registers() {
  if (T < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
  if (T >= 128) asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kForConsumers));  // <- too_many_registers
}

// Clusters

__device__ float* other(float* tile) { return cooperative_groups::this_cluster().map_shared_rank(tile, 1 - blockIdx.x % 2); }
PAIR(exit_early) {
  TILE;
  tile[T] = blockIdx.x;
  cluster_sync();
  EXPECT(other(tile)[T], blockIdx.x ^ 1);  // <- exit_early
  if (!bug) cluster_sync();
}
PAIR(start_late) {
  TILE;
  if (!bug) cluster_sync();
  other(tile)[T] = T;  // <- start_late
  cluster_sync();
  EXPECT(tile[T], T);
}
PAIR(block_barrier_only) {
  TILE;
  cluster_sync();
  other(tile)[T] = T;  // <- block_barrier_only
  bug ? __syncthreads() : cluster_sync();
  EXPECT(tile[T], T);  // <- block_barrier_only
  cluster_sync();
}
PAIR(global_across_blocks) {
  if (blockIdx.x % 2 == 0) data[blockIdx.x * kThreads + T] = -1;  // <- global_across_blocks
  if (!bug) cluster_sync();
  if (blockIdx.x % 2 == 1) EXPECT(data[(blockIdx.x - 1) * kThreads + T], -1);  // <- global_across_blocks
}
PAIR(no_such_rank) {
  TILE;
  cluster_sync();
  cooperative_groups::this_cluster().map_shared_rank(tile, blockIdx.x % 2 + 2 * bug)[T] = 1;  // <- no_such_rank
}
PAIR(arrival_after_exit) {
  __shared__ uint64_t empty;
  set_up(empty, 1);
  cluster_sync();
  if (T == 0) arrive_remote(empty, 1 - blockIdx.x % 2);  // <- arrival_after_exit
  if (!bug) wait(empty, 0);
}
PAIR(multicast_refill) {
  TILE;
  set_up(full, 1);
  cluster_sync();
  for (int round = 0; round < 2; ++round) {
    if (T == 0) expect(full, kBytes);
    if (T == 0 && blockIdx.x % 2 == 1) multicast(tile, data + round * kThreads, kBytes, full, 0b11);  // <- multicast_refill
    wait(full, round);
    EXPECT(tile[T], round * kThreads + T);  // <- multicast_refill
    __syncthreads();
    if (!bug || round == 1) cluster_sync();
  }
}
PAIR(nothing) {}
__global__ void any_cluster(float* data, bool bug) {
  const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
  EXPECT(100 * cluster.num_blocks() + cluster.block_rank(), 1600 + blockIdx.x);
}

// An H200 gave these answers, for clusters of 1 to 16 blocks.
void check_resident_clusters(unsigned threads, std::size_t shared_bytes, const std::vector<int>& wanted) {
  cudaFuncSetAttribute(any_cluster, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  for (unsigned size = 1; size <= 16; ++size) {
    cudaLaunchAttribute attribute{.id = cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {size, 1, 1};
    const cudaLaunchConfig_t config{size, threads, shared_bytes, nullptr, &attribute, 1};
    int resident = 0;
    cudaOccupancyMaxActiveClusters(&resident, any_cluster, &config);
    assert(resident == wanted[size - 1]);
  }
}

void launch_in_16(float* data, bool bug) {
  cudaLaunchAttribute attribute{.id = cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {16, 1, 1};
  const cudaLaunchConfig_t config{.gridDim = 16, .blockDim = 1, .attrs = &attribute, .numAttrs = 1};
  cudaFuncSetAttribute(any_cluster, cudaFuncAttributeNonPortableClusterSizeAllowed, !bug);
  int largest = 0, resident = 0;
  cudaOccupancyMaxPotentialClusterSize(&largest, any_cluster, &config);
  const cudaError_t error = cudaOccupancyMaxActiveClusters(&resident, any_cluster, &config);
  assert(bug ? largest == 8 && error == cudaErrorInvalidClusterSize : largest == 16 && resident > 0);
  cudaLaunchKernelEx(&config, any_cluster, data, bug);  // <- large_cluster
  if (bug) return;
  check_resident_clusters(128, 200000, {132, 66, 39, 30, 22, 17, 15, 15, 9, 7, 7, 7, 7, 7, 7, 7});
  check_resident_clusters(128, 70000, {396, 198, 124, 92, 69, 62, 47, 45, 37, 30, 28, 28, 23, 21, 21, 21});
  check_resident_clusters(32, 0, {1056, 528, 327, 248, 193, 163, 139, 124, 102, 88, 81, 74, 67, 65, 58, 58});
}

CUtensorMap map_of(float* data) {
  const cuuint64_t size = kValues;
  const cuuint32_t box = kThreads, step = 1;
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 1, data, &size, &size, &box, &step,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                         CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main(int argc, char** argv) {
  const std::string name = argv[1];
  const bool bug = argc == 2;
  std::vector<float> numbers(kValues);
  for (int i = 0; i < kValues; ++i) numbers[i] = i;
  float* data;
  cudaMalloc(&data, kValues * sizeof(float));
  cudaMemcpy(data, numbers.data(), kValues * sizeof(float), cudaMemcpyHostToDevice);

#define RUN(kernel, blocks) if (name == #kernel) kernel<<<blocks, kThreads>>>(data, bug)
  RUN(copy_not_committed, 1);
  RUN(copy_left_pending, 1);
  RUN(commit_after_wait, 1);
  RUN(pipeline_not_awaited, 1);
  RUN(one_lane_arrives, 1);
  RUN(one_lane_waits, 1);
  RUN(arrival_is_no_wait, 1);
  RUN(no_barrier_after_init, 1);
  RUN(no_init, 1);
  RUN(too_few_arrivals, 1);
  RUN(lanes_apart, 1);
  RUN(lanes_skip, 1);
  RUN(all_initialise, 1);
  RUN(no_wait, 1);
  RUN(stale_parity, 1);
  RUN(too_many_bytes, 1);
  RUN(too_few_bytes, 1);
  RUN(no_expect, 1);
  RUN(refilled_early, 1);
  RUN(first_parity, 1);
  RUN(released_early, 1);
  RUN(copy_too_long, 1);
  RUN(copy_misaligned, 1);
  RUN(store_without_fence, 1);
  RUN(store_without_barrier, 1);
  RUN(source_reused, 1);
  RUN(target_read_early, 1);
  RUN(exit_during_store, 1);
  RUN(operand_without_fence, 1);
  RUN(operand_overwritten, 1);
  RUN(operand_refilled, 1);
  RUN(accumulator_read_early, 1);
  RUN(register_overwritten, 1);
  RUN(no_wgmma_fence, 1);
  RUN(wrong_descriptor, 1);
  RUN(half_a_warpgroup, 1);
  RUN(half_a_warp, 1);
  RUN(exit_early, 4);
  RUN(start_late, 4);
  RUN(block_barrier_only, 4);
  RUN(global_across_blocks, 4);
  RUN(no_such_rank, 4);
  RUN(arrival_after_exit, 4);
  RUN(multicast_refill, 4);
  if (name == "released_before_wait") released_before_wait<<<1, kThreads + 32>>>(data, bug);
  if (name == "local_map") local_map<<<1, kThreads>>>(data, bug, map_of(data));
  if (name == "too_many_registers") (bug ? move_registers<240> : move_registers<232>)<<<1, 384>>>();
  if (name == "odd_grid") nothing<<<bug ? 3 : 4, 1>>>(data, bug);  // <- odd_grid
  if (name == "large_cluster") launch_in_16(data, bug);
  cudaDeviceSynchronize();
}
