// The CUDA runtime's calls, as programs meet them.

#include "common/simulator/tests/prebuilt.hpp"

using namespace course;
using namespace course::testing;

namespace {

Finished run_host_program(const std::string& source, Command options = {}) {
  const TemporaryFolder folder;
  write_file(folder / "host.cu", source);
  options.insert(options.begin(), folder / "host.cu");
  return run("course-sim", options);
}

}  // namespace

TEST_CASE("properties, occupancy, launches, copies, graphs and host threads behave as on a GPU") {
  const Finished calls = run_prebuilt("runtime_calls.cu");
  CHECK(calls.status == 0);
  CHECK(contains(calls.output, "sm_90, 132 SMs\n0 failures"));
  CHECK(contains(calls.output, "no findings"));
}

TEST_CASE("the limits are those of the GPU that is asked for") {
  const Finished finished = run_host_program(R"(#include <cstdio>
__global__ void k() {}
int main() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  printf("sm_%d%d has %zu\n", device.major, device.minor, device.sharedMemPerBlockOptin);
  cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
  k<<<1, 1, 100000>>>();
})",
                                             {"--gpu", "t4"});
  CHECK(finished.status == 1);
  CHECK(contains(finished.output, "sm_75 has 65536"));
  CHECK(contains(finished.output, "host.cu:8  a block needs 100000 bytes"));
  CHECK(contains(finished.output, "T4 gives at most 65536"));
}

TEST_CASE("a per-thread default stream does not wait for other streams") {
  const std::string source = R"(__global__ void k(int* p) { *p = 1; }
int main() {
  int *p, value;
  cudaMalloc(&p, 4);
  cudaStream_t other;
  cudaStreamCreate(&other);
  k<<<1, 1, 0, other>>>(p);
  cudaMemcpy(&value, p, 4, cudaMemcpyDeviceToHost);
  k<<<1, 1>>>(p + 0);
  cudaDeviceSynchronize();
})";
  CHECK(contains(run_host_program(source).output, "no findings"));
  const Finished per_thread = run_host_program(source, {"--default-stream", "per-thread"});
  CHECK(contains(per_thread.output, "host.cu:8  the copy reads it"));
  CHECK(contains(per_thread.output, "host.cu:9  kernel `k` writes it"));
}

TEST_CASE("a call that the simulator lacks is refused by name, if the program gets to it") {
  const Finished finished = run_host_program(R"(#include <cstdio>
int main(int argc, char**) {
  cudaIpcMemHandle_t handle;
  if (argc > 1) cudaIpcCloseMemHandle(nullptr);
  puts(cudaGetErrorName(cudaIpcGetMemHandle(&handle, nullptr)));
  cudaSetDevice(1);
})");
  CHECK(finished.status == 2);
  for (const char* part : {"cudaErrorNotSupported", "cannot run `cudaIpcGetMemHandle`\n",
                           "host.cu:5 ", "several GPUs\n", "host.cu:6 "})
    CHECK(contains(finished.output, part));
  CHECK_FALSE(contains(finished.output, "cudaIpcCloseMemHandle"));
}

TEST_CASE("in optimised code, a finding names the user's lines through templates and lambdas") {
  const Finished finished = run_host_program(R"(#include <algorithm>
#include <functional>
static void release(float* p) { cudaFree(p); }
int main() {
  float *p, sum = 0;
  cudaMalloc(&p, 64);
  const std::function<void()> add = [&] {
    std::for_each(p, p + 16, [&](const float& x) {
      sum += x;
    });
  };
  add();
  release(p);
  release(p);
  return sum > 1;
})",
                                             {"-O2"});
  for (const char* part :
       {"host.cu:9   the host reads memory from cudaMalloc", "host.cu:8", "host.cu:12",
        "host.cu:3   it is freed again", "host.cu:13", "host.cu:14"})
    CHECK(contains(finished.output, part));
  CHECK_FALSE(contains(finished.output, ".h:"));
}
