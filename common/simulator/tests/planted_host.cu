// Planted bugs in the host's code, in the form of planted.cu.

// clang-format off
#include <cublas_v2.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>
#include <thread>

__device__ int total;
template <class T> __constant__ T scale;
__global__ void fill(float* values) { values[threadIdx.x] = 1; }  // <- unregistered
__global__ void twice(float* values) { values[threadIdx.x] *= 2; }  // <- never_filled
__global__ void count(float* sum) { atomicAdd(sum, 1); }
__global__ void count_with_host(float* sum) { atomicAdd_system(sum, 1); }
constexpr int kBytes = 32 * sizeof(float);

// A finding in here also names the line that called it.
template <class T> static void download(T* to, const T* from, int bytes) { cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost); }

[[gnu::noinline]] static void use_large_frame() { volatile char large[1 << 30]; large[0] = 1; large[1] = large[0]; }  // <- host_stack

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
  if (name == "one_byte_cleared") {
    cudaMemset(device, 0, bug ? 1 : sizeof(float));  // <- one_byte_cleared
    count<<<1, 32>>>(device);
  }
  if (name == "half_an_element") {
    cudaMemcpy(device, plain, bug ? sizeof(short) : sizeof(float), cudaMemcpyHostToDevice);  // <- half_an_element
    twice<<<1, 1>>>(device);
  }
  if (name == "host_overrun") for (int i = 0; i < 32 + bug; ++i) managed[i] = i;  // <- host_overrun
  if (name == "device_to_file") std::fwrite(bug ? device : pinned, sizeof(float), 32, std::tmpfile());  // <- device_to_file
  if (name == "file_to_device") std::ifstream(argv[0]).read(reinterpret_cast<char*>(bug ? device : pinned), kBytes);  // <- file_to_device
  if (name == "compared_early") {
    fill<<<1, 32>>>(managed);
    if (!bug) cudaDeviceSynchronize();
    seen = std::memcmp(managed, plain, kBytes);  // <- compared_early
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
  if (name == "atomic_early") {
    (bug ? count : count_with_host)<<<1, 32>>>(managed);
    seen = *managed;  // <- atomic_early
  }
  if (name == "in_helper") {
    fill<<<1, 32>>>(device);
    download(plain, device, bug ? 2 * kBytes : kBytes);  // <- in_helper
  }
  if (name == "in_thread") {
    const float* source = bug ? device : managed;
    std::thread([&] { seen = source[1]; }).join();  // <- in_thread
  }
  if (name == "symbol_copied") {
    void* address = &total;
    if (!bug) cudaGetSymbolAddress(&address, total);
    cudaMemset(address, 0, sizeof total);  // <- symbol_copied
  }
  if (name == "after_reset") {
    if (bug) cudaDeviceReset();
    cudaMemcpy(device, plain, kBytes, cudaMemcpyHostToDevice);  // <- after_reset
  }
  if (name == "pageable_copy") {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, bug ? cudaStreamNonBlocking : cudaStreamDefault);
    cudaMemcpy(device, plain, kBytes, cudaMemcpyHostToDevice);
    twice<<<1, 32, 0, stream>>>(device);  // <- pageable_copy
  }
  if (name == "freed_in_other_stream") {
    cudaMallocAsync(&device, kBytes, first);
    fill<<<1, 32, 0, first>>>(device);
    cudaFreeAsync(device, bug ? second : first);  // <- freed_in_other_stream
  }
  if (name == "stream_destroyed") {
    cudaStreamDestroy(bug ? first : second);
    fill<<<1, 32, 0, first>>>(device);  // <- stream_destroyed
  }
  if (name == "event_destroyed") {
    cudaEventDestroy(bug ? start : stop);
    cudaEventRecord(start);  // <- event_destroyed
  }
  if (name == "narrow_pitch") cudaMemcpy2D(device, 32, plain, bug ? 8 : 32, 32, 4, cudaMemcpyHostToDevice);  // <- narrow_pitch
  if (name == "limit_of_other_kernel") {
    cudaFuncSetAttribute(bug ? twice : fill, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
    fill<<<1, 32, 65536>>>(device);  // <- limit_of_other_kernel
  }
  if (name == "cooperative_grid") {
    void* arguments[] = {static_cast<void*>(&device)};
    cudaLaunchCooperativeKernel(fill, bug ? 100000 : 1, 32, arguments);  // <- cooperative_grid
  }
  if (name == "host_null") {
    const float* volatile source = bug ? nullptr : plain;
    seen = source[3];  // <- host_null
  }
  if (name == "host_stack" && bug) use_large_frame();
  if (name.rfind("blas", 0) == 0) {
    const float one = 1, zero = 0;
    cublasHandle_t blas = nullptr;
    cublasCreate(&blas);
    cudaMemset(device, 0, kBytes);
    const auto multiply = [&](const float* alpha, cudaDataType type_b, cublasComputeType_t arithmetic) {
      cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, alpha, device, CUDA_R_16F, 2, device, type_b, 2, &zero, managed, CUDA_R_16F, 2, arithmetic, CUBLAS_GEMM_DEFAULT);
    };
    if (name == "blas_side") multiply(bug ? device : &one, CUDA_R_16F, CUBLAS_COMPUTE_32F);  // <- blas_side
    if (name == "blas_scalar") multiply(&one, CUDA_R_16F, bug ? CUBLAS_COMPUTE_16F : CUBLAS_COMPUTE_32F);  // <- blas_scalar
    if (name == "blas_types") multiply(&one, bug ? CUDA_R_32F : CUDA_R_16F, CUBLAS_COMPUTE_32F);  // <- blas_types
  }
  cudaDeviceSynchronize();
  std::printf("seen %g\n", seen);
}
