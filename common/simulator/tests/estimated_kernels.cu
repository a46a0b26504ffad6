// Kernels whose estimates the tests know. Most are slow for one reason, and have a twin that
// follows the advice. A comment that is only a name and a colon marks a line that a test looks for.

#include <cstring>

#include "common/simulator/tests/hopper.cuh"

constexpr int kCount = 1 << 24;  // Each of the arrays `a` and `b` has so many zeros.

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define ACROSS (INDEX % 4096 * 4096 + INDEX / 4096)

// ---- Global memory ----

__global__ void copy(const float* a, float* b, int n) {
  if (INDEX < n) b[INDEX] = a[INDEX] + 1;
}

__global__ void look(const float4* a, float* b) {
  if (a[INDEX].x + a[INDEX].w > 1e9F) *b = 1;
}

__global__ void scattered(const float* a, float* b) { b[ACROSS] = a[INDEX]; }  // scattered:

__global__ void lonely(const float* a, float* b) {
  for (int i = INDEX; i < 1 << 20; i += 64) b[i] = a[i];
}

__global__ void sum(const float* a, float* b) { atomicAdd(b, a[INDEX]); }  // sum:

// ---- Shared and constant memory ----

template <int kPitch>
__global__ void turn(const float* a, float* b) {
  __shared__ float tile[32][kPitch];
  const int x = threadIdx.x % 32, first = blockIdx.x * 1024 + x;
  for (int y = threadIdx.x / 32; y < 32; y += 8) tile[y][x] = a[first + y * 32];
  __syncthreads();  // Below, each thread reads values that other threads stored.
  for (int y = threadIdx.x / 32; y < 32; y += 8) b[first + y * 32] = tile[x][y];  // turn:
}

__constant__ float table[256];

__global__ void from_constants(float* b) {
  float total = 0;
  for (int k = 0; k < 64; ++k) total += table[(INDEX + 37 * k) % 256];  // constants:
  b[INDEX] = total;
}

__global__ void from_shared(const float* a, float* b) {
  __shared__ float copied[256];
  copied[threadIdx.x] = a[threadIdx.x];
  __syncthreads();  // The table is whole.
  float total = 0;
  for (int k = 0; k < 64; ++k) total += copied[(INDEX + 37 * k) % 256];
  b[INDEX] = total;
}

// A warp adds up 2048 squares, kEach of them in each lane before the lanes join their sums.
template <int kEach>
__global__ void shuffled(float* b) {
  float total = 0;
#pragma unroll 4
  for (int first = 0; first < 64; first += kEach) {
    float part = 0;
    for (int i = 0; i < kEach; ++i) part = part * total + INDEX;
    for (int distance = 16; distance > 0; distance /= 2)
      part += __shfl_xor_sync(~0U, part, distance);  // shuffled:
    total += part;
  }
  b[INDEX] = total;
}

// ---- Instructions ----

template <class Literal>
__global__ void blend(float* b) {
  float x = b[INDEX];
  for (int k = 0; k < 64; ++k) x = Literal(0.3) * x + Literal(0.4);  // blend:
  b[INDEX] = x;
}

__global__ void divide(char* b, size_t width, size_t height) {
  const size_t i = INDEX;
  b[i] = i % width + i / width % height + i / (width * height) % height;  // divide:
}

__global__ void by_grid(char* b, int width, int height) {
  b[(blockIdx.z * height + blockIdx.y) * width + INDEX] = INDEX + blockIdx.y + blockIdx.z;
}

__global__ void rare(float* b) {
  float x = INDEX;
  if (INDEX % 32 == 0)
    for (int i = 0; i < 999; ++i) x = x * x + i;  // rare:
  b[INDEX] = x;
}

__global__ void halved(float* b) {
  if (INDEX % 2)
    for (int i = 0; i < 99; ++i) b[INDEX] = b[INDEX] * b[INDEX] + i;  // halved:
}

template <bool kIsExact>
__global__ void exponentials(float* b) {
  float x = INDEX;
  for (int i = 0; i < 99; ++i) x = kIsExact ? expf(x) : __expf(x);
  b[INDEX] = x;
}

__global__ void in_halves(unsigned* b) {
  unsigned x = INDEX;
#pragma unroll 64
  for (int i = 0; i < 1024; ++i) asm volatile("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(x));
  b[INDEX] = x;
}

// ---- The grid ----

__global__ void strided(float* b, int n) {
  for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) {
    float x = i;
    for (int k = 0; k < 256; ++k) x = x * x + 1;
    b[i] = x;
  }
}

