// Planted infinities, NaNs and aliases, in the form of planted.cu.

// clang-format off
#include <cuda_fp16.h>
#include <mma.h>

#include <cfloat>
#include <string>

constexpr int kThreads = 64;
#define T static_cast<int>(threadIdx.x)
#define KERNEL(name) __global__ void name(float* data, bool bug)

KERNEL(softmax_overflows) {
  __shared__ float terms[kThreads];
  terms[T] = expf(2.0f * T - (bug ? 0 : 2 * kThreads));  // <- softmax_overflows
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < kThreads; ++i) sum += terms[i];
  if (T == 0) data[0] = terms[kThreads - 1] / sum;
}
KERNEL(half_sum_overflows) {
  __half squares = 0;
  const __half x = bug ? 40 : 4;
  for (int i = 0; i < 64; ++i) squares += x * x;  // <- half_sum_overflows
  data[T] = __half2float(x) * rsqrtf(__half2float(squares));
}
KERNEL(pair_overflows) {
  const __half2 x = __floats2half2_rn(1, bug ? 300 : 3);
  const __half2 squares = __hmul2(x, x);  // <- pair_overflows
  data[T] = __low2float(squares) + __shfl_xor_sync(~0u, __high2float(squares), 1);
}
KERNEL(atomic_overflows) {
  atomicAdd(reinterpret_cast<__half*>(data), __float2half(bug ? 2000 : 2));  // <- atomic_overflows
}
KERNEL(tensor_sum_overflows) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, __half, row_major> a;
  fragment<matrix_b, 16, 16, 16, __half, row_major> b;
  fragment<accumulator, 16, 16, 16, __half> c;
  fill_fragment(a, bug ? 100 : 1);
  fill_fragment(b, 100);
  fill_fragment(c, 0);
  mma_sync(c, a, b, c);  // <- tensor_sum_overflows
  if (T < 32) store_matrix_sync(reinterpret_cast<__half*>(data), c, 16, mem_row_major);
}
KERNEL(log_of_zero) { data[T] = -logf(data[T] + (bug ? 0 : 1e-6f)); }  // <- log_of_zero
KERNEL(empty_mean) {
  const double mean = double{data[T]} / (T % 2);  // <- empty_mean
  if (bug || T % 2) data[T] = mean;
}

// None of these infinities is a mistake.
KERNEL(meant_infinities) {
  const float x = 10.0f * T - 300;
  const float sigmoid = 1 / (1 + expf(-x)), softplus = x > 20 ? x : log1pf(expf(x));
  const float half_sigmoid = __half(1) / (__half(1) + hexp(__half(-x)));
  const float rescale = exp2f((-FLT_MAX - x) * 1.44f), clamped = fminf(expf(x), 1);
  const float nearest = fminf(1 / data[T], 5);
  data[T] = sigmoid + softplus + half_sigmoid + rescale + clamped + nearest;
  data[kThreads + T] = T % 2 ? x - INFINITY : x;
  data[2 * kThreads + T] = __half2float(__float2half(x - 1e9f));
  if (bug) data[T] = sqrtf(x);  // <- meant_infinities
}

__device__ __forceinline__ float neighbours(const float* values, int i) { return values[i - 1] + values[i]; }
__global__ void running_sum(const float* __restrict__ in, float* __restrict__ out) {
  for (int i = 1; i < 4; ++i) out[i] += neighbours(in, i);  // <- same_restrict <- shifted_restrict
}
__global__ void odd_from_even(const float* __restrict__ in, float* out, bool bug) {
  out[2 * T + 1] += in[2 * T + bug];  // <- one_restrict
}

typedef const float* __restrict__ Input;
#define OUTPUT float* __restrict
template <class Element> using Unique = Element* __restrict__;
extern "C" __global__ void by_typedef(Input in, float* out) { out[T] = in[T] + 1; }  // <- restrict_in_typedef
namespace { __global__ void by_macro(int, const float* in, OUTPUT out) { out[T] = in[T] + 1; } }  // <- restrict_in_macro
template <class In, class Out> __global__ void by_template(In in, Out out) { out[T] = in[T] + 1; }  // <- restrict_in_template

KERNEL(overrun_in_inlined_helper) {
  data[kThreads + T] = neighbours(data, T == 0 && !bug ? 1 : T);  // <- overrun_in_inlined_helper
}

KERNEL(extern_twice) {
  extern __shared__ int keys[];
  extern __shared__ float values[];  // <- extern_twice
  const int place = bug ? T : kThreads + T;
  keys[T] = T;
  values[place] = 1;
  data[T] = keys[T] + values[place];

  values[T] = 2;  // One after the other, and then as two views of the same data.
  keys[T] ^= 1;
  data[T] += values[T];
}

__global__ void fill(float* rows, int pitch, int width) {
  for (int y = 0; y < 8; ++y) {
    for (int x = T; x < width; x += kThreads) rows[y * pitch + x] = 1;  // <- pitch_ignored
  }
}

KERNEL(unset_in_next_round) {
  for (int round = 0; round < 2; ++round) {
    float sums[2];
    if (round == 0 || !bug) sums[T % 2] = 0;
    for (int i = 0; i < 3; ++i) sums[T % 2] += 1;  // <- unset_in_next_round
    data[T] = sums[T % 2];
  }
}

int main(int argc, char** argv) {
  const std::string name = argv[1];
  const bool bug = argc == 2;
  float* data = nullptr;
  cudaMalloc(&data, 256 * sizeof(float));
  cudaMemset(data, 0, 256 * sizeof(float));

#define RUN(kernel) \
  if (name == #kernel) kernel<<<1, kThreads, 1024>>>(data, bug)
  RUN(softmax_overflows);
  RUN(half_sum_overflows);
  RUN(pair_overflows);
  RUN(atomic_overflows);
  RUN(tensor_sum_overflows);
  RUN(log_of_zero);
  RUN(empty_mean);
  RUN(meant_infinities);
  RUN(overrun_in_inlined_helper);
  RUN(extern_twice);
  RUN(unset_in_next_round);
  if (name == "same_restrict") running_sum<<<1, 1>>>(data, bug ? data : data + 4);
  if (name == "shifted_restrict") running_sum<<<1, 1>>>(data + (bug ? 2 : 4), data);
  if (name == "one_restrict") odd_from_even<<<1, kThreads>>>(data, data, bug);
  if (name == "restrict_in_typedef") by_typedef<<<1, 4>>>(data, bug ? data : data + 4);
  if (name == "restrict_in_macro") by_macro<<<1, 4>>>(0, data, bug ? data : data + 4);
  if (name == "restrict_in_template") (bug ? by_template<float*, Unique<float>> : by_template<float*, float*>)<<<1, 4>>>(data, data);
  if (name == "pitch_ignored") {
    constexpr int kWidth = 100;
    float* rows = nullptr;
    std::size_t pitch = 0;
    cudaMallocPitch(&rows, &pitch, kWidth * sizeof(float), 8);
    const int floats = static_cast<int>(pitch / sizeof(float));
    fill<<<1, kThreads>>>(rows, floats, floats);  // The padding too, on purpose.
    fill<<<1, kThreads>>>(rows, bug ? kWidth : floats, kWidth);
  }
  cudaDeviceSynchronize();
}
