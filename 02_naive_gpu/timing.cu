// Three ways to time a kernel, of which the first is wrong.
//
//   with a GPU:  nvcc timing.cu -o timing && ./timing
//   without:     ./course sim 02_naive_gpu/timing.cu --estimate

#include <chrono>
#include <cstdio>

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

double clock_ms() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(now).count();
}

int main() {
  constexpr int n = 1 << 25, kRuns = 10;
  float* memory = nullptr;
  cudaMalloc(&memory, sizeof(float) * 3 * n);
  cudaMemset(memory, 0, sizeof(float) * 3 * n);
  const auto launch = [&] { add<<<n / 256, 256>>>(memory, memory + n, memory + 2 * n, n); };

  launch();  // Warm up: the first launch also loads the kernel.
  cudaDeviceSynchronize();

  // 1. A launch returns at once, so this is the time that it takes to ask.
  const double before = clock_ms();
  launch();
  std::printf("the host's clock, without waiting: %8.3f ms\n", clock_ms() - before);

  // 2. This is the kernel, and some microseconds for asking and for hearing back.
  cudaDeviceSynchronize();
  std::printf("the host's clock, after waiting:   %8.3f ms\n", clock_ms() - before);

  // 3. The device stamps an event when it gets there. Many runs spread the cost of the first.
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  for (int run = 0; run < kRuns; ++run) launch();
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);
  std::printf("events, the mean of %d runs:       %8.3f ms\n", kRuns, ms / kRuns);

  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  cudaFree(memory);
  const cudaError_t error = cudaGetLastError();  // A kernel that never ran is very fast.
  if (error != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  return error == cudaSuccess ? 0 : 1;
}