// The blocks follow chains of loads. Either one chain is 8 times as long as the rest, or none is.
__global__ void chains(const int* a, float* b, bool is_even) {
  int at = INDEX;
  const int steps = is_even ? 101 : blockIdx.x == 7 ? 800 : 96;
  for (int i = 0; i < steps; ++i) at += a[at] + 32 * 132;
  b[INDEX] = at;
}

__global__ void crowded(const float* a, float* b) {
  float x[144];
#pragma unroll
  for (int i = 0; i < 144; ++i) x[i] = INDEX + i;
#pragma unroll 1
  for (int k = 0; k < 16; ++k) {
    const float y = a[INDEX + (k << 16)];
#pragma unroll
    for (float& value : x) value = value * value + y;
  }
  float total = 0;
#pragma unroll
  for (const float value : x) total += value;
  b[INDEX] = total;
}

// ---- Blocks that depend on one another ----

__device__ unsigned tickets, is_done[4096];

__device__ void copy_tile(const float4* __restrict__ a, float4* b, unsigned tile) {
  for (int k = 0; k < 4; ++k)
    b[tile * 1024 + 256 * k + threadIdx.x] = a[tile * 1024 + 256 * k + threadIdx.x];
}

__device__ unsigned take_ticket() {
  __shared__ unsigned ticket;
  __syncthreads();  // Everyone has read the last one.
  if (threadIdx.x == 0) ticket = atomicAdd(&tickets, 1);
  __syncthreads();  // The new one is there.
  return ticket;
}

__global__ void by_block(const float4* a, float4* b) { copy_tile(a, b, blockIdx.x); }

__global__ void by_ticket(const float4* a, float4* b) { copy_tile(a, b, take_ticket()); }

__global__ void from_queue(const float4* a, float4* b) {
  for (unsigned tile = take_ticket(); tile < 4096; tile = take_ticket()) copy_tile(a, b, tile);
}

__global__ void in_turn(const float4* a, float4* b) {
  copy_tile(a, b, blockIdx.x);
  if (threadIdx.x > 0) return;
  while (blockIdx.x > 0 && !static_cast<volatile unsigned*>(is_done)[blockIdx.x - 1]) continue;
  atomicExch(&is_done[blockIdx.x], 1);
}

// ---- Hopper ----

__global__ void by_mma(float* b) {
  float c[4] = {};
  for (int i = 0; i < 999; ++i) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
        "{%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(INDEX));
  }
  b[INDEX] = c[0];
}

__global__ void stuck() {
  __shared__ uint64_t full;
  set_up(full, 2);
  arrive(full);
  wait(full, 0);
}

// TMA alone moves 1024 bytes for each block, in and out.
__global__ void by_tma(const float* a, float* b) {
  __shared__ __align__(16) float tile[256];
  __shared__ uint64_t full;
  set_up(full, 1);
  expect(full, sizeof tile);
  load(tile, a + 256 * blockIdx.x, sizeof tile, full);
  wait(full, 0);
  store(b + 256 * blockIdx.x, tile, sizeof tile);
  commit_stores();
  wait_for_stores();
}

// ---- Data that decides ----

template <bool kIsFromData>
__global__ void via_shared(const int* b, float* a) {
  __shared__ int at[256];
  at[threadIdx.x] = kIsFromData ? INDEX + (b[INDEX] & 1) : INDEX;
  __syncthreads();               // The indices are there.
  a[at[255 - threadIdx.x]] = 1;  // via_shared:
}

// One wide load takes the struct's padding too, which nobody has stored.
__global__ void via_padded(float* a) {
  struct __align__(16) Three {
    int x, y, z;
  };
  __shared__ Three at[256];
  at[threadIdx.x].x = INDEX;
  __syncthreads();  // This keeps the stores apart.
  at[threadIdx.x].y = at[threadIdx.x].z = 1;
  __syncthreads();  // The indices are there.
  const Three three = at[255 - threadIdx.x];
  a[three.x * three.y] = three.z;
}

__global__ void make_indices(int* at) { at[INDEX] = INDEX * 2654435761U >> 8; }

__global__ void gather(const int* at, float* a) { a[INDEX] = a[at[INDEX] | 1 << 23]; }  // gather:

// ---- Calls ----

__global__ void allocating(float* b) {
  void* own = malloc(4);
  b[INDEX] = own != nullptr;
  free(own);
}

