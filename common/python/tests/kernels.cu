// The tests load this file once, because each load costs seconds. Its mistakes are on purpose.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void scale(const float* in, float* out, float factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = factor * in[i];
}

__global__ void shape(unsigned* out) {
  if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z > 0) return;
  const unsigned lengths[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  for (int i = 0; i < 6; ++i) out[i] = lengths[i];
}

// The values pass through the far end of the dynamic shared memory.
__global__ void reverse(int* x, int first) {
  extern __shared__ int copy[];
  copy[first + threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = copy[first + blockDim.x - 1 - threadIdx.x];
}

static __global__ void is_static(int* out) { *out = 1; }
extern "C" __global__ void is_c(int* out) { *out = 2; }

namespace {
__global__ void is_unnamed(int* out) { *out = 3; }
}  // namespace

namespace outer::inner {
__global__ void __launch_bounds__(32) twin(int* out) { *out = 4; }
__global__ void only_child(int* out) { *out = 5; }
}  // namespace outer::inner

namespace other {
__global__ void twin(int* out) { *out = 6; }
}  // namespace other

// One overload stores one value of each type.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define STORE(Type) \
  __global__ void store(Type* out, Type value) { *out = value; }
// NOLINTEND(bugprone-macro-parentheses)
STORE(bool)
STORE(std::int8_t)
STORE(std::uint8_t)
STORE(short)
STORE(unsigned short)
STORE(int)
STORE(unsigned)
STORE(long long)
STORE(std::size_t)
STORE(__half)
STORE(float)
STORE(double)
STORE(float2)
STORE(double2)

__global__ void which(int* out, int /*unused*/) { *out = 1; }
__global__ void which(int* out, float /*unused*/) { *out = 2; }
__global__ void which(int* out, unsigned char /*unused*/) { *out = 3; }

__global__ void widen(const __nv_bfloat16* in, __nv_bfloat16 extra, float* out) {
  out[0] = __bfloat162float(*in);
  out[1] = __bfloat162float(extra);
}

__global__ void sum_fours(const float4* in, float* out) {
  const float4 four = in[threadIdx.x];
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}

struct Matrix {
  int width;
  float* elements;
};
struct Particle {
  char kind;
  double mass;
};
__global__ void weigh(Matrix into, const Particle* particles) {
  into.elements[into.width] = static_cast<float>(particles[1].kind * particles[1].mass);
}

__global__ void distance(const void* a, const void* b, long long* out) {
  *out = static_cast<const char*>(b) - static_cast<const char*>(a);
}

__global__ void poke(float* x, int index) { x[index] = 1; }
__global__ void peek(const float* x, int index, float* out) { *out = x[index]; }
__global__ void greet(int number) { printf("<b>thread %d has %d</b>\n", threadIdx.x, number); }
__global__ void stop() { __trap(); }

__global__ void racy(int* x) {
  __shared__ int copy[64];
  copy[threadIdx.x] = x[threadIdx.x];
  x[threadIdx.x] = copy[63 - threadIdx.x];  // <script>alert(1)</script>
}

__global__ void spin(const volatile int* flag) {
  while (*flag == 0) {
  }
}

__constant__ float weights[4];
__device__ int total;
__device__ float weight_at(int i) { return weights[i]; }
__global__ void count() { atomicAdd(&total, static_cast<int>(weight_at(threadIdx.x))); }

extern "C" void solve(const float* in, float* out, int n) {
  scale<<<(n + 63) / 64, 64>>>(in, out, 2, n);
  scale<<<(n + 63) / 64, 64>>>(out, out, 3, n);
}

extern "C" float solve_from_host(const float* in, float* out, int n) {
  float* on_device = nullptr;
  cudaMalloc(&on_device, n * sizeof(float));
  cudaMemcpy(on_device, in, n * sizeof(float), cudaMemcpyHostToDevice);
  scale<<<(n + 63) / 64, 64>>>(on_device, on_device, 2, n);
  cudaMemcpy(out, on_device, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  return in[0] + out[0];
}

static double mix(signed char a, float b, long long c, double d) { return a * b + d * c; }
Particle heavier(Particle particle, const double& factor) {
  return {particle.kind, particle.mass * factor};
}
void measure(const char* text, int& length) { length = static_cast<int>(std::strlen(text)); }

void clear(float* x, int n) {
  for (int i = 0; i < n; ++i) x[i] = 0;
}

void crash(float* null) { *null = 1; }
void fail_assertion(int value) { assert(value == 0); }

void hang(const volatile int* flag) {
  std::puts("hanging");
  while (*flag == 0) {
  }
}

void exit_after_fault(float* x) {
  poke<<<1, 1>>>(x, 1 << 28);
  if (cudaDeviceSynchronize() != cudaSuccess) std::exit(3);
}

void leave(int status) { std::exit(status); }

int main() { return static_cast<int>(mix(1, 2, 3, 4)); }
