// Checks itself, as features.cu does: what the runtime says of the device and of kernels, the rarer
// ways to launch and to copy, and programs with several host threads.

#include <atomic>
#include <chrono>
#include <cstring>
#include <numeric>
#include <thread>
#include <vector>

#include "expect.cuh"

__constant__ int table[4];

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

__global__ void __launch_bounds__(128) stage(int* values) {
  __shared__ int tile[4096];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x] + table[3];
}

static int attribute(cudaDeviceAttr which) {
  int value = -1;
  cudaDeviceGetAttribute(&value, which, 0);
  return value;
}

static int resident_blocks(int threads, size_t shared_bytes) {
  int blocks = -1;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, stage, threads, shared_bytes);
  return blocks;
}

static void device_and_kernels() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  std::printf("sm_%d%d, %d SMs\n", device.major, device.minor, device.multiProcessorCount);
  EXPECT(attribute(cudaDevAttrMultiProcessorCount) == device.multiProcessorCount);
  EXPECT(attribute(cudaDevAttrL2CacheSize) == device.l2CacheSize);
  const int most_shared = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);

  constexpr int kTileBytes = 4096 * sizeof(int);
  cudaFuncAttributes kernel;
  cudaFuncGetAttributes(&kernel, stage);
  EXPECT(kernel.sharedSizeBytes == kTileBytes && kernel.maxThreadsPerBlock == 128);
  EXPECT(kernel.numRegs > 0 && kernel.maxDynamicSharedSizeBytes == 49152 - kTileBytes);

  const size_t for_block = kTileBytes + device.reservedSharedMemPerBlock;
  EXPECT(resident_blocks(32, 0) == static_cast<int>(device.sharedMemPerMultiprocessor / for_block));
  const cudaFuncAttribute limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  EXPECT(cudaFuncSetAttribute(stage, limit, most_shared) == cudaErrorInvalidValue);
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
  EXPECT(cudaFuncSetAttribute(stage, limit, most_shared - kTileBytes) == cudaSuccess);
  EXPECT(resident_blocks(32, most_shared - kTileBytes) == 1);

  int grid = 0, block = 0;
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, add);
  EXPECT(grid * block == device.multiProcessorCount * device.maxThreadsPerMultiProcessor);
  EXPECT(std::strcmp(cudaGetErrorName(cudaErrorInvalidPtx), "cudaErrorInvalidPtx") == 0);
}

static int add_and_count(int* values) {
  add<<<1, 1>>>(values, 1000);
  return 1;
}

static void ways_to_launch(int* values) {
  values[0] = values[1] = 0;
  int amount = 10;
  void* arguments[] = {static_cast<void*>(&values), &amount};
  cudaLaunchKernel(add, 1, 1, arguments);
  cudaLaunchCooperativeKernel(add, 1, 1, arguments);
  cudaLaunchConfig_t config = {};
  config.gridDim = config.blockDim = 1;
  cudaLaunchKernelEx(&config, add, values, 100);
  add<<<1, 2>>>(values, add_and_count(values));  // One launch comes in the middle of another.
  cudaDeviceSynchronize();
  EXPECT(values[0] == 1121 && values[1] == 1);
}

static void boxes_and_symbols() {
  const cudaExtent size = make_cudaExtent(3 * sizeof(int), 2, 2);
  std::vector<int> in(12), out(12);
  std::iota(in.begin(), in.end(), 1);
  cudaPitchedPtr box;
  cudaMalloc3D(&box, size);
  cudaMemset3D(box, 0, size);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(in.data(), size.width, 3, 2);
  copy.dstPtr = box;
  copy.dstPos = make_cudaPos(sizeof(int), 1, 0);
  copy.extent = make_cudaExtent(2 * sizeof(int), 1, 2);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  cudaMemcpy2D(out.data(), size.width, box.ptr, box.pitch, size.width, 4, cudaMemcpyDeviceToHost);
  EXPECT(out == (std::vector{0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 7, 8}));
  cudaFree(box.ptr);

  void* address = nullptr;
  size_t bytes = 0;
  cudaGetSymbolAddress(&address, table);
  cudaGetSymbolSize(&bytes, table);
  cudaMemcpy(address, in.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpyFromSymbol(out.data(), table, sizeof(int), 3 * sizeof(int));
  EXPECT(bytes == 16 && out[0] == 4);
}

static void pool_counts(cudaStream_t stream) {
  cudaMemPool_t pool = nullptr;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  void* memory = nullptr;
  cudaMallocAsync(&memory, 1 << 20, stream);
  cudaFreeAsync(memory, stream);
  cudaStreamSynchronize(stream);
  unsigned long long now = 1, most = 0;
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &now);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most);
  EXPECT(now == 0 && most == 1 << 20);
}

