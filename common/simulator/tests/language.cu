// Correct programs that use the less common parts of CUDA C++. It checks itself, as features.cu
// does, and the simulator must have no finding.

#include <pthread.h>

#include <climits>

#include "expect.cuh"

constexpr int kThreads = 256, kBlocks = 64;

// A launch converts its arguments to the types of the kernel's parameters, as any call does.
class Buffer {
 public:
  explicit Buffer(int count) { cudaMallocManaged(&values_, count * sizeof(int)); }
  ~Buffer() { cudaFree(values_); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  operator int*() const { return values_; }  // NOLINT(*-explicit-*): the conversion is the point.

 private:
  int* values_ = nullptr;
};

__global__ void number(int* out) { out[threadIdx.x] = threadIdx.x; }

static void argument_is_converted(const Buffer& values) {
  number<<<1, 32>>>(values);
  cudaDeviceSynchronize();
  EXPECT(values[1] == 1 && values[31] == 31);
}

// None of these variables is reached through an argument. The simulator runs a traced block twice,
// and must count it only once in each of them.
template <class T>
__device__ T of_template;
static __device__ int bins[2][16];
__device__ int* chosen_bins;

__device__ int& in_function() {
  static int count;
  return count;
}

__global__ void choose_bins(int which) { chosen_bins = bins[which]; }

__global__ void count_blocks(float negative, float huge, int* converted) {
  if (threadIdx.x != 0) return;
  atomicAdd(&of_template<int>, 1);
  atomicAdd(&in_function(), 1);
  atomicAdd(&chosen_bins[blockIdx.x % 16], 1);
  // A GPU clamps a value that does not fit the integer, and a CPU does not.
  atomicAdd(converted, static_cast<unsigned>(negative) == 0 && static_cast<int>(huge) == INT_MAX);
}

__global__ void read_count(int* out) { *out = in_function(); }

static void variables_count_each_block_once(const Buffer& values) {
  constexpr int kLaunches = 3, kInAll = kLaunches * kBlocks;
  values[0] = 0;
  choose_bins<<<1, 1>>>(1);
  for (int i = 0; i < kLaunches; ++i) count_blocks<<<kBlocks, kThreads>>>(-3.5F, 3e9F, values);
  read_count<<<1, 1>>>(values + 1);
  int count = 0, counts[2][16] = {};
  cudaMemcpyFromSymbol(&count, of_template<int>, sizeof count);
  cudaMemcpyFromSymbol(counts, bins, sizeof counts);
  EXPECT(count == kInAll && values[0] == kInAll && values[1] == kInAll);
  EXPECT(counts[0][5] == 0 && counts[1][5] == kInAll / 16);
}

struct alignas(16) Four {
  int values[4];
};

__device__ Four four_from(int first) { return {{first, first + 1, first + 2, first + 3}}; }

__global__ void reverse_structs(int* out) {
  __shared__ Four row[32];
  row[threadIdx.x] = four_from(4 * threadIdx.x);
  __syncthreads();
  const Four other = row[31 - threadIdx.x];
  out[threadIdx.x] = other.values[1];
}

static void struct_is_returned_into_shared_memory(const Buffer& values) {
  reverse_structs<<<1, 32>>>(values);
  cudaDeviceSynchronize();
  EXPECT(values[0] == 125 && values[31] == 1);
}

struct Figure {
  __device__ virtual int area(int side) const = 0;
};
struct Square : Figure {
  __device__ int area(int side) const override { return side * side; }
};
struct Triangle : Figure {
  __device__ int area(int side) const override { return side * side / 2; }
};

__global__ void call_virtual_functions(int* out) {
  const Square square;
  const Triangle triangle;
  const Figure* const figures[] = {&square, &triangle};
  out[threadIdx.x] = figures[threadIdx.x % 2]->area(threadIdx.x);
}

static void lanes_call_different_overrides(const Buffer& values) {
  call_virtual_functions<<<1, 32>>>(values);
  cudaDeviceSynchronize();
  EXPECT(values[10] == 100 && values[11] == 60);
}

// Each of these indices runs past the end of a row on purpose.
__global__ void flatten_arrays(int* out) {
  __shared__ alignas(16) int tiles[2][8][4];
  const int i = threadIdx.x % 32, stage = threadIdx.x / 32;
  reinterpret_cast<int*>(tiles)[threadIdx.x] = threadIdx.x;
  __syncthreads();
  int sum = (&tiles[0][0][0])[threadIdx.x];
  sum += *(&tiles[stage][0][0] + i);
  sum += reinterpret_cast<const int*>(tiles[stage])[i];
  sum += (&tiles[stage][i / 16][i % 4])[8];
  sum += reinterpret_cast<const int4*>(tiles)[i / 2].y;
  int(*const rows)[8] = reinterpret_cast<int(*)[8]>(out);
  (&rows[stage * 4][0])[i] = sum;
}

static void array_is_used_as_one_long_row(const Buffer& values) {
  flatten_arrays<<<1, 64>>>(values);
  cudaDeviceSynchronize();
  EXPECT(values[0] == 8 + 1 && values[63] == 3 * 63 + (32 + 4 + 3 + 8) + 61);
}

struct Packed {
  unsigned low : 8, high : 24;
};

// A store to a bit field loads the whole word first, although nothing has set that word yet.
__global__ void set_bit_fields(int* out) {
  __shared__ alignas(Packed) char bytes[32 * sizeof(Packed)];
  Packed* const in_bytes = reinterpret_cast<Packed*>(bytes) + threadIdx.x;
  Packed* const on_heap = new Packed;
  in_bytes->high = threadIdx.x;
  on_heap->low = 7;
  out[threadIdx.x] = in_bytes->high + on_heap->low;
  delete on_heap;
}

static void bit_fields_lie_in_untyped_memory(const Buffer& values) {
  set_bit_fields<<<1, 32>>>(values);
  cudaDeviceSynchronize();
  EXPECT(values[0] == 7 && values[31] == 38);
}

__global__ void count_threads(int* total) { atomicAdd_system(total, 1); }

// Both sides are atomic, so the host need not wait for the kernel.
static void host_and_device_share_a_counter(const Buffer& values) {
  int may_share = 0;
  cudaDeviceGetAttribute(&may_share, cudaDevAttrConcurrentManagedAccess, 0);
  values[0] = 0;
  count_threads<<<1, 32>>>(values);
  if (!may_share) cudaDeviceSynchronize();
  __sync_val_compare_and_swap(&values[0], -1, 0);
  cudaDeviceSynchronize();
  EXPECT(values[0] == 32);
}

static void* fill_on_host(void* array) {
  for (int round = 0; round < 2000; ++round) {
    for (int i = 0; i < kThreads; ++i) static_cast<volatile int*>(array)[i] = i;
  }
  return nullptr;
}

static void host_thread_works_beside_a_launch(const Buffer& values) {
  int expected[kThreads];
  pthread_t helper;
  pthread_create(&helper, nullptr, fill_on_host, expected);
  number<<<1, kThreads>>>(values);
  cudaDeviceSynchronize();
  pthread_join(helper, nullptr);
  for (int i = 0; i < kThreads; ++i) EXPECT(values[i] == expected[i]);
}

int main() {
  const Buffer values(kThreads);
  argument_is_converted(values);
  variables_count_each_block_once(values);
  struct_is_returned_into_shared_memory(values);
  lanes_call_different_overrides(values);
  array_is_used_as_one_long_row(values);
  bit_fields_lie_in_untyped_memory(values);
  host_and_device_share_a_counter(values);
  host_thread_works_beside_a_launch(values);
  EXPECT(cudaGetLastError() == cudaSuccess);
  std::printf("%d failures\n", failures);
  return failures;
}
