// Planted bugs in what threads know and share, in the form of planted.cu.

// clang-format off
#include <cuda_fp16.h>

#include <cstdio>
#include <string>

constexpr int kThreads = 64;
#define T static_cast<int>(threadIdx.x)
#define KERNEL(name) __global__ void name(float* data, bool bug)

KERNEL(unset_scalar) {
  float sum;
  if (!bug) sum = 0;
  for (int i = 0; i < 3; ++i) sum += i;  // <- unset_scalar
  data[T] = sum;
}
KERNEL(never_set) {
  if (!bug) return;
  float total;
  total += data[T];  // <- never_set
  data[T] = total;
}
KERNEL(unset_branch) {
  int limit;
  if (!bug) limit = T;
  if (T < limit) data[T] = 1;  // <- unset_branch
}
KERNEL(unset_accumulator) {
  float sums[2];
  if (!bug) sums[0] = sums[1] = 0;
  for (int i = 0; i < 6; ++i) sums[i % 2] += i;  // <- unset_accumulator
  data[T] = sums[0];
}
KERNEL(unset_then_kept) {  // Reading it is harmless.
  __shared__ float row[kThreads];
  if (T < 40) row[T] = 1;
  const float value = 2 * row[T];  // <- unset_then_kept
  if (bug || T < 40) data[T] = value;
}
KERNEL(unset_on_one_path) {
  int place, unused;  // <- unset_on_one_path
  if (!bug || T < 40) place = T;
  data[T] = place;
}
__device__ float last_of(int count) {
  float values[2][2];
  for (int i = 0; i < count; ++i) values[i / 2][i % 2] = i;
  return values[1][1];  // <- unset_in_helper
}
KERNEL(unset_in_helper) { data[T] = last_of(bug ? 3 : 4); }
KERNEL(unset_member) {
  float2 pair;
  pair.x = 1;
  if (!bug) pair.y = 2;
  data[T] = pair.x + pair.y;  // <- unset_member
}
struct Gapped { char tag; double value; };
KERNEL(unset_struct) {
  __shared__ Gapped one;
  if (T > 0) return;
  if (!bug) one.tag = 1, one.value = 2;
  *reinterpret_cast<Gapped*>(data) = one;  // <- unset_struct
}

// In these, a value that is partly set is copied whole. Each twin uses only the part that is set.

KERNEL(vector_in_shared) {
  __shared__ float4 points[kThreads];
  float4 point;
  point.y = point.z = point.w = 1;
  points[T] = point;  // <- vector_in_shared
  __syncthreads();
  const float4 other = points[T ^ 1];
  data[T] = other.y * (bug ? other.x : other.w);  // <- vector_in_shared
}
KERNEL(half_of_pair) {
  __shared__ __half2 pairs[kThreads];
  __half2 pair;
  pair.x = 1.0F;
  pairs[T] = pair;
  __syncthreads();
  data[T] = bug ? __high2float(pairs[T ^ 1]) : __low2float(pairs[T ^ 1]);  // <- half_of_pair
}
struct Shorts { short first, second; };
__device__ float first_of(Shorts both) { return both.first; }
KERNEL(half_as_argument) {
  __shared__ __half row[kThreads];
  if (T < 40) row[T] = 1.0F;
  Shorts both;
  both.first = 1;
  const __half value = row[T];  // <- half_as_argument
  if (bug || T < 40) data[T] = __half2float(value) + first_of(both);
}
KERNEL(partly_set_number) {
  unsigned count;
  memset(&count, 0, 1);
  data[T] = bug ? count + 1 : count & 0xFF;  // <- partly_set_number
}
struct Link { int value; float* target; };
__device__ void store_through_link(float* data, bool sets_target) {
  Link link;
  link.value = 1;
  if (sets_target) link.target = data + T;
  *link.target = link.value;  // <- member_as_address
}
// The second call finds the pointer that the first has left on the stack, so it does not crash.
KERNEL(member_as_address) { store_through_link(data, true), store_through_link(data, !bug); }
KERNEL(member_in_atomic) {
  float2 pair;
  pair.x = 1;
  atomicAdd(data, bug ? pair.y : pair.x);  // <- member_in_atomic
}
__global__ void make_points(float4* points, bool sets_all) {
  float4 point;
  point.x = point.y = point.z = 1;
  if (sets_all) point.w = 1;
  points[T] = point;  // <- vector_in_global <- vector_in_variable <- vector_in_managed <- vector_to_host
}
__global__ void copy_words(const unsigned* from, unsigned* to) {
  for (int i = T; i < 4 * kThreads; i += kThreads) to[i] = from[i];  // <- vector_copied_on
}
__global__ void weigh(const float4* points, float* data, bool uses_all) {
  const float4 point = points[T];  // <- vector_in_global <- vector_in_variable <- vector_in_managed <- vector_copied_on
  data[T] = point.x * (uses_all ? point.w : point.z);
}
__global__ void make_gapped(Gapped* all) {
  Gapped one;
  one.tag = 1, one.value = 2;
  all[T] = one;
}
void use_points(const std::string& name, float* data, bool bug) {
  static float4 on_host[kThreads];
  float4 *points, *copies;
  for (float4** array : {&points, &copies}) cudaMalloc(array, sizeof on_host), cudaMemset(*array, 0, sizeof on_host);
  make_points<<<1, kThreads>>>(points, !bug && name == "vector_to_host");
  cudaDeviceSynchronize();
  if (name == "vector_to_host") {
    cudaMemcpy(on_host, points, sizeof on_host, cudaMemcpyDeviceToHost);  // <- vector_to_host
    make_gapped<<<1, kThreads>>>(reinterpret_cast<Gapped*>(copies));  // Gaps get no warning.
    cudaMemcpy(on_host, copies, sizeof on_host, cudaMemcpyDeviceToHost);
    return;
  }
  if (name == "vector_in_global") cudaMemcpy(copies, points, sizeof on_host, cudaMemcpyDeviceToDevice);
  if (name == "vector_copied_on") copy_words<<<1, kThreads>>>(reinterpret_cast<unsigned*>(points), reinterpret_cast<unsigned*>(copies));
  weigh<<<1, kThreads>>>(copies, data, bug);
  make_points<<<1, kThreads>>>(copies, true);  // This sets the rest after all.
  weigh<<<1, kThreads>>>(copies, data + kThreads, true);
}

