// This program's kernels launch other kernels and allocate memory, and its host code uses the
// driver's calls. It checks itself, as features.cu does. With an argument, it makes mistakes
// instead.

#include <cuda.h>

#include "expect.cuh"

struct Log {
  int count;
  int entries[15];
};

// The arguments have several sizes, so that there are gaps between them.
__global__ void append(char tens, Log* log, short units) {
  log->entries[log->count++] = 10 * tens + units;
}

__global__ void append_through_child(Log* log) { append<<<1, 1>>>(2, log, 2); }

__global__ void launch_in_streams(Log* log) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(4, log, 4);
  cudaStream_t first, second;
  cudaEvent_t done;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
  log->count = 0;
  append<<<1, 1, 0, first>>>(1, log, 1);
  append_through_child<<<1, 1, 0, first>>>(log);
  cudaEventRecord(done, first);
  cudaStreamWaitEvent(second, done, 0);
  append<<<1, 1, 0, second>>>(3, log, 3);
  cudaEventDestroy(done);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
}

static void children_keep_their_order(Log* log) {
  launch_in_streams<<<1, 1>>>(log);
  append<<<1, 1>>>(5, log, 5);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess && log->count == 5);
  for (int i = 0; i < 5; ++i) EXPECT(log->entries[i] == 11 * (i + 1));
}

// Only device code instantiates this kernel for `int`.
template <class Count>
__global__ void count_leaves(Count* total, int depth) {
  if (depth == 0) {
    atomicAdd(total, 1);
  } else {
    count_leaves<<<2, 2, 0, cudaStreamFireAndForget>>>(total, depth - 1);
  }
}

__global__ void start_counting(int* total) { count_leaves<<<1, 1>>>(total, 2); }

static void every_thread_launches(Log* log) {
  log->count = 0;
  start_counting<<<1, 3>>>(&log->count);
  cudaDeviceSynchronize();
  EXPECT(log->count == 3 * 4 * 4);
}

__global__ void double_entries(Log* log, int first) { log->entries[first + threadIdx.x] *= 2; }

__global__ void add_up(Log* log) {
  log->count = 0;
  for (int i = 0; i < 8; ++i) log->count += log->entries[i];
}

__global__ void fill_then_launch(Log* log, bool has_barrier) {
  const int first = blockIdx.x * blockDim.x;
  log->entries[first + threadIdx.x] = first + threadIdx.x;
  if (has_barrier) __syncthreads();
  if (threadIdx.x == 0) double_entries<<<1, blockDim.x>>>(log, first);
  if (first + threadIdx.x == 0) add_up<<<1, 1, 0, cudaStreamTailLaunch>>>(log);
}

__global__ void copy_and_fill(Log* log) {
  cudaMemcpyAsync(log->entries + 8, log->entries + 4, 4 * sizeof(int), cudaMemcpyDeviceToDevice);
  cudaMemsetAsync(log->entries + 4, 0, 4 * sizeof(int));
  double_entries<<<1, 4>>>(log, 8);
}

static void children_see_earlier_work(Log* log) {
  fill_then_launch<<<2, 4>>>(log, true);
  copy_and_fill<<<1, 1>>>(log);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess && log->count == 56);
  EXPECT(log->entries[3] == 6 && log->entries[7] == 0 && log->entries[11] == 28);
}

constexpr std::size_t kMostOfHeap = 5 << 20;
__device__ void* kept;

__global__ void allocate_and_free(int* successes) {
  for (int i = 0; i < 3; ++i) {
    void* memory = nullptr;
    *successes += cudaMalloc(&memory, kMostOfHeap) == cudaSuccess;
    cudaFree(memory);
  }
}

__global__ void allocate_and_keep(int* successes) {
  kept = malloc(kMostOfHeap);
  *successes += kept != nullptr;
}

