// Planted bugs in the host's code, in the form of planted.cu.

// clang-format off
#include <chrono>
#include <cstdio>
#include <string>

__device__ int total;
template <class T> __constant__ T scale;
__global__ void fill(float* values) { values[threadIdx.x] = 1; }  // <- unregistered
__global__ void twice(float* values) { values[threadIdx.x] *= 2; }  // <- never_filled
constexpr int kBytes = 32 * sizeof(float);

int main(int argc, char** argv) {
  const std::string name = argv[1];
  const bool bug = argc == 2;
  float *device = nullptr, *managed = nullptr, *pinned = nullptr, plain[32] = {}, seen = 0;
  cudaMalloc(&device, kBytes);
  cudaMallocManaged(&managed, kBytes);
  cudaMallocHost(&pinned, kBytes);
  cudaStream_t first = nullptr, second = nullptr;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEvent_t start = nullptr, stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);

  if (name == "never_filled") {
    if (!bug) fill<<<1, 32>>>(device);
    twice<<<1, 32>>>(device);
  }
  if (name == "short_copy") {
    cudaMemcpy(device, plain, bug ? 32 : kBytes, cudaMemcpyHostToDevice);  // <- short_copy
    twice<<<1, 32>>>(device);
  }
  if (name == "short_grid") {
    fill<<<1, bug ? 16 : 32>>>(device);
    cudaMemcpy(plain, device, kBytes, cudaMemcpyDeviceToHost);  // <- short_grid
  }
  if (name == "managed_early") {
    fill<<<1, 32, 0, first>>>(managed);
    cudaStreamSynchronize(bug ? second : first);
    seen = managed[3];  // <- managed_early
  }
  if (name == "pinned_reused") {
    cudaMemcpyAsync(device, pinned, kBytes, cudaMemcpyHostToDevice, first);
    cudaEventRecord(stop, first);
    if (!bug) cudaEventSynchronize(stop);
    pinned[0] = 1;  // <- pinned_reused
  }
  if (name == "two_streams") {
    fill<<<1, 32, 0, first>>>(device);
    cudaEventRecord(stop, first);
    if (!bug) cudaStreamWaitEvent(second, stop);
    twice<<<1, 32, 0, second>>>(device);  // <- two_streams
  }
  if (name == "missing_edge") {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    if (bug) cudaEventRecord(start, first);
    fill<<<1, 32, 0, first>>>(device);
    if (!bug) cudaEventRecord(start, first);
    cudaStreamWaitEvent(second, start);
    twice<<<1, 32, 0, second>>>(device);  // <- missing_edge
    cudaEventRecord(stop, second);
    cudaStreamWaitEvent(first, stop);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&runnable, graph);
    cudaGraphLaunch(runnable, first);
  }
  if (name == "event_early") {
    cudaEventRecord(start);
    fill<<<1, 32>>>(device);
    cudaEventRecord(stop);
    if (!bug) cudaEventSynchronize(stop);
    cudaEventElapsedTime(&seen, start, stop);  // <- event_early
  }
  if (name == "clock_early") {
    const auto before = std::chrono::steady_clock::now();
    fill<<<1, 32>>>(device);
    if (!bug) cudaDeviceSynchronize();
    seen = (std::chrono::steady_clock::now() - before).count();  // <- clock_early
  }
  if (name == "exit_early") {
    fill<<<1, 32>>>(device);  // <- exit_early
    if (bug) return 0;
  }
  if (name == "memset_float") cudaMemset(device, bug ? 2.5F : 0.0F, kBytes);  // <- memset_float
  if (name == "symbol_written") {
    const int zero = 0;
    cudaMemcpyToSymbol(scale<int>, &zero, sizeof zero);
    if (bug) total = zero; else cudaMemcpyToSymbol(total, &zero, sizeof zero);  // <- symbol_written
  }
  if (name == "free_pinned" && (bug ? cudaFree(pinned) : cudaFreeHost(pinned)) == cudaSuccess) seen = 1;  // <- free_pinned
  if (name == "free_device" && (bug ? cudaFreeHost(device) : cudaFree(device)) == cudaSuccess) seen = 1;  // <- free_device
  if (name == "free_by_libc") {
    free(malloc(kBytes));
    if (bug) free(managed); else cudaFree(managed);  // <- free_by_libc
  }
  if (name == "unregistered") {
    if (!bug) cudaHostRegister(plain, sizeof plain, cudaHostRegisterDefault);
    fill<<<1, 32>>>(plain);
    std::printf("%s, ", cudaGetErrorName(cudaDeviceSynchronize()));
    cudaGetLastError();
    std::printf("and then %s\n", cudaGetErrorName(cudaMalloc(&device, 4)));
  }
  cudaDeviceSynchronize();
  std::printf("seen %g\n", seen);
}
