// These planted bugs are in the form of planted.cu. In each, something does order the threads or
// the kernels, but not enough.

// clang-format off
#include <pthread.h>

#include <cassert>
#include <cstring>

#include "hopper.cuh"

constexpr int kThreads = 128, kValues = 4096, kBytes = kThreads * sizeof(float);
#define T static_cast<int>(threadIdx.x)
#define KERNEL(name) __global__ void name(float* data, bool bug)
#define PAIR(name) __global__ void __cluster_dims__(2, 1, 1) name(float* data, bool bug)
#define KEEP(value) data[kValues - 1 - blockIdx.x * blockDim.x - T] = (value)

// Many threads read one word, and only one of them is not ordered before the next write.

KERNEL(third_reader) {
  __shared__ float value;
  __shared__ uint64_t done;
  if (T == 0) value = 1;
  set_up(done, bug ? kThreads - 1 : kThreads);
  KEEP(value);  // <- third_reader
  if (!bug || T != 45) arrive(done);
  if (T == 0) wait(done, 0), value = 2;  // <- third_reader
}
KERNEL(third_warp) {
  __shared__ float row[32];
  if (T < 32) row[T] = T;
  __syncthreads();
  KEEP(row[T % 32]);  // <- third_warp
  if (bug && T / 32 == 1) return;
  asm volatile("bar.sync 1, %0;" ::"r"(bug ? 96 : 128) : "memory");
  if (T < 32) row[T] = 0;  // <- third_warp
}
KERNEL(third_in_global) {
  KEEP(data[T % 32]);  // <- third_in_global
  if (bug && T / 32 == 2) return;
  asm volatile("bar.sync 1, %0;" ::"r"(bug ? 96 : 128) : "memory");
  if (T < 32) data[T] = 0;  // <- third_in_global
}
KERNEL(third_before_refill) {
  __shared__ __align__(128) float tile[kThreads];
  __shared__ uint64_t full, empty;
  set_up(full, 1);
  set_up(empty, bug ? 96 : 128);
  if (T == 0) expect(full, kBytes), load(tile, data, kBytes, full);
  wait(full, 0);
  KEEP(tile[T % 32]);  // <- third_before_refill
  if (!bug || T / 32 != 1) arrive(empty);
  if (T == kThreads - 1) wait(empty, 0), expect(full, kBytes), load(tile, data, kBytes, full), wait(full, 1);  // <- third_before_refill
}
KERNEL(third_warp_to_add) {
  __shared__ float sum;
  if (T == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, 1);  // <- third_warp_to_add
  if (bug && T / 32 == 1) return;
  asm volatile("bar.sync 1, %0;" ::"r"(bug ? 96 : 128) : "memory");
  if (T == 0) data[0] = sum;  // <- third_warp_to_add
}
// The twin's value crosses from one half of the warp to the other through lanes that are in both masks.
KERNEL(half_warp_barrier) {
  __shared__ float row[kThreads];
  row[T] = T;  // <- half_warp_barrier
  __syncwarp(T % 32 < 16 ? 0x0000FFFF : 0xFFFF0000);
  KEEP(row[T ^ 8]);
  if (!bug) __syncwarp(T % 2 == 0 ? 0x55555555 : 0xAAAAAAAA);
  KEEP(row[T ^ 17]);  // <- half_warp_barrier
}
// Warps may meet at two instructions of PTX, but the lanes of one warp may not.
KERNEL(two_ptx_barriers) {
  if (T < (bug ? 16 : 32)) asm volatile("bar.sync 0;");  // <- two_ptx_barriers
  else asm volatile("bar.sync 0;");
  if (T < 16) asm volatile("barrier.sync 1;");
  else asm volatile("barrier.sync 1;");
}
KERNEL(last_to_add) {
  __shared__ float sum;
  if (T == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, 1);  // <- last_to_add
  bug ? __syncwarp() : __syncthreads();
  if (T == kThreads - 1) data[0] = sum;  // <- last_to_add
}

// Relaxed arrivals and waits order no memory.

