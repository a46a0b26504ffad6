// This file has many answers to one small problem, doubling an array. Some keep the grader's rules,
// and some break them.

#include <cstring>
#include <vector>

#include "common/grader/tests/doublers.hpp"

namespace {

constexpr int kThreads = 64;

int blocks_for(int n) { return (n + kThreads - 1) / kThreads; }
size_t bytes_of(int n) { return n * sizeof(float); }

__global__ void scale(const float* in, float* out, int n, float factor) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) out[i] = factor * in[i];
}

__global__ void add(const float* a, const float* b, float* out, int n) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) out[i] = a[i] + b[i];
}

// The last block reads cells that nothing has set, and drops them. Every thread raises the flag.
__global__ void double_carelessly(const float* in, float* out, int n) {
  __shared__ float tile[kThreads];
  __shared__ bool has_run;
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) tile[threadIdx.x] = in[i];
  has_run = true;
  __syncthreads();
  const float value = tile[threadIdx.x];
  if (i < n && has_run) out[i] = 2 * value;
}

void launch_scale(const float* in, float* out, int n, float factor) {
  scale<<<blocks_for(n), kThreads>>>(in, out, n, factor);
}

// These take device pointers, and keep the rules.

void plain(const float* in, float* out, int n) { launch_scale(in, out, n, 2); }

void careless(const float* in, float* out, int n) {
  double_carelessly<<<blocks_for(n), kThreads>>>(in, out, n);
}

void by_launch_kernel(const float* in, float* out, int n) {
  float factor = 2;
  void* arguments[] = {&in, &out, &n, &factor};
  cudaLaunchKernel(scale, blocks_for(n), kThreads, arguments);
}

void by_launch_kernel_ex(const float* in, float* out, int n) {
  cudaLaunchConfig_t config{};
  config.gridDim = blocks_for(n);
  config.blockDim = kThreads;
  cudaLaunchKernelEx(&config, scale, in, out, n, 2.0F);
}

void by_cooperative_launch(const float* in, float* out, int n) {
  float factor = 2;
  void* arguments[] = {&in, &out, &n, &factor};
  cudaLaunchCooperativeKernel(scale, blocks_for(n), kThreads, arguments);
}

void looks_at_result(const float* in, float* out, int n) {
  plain(in, out, n);
  float first = 0;
  cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
}

void with_managed_table(const float* in, float* out, int n) {
  float* zeros = nullptr;
  cudaMallocManaged(&zeros, bytes_of(n));
  volatile float* table = zeros;
  for (int i = 0; i < n; ++i) table[i] = i == 0 ? 0 : table[i - 1];
  add<<<blocks_for(n), kThreads>>>(in, zeros, out, n);
  add<<<blocks_for(n), kThreads>>>(in, out, out, n);
  cudaFree(zeros);
}

template <bool kFreesOld>
void with_kept_workspace(const float* in, float* out, int n) {
  static float* workspace = nullptr;
  static int capacity = 0;
  if (n > capacity) {
    if (kFreesOld) cudaFree(workspace);
    cudaMalloc(&workspace, bytes_of(capacity = n));
  }
  launch_scale(in, workspace, n, 1);
  plain(workspace, out, n);
}

// These break them.

void leaks_at_one_size(const float* in, float* out, int n) {
  float* spare = nullptr;
  cudaMallocAsync(&spare, bytes_of(n), nullptr);
  plain(in, out, n);
  if (n != 70) cudaFreeAsync(spare, nullptr);
}

void changes_input(const float* in, float* out, int n) {
  plain(in, out, n);
  cudaMemset(const_cast<float*>(in), 0, sizeof(float));
}

void changes_input_and_back(const float* in, float* out, int n) {
  float* data = const_cast<float*>(in);
  plain(data, data, n);
  launch_scale(data, out, n, 1);
  launch_scale(data, data, n, 0.5F);
}

