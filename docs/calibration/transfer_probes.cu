// Each probe times one kind of call to the CUDA runtime. The timeline's rates were fitted to these.
// A row has the time that the host spends in the calls, the time until the GPU has finished, and
// the time between two events. The argument is the number of runs whose medians are printed.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr size_t kKilo = 1 << 10, kMega = 1 << 20, kMost = 64 * kMega;
constexpr int kMostRuns = 15;
int runs = 1;
cudaStream_t stream, other;
cudaEvent_t start, stop;
char *device, *device2, *pinned, *pinned2, *pageable;

template <int kVersion>
__global__ void nothing() {}

__global__ void increment(float* x, size_t stride) {
  x[(blockIdx.x * blockDim.x + threadIdx.x) * stride] += 1;
}

__global__ void find_negative(const float4* x, float* found) {
  const float4 four = x[blockIdx.x * blockDim.x + threadIdx.x];
  if (four.x + four.y + four.z + four.w < 0) *found = 1;
}

void update(void* x, size_t bytes) {
  increment<<<bytes / 1024, 256, 0, stream>>>(static_cast<float*>(x), 1);
}

void read(const void* x, size_t bytes) {
  find_negative<<<bytes / 4096, 256, 0, stream>>>(static_cast<const float4*>(x),
                                                  reinterpret_cast<float*>(device2));
}

double now_us() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::micro>(now).count();
}

double median(double* values) {
  std::sort(values, values + runs);
  return values[runs / 2];
}

template <class Prepare, class Work>
void probe(const char* name, size_t size, Prepare prepare, Work work) {
  double in_calls[kMostRuns], until_done[kMostRuns], between_events[kMostRuns];
  for (int run = 0; run < runs; ++run) {
    prepare();
    cudaDeviceSynchronize();
    cudaEventRecord(start, stream);
    const double before = now_us();
    work();
    in_calls[run] = now_us() - before;
    cudaEventRecord(stop, stream);
    cudaDeviceSynchronize();
    until_done[run] = now_us() - before;
    float ms = 0;
    cudaEventElapsedTime(&ms, start, stop);
    between_events[run] = 1000 * ms;
  }
  std::printf("%s,%zu,%.1f,%.1f,%.1f\n", name, size, median(in_calls), median(until_done),
              median(between_events));
}

// This does the work `count` times in a row.
template <class Work>
void repeat(const char* name, size_t size, int count, Work work) {
  char title[80];
  std::snprintf(title, sizeof title, "%s x%d", name, count);
  const auto all = [&] {
    for (int i = 0; i < count; ++i) work();
  };
  probe(
      title, size, [] {}, all);
}

void probe_launches() {
  const int all_runs = runs;
  runs = 1;
  repeat("first launch of all", 0, 1, [] { nothing<0><<<1, 32, 0, stream>>>(); });
  repeat("first launch of another", 0, 1, [] { nothing<1><<<1, 32, 0, stream>>>(); });
  repeat("first launch of a third", 0, 1, [] { update(device, kKilo); });
  runs = all_runs;
  repeat("no work", 0, 1, [] {});
  for (const int count : {1, 100}) {
    repeat("launch", 0, count, [] { nothing<0><<<1, 32, 0, stream>>>(); });
    repeat("launch and wait", 0, count, [] {
      nothing<0><<<1, 32, 0, stream>>>();
      cudaDeviceSynchronize();
    });
  }
  repeat("wait", 0, 100, [] { cudaDeviceSynchronize(); });
  repeat("launch in the default stream", 0, 100, [] { nothing<0><<<1, 32>>>(); });
  for (const size_t bytes : {kKilo, 16 * kMega})
    repeat("update", bytes, 50, [=] { update(device, bytes); });
  cudaEvent_t mark;
  cudaEventCreateWithFlags(&mark, cudaEventDisableTiming);
  repeat("record and await", 0, 100, [=] {
    cudaEventRecord(mark, other);
    cudaStreamWaitEvent(stream, mark);
  });
  for (const int nodes : {1, 100}) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < nodes; ++i) update(device, kKilo);
    cudaStreamEndCapture(stream, &graph);
    repeat("instantiate", nodes, 1, [&] { cudaGraphInstantiate(&runnable, graph, 0); });
    repeat("graph", nodes, 5, [&] { cudaGraphLaunch(runnable, stream); });
  }
}

