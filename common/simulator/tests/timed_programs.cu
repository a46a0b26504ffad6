// Small programs for timeline_test.cpp. The first argument names one, and any second argument
// chooses the way of writing it that the estimate advises. Each prints `name=milliseconds`.

#include <time.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int kMega = 1 << 20;
bool is_fixed = false;

// It is short to simulate, and it touches a page in every 64 kB.
__global__ void touch(char* x, int bytes) {
  for (int at = threadIdx.x << 16; at < bytes; at += blockDim.x << 16) ++x[at];
}

__global__ void read(const float4* x, float* found) {
  const float4 four = x[blockIdx.x * blockDim.x + threadIdx.x];
  if (four.x + four.y + four.z + four.w < 0) *found = 1;
}

__global__ void spin(char* x, int steps) {
  float value = *x;
  for (int step = 0; step < steps; ++step) value = value * 0.5F + 1;
  *x = value;
}

char* on_gpu(int bytes) {
  char* x = nullptr;
  cudaMalloc(&x, bytes);
  cudaMemset(x, 0, bytes);
  return x;
}

char* pinned(int bytes) {
  char* x = nullptr;
  cudaMallocHost(&x, bytes);
  return static_cast<char*>(std::memset(x, 1, bytes));
}

char* pageable(int bytes) { return static_cast<char*>(std::memset(std::malloc(bytes), 1, bytes)); }

char* managed(int bytes) {
  char* x = nullptr;
  cudaMallocManaged(&x, bytes);
  return static_cast<char*>(std::memset(x, 0, bytes));
}

cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

void prefetch(char* x, int bytes) {
#if CUDART_VERSION >= 13000
  cudaMemPrefetchAsync(x, bytes, {cudaMemLocationTypeDevice, 0}, 0);
#else
  cudaMemPrefetchAsync(x, bytes, 0);
#endif
}

template <class Work>
void timed(const char* name, Work work) {
  cudaEvent_t started = nullptr, stopped = nullptr;
  cudaEventCreate(&started);
  cudaEventCreate(&stopped);
  cudaDeviceSynchronize();
  cudaEventRecord(started);
  work();
  cudaDeviceSynchronize();
  cudaEventRecord(stopped);
  cudaEventSynchronize(stopped);
  float ms = 0;
  cudaEventElapsedTime(&ms, started, stopped);
  std::printf("%s=%f\n", name, ms);
}

double clock_ms() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

void copies() {
  constexpr int kBytes = 10'000'000;
  constexpr cudaMemcpyKind kAny = cudaMemcpyDefault;
  char *a = on_gpu(kBytes), *b = on_gpu(kBytes), *p = pinned(kBytes), *q = pinned(kBytes);
  char* plain = pageable(kBytes);
  const cudaStream_t one = new_stream(), other = new_stream();
  const cudaStream_t apart = new_stream(cudaStreamNonBlocking);
  const auto in = [&](cudaStream_t stream) { cudaMemcpyAsync(a, p, kBytes, kAny, stream); };
  const auto out = [&](cudaStream_t stream) { cudaMemcpyAsync(q, b, kBytes, kAny, stream); };
  timed("pinned", [&] { in(one); });
  timed("pageable", [&] { cudaMemcpy(a, plain, kBytes, kAny); });
  timed("new_pages", [&] { cudaMemcpy(std::malloc(64 * kMega), a, kBytes, kAny); });
  timed("both_ways", [&] { in(one), out(other); });
  timed("one_way", [&] { in(one), cudaMemcpyAsync(b, q, kBytes, kAny, other); });
  timed("default_stream", [&] { in(one), out(nullptr); });
  timed("non_blocking", [&] { in(apart), out(nullptr); });
  cudaEvent_t copied = nullptr;
  cudaEventCreate(&copied);
  timed("event", [&] {
    in(one), cudaEventRecord(copied, one), cudaStreamWaitEvent(other, copied), out(other);
  });
  timed("pageable_async", [&] { cudaMemcpyAsync(a, plain, kBytes, kAny, one), out(other); });
  timed("narrow_rows", [&] { cudaMemcpy2D(a, 100, p, 100, 4, kBytes / 100, kAny); });
  cudaMemcpy3DParms box{};
  box.srcPtr = {p, 1000, 1000, 10};
  box.dstPtr = {a, 1000, 1000, 10};
  box.extent = {1000, 10, 1000};
  box.kind = kAny;
  timed("box", [&] { cudaMemcpy3D(&box); });

  const double before = clock_ms();
  in(one);
  std::printf("clock_in_call=%f\n", clock_ms() - before);
  cudaDeviceSynchronize();
  std::printf("clock_after_wait=%f\n", clock_ms() - before);
  while (clock_ms() < before + 2) continue;  // The clock must go on without calls too.
}

void kernels() {
  char* x = on_gpu(1024);
  const cudaStream_t one = new_stream(), other = new_stream();
  const auto launch = [&](int at, cudaStream_t stream) {
    spin<<<1, 1, 0, stream>>>(x + at, 20000);
  };
  timed("first", [&] { launch(0, one); });
  timed("alone", [&] { launch(0, one); });
  timed("in_turn", [&] { launch(0, one), launch(512, one); });
  timed("side_by_side", [&] { launch(0, one), launch(512, other); });

  constexpr int kBytes = 16 * kMega;
  char *data = on_gpu(kBytes), *large = on_gpu(64 * kMega), *host = pinned(kBytes);
  const auto read_all = [&](char* array) {
    read<<<kBytes / 16 / 512, 512>>>(reinterpret_cast<float4*>(array), reinterpret_cast<float*>(x));
  };
  read_all(large);
  timed("cold", [&] { read_all(data); });
  cudaMemset(large, 0, 64 * kMega);
  cudaMemset(data, 0, kBytes);
  timed("after_memset", [&] { read_all(data); });
  timed("across_bus", [&] { read_all(host); });
}