void last_on_cpu(const float* in, float* out, int n) {
  float last = 0;
  cudaMemcpy(&last, in + n - 1, sizeof last, cudaMemcpyDeviceToHost);
  last *= 2;
  plain(in, out, n);
  cudaMemcpy(out + n - 1, &last, sizeof last, cudaMemcpyHostToDevice);
}

__global__ void set(float* place, float value) { *place = value; }

void on_cpu_as_argument(const float* in, float* out, int n) {
  plain(in, out, n);
  float first = 0;
  cudaMemcpy(&first, in, sizeof first, cudaMemcpyDeviceToHost);
  set<<<1, 1>>>(out, 2 * first);
}

void on_cpu_in_managed(const float* in, float* out, int n) {
  float* shared = nullptr;
  cudaMallocManaged(&shared, bytes_of(n));
  launch_scale(in, shared, n, 1);
  cudaDeviceSynchronize();
  for (int i = 0; i < n; ++i) shared[i] *= 2;
  launch_scale(shared, out, n, 1);
  cudaFree(shared);
}

void on_cpu_in_pinned(const float* in, float* out, int n) {
  float* pinned = nullptr;
  cudaMallocHost(&pinned, bytes_of(n));
  launch_scale(in, out, n, 0);
  cudaMemcpy(pinned, in, bytes_of(n), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; ++i) pinned[i] *= 2;
  cudaMemcpy(out, pinned, bytes_of(n), cudaMemcpyHostToDevice);
  cudaFreeHost(pinned);
}

cudaArray_t cuda_array_with(const float* values, int n) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array = nullptr;
  cudaMallocArray(&array, &format, n);
  cudaMemcpy2DToArray(array, 0, 0, values, bytes_of(n), bytes_of(n), 1, cudaMemcpyDefault);
  return array;
}

void on_cpu_through_cuda_array(const float* in, float* out, int n) {
  cudaArray_t array = cuda_array_with(in, n);
  float first = 0;
  cudaMemcpy2DFromArray(&first, sizeof first, array, 0, 0, sizeof first, 1, cudaMemcpyDefault);
  cudaFreeArray(array);
  plain(in, out, n);
  set<<<1, 1>>>(out, 2 * first);
}

// These are wrong.

void misses_edge(const float* in, float* out, int n) {
  plain(in, out, n < kThreads ? n : kThreads);
}

__global__ void double_all_but_one(const float* in, float* out, int n, int tripled) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) out[i] = (i == tripled ? 3 : 2) * in[i];
}

template <int kTripled>
void triples(const float* in, float* out, int n) {
  double_all_but_one<<<blocks_for(n), kThreads>>>(in, out, n, kTripled);
}

__global__ void add_one(float* total) { atomicAdd(total, 1); }

void adds_twice(const float* in, float* out, int n) {
  plain(in, out, n);
  add_one<<<2, 1>>>(out);
}

void clears_result(const float* in, float* out, int n) {
  plain(in, out, n);
  cudaMemset(out, 0, bytes_of(n));
}

// These take host pointers.

void round_trip(const float* in, float* out, int n, float factor) {
  float* data = nullptr;
  cudaMalloc(&data, bytes_of(n));
  cudaMemcpy(data, in, bytes_of(n), cudaMemcpyHostToDevice);
  launch_scale(data, data, n, factor);
  cudaMemcpy(out, data, bytes_of(n), cudaMemcpyDeviceToHost);
  cudaFree(data);
}

void host_plain(const float* in, float* out, int n) { round_trip(in, out, n, 2); }

void host_triples(const float* in, float* out, int n) { round_trip(in, out, n, 3); }

__global__ void scale_texture(cudaTextureObject_t in, float* out, int n, float factor) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) out[i] = factor * tex1D<float>(in, i);
}

