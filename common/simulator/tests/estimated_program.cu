// Programs for estimating_test.cpp. The first argument chooses one.

#include <cassert>
#include <cstdio>
#include <cstring>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

constexpr int kCount = 1 << 24;

__global__ void copy(const float* a, float* b, int n) {
  if (INDEX < n) b[INDEX] = a[INDEX] + 1;
}

// It is too long to be run for its results.
__global__ void churn(float* a) {
  float x = a[INDEX];
  for (int i = 0; i < 999; ++i) x = x * x + i;
  a[INDEX] = x;
}

// Even one block of it is too long to be checked.
__global__ void long_sum(const float* a, float* b) {
  float sum = 0;
  for (int i = 0; i < 30000; ++i) sum += a[i];
  b[kCount - 999 * 1024 + INDEX + 1] = sum;  // stray:
}

template <class Function>
__global__ void each(Function function) {
  function(INDEX);
}

__device__ int fibonacci(int i) { return i < 2 ? i : fibonacci(i - 1) + fibonacci(i - 2); }

void launch_lambdas(float* b) {
  each<<<999, 256>>>([=] __device__(int i) { b[i] = fibonacci(i % 2 + 9); });
  each<<<999, 256>>>([=] __device__(int i) { b[i] = 1; });
}

void time_copies(const float* a, float* b) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  cudaEventRecord(start);
  for (int i = 0; i < 1000; ++i) copy<<<kCount / 256, 256>>>(a, b, kCount);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);
  printf("took=%f\n", ms);
}

int main(int /*argc*/, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  float *a, *b;
  cudaMalloc(&a, 4 * kCount), cudaMalloc(&b, 4 * kCount);
  cudaMemset(a, 0, 4 * kCount), cudaMemset(b, 0, 4 * kCount);

  // After a launch that is only sampled, copies are not run for their results, which saves time.
  if (is("returns") || is("asserts") || is("events") || is("endless"))
    churn<<<kCount / 256, 256>>>(a);
  if (is("small")) copy<<<4, 256>>>(a, b, kCount);
  if (is("stray")) copy<<<kCount / 256 + 1, 256>>>(a, b, kCount + 1);
  if (is("long_stray")) long_sum<<<999, 1024>>>(a, b);
  if (is("events")) time_copies(a, b);
  if (is("lambdas")) launch_lambdas(b);
  while (is("endless")) copy<<<kCount / 256, 256>>>(a, b, kCount);
  cudaDeviceSynchronize();
  assert(!is("asserts"));
  return is("returns") || is("small") ? 3 : 0;
}