__device__ void arrive_relaxed(uint64_t& mbarrier) {
  asm volatile("mbarrier.arrive.relaxed.cta.shared::cta.b64 _, [%0];" ::"r"(in_shared(&mbarrier)) : "memory");  // <- relaxed_arrival <- fence_too_late
}
__device__ void wait_relaxed(uint64_t& mbarrier) {
  asm volatile("{ .reg .pred over; again: mbarrier.try_wait.parity.relaxed.cta.shared::cta.b64 over, [%0], 0; @!over bra again; }" ::"r"(in_shared(&mbarrier)) : "memory");  // <- relaxed_wait
}
__device__ void cluster_sync_relaxed() {
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");  // <- relaxed_cluster <- no_init_fence
}
#define HAND_OVER(arriving, waiting) __shared__ float tile[kThreads]; __shared__ uint64_t full; set_up(full, kThreads); tile[T] = T; arriving; waiting; KEEP(tile[T ^ 32])
KERNEL(relaxed_arrival) { HAND_OVER(bug ? arrive_relaxed(full) : arrive(full), wait(full, 0)); }  // <- relaxed_arrival
KERNEL(fence_too_late) { HAND_OVER(if (!bug) __threadfence_block(); arrive_relaxed(full), wait(full, 0); __threadfence_block()); }
KERNEL(relaxed_wait) { HAND_OVER(arrive(full), wait_relaxed(full); if (!bug) __threadfence_block()); }
PAIR(relaxed_cluster) {
  if (blockIdx.x == 0) data[T] = -1;  // <- relaxed_cluster
  bug ? __threadfence_block() : __threadfence();
  cluster_sync_relaxed();
  if (blockIdx.x == 1) KEEP(data[T]);  // <- relaxed_cluster
}
// This is how CUTLASS starts a kernel. A relaxed barrier is also enough to end one.
PAIR(no_init_fence) {
  __shared__ uint64_t full;
  if (T == 0) init(full, 1);
  if (T == 0 && !bug) asm volatile("fence.mbarrier_init.release.cluster;");
  cluster_sync_relaxed();
  if (T == 0) arrive_remote(full, 1 - blockIdx.x);
  cluster_sync_relaxed();
}

// Under programmatic dependent launch, a kernel may start before the one before it has finished.

KERNEL(produce) { data[T] = -1; }
KERNEL(read_late) { if (bug) cudaTriggerProgrammaticLaunchCompletion(); data[2 * kThreads + T] = data[T]; }
KERNEL(pass_on) {
  if (!bug) cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
}
KERNEL(consume) {
  const float weight = data[kThreads + T];  // No kernel writes this, so it may be read early.
  if (!bug) cudaGridDependencySynchronize();
  KEEP(weight * data[T]);  // <- no_grid_wait <- no_grid_wait_in_graph <- programmatic_edge <- edge_of_two <- captured_edge <- wait_for_wrong_kernel
}
KERNEL(one_thread_waits) {
  if (T == 0) cudaGridDependencySynchronize();  // <- one_thread_waits
  if (!bug) __syncthreads();
  KEEP(data[T]);  // <- one_thread_waits
}
KERNEL(copy_before_wait) {
  __shared__ __align__(128) float tile[kThreads];
  __shared__ uint64_t full;
  set_up(full, 1);
  if (!bug) cudaGridDependencySynchronize();
  if (T == 0) expect(full, kBytes), load(tile, data, kBytes, full);  // <- copy_before_wait
  cudaGridDependencySynchronize();
  wait(full, 0);
}
KERNEL(overwrite) { data[T] = 0; }  // <- overwritten_input

void launch_early(void (*kernel)(float*, bool), float* data, bool bug, cudaStream_t stream = nullptr) {
  cudaLaunchAttribute attribute{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = 1, .blockDim = kThreads, .stream = stream, .attrs = &attribute, .numAttrs = 1};
  cudaLaunchKernelEx(&config, kernel, data, bug);
}

void launch_early_in_graph(float* data, bool bug) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  launch_early(produce, data, bug, stream);  // It is the first node, so it overlaps nothing.
  launch_early(consume, data, bug, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&runnable, graph);
  for (int run = 0; run < 2; ++run) cudaGraphLaunch(runnable, stream);
}

#if CUDART_VERSION >= 13000
constexpr cudaGraphEdgeData kProgrammatic{.from_port = cudaGraphKernelNodePortProgrammatic, .type = cudaGraphDependencyTypeProgrammatic};

struct HandMadeGraph {
  HandMadeGraph(float* data) : data(data) { cudaGraphCreate(&graph, 0); }

  cudaGraphNode_t add(void (*kernel)(float*, bool), bool bug) {
    void* arguments[] = {&data, &bug};
    const cudaKernelNodeParams launch{.func = reinterpret_cast<void*>(kernel), .gridDim = 1, .blockDim = kThreads, .kernelParams = arguments};
    cudaGraphNode_t node;
    cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch);
    return node;
  }
  void join(cudaGraphNode_t from, cudaGraphNode_t to, bool is_programmatic) {
    cudaGraphAddDependencies(graph, &from, &to, is_programmatic ? &kProgrammatic : nullptr, 1);
  }
  void launch() {
    cudaGraphExec_t runnable;
    cudaGraphInstantiate(&runnable, graph);
    for (int run = 0; run < 2; ++run) cudaGraphLaunch(runnable, nullptr);
  }

  float* data;
  cudaGraph_t graph;
};