void probe_copies() {
  const auto copy = [](const char* name, void* to, void* from, size_t bytes) {
    const int count = bytes <= kMega ? 20 : 2;
    repeat(name, bytes, count, [=] { cudaMemcpy(to, from, bytes, cudaMemcpyDefault); });
  };
  for (size_t bytes = kKilo; bytes <= kMost; bytes *= 4) {
    copy("pageable in", device, pageable, bytes);
    copy("pageable out", pageable, device, bytes);
    copy("pinned in", device, pinned, bytes);
    copy("pinned out", pinned, device, bytes);
    copy("within", device2, device, bytes);
    repeat("memset", bytes, 20, [=] { cudaMemset(device, 0, bytes); });
  }
  for (const size_t bytes : {kKilo, 64 * kKilo, 16 * kMega}) {
    const auto send = [=](void* to, void* from, cudaStream_t in) {
      cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, in);
    };
    repeat("async pageable in", bytes, 10, [=] { send(device, pageable, stream); });
    repeat("async pinned in", bytes, 10, [=] { send(device, pinned, stream); });
    repeat("async pinned out", bytes, 10, [=] { send(pinned, device, stream); });
    repeat("both ways", bytes, 10, [=] {
      send(device, pinned, stream);
      send(pinned2, device2, other);
    });
    repeat("in then update then out", bytes, 10, [=] {
      send(device, pinned, stream);
      update(device, bytes);
      send(pinned, device, stream);
    });
  }
  char* fresh = nullptr;
  const auto renew = [&] {
    std::free(fresh);
    fresh = static_cast<char*>(std::malloc(kMost));
  };
  probe("out to untouched pages", kMost, renew,
        [&] { cudaMemcpy(fresh, device, kMost, cudaMemcpyDefault); });
  std::free(fresh);
  for (const size_t width : {4, 64, 1024}) {
    const auto rows = [=](void* to, void* from) {
      cudaMemcpy2D(to, 2048, from, 2048, width, 16384, cudaMemcpyDefault);
    };
    repeat("16384 pinned rows in", width, 1, [=] { rows(device, pinned); });
    repeat("16384 pinned rows out", width, 1, [=] { rows(pinned, device); });
    repeat("16384 pageable rows in", width, 1, [=] { rows(device, pageable); });
    repeat("16384 pageable rows out", width, 1, [=] { rows(pageable, device); });
    repeat("16384 rows within", width, 1, [=] { rows(device2, device); });
  }
  repeat("kernel reads pinned", 16 * kMega, 2, [] { read(pinned, 16 * kMega); });
  repeat("kernel updates pinned", 16 * kMega, 2, [] { update(pinned, 16 * kMega); });
}

// A kernel reads 16 MB just after something else has written them.
void probe_l2() {
  constexpr size_t kBytes = 16 * kMega;
  const auto after = [](const char* name, auto write) {
    const auto prepare = [=] {
      read(device2, kMost);
      write();
    };
    probe(name, kBytes, prepare, [] { read(device, kBytes); });
  };
  after("read after nothing", [] {});
  after("read after a kernel", [] { update(device, kBytes); });
  after("read after memset", [] { cudaMemset(device, 0, kBytes); });
  after("read after a copy in", [] { cudaMemcpy(device, pinned2, kBytes, cudaMemcpyDefault); });
  after("read after a copy within", [] { cudaMemcpy(device, device2, kBytes, cudaMemcpyDefault); });
}

void probe_allocations() {
  for (const size_t bytes : {4 * kKilo, kMega, 4 * kMega, kMost}) {
    void* memory = nullptr;
    const auto pair = [&](const char* first, const char* second, auto allocate, auto release) {
      const auto release_any = [&] {
        if (memory) release();
        memory = nullptr;
      };
      probe(first, bytes, release_any, allocate);
      release_any();
      probe(second, bytes, allocate, release_any);
    };
    pair(
        "cudaMalloc", "cudaFree", [&] { cudaMalloc(&memory, bytes); }, [&] { cudaFree(memory); });
    pair(
        "cudaMallocHost", "cudaFreeHost", [&] { cudaMallocHost(&memory, bytes); },
        [&] { cudaFreeHost(memory); });
    pair(
        "cudaMallocManaged", "cudaFree of managed", [&] { cudaMallocManaged(&memory, bytes); },
        [&] { cudaFree(memory); });
    pair(
        "cudaHostRegister", "cudaHostUnregister",
        [&] { cudaHostRegister(memory = pageable, bytes, 0); },
        [&] { cudaHostUnregister(memory); });
    for (const int count : {1, 10}) {
      repeat("cudaMallocAsync and free", bytes, count, [&] {
        cudaMallocAsync(&memory, bytes, stream);
        cudaFreeAsync(memory, stream);
      });
    }
  }
  void* keeps_its_chunk = nullptr;
  cudaMalloc(&keeps_its_chunk, kKilo);
  repeat("small cudaMalloc and free beside another", 4 * kKilo, 10, [] {
    void* memory = nullptr;
    cudaMalloc(&memory, 4 * kKilo);
    cudaFree(memory);
  });
}