void pages() {
  constexpr int kBytes = 12 * kMega;
  char *x = managed(kBytes), *shared = managed(kBytes);
  touch<<<1, 32>>>(on_gpu(1), 1);
  timed("one_page", [&] { touch<<<1, 32>>>(x, 1); });
  timed("to_gpu", [&] { touch<<<1, 32>>>(x, kBytes); });
  timed("again", [&] { touch<<<1, 32>>>(x, kBytes); });
  timed("one_page_back", [&] { x[kMega] = 1; });
  timed("to_host", [&] {
    for (int at = 0; at < kBytes; at += 4096) x[at] = 1;
  });
  timed("prefetched", [&] { prefetch(x, kBytes), touch<<<1, 32>>>(x, kBytes); });

  cudaMemAdvise(shared, kBytes, cudaMemAdviseSetReadMostly, {});
  prefetch(shared, kBytes);
  volatile char seen = 0;
  timed("read_mostly", [&] {
    for (int at = 0; at < kBytes; at += 4096) seen = shared[at];
  });
}

void round_trips() {
  char *host = pageable(4 * kMega), *x = on_gpu(4 * kMega);
  for (int step = 0; step < 10; ++step) {
    if (!is_fixed || step == 0) cudaMemcpy(x, host, 4 * kMega, cudaMemcpyDefault);  // round_trips:
    touch<<<1, 32>>>(x, 1);
    if (!is_fixed || step == 9) cudaMemcpy(host, x, 4 * kMega, cudaMemcpyDefault);
  }
}

void small_copies() {
  char *host = pageable(200'000), *x = on_gpu(200'000);
  const int bytes = is_fixed ? 200'000 : 1000;
  for (int at = 0; at < 200'000; at += bytes)
    cudaMemcpy(x + at, host + at, bytes, cudaMemcpyDefault);  // small_copies:
}

void looks() {
  char *x = on_gpu(1), seen = 0;
  for (int step = 1; step <= 200; ++step) {
    touch<<<1, 32>>>(x, 1);
    if (!is_fixed || step % 10 == 0) cudaMemcpy(&seen, x, 1, cudaMemcpyDefault);  // looks:
  }
}

void faults() {
  touch<<<1, 32>>>(on_gpu(1), 1);  // Otherwise the prefetch could hide behind the loading.
  char* x = managed(4 * kMega);
  if (is_fixed) prefetch(x, 4 * kMega);
  touch<<<1, 32>>>(x, 4 * kMega);  // faults:
}

void turns() {
  char* x = managed(kMega);
  for (int step = 0; step < 10; ++step) {
    touch<<<1, 32>>>(x, kMega);  // turns:
    if (is_fixed && step < 9) continue;
    cudaDeviceSynchronize();
    std::memset(x, 0, kMega);
  }
}

void allocations() {
  char* x = nullptr;
  for (int step = 0; step < 20; ++step) {
    if (!x) cudaMalloc(&x, 4 * kMega);  // allocations:
    cudaMemset(x, 0, 1);
    touch<<<1, 32>>>(x, 1);
    if (!is_fixed || step == 19) cudaFree(x), x = nullptr;
  }
}

void waits() {
  char* x = on_gpu(1);
  for (int step = 0; step < 200; ++step) {
    touch<<<1, 32>>>(x, 1);
    if (!is_fixed) cudaDeviceSynchronize();  // waits:
  }
}

void launches() {
  char* x = on_gpu(1);
  const cudaStream_t stream = new_stream();
  if (is_fixed) cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int step = 0; step < (is_fixed ? 20 : 200); ++step)
    touch<<<1, 32, 0, stream>>>(x, 1);  // launches:
  if (!is_fixed) return;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&runnable, graph, 0);
  for (int round = 0; round < 10; ++round) cudaGraphLaunch(runnable, stream);
}

void chunks() {
  constexpr int kBytes = 16 * kMega;
  char *host = pinned(kBytes), *x = on_gpu(kBytes);
  const int count = is_fixed ? 8 : 1, bytes = kBytes / count;
  spin<<<1, 1>>>(x, 1);  // This loads the kernel.
  for (int at = 0; at < kBytes; at += bytes) {
    const cudaStream_t stream = new_stream();
    cudaMemcpyAsync(x + at, host + at, bytes, cudaMemcpyDefault, stream);  // chunks:
    spin<<<1, 1, 0, stream>>>(x + at, 80000 / count);
    cudaMemcpyAsync(host + at, x + at, bytes, cudaMemcpyDefault, stream);
  }
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)();
  } programs[] = {{"copies", copies},
                  {"kernels", kernels},
                  {"pages", pages},
                  {"round_trips", round_trips},
                  {"small_copies", small_copies},
                  {"looks", looks},
                  {"faults", faults},
                  {"turns", turns},
                  {"allocations", allocations},
                  {"waits", waits},
                  {"launches", launches},
                  {"chunks", chunks}};
  is_fixed = argc > 2;
  for (const auto& program : programs) {
    if (argc > 1 && std::strcmp(argv[1], program.name) == 0) timed("all", program.run);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