__device__ float4 kept_points[kThreads];
void use_variable(float* data, bool bug) {
  static float4 on_host[kThreads];
  float4* points;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&points), kept_points);
  weigh<<<1, kThreads>>>(points, data, true);  // A variable starts out as zeros.
  make_points<<<1, kThreads>>>(points, false);
  weigh<<<1, kThreads>>>(points, data, bug);
  cudaMemcpyToSymbol(kept_points, on_host, sizeof on_host);  // This sets the rest after all.
  weigh<<<1, kThreads>>>(points, data + kThreads, true);
}
void set_weights(void* points) {
  for (int i = 0; i < kThreads; ++i) static_cast<float4*>(points)[i].w = 0;
}
void use_managed(float* data, bool bug) {
  float4* points;
  cudaMallocManaged(&points, kThreads * sizeof(float4));
  make_points<<<1, kThreads>>>(points, false);
  weigh<<<1, kThreads>>>(points, data, bug);
  cudaDeviceSynchronize();
  set_weights(points);  // The host sets the rest, first directly and then from the stream.
  weigh<<<1, kThreads>>>(points, data + kThreads, true);
  make_points<<<1, kThreads>>>(points, false);
  cudaLaunchHostFunc(nullptr, set_weights, points);
  weigh<<<1, kThreads>>>(points, data + 2 * kThreads, true);
}

