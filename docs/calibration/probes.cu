// Kernels that each strain one part of the GPU. The estimate's rates are fitted to these and to
// ladders.cu. Their results mean nothing, but are stored so that the compiler keeps the work.

#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>
#include <vector>

__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__host__ __device__ unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x45D9F3BU;
  x = (x ^ x >> 16) * 0x45D9F3BU;
  return x ^ x >> 16;
}

// Arithmetic

template <class T, int kChains>
__global__ void multiply_add(T* out, T factor, int trips) {
  T x[kChains];
  for (int c = 0; c < kChains; ++c) x[c] = threadIdx.x + c;
  for (int i = 0; i < trips; ++i) {
    for (int c = 0; c < kChains; ++c) x[c] = x[c] * factor + x[c];
  }
  for (int c = 1; c < kChains; ++c) x[0] += x[c];
  out[thread_number()] = x[0];
}

__global__ void shift_bits(unsigned* out, int trips) {
  unsigned x = thread_number();
  for (int i = 0; i < trips; ++i) x = (x ^ x >> 7) ^ (x >> 3 & i);
  out[thread_number()] = x;
}

__global__ void divide_integers(unsigned* out, int trips) {
  unsigned x = 0;
  for (int i = 1; i <= trips; ++i) x += scramble(thread_number()) / (i + threadIdx.x);
  out[thread_number()] = x;
}

__global__ void fast_exponentials(float* out, int trips) {
  float x = threadIdx.x * 1e-3F;
  for (int i = 0; i < trips; ++i) x = __sinf(__expf(x));
  out[thread_number()] = x;
}

__global__ void roots_and_quotients(float* out, int trips) {
  float x = threadIdx.x + 1.0F;
  for (int i = 0; i < trips; ++i) x = sqrtf(x + 3) / (x + 0.5F);
  out[thread_number()] = x;
}

__global__ void double_logarithms(double* out, int trips) {
  double x = threadIdx.x + 1.0;
  for (int i = 0; i < trips; ++i) x = log(x + 2) / (x + 0.5);
  out[thread_number()] = x;
}

__global__ void multiply_fragments(const __half* in, float* out, int trips) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, __half, row_major> a;
  fragment<matrix_b, 16, 16, 16, __half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  load_matrix_sync(a, in, 16);
  load_matrix_sync(b, in + 256, 16);
  fill_fragment(c, 0);
  for (int i = 0; i < trips; ++i) mma_sync(c, a, b, c);
  store_matrix_sync(out + thread_number() / 32 * 256, c, 16, mem_row_major);
}

// Threads that meet

__global__ void pass_by_shuffles(float* out, int trips) {
  float x = threadIdx.x;
  for (int i = 0; i < trips; ++i) x += __shfl_xor_sync(~0U, x, i & 31);
  out[thread_number()] = x;
}

__global__ void pass_by_barriers(float* out, int trips) {
  __shared__ float passed[1024];
  float x = threadIdx.x;
  for (int i = 0; i < trips; ++i) {
    passed[threadIdx.x] = x;
    __syncthreads();
    x += passed[threadIdx.x ^ 32];
    __syncthreads();
  }
  out[thread_number()] = x;
}

// Global memory

template <class T>
__global__ void copy(const T* in, T* out, int read_stride, int write_stride) {
  out[thread_number() * write_stride] = in[thread_number() * read_stride];
}

__global__ void fill(float* out) { out[thread_number()] = 1; }

template <int kAtOnce>
__global__ void read_all(const float* in, float* out, int n, int passes) {
  const int threads = gridDim.x * blockDim.x;
  float sum = 0;
  for (int pass = 0; pass < passes; ++pass) {
#pragma unroll 1
    for (int i = (thread_number() + pass * 4096) % threads; i < n; i += kAtOnce * threads) {
      for (int j = 0; j < kAtOnce; ++j) sum += in[i + j * threads];
    }
  }
  out[thread_number()] = sum;
}

__global__ void read_again(const float* in, float* out, int stride, int trips) {
  float sum = 0;
  for (int i = 0; i < trips; ++i) sum += in[threadIdx.x % 32 * stride + i % 8 * 32 * stride];
  out[thread_number()] = sum;
}

__global__ void read_at_random(const float* in, float* out, unsigned n) {
  out[thread_number()] = in[scramble(thread_number()) & (n - 1)];
}

__global__ void write_at_random(float* out, unsigned n) {
  const unsigned odd = 2654435761U;  // So that no two threads choose one place.
  out[thread_number() * odd & (n - 1)] = 1;
}

__global__ void follow_links(const unsigned* next, unsigned* out, unsigned n, int trips) {
  unsigned at = scramble(thread_number() / 32);
  for (int i = 0; i < trips; ++i) at = next[scramble(at + i) & (n - 1)] + blockIdx.x;
  out[thread_number()] = at;
}

__global__ void index_own_array(const unsigned* in, unsigned* out, int trips) {
  unsigned own[32] = {};
  const unsigned start = in[blockIdx.x];
  for (int i = 0; i < trips; ++i) own[(start + 7 * i) % 32] += threadIdx.x;
  out[thread_number()] = own[start % 32];
}

__constant__ float kTable[256];

__global__ void read_constants(float* out, int distinct, int trips) {
  float sum = 0;
  for (int i = 0; i < trips; ++i) sum += kTable[(threadIdx.x % distinct + i) % 256];
  out[thread_number()] = sum;
}

// Atomics

template <class T>
__global__ void count(T* counts, unsigned places, unsigned apart, bool at_random) {
  const unsigned place = at_random ? scramble(thread_number()) : thread_number();
  atomicAdd(&counts[(place & (places - 1)) * apart], 1);
}