__device__ void put(float* b, int i) { b[i] = 1; }  // put:

__device__ void put_across(float* b) { put(b, ACROSS); }  // put_across:

__global__ void inlined(float* a, float* b) {
  put(a, INDEX);  // first_call:
  put_across(b);  // second_call:
}

__device__ __noinline__ void add(float* b) { atomicAdd(b, INDEX); }  // add:

__global__ void called(float* b) { add(b); }  // called:

void launch_estimated_kernels(const char* name, float* a, float* b) {
  const auto is = [&](const char* other) { return std::strcmp(name, other) == 0; };
  const int blocks = kCount / 256;
  auto *a4 = reinterpret_cast<float4*>(a), *b4 = reinterpret_cast<float4*>(b);
  auto* indices = reinterpret_cast<int*>(b);
  auto* bytes = reinterpret_cast<char*>(b);

  // Each of these is a slow kernel, and then its twin.
  if (is("doubles")) blend<double><<<blocks, 256>>>(b), blend<float><<<blocks, 256>>>(b);
  if (is("conflict")) turn<32><<<blocks / 4, 256>>>(a, b), turn<33><<<blocks / 4, 256>>>(a, b);
  if (is("sectors")) scattered<<<blocks, 256>>>(a, b), copy<<<blocks, 256>>>(a, b, kCount);
  if (is("wave")) strided<<<133, 1024>>>(b, kCount / 4), strided<<<264, 1024>>>(b, kCount / 4);
  if (is("constants")) from_constants<<<9999, 256>>>(b), from_shared<<<9999, 256>>>(a, b);
  if (is("shuffles")) shuffled<4><<<9999, 256>>>(b), shuffled<16><<<9999, 256>>>(b);
  if (is("uneven")) chains<<<132, 32>>>(indices, a, false), chains<<<132, 32>>>(indices, a, true);
  if (is("division")) {
    divide<<<blocks, 256>>>(bytes, 1024, 128);
    by_grid<<<dim3(4, 128, 128), 256>>>(bytes, 1024, 128);
  }

  if (is("limiters")) {
    copy<<<blocks, 256>>>(a, b, kCount);
    copy<<<kCount / 32, 32>>>(a, b, kCount);
    copy<<<1, 32>>>(a, b, kCount);
    scattered<<<blocks, 256>>>(a, b);
    turn<32><<<blocks / 4, 256>>>(a, b);
    sum<<<blocks, 256>>>(a, b);
    lonely<<<1, 64>>>(a, b);
    rare<<<9999, 256>>>(b);
    exponentials<false><<<9999, 256>>>(b);
  }
  if (is("exact")) exponentials<true><<<9999, 256>>>(b);
  if (is("halves")) in_halves<<<9999, 256>>>(reinterpret_cast<unsigned*>(b));
  if (is("registers")) crowded<<<2112, 256>>>(a, b);
  if (is("mma")) by_mma<<<264, 1024>>>(b);
  if (is("stuck")) stuck<<<1, 1>>>();
  if (is("tma")) by_tma<<<8, 1>>>(a, b);
  if (is("cache")) {
    for (int i = 0; i < 3; ++i) look<<<3072, 512>>>(a4 + i / 2 * kCount / 8, b);
    for (int i = 0; i < 4; ++i)
      copy<<<blocks / 16, 1024>>>(a + i * kCount / 4, b + i * kCount / 4, kCount / 4);
  }
  if (is("tickets")) {
    by_block<<<4096, 256>>>(a4, b4);
    by_ticket<<<4096, 256>>>(a4, b4);
    in_turn<<<4096, 256>>>(a4, b4);
    from_queue<<<1056, 256>>>(a4, b4);
  }
  if (is("indices")) {
    via_shared<false><<<8192, 256>>>(indices, a);
    via_shared<true><<<8192, 256>>>(indices, a);
    via_padded<<<8192, 256>>>(a);
  }
  if (is("gather")) {
    gather<<<8192, 256>>>(indices, a);
    make_indices<<<8192, 256>>>(indices);
    gather<<<8191, 256>>>(indices, a);
  }
  if (is("counted")) sum<<<1, 256>>>(a, b), halved<<<1, 256>>>(b);
  if (is("malloc")) allocating<<<2, 64>>>(b), copy<<<2, 64>>>(a, b, kCount);
  if (is("helpers")) inlined<<<blocks, 256>>>(a, b), called<<<blocks, 256>>>(b);
}