static void change_a_captured_graph(int* values, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(values, 0, sizeof(int), stream);
  add<<<1, 1, 0, stream>>>(values, 5);
  cudaStreamEndCapture(stream, &graph);

  cudaGraphNode_t nodes[2] = {};
  size_t count = 2;
  cudaGraphGetNodes(graph, nodes, &count);
  cudaGraphNodeType type;
  cudaGraphNodeGetType(nodes[0], &type);
  EXPECT(count == 2 && type == cudaGraphNodeTypeMemset);
  cudaKernelNodeParams launch;
  cudaGraphKernelNodeGetParams(nodes[1], &launch);
  int amount = 2 * *static_cast<int*>(launch.kernelParams[1]);
  void* arguments[] = {static_cast<void*>(&values), &amount};
  launch.kernelParams = arguments;

  cudaGraphExec_t runnable = nullptr;
  cudaGraphInstantiate(&runnable, graph);
  cudaGraphExecKernelNodeSetParams(runnable, nodes[1], &launch);
  cudaGraphLaunch(runnable, stream);
  cudaGraphNodeSetEnabled(runnable, nodes[0], 0);
  cudaGraphLaunch(runnable, stream);
  cudaStreamSynchronize(stream);
  EXPECT(values[0] == 20);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

// Each run of the graph allocates the memory again, at the same address.
static void graph_allocates(int* values, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  int* made = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&made, sizeof(int), stream);
  cudaMemsetAsync(made, 0, sizeof(int), stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t runnable = nullptr;
  cudaGraphInstantiate(&runnable, graph);
  for (int run = 0; run < 2; ++run) {
    cudaGraphLaunch(runnable, stream);
    add<<<1, 1, 0, stream>>>(made, 3 + run);
    cudaMemcpyAsync(values + run, made, sizeof(int), cudaMemcpyDefault, stream);
    cudaFreeAsync(made, stream);
  }
  cudaStreamSynchronize(stream);
  EXPECT(values[0] == 3 && values[1] == 4);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

// The host waits for a signal from its own function, and not for the stream.
static void callback_signals(int* values, cudaStream_t stream) {
  std::atomic<bool> is_done = false;
  values[0] = 0;
  add<<<1, 1, 0, stream>>>(values, 9);
  cudaLaunchHostFunc(
      stream, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &is_done);
  while (!is_done) std::this_thread::yield();
  EXPECT(values[0] == 9);
  cudaStreamSynchronize(stream);
}

// A timer is started for each stream while the other is busy, which deserves no warning.
static void timer_for_each_stream(int* values, const std::vector<cudaStream_t>& streams) {
  std::vector<std::chrono::steady_clock::time_point> starts;
  for (size_t i = 0; i < streams.size(); ++i) {
    starts.push_back(std::chrono::steady_clock::now());
    add<<<1, 1, 0, streams[i]>>>(values + i, 1);
  }
  cudaDeviceSynchronize();
  EXPECT(std::chrono::steady_clock::now() >= starts.back());
}

static void host_threads(int* values) {
  constexpr int kThreads = 4, kRounds = 50;
  cudaError_t errors[kThreads] = {};
  std::vector<std::thread> threads;
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([=, &errors] {
      values[i] = 0;
      if (i == 0) cudaMalloc(nullptr, 4);
      for (int round = 0; round < kRounds; ++round) {
        add<<<1, 1, 0, cudaStreamPerThread>>>(values + i, i);
        cudaStreamSynchronize(cudaStreamPerThread);
        values[i] += 1;
      }
      errors[i] = cudaPeekAtLastError();
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (int i = 0; i < kThreads; ++i) {
    EXPECT(values[i] == kRounds * (i + 1));
    EXPECT(errors[i] == (i == 0 ? cudaErrorInvalidValue : cudaSuccess));
  }
}

static void reset_clears_variables_and_keeps_attributes() {
  EXPECT(cudaGetLastError() == cudaSuccess);
  cudaFuncSetAttribute(stage, cudaFuncAttributePreferredSharedMemoryCarveout, 50);
  cudaDeviceReset();
  int last = -1;
  cudaMemcpyFromSymbol(&last, table, sizeof last, 3 * sizeof last);
  cudaFuncAttributes kernel;
  cudaFuncGetAttributes(&kernel, stage);
  EXPECT(last == 0);
  EXPECT(kernel.maxDynamicSharedSizeBytes > 32768 && kernel.preferredShmemCarveout == 50);
}

int main() {
  int* values = nullptr;
  cudaMallocManaged(&values, 128 * sizeof(int));
  std::vector<cudaStream_t> streams(2);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  device_and_kernels();
  ways_to_launch(values);
  boxes_and_symbols();
  pool_counts(streams[0]);
  change_a_captured_graph(values, streams[0]);
  graph_allocates(values, streams[0]);
  callback_signals(values, streams[0]);
  timer_for_each_stream(values, streams);
  host_threads(values);
  reset_clears_variables_and_keeps_attributes();
  std::printf("%d failures\n", failures);
  return failures;
}
