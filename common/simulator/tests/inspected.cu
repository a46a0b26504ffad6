// Kernels for the tests of --show and of the playback. The first argument chooses which are
// launched, and a test finds a line by the word after its arrow.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>
#include <cstring>

#include "inspected.cuh"

#define ROWS 4
constexpr int kTile = 8, kPadded = kTile + 1;
constexpr float kScale = 0.5f;
__device__ int g_counter = 11;

enum Mode : unsigned char { kOff, kOn = 200 };

struct View {
  float* data;
  int rows;
};

struct Flags {
  unsigned low : 4;
  int high : 12;
};

struct Total {
  __device__ void add(int amount) {
    sum += amount;  // <- member
  }
  int sum;
};

__device__ __forceinline__ int plus(int a, int b) {
  const int both = a + b;
  return both;  // <- plus
}

__device__ int factorial(int n) {
  const int rest = n > 1 ? factorial(n - 1) : 1;
  return n * rest;  // <- factorial
}

__device__ void bump(float& total, View view) {
  total += view.rows;  // <- bump
}

template <int kFactor>
__global__ void kinds(float* out, const float4* in, int n, View view, Mode mode) {
  __shared__ float tile[ROWS][kPadded];
  constexpr int kLocal = -5;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;  // <- declaration
  // <- comment
  bool is_odd = i % 2 == 1;
  const bool is_low = i<2, is_inside = i> 0 && i < n;
  const char letter = 'a' + i;
  const unsigned char byte = 254 + i;
  const __half half = __float2half(i + 0.5f);
  const __nv_bfloat16 brain = __float2bfloat16(i - 1.0f);
  const double quarter = i * 0.25;
  const long long big = -(static_cast<long long>(i) << 33);
  const unsigned wrapped = i - 1;
  float *mine = out + i, *before = out - 2, *cell = &tile[1][i], *nothing = nullptr;
  const float4 vector = in[i];
  const Flags flags{3, -i};
  int some[3];
  some[1] = i * kFactor;
  *cell = 10 * i;
  n -= 1;
  out[i] = is_odd + is_low + is_inside + letter + byte + __half2float(half) + n;  // <- kinds
  is_odd = i == 0;
  *mine += is_odd + __bfloat162float(brain) + quarter + big + wrapped + flags.high;  // <- later
  *mine +=
      (before == nothing) + vector.x + some[1] + kLocal * kScale + mode + view.rows + g_counter;
}

__global__ void flow(float* out, int n) {
  const int t = threadIdx.x;
  int x = 100;
  float chosen;
  for (int round = 0; round < t; ++round) {  // <- loop
    const int x = 10 * round + t;            // <- inner_declaration
    out[t] += x;                             // <- inner
  }
  if (t % 2 == 1) {
    chosen = 1.5f;
    x = twice(x);  // <- odd
  } else if (t == 2) {
    chosen = 2.5f;
  }
  if (t > n) {
    out[t] = 0;  // <- never
  }
  int sum = 0;                            // <- joined
  for (int k = 0; k < 12; ++k) sum += k;  // <- one_line
  Total total{t};
  total.add(plus(t, 7));
  float value = twice(0.25f);
  bump(value, View{out, t});
  out[t] += x + sum + total.sum + value + factorial(3) + (t == 1 ? chosen : 0);
}

__global__ void places(int* out) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y,
            col = blockIdx.x * blockDim.x + threadIdx.x;
  const int at = (blockIdx.z * gridDim.y * blockDim.y + row) * gridDim.x * blockDim.x + col;
  const int mixed = at * at % 97;
  out[at] += mixed;  // <- places
}

// The last block that arrives lets them all go on.
__global__ void waits_for_others(int* arrived) {
  const int ticket = atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) {
  }
  arrived[1 + blockIdx.x] = ticket >= 0;  // <- waited
}

// Only block 2 lacks a barrier, and only in the last round.
// </div></script><img src=x onerror="document.title = 'ran'"> &amp; "quotes" \ and é
__global__ void mirror(int* data, int rounds, int racing_block) {
  __shared__ int copy[2][32];
  const int t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    copy[t / 32][t % 32] = t + round;  // <- race_store
    if (blockIdx.x != racing_block || round + 1 < rounds) __syncthreads();
    data[blockIdx.x * 64 + t] = copy[1 - t / 32][t % 32];  // <- race_load
    __syncthreads();
  }
}

__global__ void column(float* out, int n) {
  __shared__ float tile[32][32];
  tile[threadIdx.x][3] = threadIdx.x;                                            // <- conflict
  for (int i = 0; i < n; ++i) out[i * 32 + threadIdx.x] = tile[threadIdx.x][3];  // <- overrun
}

template <class T>
T* zeros(int count) {
  T* array;
  cudaMallocManaged(&array, count * sizeof(T));
  std::memset(array, 0, count * sizeof(T));
  return array;
}

int main(int, char** argv) {
  const auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
  float* floats = zeros<float>(100);
  int* ints = zeros<int>(1 << 20);
  if (is("kinds")) {
    float4* in = zeros<float4>(4);
    for (int i = 0; i < 4; ++i) in[i] = {0.1f * i, 2, 3, 4};
    kinds<3><<<1, 3>>>(floats, in, 2, {floats + 8, 6}, kOn);
  }
  if (is("flow")) flow<<<1, 4>>>(floats, 9);
  if (is("places")) places<<<dim3(3, 2, 2), dim3(32, 32)>>>(ints);
  if (is("large")) places<<<dim3(64, 64), dim3(16, 16)>>>(ints);
  for (int blocks = 1; is("launches") && blocks <= 6; ++blocks) {
    places<<<blocks, 2>>>(ints);
    flow<<<1, 1>>>(floats, 9);
  }
  if (is("waits")) waits_for_others<<<3, 1>>>(ints);
  if (is("late_race")) mirror<<<4, 64>>>(ints, 500, 2);
  if (is("long")) mirror<<<1, 64>>>(ints, 500, 2);
  if (is("two_kernels")) {
    mirror<<<1, 64>>>(ints, 1, 2);
    column<<<1, 32>>>(floats, 5);
  }
  cudaDeviceSynchronize();
  std::printf("results: %d %d\n", ints[0], ints[5]);
}
