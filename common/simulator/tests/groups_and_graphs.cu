// Checks itself, as features.cu does: cooperative groups, graphs, and the rarer calls.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "expect.cuh"

namespace cg = cooperative_groups;
constexpr int kThreads = 64;

struct Seen {
  int sum, before, neighbour, tile, odd_rank, copied, sum_of_warps;
};

// A tile that has lost its parent's type keeps its rank in a bit field.
__device__ int rank_of(const cg::thread_block_tile<8>& tile) { return tile.meta_group_rank(); }

__global__ void in_groups(const int* in, Seen* seen, int& total) {
  __shared__ int copy[kThreads];
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<8>(block);
  const int i = block.thread_rank();
  cg::memcpy_async(block, copy, in, sizeof copy);
  cg::wait(block);
  seen[i].copied = copy[kThreads - 1 - i];
  seen[i].sum = cg::reduce(tile, i, cg::plus<int>());
  seen[i].before = cg::exclusive_scan(tile, 2);
  seen[i].neighbour = tile.shfl_down(i, 1);
  const cg::thread_block_tile<8> any_tile = tile;
  seen[i].tile = rank_of(any_tile);
  seen[i].odd_rank = cg::binary_partition(tile, i % 2 == 1).thread_rank();
  seen[i].sum_of_warps = cg::reduce(cg::tiled_partition<64>(block), i, cg::plus<int>());
  atomicAdd_system(&total, 1);
}

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
__global__ void twice(int* values) { values[threadIdx.x] *= 2; }

static void groups(int* values) {
  Seen* seen = nullptr;
  cudaMallocManaged(&seen, kThreads * sizeof *seen);
  for (int i = 0; i < kThreads; ++i) values[i] = 10 * i;
  values[kThreads] = 0;
  in_groups<<<1, kThreads>>>(values, seen, values[kThreads]);
  cudaDeviceSynchronize();
  EXPECT(values[kThreads] == kThreads);
  for (int i = 0; i < kThreads; ++i) {
    EXPECT(seen[i].copied == 10 * (kThreads - 1 - i) && seen[i].tile == i / 8);
    EXPECT(seen[i].sum == 64 * (i / 8) + 28 && seen[i].before == 2 * (i % 8));
    EXPECT(seen[i].neighbour == (i % 8 == 7 ? i : i + 1) && seen[i].odd_rank == i % 8 / 2);
    EXPECT(seen[i].sum_of_warps == 63 * 64 / 2);
  }
  cudaFree(seen);
}

static void captured_graph(int* values, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  values[0] = 0;
  int amount = 1;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add<<<1, 1, 0, stream>>>(values, amount);
  twice<<<1, 1, 0, stream>>>(values);
  cudaStreamEndCapture(stream, &graph);
  amount = 100;  // The graph has its own copy.
  EXPECT(values[0] == 0 && amount == 100);
  cudaGraphInstantiate(&runnable, graph);
  cudaGraphDestroy(graph);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(runnable, stream);
  cudaStreamSynchronize(stream);
  EXPECT(values[0] == 14);
  cudaGraphExecDestroy(runnable);
}

// Its nodes are added in the opposite order to that of its edge.
static void built_graph(int* values, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaGraphNode_t first = nullptr, second = nullptr;
  int amount = 3;
  void* arguments[] = {static_cast<void*>(&values), &amount};
  cudaKernelNodeParams launch = {
      reinterpret_cast<void*>(twice), dim3(1), dim3(1), 0, arguments, nullptr};
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&second, graph, nullptr, 0, &launch);
  launch.func = reinterpret_cast<void*>(add);
  cudaGraphAddKernelNode(&first, graph, nullptr, 0, &launch);
#if CUDART_VERSION >= 13000
  cudaGraphAddDependencies(graph, &first, &second, nullptr, 1);
#else
  cudaGraphAddDependencies(graph, &first, &second, 1);
#endif
  cudaGraphInstantiate(&runnable, graph);
  values[0] = 1;
  cudaGraphLaunch(runnable, stream);
  cudaStreamSynchronize(stream);
  EXPECT(values[0] == 8);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

static void pools_and_callbacks(int* values, cudaStream_t stream) {
  int* pooled = nullptr;
  cudaMallocAsync(&pooled, sizeof(int), stream);
  cudaMemsetAsync(pooled, 0, sizeof(int), stream);
  add<<<1, 1, 0, stream>>>(pooled, 5);
  cudaMemcpyAsync(values, pooled, sizeof(int), cudaMemcpyDefault, stream);
  cudaFreeAsync(pooled, stream);
  cudaLaunchHostFunc(
      stream, [](void* data) { *static_cast<int*>(data) += 1; }, values);
  cudaStreamSynchronize(stream);
  EXPECT(values[0] == 6);
}

int main() {
  int least = 0, greatest = 0, lanes = 0, *values = nullptr;
  cudaStream_t stream = nullptr;
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest);
  cudaStreamGetPriority(stream, &least);
  EXPECT(lanes == 32 && least == greatest);
  cudaMallocManaged(&values, (kThreads + 1) * sizeof(int));
  groups(values);
  captured_graph(values, stream);
  built_graph(values, stream);
  pools_and_callbacks(values, stream);
  cudaFree(values);
  EXPECT(cudaGetLastError() == cudaSuccess);
  std::printf("%d failures\n", failures);
  return failures;
}
