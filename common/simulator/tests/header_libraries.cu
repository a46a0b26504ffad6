// NVIDIA's header libraries: CUB, Thrust, libcu++ and cuRAND. It checks itself, as features.cu
// does. They share one file because their headers take most of the time to compile.

#include <cooperative_groups.h>
#include <thrust/device_ptr.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <numeric>
#include <vector>

#include "expect.cuh"

#if __has_include(<curand_kernel.h>)  // NVIDIA's wheels lack it.
#include <curand.h>
#include <curand_kernel.h>
#endif

constexpr int kThreads = 128;
constexpr int kCount = 10007;  // A device-wide algorithm needs several blocks for so many.

template <class T>
T* managed(std::size_t count) {
  T* array = nullptr;
  cudaMallocManaged(&array, count * sizeof(T));
  return array;
}

__global__ void scan_and_reduce(const int* in, int* out) {
  using Scan = cub::BlockScan<int, kThreads>;
  using Reduce = cub::BlockReduce<int, kThreads>;
  __shared__ Scan::TempStorage for_scan;
  __shared__ Reduce::TempStorage for_reduce;
  Scan(for_scan).InclusiveSum(in[threadIdx.x], out[threadIdx.x]);
  const int sum = Reduce(for_reduce).Sum(in[threadIdx.x]);
  if (threadIdx.x == 0) out[kThreads] = sum;
}

static void try_cub(const int* in, int* out) {
  std::vector<int> sums(kCount);
  std::partial_sum(in, in + kCount, sums.begin());
  scan_and_reduce<<<1, kThreads>>>(in, out);
  cudaDeviceSynchronize();
  EXPECT(std::equal(out, out + kThreads, sums.begin()) && out[kThreads] == sums[kThreads - 1]);

  std::size_t bytes = 0;
  cub::DeviceScan::InclusiveSum(nullptr, bytes, in, out, kCount);
  cub::DeviceScan::InclusiveSum(managed<char>(bytes), bytes, in, out, kCount);
  cudaDeviceSynchronize();
  EXPECT(std::equal(out, out + kCount, sums.begin()));
}

struct Scramble {
  __host__ __device__ int operator()(int x) const { return 3 * x - x % 17; }
};

static void try_thrust(const int* in, int* out) {
  std::vector<int> expected(kCount);
  std::transform(in, in + kCount, expected.begin(), Scramble());
  std::sort(expected.begin(), expected.end());
  thrust::transform(thrust::device, in, in + kCount, out, Scramble());
  thrust::sort(thrust::device, out, out + kCount);
  EXPECT(thrust::reduce(thrust::device, out, out + kCount) ==
         std::accumulate(expected.begin(), expected.end(), 0));
  EXPECT(std::equal(out, out + kCount, expected.begin()));
}

// The barrier goes through two phases for each tile.
__global__ void add_tiles(const int* in, int tiles, int* total) {
  __shared__ alignas(16) int tile[kThreads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, kThreads);
  block.sync();
  int sum = 0;
  for (int i = 0; i < tiles; ++i) {
    cuda::memcpy_async(block, tile, in + i * kThreads, sizeof tile, barrier);
    barrier.arrive_and_wait();  // The tile has landed.
    sum += tile[kThreads - 1 - threadIdx.x];
    barrier.arrive_and_wait();  // Every thread has read it, so the next may replace it.
  }
  cuda::atomic_ref<int, cuda::thread_scope_device>(*total).fetch_add(sum);
}

static void try_libcudacxx(const int* in, int* out) {
  constexpr int kTiles = 3;
  out[0] = 0;
  add_tiles<<<1, kThreads>>>(in, kTiles, out);
  cudaDeviceSynchronize();
  EXPECT(out[0] == std::accumulate(in, in + kTiles * kThreads, 0));
}

#if __has_include(<curand_kernel.h>)

constexpr int kStreams = 4;

__global__ void seed(curandState* states) { curand_init(7, threadIdx.x, 0, &states[threadIdx.x]); }

__global__ void draw(curandState* states, float* uniform, float* normal) {
  curandState state = states[threadIdx.x];
  for (int i = threadIdx.x; i < kCount; i += kStreams) {
    uniform[i] = curand_uniform(&state);
    normal[i] = curand_normal(&state);
  }
}

// The host API's first numbers are the first of each of the device API's streams.
static void try_curand_host_api(const float* first_of_streams) {
  curandGenerator_t generator = nullptr;
  float *on_device = nullptr, on_host[kStreams];
  cudaMalloc(&on_device, sizeof on_host);
  EXPECT(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT) == CURAND_STATUS_SUCCESS);
  curandSetPseudoRandomGeneratorSeed(generator, 7);
  EXPECT(curandGenerateUniform(generator, on_device, kStreams) == CURAND_STATUS_SUCCESS);
  cudaMemcpy(on_host, on_device, sizeof on_host, cudaMemcpyDeviceToHost);
  for (int i = 0; i < kStreams; ++i) EXPECT(on_host[i] == first_of_streams[i]);
  EXPECT(curandGenerateNormal(generator, on_device, 3, 0, 1) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  curandDestroyGenerator(generator);
}

// Each tolerance is about six standard errors.
static void try_curand() {
  curandState* states = managed<curandState>(kStreams);
  float *uniform = managed<float>(kCount), *normal = managed<float>(kCount);
  seed<<<1, kStreams>>>(states);
  draw<<<1, kStreams>>>(states, uniform, normal);
  cudaDeviceSynchronize();
  const auto mean_product = [](const float* a, const float* b) {
    return std::inner_product(a, a + kCount - 1, b, 0.0) / (kCount - 1);
  };
  EXPECT(std::abs(std::accumulate(uniform, uniform + kCount, 0.0) / kCount - 0.5) < 0.018);
  EXPECT(std::abs(mean_product(normal, normal) - 1) < 0.085);
  EXPECT(std::abs(mean_product(normal, normal + 1)) < 0.06);  // Neighbours are of other streams.
  try_curand_host_api(uniform);
  std::puts("cuRAND has been tried");
}

#else
static void try_curand() {}
#endif

int main() {
  int *in = managed<int>(kCount), *out = managed<int>(kCount);
  for (int i = 0; i < kCount; ++i) in[i] = i * 7919 % 2003 - 700;
  try_cub(in, out);
  try_thrust(in, out);
  try_libcudacxx(in, out);
  try_curand();
  EXPECT(cudaGetLastError() == cudaSuccess);
  std::printf("%d failures\n", failures);
  return failures;
}
