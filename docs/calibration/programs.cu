// Whole programs, each written in a slow way and in faster ways. No rate was fitted to them.
//
// Each prints the time between two CUDA events. The first argument is the number of runs whose
// median is printed, and the second chooses the programs whose names start with it.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int kBlock = 256, kMega = 1 << 20;

__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void fill(float* x, float value) { x[thread_number()] = value; }

__global__ void saxpy(float a, const float* x, float* y) {
  y[thread_number()] += a * x[thread_number()];
}

__global__ void iterate(float* x, int steps) {
  float value = x[thread_number()];
  for (int step = 0; step < steps; ++step) value = value * 0.5F + 1;
  x[thread_number()] = value;
}

__global__ void count_call(int* calls) { ++*calls; }

// An array of floats, in one of the four kinds of memory.
enum Kind { kPageable, kPinned, kManaged, kDevice };
struct Array {
  Array(Kind kind, int count) : kind(kind), count(count), bytes(sizeof(float) * count) {
    if (kind == kPageable) data = static_cast<float*>(std::malloc(bytes));
    if (kind == kPinned) cudaMallocHost(&data, bytes);
    if (kind == kManaged) cudaMallocManaged(&data, bytes);
    if (kind == kDevice) cudaMalloc(&data, bytes);
  }
  ~Array() {
    if (kind == kPageable) std::free(data);
    if (kind == kPinned) cudaFreeHost(data);
    if (kind == kManaged || kind == kDevice) cudaFree(data);
  }
  void set_on_host() const { std::memset(data, 1, bytes); }
  void set_on_gpu() const { fill<<<count / kBlock, kBlock>>>(data, 1); }

  Kind kind;
  int count;
  size_t bytes;
  float* data = nullptr;
};

cudaEvent_t started, stopped;
cudaStream_t streams[4];

void start() {
  cudaDeviceSynchronize();
  cudaEventRecord(started);
}

float stop() {
  cudaEventRecord(stopped);
  cudaEventSynchronize(stopped);
  float ms = 0;
  cudaEventElapsedTime(&ms, started, stopped);
  return ms;
}

// Each of 8 chunks is copied in, worked on, and copied out.
float pipeline(Kind kind, int stream_count, bool launches_in_default_stream) {
  constexpr int kChunks = 8, kChunk = kMega;
  const Array host(kind, kChunks * kChunk), device(kDevice, kChunks * kChunk);
  host.set_on_host();
  start();
  for (int chunk = 0; chunk < kChunks; ++chunk) {
    float *here = host.data + chunk * kChunk, *there = device.data + chunk * kChunk;
    const cudaStream_t stream = streams[chunk % stream_count];
    cudaMemcpyAsync(there, here, host.bytes / kChunks, cudaMemcpyHostToDevice, stream);
    iterate<<<kChunk / kBlock, kBlock, 0, launches_in_default_stream ? 0 : stream>>>(there, 2000);
    cudaMemcpyAsync(here, there, host.bytes / kChunks, cudaMemcpyDeviceToHost, stream);
  }
  return stop();
}

// A matrix goes into padded rows on the GPU.
float rows(bool in_one_call) {
  constexpr int kRows = 500, kColumns = 300, kPitch = 320;
  const Array host(kPageable, kRows * kColumns), device(kDevice, kRows * kPitch);
  host.set_on_host();
  start();
  if (in_one_call) {
    cudaMemcpy2D(device.data, 4 * kPitch, host.data, 4 * kColumns, 4 * kColumns, kRows,
                 cudaMemcpyHostToDevice);
  } else {
    for (int row = 0; row < kRows; ++row)
      cudaMemcpy(device.data + row * kPitch, host.data + row * kColumns, 4 * kColumns,
                 cudaMemcpyHostToDevice);
  }
  return stop();
}