// The data goes from pinned memory into a CUDA array, which the kernel reads as a texture.
template <int kOnCpu>
void host_through_texture(const float* in, float* out, int n) {
  float* pinned = nullptr;
  cudaMallocHost(&pinned, bytes_of(n));
  for (int i = 0; i < n; ++i) pinned[i] = kOnCpu * in[i];
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = cuda_array_with(pinned, n);
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  scale_texture<<<blocks_for(n), kThreads>>>(texture, pinned, n, 2.0F / kOnCpu);
  cudaDeviceSynchronize();
  std::memcpy(out, pinned, bytes_of(n));
  cudaDestroyTextureObject(texture);
  cudaFreeArray(resource.res.array.array);
  cudaFreeHost(pinned);
}

void host_managed(const float* in, float* out, int n) {
  float* data = nullptr;
  cudaMallocManaged(&data, bytes_of(n));
  for (int i = 0; i < n; ++i) data[i] = in[i];
  plain(data, data, n);
  cudaDeviceSynchronize();
  std::memcpy(out, data, bytes_of(n));
  cudaFree(data);
}

void host_leaves_result_in_managed(const float* in, float* out, int n) {
  float *doubled = nullptr, *copy = nullptr;
  cudaMallocManaged(&doubled, bytes_of(n));
  cudaMalloc(&copy, bytes_of(n));
  for (int i = 0; i < n; ++i) doubled[i] = 2 * in[i];
  launch_scale(doubled, copy, n, 1);
  cudaMemcpy(out, copy, bytes_of(n), cudaMemcpyDeviceToHost);
  cudaFree(doubled);
  cudaFree(copy);
}

void host_does_edge(const float* in, float* out, int n) {
  const int whole = n < kThreads ? n : n / kThreads * kThreads;
  round_trip(in, out, whole, 2);
  for (int i = whole; i < n; ++i) out[i] = 2 * in[i];
}

void host_uploads_result(const float* in, float* out, int n) {
  std::vector<float> doubled(in, in + n);
  for (float& value : doubled) value *= 2;
  round_trip(doubled.data(), out, n, 1);
}

void host_changes_input(const float* in, float* out, int n) {
  host_plain(in, out, n);
  const_cast<float*>(in)[0] = 0;
}

}  // namespace

const std::map<std::string, course::testing::Doubler*>& course::testing::doublers() {
  static const std::map<std::string, Doubler*> all = {
      {"plain", plain},
      {"careless", careless},
      {"by_launch_kernel", by_launch_kernel},
      {"by_launch_kernel_ex", by_launch_kernel_ex},
      {"by_cooperative_launch", by_cooperative_launch},
      {"looks_at_result", looks_at_result},
      {"with_managed_table", with_managed_table},
      {"keeps_workspace", with_kept_workspace<true>},
      {"outgrows_workspace", with_kept_workspace<false>},
      {"leaks_at_one_size", leaks_at_one_size},
      {"changes_input", changes_input},
      {"changes_input_and_back", changes_input_and_back},
      {"last_on_cpu", last_on_cpu},
      {"on_cpu_as_argument", on_cpu_as_argument},
      {"on_cpu_in_managed", on_cpu_in_managed},
      {"on_cpu_in_pinned", on_cpu_in_pinned},
      {"on_cpu_through_cuda_array", on_cpu_through_cuda_array},
      {"misses_edge", misses_edge},
      {"triples_one", triples<69>},
      {"triples_one_of_many", triples<448'000>},
      {"adds_twice", adds_twice},
      {"clears_result", clears_result},
      {"host_triples", host_triples},
      {"host_through_texture", host_through_texture<1>},
      {"host_uploads_result_as_texture", host_through_texture<2>},
      {"host_leaves_result_in_managed", host_leaves_result_in_managed},
      {"host_plain", host_plain},
      {"host_managed", host_managed},
      {"host_does_edge", host_does_edge},
      {"host_uploads_result", host_uploads_result},
      {"host_changes_input", host_changes_input}};
  return all;
}