void probe_managed_memory(size_t bytes) {
  char* x = nullptr;
  const auto prefetch = [&](cudaMemLocationType to) {
    cudaMemPrefetchAsync(x, bytes, {to, 0}, 0, stream);
  };
  const auto untouched = [&] {
    cudaFree(x);
    cudaMallocManaged(&x, bytes);
  };
  const auto touch = [&] {
    for (size_t at = 0; at < bytes; at += 4096) x[at] = 0;
  };
  const auto on_host = [&] { untouched(), touch(); };
  const auto on_gpu = [&] { on_host(), prefetch(cudaMemLocationTypeDevice); };
  probe("kernel touches first", bytes, untouched, [&] { update(x, bytes); });
  probe("host touches first", bytes, untouched, touch);
  probe("kernel faults", bytes, on_host, [&] { update(x, bytes); });
  probe("kernel faults as it reads", bytes, on_host, [&] { read(x, bytes); });
  probe("kernel faults once", bytes, on_host, [&] { update(x, kKilo); });
  probe("host faults", bytes, on_gpu, touch);
  probe("host faults once", bytes, on_gpu, [&] { x[0] = 0; });
  probe("prefetch in", bytes, on_host, [&] { prefetch(cudaMemLocationTypeDevice); });
  probe("prefetch out", bytes, on_gpu, [&] { prefetch(cudaMemLocationTypeHost); });
  probe("prefetch untouched", bytes, untouched, [&] { prefetch(cudaMemLocationTypeDevice); });
  probe("prefetch again", bytes, on_gpu, [&] { prefetch(cudaMemLocationTypeDevice); });
  probe("memset of untouched", bytes, untouched, [&] { cudaMemset(x, 0, bytes); });
  probe(
      "kernel after memset", bytes, [&] { untouched(), cudaMemset(x, 0, bytes); },
      [&] { update(x, bytes); });
  probe(
      "kernel after a copy", bytes,
      [&] { untouched(), cudaMemcpy(x, pageable, bytes, cudaMemcpyDefault); },
      [&] { update(x, bytes); });
  probe("cudaFree of used", bytes, on_gpu, [&] { cudaFree(x), x = nullptr; });
  probe("ten round trips", bytes, on_gpu, [&] {
    for (int i = 0; i < 10; ++i) update(x, bytes), cudaDeviceSynchronize(), touch();
  });
  cudaFree(x);
}

// The host and a kernel take turns with a managed array, many times.
void probe_turns(size_t bytes) {
  for (const int count : {3, 10, 30, 200}) {
    char* x = nullptr;
    const auto renew = [&] {
      cudaFree(x);
      cudaMallocManaged(&x, bytes);
      std::memset(x, 0, bytes);
    };
    char name[32];
    std::snprintf(name, sizeof name, "%d turns", count);
    probe(name, bytes, renew, [&] {
      for (int turn = 0; turn < count; ++turn) {
        update(x, bytes);
        cudaDeviceSynchronize();
        for (size_t at = 0; at < bytes; at += 4096) x[at] = 0;
      }
    });
    cudaFree(x);
  }
}

int main(int argc, char** argv) {
  if (argc > 1) runs = std::clamp(std::atoi(argv[1]), 1, kMostRuns);
  for (cudaStream_t* each : {&stream, &other}) cudaStreamCreate(each);
  for (cudaEvent_t* each : {&start, &stop}) cudaEventCreate(each);
  for (char** each : {&device, &device2}) cudaMalloc(each, kMost), cudaMemset(*each, 0, kMost);
  for (char** each : {&pinned, &pinned2}) cudaMallocHost(each, kMost), std::memset(*each, 0, kMost);
  pageable = static_cast<char*>(std::malloc(kMost));
  std::memset(pageable, 1, kMost);

  std::printf("probe,size,in_calls_us,until_done_us,between_events_us\n");
  probe_launches();
  probe_copies();
  probe_l2();
  probe_allocations();
  for (const size_t bytes : {4 * kKilo, 256 * kKilo, 4 * kMega, 32 * kMega})
    probe_managed_memory(bytes);
  for (const size_t bytes : {kKilo, 16 * kKilo, 64 * kKilo, 512 * kKilo}) probe_turns(bytes);
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}