static void freed_memory_returns_to_the_heap(Log* log) {
  log->count = 0;
  allocate_and_free<<<1, 1>>>(&log->count);
  allocate_and_keep<<<1, 1>>>(&log->count);
  cudaDeviceSynchronize();
  EXPECT(log->count == 4);
}

static void driver_shares_memory_with_runtime() {
  CUdevice device = -1;
  CUcontext context = nullptr;
  CUdeviceptr address = 0;
  int lanes = 0;
  EXPECT(cuInit(0) == CUDA_SUCCESS && cuDeviceGet(&device, 0) == CUDA_SUCCESS);
  EXPECT(cuDeviceGet(&device, 99) == CUDA_ERROR_INVALID_DEVICE);
  cuDeviceGetAttribute(&lanes, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device);
  cuDevicePrimaryCtxRetain(&context, device);
  EXPECT(lanes == 32 && cuCtxSetCurrent(context) == CUDA_SUCCESS);
  Log log{1, {7}};
  cuMemAlloc(&address, sizeof log);
  cuMemcpyHtoD(address, &log, sizeof log);
  append<<<1, 1>>>(4, reinterpret_cast<Log*>(address), 2);
  EXPECT(cuCtxSynchronize() == CUDA_SUCCESS);
  cuMemcpyDtoH(&log, address, sizeof log);
  EXPECT(log.count == 2 && log.entries[0] == 7 && log.entries[1] == 42);
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  EXPECT(cuMemGetAddressRange(&start, &bytes, address + 5) == CUDA_SUCCESS);
  EXPECT(start == address && bytes == sizeof log);
  EXPECT(cuMemFree(address) == CUDA_SUCCESS);
}

__global__ void launch_wrongly(Log* log) {
  __shared__ Log in_shared;
  append<<<1, 2000>>>(0, log, 0);
  const cudaError_t error = cudaGetLastError();
  printf("%s, then %s\n", cudaGetErrorName(error), cudaGetErrorName(cudaPeekAtLastError()));
  Log* volatile hidden = &in_shared;  // nvcc would refuse the launch if it saw this pointer.
  append<<<1, 1>>>(0, hidden, 0);
  append<<<2, 1>>>(0, log, 0);
}

__global__ void read_too_early(Log* log) {
  append_through_child<<<1, 1>>>(log);
  log->entries[14] = log->count;
}

__global__ void launch_from_each_block(Log* log) { double_entries<<<1, 1>>>(log, 0); }

__global__ void signal_before_writing(Log* log, volatile int* flag) {
  __threadfence_system();
  *flag = 1;
  log->count = 1;
}

static void make_races(Log* log) {
  *log = {};
  fill_then_launch<<<1, 8>>>(log, false);
  launch_from_each_block<<<2, 1>>>(log);
  cudaDeviceSynchronize();
  *log = {};
  read_too_early<<<1, 1>>>(log);
  cudaDeviceSynchronize();
  volatile int* const flag = &log->entries[13];
  signal_before_writing<<<1, 1>>>(log, flag);
  while (!*flag) {
  }
  std::printf("the count is %d\n", log->count);
  cudaDeviceSynchronize();
}

static void make_mistakes(Log* log) {
  make_races(log);
  log->count = 0;
  for (int i = 0; i < 2; ++i) allocate_and_keep<<<1, 1>>>(&log->count);
  cudaDeviceSynchronize();
  EXPECT(log->count == 1);
  launch_wrongly<<<1, 1>>>(log);
  cudaDeviceSynchronize();
}

int main(int argc, char** /*argv*/) {
  Log* log = nullptr;
  cudaMallocManaged(&log, sizeof *log);
  if (argc > 1) {
    make_mistakes(log);
  } else {
    children_keep_their_order(log);
    every_thread_launches(log);
    children_see_earlier_work(log);
    freed_memory_returns_to_the_heap(log);
    driver_shares_memory_with_runtime();
  }
  std::printf("%d failures\n", failures);
  return failures;
}
