// Correct programs that use the less common parts of CUDA C++. It checks itself, as features.cu
// does, and the simulator must have no finding.

#include <alloca.h>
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

__global__ void keep_addresses_in_16_bits(int* out) {
  __shared__ int first[32], second[32];
  const auto address_of = [](int* word) {
    return static_cast<unsigned short>(__cvta_generic_to_shared(word));
  };
  first[threadIdx.x] = threadIdx.x;
  second[threadIdx.x] = 100 * threadIdx.x;
  const unsigned addresses[] = {address_of(first + threadIdx.x), address_of(second + threadIdx.x)};
  int sum = 0;
  for (const unsigned address : addresses) {
    int value;
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(value) : "r"(address) : "memory");
    sum += value;
  }
  out[threadIdx.x] = sum;
}

// Each call has its own memory, and the caller's outlasts the callee's.
__device__ int sum_on_stack(int count) {
  if (count == 0) return 0;
  int* const numbers = static_cast<int*>(alloca(count * sizeof(int)));
  int* const more = static_cast<int*>(alloca(count * sizeof(int)));
  for (int i = 0; i < count; ++i) numbers[i] = i;
  for (int i = 0; i < count; ++i) more[i] = 100;
  const int below = sum_on_stack(count - 1);
  return below + numbers[count / 2] + more[count / 2];
}

__global__ void use_alloca(int* out) { out[threadIdx.x] = sum_on_stack(threadIdx.x); }

__global__ void use_rare_ptx(int* out, unsigned a, unsigned b) {
  asm("vadd.u32.u32.u32.add %0, %1.b1, %2.h1, 1000;" : "=r"(out[0]) : "r"(a), "r"(b));
  asm("vsub.s32.s32.u32 %0, %1.b3, %2.b0;" : "=r"(out[1]) : "r"(a), "r"(b));
  asm("vadd4.u32.u32.u32 %0, %1.b0124, %2.b5555, %1;" : "=r"(out[2]) : "r"(a), "r"(b));
  asm("vmax2.u32.u32.u32 %0, %1.h02, %2, %1;" : "=r"(out[3]) : "r"(a), "r"(b));
  asm("{ .reg .v2 .u32 v; mov.v2.u32 v, {%1, 3}; mov.v2.u32 v, {v.g, v.x}; sub.u32 v.y, v.y, v.r;"
      "st.v2.u32 [%0], v; }" ::"l"(out + 6),
      "r"(b)
      : "memory");
  asm("mov.u32 %0, %%total_smem_size;" : "=r"(out[4]));
}

static void rare_instructions_run(const Buffer& values) {
  keep_addresses_in_16_bits<<<1, 32>>>(values);
  cudaDeviceSynchronize();
  EXPECT(values[1] == 101 && values[31] == 3131);
  use_alloca<<<1, 5>>>(values);
  cudaDeviceSynchronize();
  EXPECT(values[0] == 0 && values[1] == 100 && values[4] == 400 + 2 + 1 + 1);
  use_rare_ptx<<<1, 1, 200>>>(values, 0xFE030201, 0x00402010);
  cudaDeviceSynchronize();
  EXPECT(values[0] == 1000 + 2 + 0x40 && values[1] == -2 - 0x10);
  EXPECT(values[2] == 0x21222330 && values[3] == 0x02012010);
  EXPECT(values[4] == 256 && values[6] == 3 && values[7] == 0x00402010 - 3);
}

__device__ int sum_recursively(int last) {
  volatile int kept = last;  // This keeps the compiler from making a loop.
  return last == 0 ? 0 : sum_recursively(last - 1) + kept;
}

__global__ void recurse(int* out, int depth) { *out = sum_recursively(depth); }

static void raised_limit_allows_deep_recursion(const Buffer& values) {
  constexpr int kDepth = 2500;
  cudaDeviceSetLimit(cudaLimitStackSize, 40 * kDepth);
  recurse<<<1, 1>>>(values, kDepth);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess && values[0] == kDepth * (kDepth + 1) / 2);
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

template <class Flag>
__global__ void number_and_signal(int* out, Flag* flag) {
  out[threadIdx.x] = threadIdx.x;
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) *flag = 1;
}

// The last block to finish sets the flag. In a large launch, that block need not be traced.
__global__ void signal_from_last_block(int* out, unsigned* finished, volatile int* flag) {
  out[blockIdx.x] = blockIdx.x;
  __threadfence_system();
  if (atomicInc(finished, gridDim.x - 1) != gridDim.x - 1) return;
  __threadfence_system();
  *flag = 1;
}

__global__ void signal_at_once(volatile int* flag) { *flag = 1; }

static void wait_and_clear(int* flag) {
  while (!*static_cast<volatile int*>(flag)) {
  }
  *flag = 0;
}

static void* wait_in_thread(void* flag) {
  while (!*static_cast<volatile int*>(flag)) {
  }
  return nullptr;
}

static void host_polls_a_flag() {
  int* out = nullptr;
  unsigned* finished = nullptr;
  cudaMalloc(&finished, sizeof *finished);
  cudaMemset(finished, 0, sizeof *finished);
  cudaMallocHost(&out, (kThreads + 1) * sizeof(int));
  int* const flag = out + kThreads;
  const auto has_numbers = [&](int count) {
    bool is_right = true;
    for (int i = 0; i < count; ++i) {
      is_right &= out[i] == i;
      out[i] = -1;
    }
    return is_right;
  };
  *flag = 0;
  number_and_signal<volatile int><<<1, kThreads>>>(out, flag);
  wait_and_clear(flag);
  EXPECT(has_numbers(kThreads));

  number_and_signal<int><<<1, kThreads>>>(out, flag);
  while (!__atomic_exchange_n(flag, 0, __ATOMIC_ACQUIRE)) {
  }
  EXPECT(has_numbers(kThreads));

  signal_from_last_block<<<kBlocks, 1>>>(out, finished, flag);
  wait_and_clear(flag);
  EXPECT(has_numbers(kBlocks));

  // The earlier work of the stream has finished, so that needs no fence.
  number<<<1, kThreads>>>(out);
  signal_at_once<<<1, 1>>>(flag);
  wait_and_clear(flag);
  EXPECT(has_numbers(kThreads));

  pthread_t waiter;
  pthread_create(&waiter, nullptr, wait_in_thread, flag);
  number_and_signal<volatile int><<<1, kThreads>>>(out, flag);
  pthread_join(waiter, nullptr);
  EXPECT(has_numbers(kThreads));
  cudaFreeHost(out);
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
  host_polls_a_flag();
  host_thread_works_beside_a_launch(values);
  rare_instructions_run(values);
  raised_limit_allows_deep_recursion(values);
  EXPECT(cudaGetLastError() == cudaSuccess);
  std::printf("%d failures\n", failures);
  return failures;
}