KERNEL(overflowed_product) {
  const int side = bug ? 50000 : 5;
  if (T == 0) data[side * side] = 1;  // <- overflowed_product
}
KERNEL(tile_not_shared) {
  __shared__ float common[kThreads];
  float own[kThreads];
  float* tile = bug ? own : common;
  tile[T] = T;
  __syncthreads();
  data[T] = tile[T ^ 1];  // <- tile_not_shared
}
KERNEL(local_overrun) {
  float recent[4] = {};
  for (int i = 0; i < 4 + bug; ++i) recent[i] = i;  // <- local_overrun
  data[T] = recent[0];
}
KERNEL(row_overrun) {
  __shared__ float tile[9][8];
  for (int i = T; i < 72; i += kThreads) tile[i / 8][i % 8] = 0;
  __syncthreads();
  data[T] = tile[T / 8][T % 8 + bug];  // <- row_overrun
}
KERNEL(constant_row_overrun) {
  __shared__ float tile[kThreads + 1][8];
  for (int i = T; i < 8 * (kThreads + 1); i += kThreads) (&tile[0][0])[i] = 0;  // This is no bug.
  __syncthreads();
  const float* flat = &tile[0][0] + 3 * T;  // Nor is this.
  float pair[2][2] = {};
  data[T] = flat[T % 2] + pair[T % 2][1];
  if (bug) data[T] = tile[T][9];  // <- constant_row_overrun
}
__device__ void put(float (*rows)[8], int y, int x) {
  rows[y][x] = 1;  // <- row_overrun_in_helper
}
KERNEL(row_overrun_in_helper) {
  __shared__ float tile[9][8];
  put(tile, T / 8, T % 8 + bug);
}
KERNEL(local_row_overrun) {
  float large[16][8] = {};  // The compiler fills this in one loop, which is no bug.
  data[kThreads + T] = large[T % 16][T % 8];
  float square[3][2] = {};
  data[T] = square[0][1 + bug];  // <- local_row_overrun
}
KERNEL(shifts_in_place) {
  const float next = data[T + 1];  // <- shifts_in_place
  if (!bug) __syncthreads();
  data[T] = next;
}
KERNEL(reads_another_block) {
  const int mine = blockIdx.x * kThreads + T;
  data[mine] = T;
  __syncthreads();
  data[128 + mine] = data[bug ? mine ^ kThreads : mine ^ 1];  // <- reads_another_block
}
KERNEL(plain_total) {
  if (bug) data[0] += 1; else atomicAdd(data, 1);  // <- plain_total
}
__device__ int lock, arrivals;
KERNEL(lock_without_fence) {
  if (T > 0) return;
  while (atomicCAS(&lock, 0, 1) != 0) {}
  __threadfence();
  data[0] = blockIdx.x;  // <- lock_without_fence
  if (!bug) __threadfence();
  atomicExch(&lock, 0);
}
KERNEL(last_block_sums) {
  if (T > 0) return;
  data[blockIdx.x] = 1;
  __threadfence();
  if (bug ? blockIdx.x == 1 : atomicAdd(&arrivals, 1) == 1) data[2] = data[0] + data[1];  // <- last_block_sums
}
KERNEL(narrow_mask) {
  data[T] = __shfl_xor_sync(bug ? 0xFFFFU : ~0U, T, 1, 16);  // <- narrow_mask
}
KERNEL(absent_lane) {
  const unsigned mask = __ballot_sync(~0U, T < 24);
  if (T >= 24) return;
  const float other = __shfl_down_sync(mask, 1.0F, 16);  // <- absent_lane
  if (bug || T < 8) data[T] = other;
}
KERNEL(wrong_format) {
  if (T == 0 && bug) printf("%d\n", data[0]);  // <- wrong_format
  if (T == 0 && !bug) printf("%5.1f%% %s %lld\n", data[0], "of", 1LL);
}
__global__ void __launch_bounds__(32) bounded(float* data) { data[T] = 1; }
__global__ void far_row(char* bytes, int pitch, bool bug) {
  bytes[bug ? T * pitch : std::size_t{threadIdx.x} * pitch] = 1;  // <- overflowed_index
}

int main(int argc, char** argv) {
  const std::string name = argv[1];
  const bool bug = argc == 2;
  float* data = nullptr;
  cudaMalloc(&data, 256 * sizeof(float));
  cudaMemset(data, 0, 256 * sizeof(float));

#define RUN(kernel, blocks) \
  if (name == #kernel) kernel<<<blocks, kThreads>>>(data, bug)
  RUN(unset_scalar, 1);
  RUN(never_set, 1);
  RUN(unset_branch, 1);
  RUN(unset_accumulator, 1);
  RUN(unset_then_kept, 1);
  RUN(constant_row_overrun, 1);
  RUN(row_overrun_in_helper, 1);
  RUN(unset_on_one_path, 1);
  RUN(unset_in_helper, 1);
  RUN(unset_member, 1);
  RUN(unset_struct, 1);
  RUN(vector_in_shared, 1);
  RUN(half_of_pair, 1);
  RUN(half_as_argument, 1);
  RUN(partly_set_number, 1);
  RUN(member_as_address, 1);
  RUN(member_in_atomic, 1);
  if (name == "vector_in_global" || name == "vector_copied_on" || name == "vector_to_host") use_points(name, data, bug);
  if (name == "vector_in_variable") use_variable(data, bug);
  if (name == "vector_in_managed") use_managed(data, bug);
  RUN(overflowed_product, 1);
  RUN(tile_not_shared, 1);
  RUN(local_overrun, 1);
  RUN(row_overrun, 1);
  RUN(local_row_overrun, 1);
  RUN(shifts_in_place, 1);
  RUN(reads_another_block, 2);
  RUN(plain_total, 1);
  RUN(lock_without_fence, 2);
  RUN(last_block_sums, 2);
  RUN(narrow_mask, 1);
  RUN(absent_lane, 1);
  RUN(wrong_format, 1);
  if (name == "launch_bounds") bounded<<<1, bug ? 33 : 32>>>(data);  // <- launch_bounds
  if (name == "overflowed_index") {
    char* huge = nullptr;
    cudaMalloc(&huge, 0x90000001);
    far_row<<<1, 4>>>(huge, 0x30000000, bug);
  }
  cudaDeviceSynchronize();
}