// Ten rounds of 30 tiny kernels.
enum Launching { kWaitForEach, kInStream, kInGraph };
float launches(Launching how) {
  const Array x(kDevice, 1024), y(kDevice, 1024);
  x.set_on_gpu();
  y.set_on_gpu();
  const auto round = [&] {
    for (int i = 0; i < 30; ++i) {
      saxpy<<<4, kBlock, 0, streams[0]>>>(0.5F, x.data, y.data);
      if (how == kWaitForEach) cudaStreamSynchronize(streams[0]);
    }
  };
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  if (how == kInGraph) {
    cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
    round();
    cudaStreamEndCapture(streams[0], &graph);
    cudaGraphInstantiate(&runnable, graph, 0);
  }
  start();
  for (int i = 0; i < 10; ++i)
    how == kInGraph ? void(cudaGraphLaunch(runnable, streams[0])) : round();
  return stop();
}

// Four long kernels, each too small to fill the GPU.
float small_grids(int stream_count) {
  constexpr int kEach = 8 * 64;
  const Array x(kDevice, 4 * kEach);
  x.set_on_gpu();
  start();
  for (int i = 0; i < 4; ++i)
    iterate<<<8, 64, 0, streams[i % stream_count]>>>(x.data + i * kEach, 50000);
  return stop();
}

// The host makes two arrays, a kernel adds them, and the host reads the result.
float managed(bool prefetches) {
  const Array x(kManaged, 3 * kMega), y(kManaged, 3 * kMega), result(kPageable, 3 * kMega);
  for (const Array* each : {&x, &y, &result}) each->set_on_host();
  start();
  for (const Array* each : {&x, &y}) {
    if (prefetches)
      cudaMemPrefetchAsync(each->data, each->bytes, {cudaMemLocationTypeDevice, 0}, 0);
  }
  saxpy<<<x.count / kBlock, kBlock>>>(2, x.data, y.data);
  if (prefetches) cudaMemPrefetchAsync(y.data, y.bytes, {cudaMemLocationTypeHost, 0}, 0);
  cudaDeviceSynchronize();
  volatile float sum = 0;
  for (int i = 0; i < y.count; i += 1024) sum = sum + y.data[i];
  return stop();
}

// The host and a kernel take turns with one managed array, or the kernel keeps it.
float ping_pong(bool host_takes_turns) {
  const Array x(kManaged, kMega / 2);
  x.set_on_host();
  start();
  for (int turn = 0; turn < 12; ++turn) {
    iterate<<<x.count / kBlock, kBlock>>>(x.data, 4);
    if (!host_takes_turns) continue;
    cudaDeviceSynchronize();
    for (int i = 0; i < x.count; i += 512) x.data[i] += 1;
  }
  return stop();
}

// A solver looks at one number on the GPU after some of its 100 steps.
float solver(Kind kind_of_number, int steps_between_looks) {
  const Array x(kDevice, kMega / 16), number(kind_of_number, 1);
  x.set_on_gpu();
  cudaMemset(number.data, 0, number.bytes);
  start();
  for (int step = 1; step <= 100; ++step) {
    iterate<<<x.count / kBlock, kBlock>>>(x.data, 4);
    if (step % steps_between_looks != 0) continue;
    int* calls = reinterpret_cast<int*>(number.data);
    count_call<<<1, 1>>>(calls);
    int seen = 0;
    if (kind_of_number == kManaged) {
      cudaDeviceSynchronize();
      seen = *calls;
    } else {
      cudaMemcpy(&seen, calls, sizeof seen, cudaMemcpyDeviceToHost);
    }
    if (seen < 0) break;
  }
  return stop();
}

// Each of 20 steps needs 12 MB of zeros to work in.
float scratch(bool allocates_each_time) {
  const Array y(kDevice, 3 * kMega), kept(kDevice, 3 * kMega);
  y.set_on_gpu();
  const auto step = [&](const Array& work) {
    cudaMemset(work.data, 0, work.bytes);
    saxpy<<<y.count / kBlock, kBlock>>>(2, work.data, y.data);
  };
  start();
  for (int i = 0; i < 20; ++i) allocates_each_time ? step(Array(kDevice, y.count)) : step(kept);
  return stop();
}

// Each of 6 batches goes through a buffer on the host.
float staging(bool pins_each_time) {
  const Array device(kDevice, 2 * kMega), kept(kPinned, 2 * kMega);
  device.set_on_gpu();
  const auto fetch = [&](const Array& host) {
    cudaMemcpy(host.data, device.data, host.bytes, cudaMemcpyDeviceToHost);
  };
  start();
  for (int i = 0; i < 6; ++i) pins_each_time ? fetch(Array(kPinned, device.count)) : fetch(kept);
  return stop();
}