void launch_with_programmatic_edge(float* data, bool bug) {
  HandMadeGraph made(data);
  const cudaGraphNode_t first = made.add(produce, bug), second = made.add(consume, bug);
  made.join(first, second, true);
  cudaGraphNode_t earlier;
  cudaGraphEdgeData edge{};
  size_t count = 1;
  cudaGraphNodeGetDependencies(second, &earlier, &edge, &count);
  assert(earlier == first && edge.type == cudaGraphDependencyTypeProgrammatic);
  made.launch();
}
// The last kernel never waits. In the twin, an ordinary edge waits for the producer instead.
void launch_with_two_edges(float* data, bool bug) {
  HandMadeGraph made(data);
  const cudaGraphNode_t first = made.add(produce, bug), second = made.add(pass_on, true), last = made.add(consume, true);
  made.join(first, second, true);
  made.join(second, last, true);
  if (!bug) made.join(first, last, false);
  made.launch();
}
void launch_with_captured_edge(float* data, bool bug) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  produce<<<1, kThreads, 0, stream>>>(data, bug);
  cudaStreamCaptureStatus status;
  const cudaGraphNode_t* latest;
  cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &latest);
  cudaGraphNode_t first = *latest;
  cudaStreamUpdateCaptureDependencies(stream, &first, &kProgrammatic, 1, cudaStreamSetCaptureDependencies);
  consume<<<1, kThreads, 0, stream>>>(data, bug);
  HandMadeGraph made{data};
  cudaStreamEndCapture(stream, &made.graph);
  made.launch();
}
#endif

// A second host thread runs while the first is inside a CUDA call, and waits there for it.

struct Worker {
  float* array;
  volatile int* flags;  // The first starts the worker, and the second says that it is done.

  static void* run(void* argument) {
    const Worker& worker = *static_cast<Worker*>(argument);
    while (!worker.flags[0]) {}
    worker.array[3] = 1;  // <- worker_in_launch <- worker_in_callback
    worker.flags[1] = 1;
    return nullptr;
  }
};
__host__ __device__ void let_worker_run(void* flags) {
  static_cast<volatile int*>(flags)[0] = 1;
  while (!static_cast<volatile int*>(flags)[1]) {}
}
__global__ void use_workers_result(int* flags, float* array) { let_worker_run(flags), array[0] = array[3]; }

void run_beside_worker(float* device, bool bug, bool is_in_launch) {
  float* pinned;
  int* flags;
  cudaMallocHost(&pinned, kBytes);
  cudaMallocHost(&flags, 2 * sizeof(int));
  flags[0] = flags[1] = 0;
  Worker worker{bug ? device : pinned, flags};
  pthread_t thread;
  pthread_create(&thread, nullptr, Worker::run, &worker);
  if (is_in_launch) use_workers_result<<<1, 1>>>(flags, pinned);
  if (!is_in_launch) cudaLaunchHostFunc(nullptr, let_worker_run, flags);
  pthread_join(thread, nullptr);
}

int main(int argc, char** argv) {
  const auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
  const bool bug = argc == 2;
  float* data;
  cudaMalloc(&data, kValues * sizeof(float));
  cudaMemset(data, 0, kValues * sizeof(float));

#define RUN(kernel, blocks) if (is(#kernel)) kernel<<<blocks, kThreads>>>(data, bug)
  RUN(third_reader, 1);
  RUN(third_warp, 1);
  RUN(third_in_global, 1);
  RUN(third_before_refill, 1);
  RUN(third_warp_to_add, 1);
  RUN(half_warp_barrier, 1);
  RUN(two_ptx_barriers, 1);
  RUN(last_to_add, 1);
  RUN(relaxed_arrival, 1);
  RUN(fence_too_late, 1);
  RUN(relaxed_wait, 1);
  RUN(relaxed_cluster, 2);
  RUN(no_init_fence, 2);

#define AFTER(first, name) if (is(name)) first<<<1, kThreads>>>(data, bug),
  AFTER(produce, "no_grid_wait") launch_early(consume, data, bug);  // <- no_grid_wait
  AFTER(produce, "one_thread_waits") launch_early(one_thread_waits, data, bug);
  AFTER(produce, "copy_before_wait") launch_early(copy_before_wait, data, bug);
  AFTER(read_late, "overwritten_input") launch_early(overwrite, data, bug);  // <- overwritten_input
  AFTER(produce, "wait_for_wrong_kernel") launch_early(pass_on, data, bug), launch_early(consume, data, true);
  if (is("no_grid_wait_in_graph")) launch_early_in_graph(data, bug);
#if CUDART_VERSION >= 13000
  if (is("programmatic_edge")) launch_with_programmatic_edge(data, bug);
  if (is("edge_of_two")) launch_with_two_edges(data, bug);
  if (is("captured_edge")) launch_with_captured_edge(data, bug);
#endif

  if (is("worker_in_launch") || is("worker_in_callback")) run_beside_worker(data, bug, is("worker_in_launch"));
  cudaDeviceSynchronize();
}