template <class T>
__global__ void count_once_a_warp(T* total) {
  if (threadIdx.x % 32 == 0) atomicAdd(total, 1);
}

template <class T>
__global__ void count_in_shared(T* out, unsigned places, int trips) {
  __shared__ T counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < trips; ++i) atomicAdd(&counts[(threadIdx.x + i) & (places - 1)], i);
  __syncthreads();
  out[thread_number()] = counts[threadIdx.x];
}

int main() {
  constexpr int kWords = 1 << 26, kMany = 1 << 22;
  std::vector<unsigned> links(kMany);
  for (int i = 0; i < kMany; ++i) links[i] = scramble(i) >> 9;
  float *a, *b;
  cudaMalloc(&a, kWords * sizeof(float));
  cudaMalloc(&b, kWords * sizeof(float));
  for (int i = 0; i < kWords; i += kMany)
    cudaMemcpy(a + i, links.data(), kMany * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemset(b, 0, kWords * sizeof(float));
  auto* const words_in = reinterpret_cast<unsigned*>(a);
  auto* const words = reinterpret_cast<unsigned*>(b);
  auto* const doubles = reinterpret_cast<double*>(b);

  for (const unsigned places : {1, 32, 256, 4096}) {
    count<<<kMany / 256, 256>>>(b, places, 1, false);
    count<<<kMany / 256, 256>>>(words, places, 1, true);
  }
  count<<<kMany / 256, 256>>>(b, 16, 1, true);
  count<<<kMany / 256, 256>>>(b, 16, 1024, true);
  count<<<kMany / 256, 256>>>(b, 1024, 1, true);
  count<<<kMany / 256, 256>>>(words, 1 << 20, 1, true);
  count<<<kMany / 256, 256>>>(b, kMany, 1, false);
  count_once_a_warp<<<kMany / 256, 256>>>(b);
  count_once_a_warp<<<kMany / 256, 256>>>(words);
  for (const unsigned places : {1, 8, 256}) {
    count_in_shared<<<2112, 256>>>(words, places, 64);
    count_in_shared<<<2112, 256>>>(b, places, 4);
  }

  multiply_add<float, 1><<<132, 32>>>(b, -0.5F, 20000);
  multiply_add<float, 8><<<132, 128>>>(b, -0.5F, 5000);
  multiply_add<float, 8><<<2112, 256>>>(b, -0.5F, 1000);
  multiply_add<double, 1><<<132, 32>>>(doubles, -0.5, 20000);
  multiply_add<double, 4><<<2112, 256>>>(doubles, -0.5, 1000);
  multiply_add<unsigned, 4><<<2112, 256>>>(words, 3, 1000);
  shift_bits<<<2112, 256>>>(words, 1000);
  divide_integers<<<2112, 256>>>(words, 200);
  fast_exponentials<<<2112, 256>>>(b, 500);
  fast_exponentials<<<132, 32>>>(b, 5000);
  roots_and_quotients<<<2112, 256>>>(b, 200);
  double_logarithms<<<2112, 256>>>(doubles, 50);
  multiply_fragments<<<1056, 256>>>(reinterpret_cast<__half*>(a), b, 200);
  multiply_fragments<<<132, 32>>>(reinterpret_cast<__half*>(a), b, 2000);

  pass_by_shuffles<<<2112, 256>>>(b, 500);
  pass_by_shuffles<<<132, 32>>>(b, 5000);
  pass_by_barriers<<<132, 64>>>(b, 2000);
  pass_by_barriers<<<132, 1024>>>(b, 500);
  pass_by_barriers<<<2112, 256>>>(b, 200);

  for (const int n : {1 << 8, 1 << 16, 1 << 20, 1 << 22}) copy<<<n / 256, 256>>>(a, b, 1, 1);
  for (const int stride : {2, 8, 16, 32}) {
    copy<<<kWords / stride / 256, 256>>>(a, b, stride, 1);
    copy<<<kWords / stride / 256, 256>>>(a, b, 1, stride);
  }
  copy<<<kWords / 256, 256>>>(reinterpret_cast<char*>(a), reinterpret_cast<char*>(b), 1, 1);
  copy<<<kWords / 1024, 1024>>>(a, b, 1, 1);
  copy<<<kWords / 4 / 256, 256>>>(reinterpret_cast<float4*>(a), reinterpret_cast<float4*>(b), 1, 1);
  fill<<<kWords / 1024, 1024>>>(b);
  read_all<1><<<1, 256>>>(a, b, 1 << 20, 1);
  read_all<8><<<1, 1024>>>(a, b, 1 << 22, 1);
  read_all<8><<<16, 1024>>>(a, b, 1 << 24, 1);
  read_all<1><<<256, 256>>>(a, b, kWords, 1);
  read_all<8><<<256, 256>>>(a, b, kWords, 1);
  read_all<8><<<1024, 256>>>(a, b, kWords, 1);
  read_all<8><<<1024, 256>>>(a, b, 1 << 21, 64);
  for (const int stride : {1, 2, 9, 32, 33}) read_again<<<2112, 256>>>(a, b, stride, 256);
  for (const unsigned n : {1 << 12, 1 << 20, 1 << 23, 1 << 26})
    read_at_random<<<4 * kMany / 256, 256>>>(a, b, n);
  for (const unsigned n : {1 << 22, 1 << 26}) write_at_random<<<kMany / 256, 256>>>(b, n);
  for (const unsigned n : {1 << 10, 1 << 18, 1 << 26})
    follow_links<<<132, 32>>>(words_in, words, n, 2000);
  index_own_array<<<2112, 256>>>(words_in, words, 200);
  for (const int distinct : {1, 4, 32}) read_constants<<<2112, 256>>>(b, distinct, 128);

  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}