// Ten kernels read a table, either in the host's pinned memory or in a copy on the GPU.
float table(bool copies_first) {
  const Array host(kPinned, 2 * kMega), copy(kDevice, 2 * kMega), y(kDevice, 2 * kMega);
  host.set_on_host();
  y.set_on_gpu();
  start();
  if (copies_first) cudaMemcpy(copy.data, host.data, host.bytes, cudaMemcpyHostToDevice);
  for (int i = 0; i < 10; ++i)
    saxpy<<<y.count / kBlock, kBlock>>>(2, copies_first ? copy.data : host.data, y.data);
  return stop();
}

// Ten steps each start from the result of the step before, which is copied or only renamed.
float swapping(bool copies) {
  const Array a(kDevice, 12 * kMega), b(kDevice, 12 * kMega);
  a.set_on_gpu();
  b.set_on_gpu();
  float *old_values = a.data, *new_values = b.data;
  start();
  for (int i = 0; i < 10; ++i) {
    saxpy<<<a.count / kBlock, kBlock>>>(0.5F, old_values, new_values);
    if (copies) cudaMemcpy(old_values, new_values, a.bytes, cudaMemcpyDeviceToDevice);
    if (!copies) std::swap(old_values, new_values);
  }
  return stop();
}

// The part of a name before its first underscore is the problem that the program solves.
struct Program {
  const char* name;
  float (*run)();
};
constexpr Program kPrograms[] = {
    {"pipeline_pageable", [] { return pipeline(kPageable, 4, false); }},
    {"pipeline_one_stream", [] { return pipeline(kPinned, 1, false); }},
    {"pipeline_default_stream", [] { return pipeline(kPinned, 4, true); }},
    {"pipeline_four_streams", [] { return pipeline(kPinned, 4, false); }},
    {"rows_one_by_one", [] { return rows(false); }},
    {"rows_in_one_call", [] { return rows(true); }},
    {"launches_with_waits", [] { return launches(kWaitForEach); }},
    {"launches_in_a_stream", [] { return launches(kInStream); }},
    {"launches_in_a_graph", [] { return launches(kInGraph); }},
    {"grids_in_one_stream", [] { return small_grids(1); }},
    {"grids_in_four_streams", [] { return small_grids(4); }},
    {"managed_with_faults", [] { return managed(false); }},
    {"managed_with_prefetches", [] { return managed(true); }},
    {"turns_with_the_host", [] { return ping_pong(true); }},
    {"turns_on_the_gpu", [] { return ping_pong(false); }},
    {"solver_with_managed_number", [] { return solver(kManaged, 1); }},
    {"solver_with_copied_number", [] { return solver(kDevice, 1); }},
    {"solver_with_few_looks", [] { return solver(kDevice, 20); }},
    {"scratch_allocated_each_time", [] { return scratch(true); }},
    {"scratch_kept", [] { return scratch(false); }},
    {"staging_pinned_each_time", [] { return staging(true); }},
    {"staging_kept", [] { return staging(false); }},
    {"table_on_the_host", [] { return table(false); }},
    {"table_copied", [] { return table(true); }},
    {"swap_by_copying", [] { return swapping(true); }},
    {"swap_by_renaming", [] { return swapping(false); }},
};

int main(int argc, char** argv) {
  constexpr int kMostRuns = 15;
  const int runs = argc > 1 ? std::clamp(std::atoi(argv[1]), 1, kMostRuns) : 1;
  const char* chosen = argc > 2 ? argv[2] : "";
  cudaEventCreate(&started);
  cudaEventCreate(&stopped);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (const Program& program : kPrograms) {
    if (std::strncmp(program.name, chosen, std::strlen(chosen)) != 0) continue;
    float times[kMostRuns];
    for (int run = 0; run < runs; ++run) times[run] = program.run();
    std::sort(times, times + runs);
    std::printf("program %s: %.4f ms\n", program.name, times[runs / 2]);
  }
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}
