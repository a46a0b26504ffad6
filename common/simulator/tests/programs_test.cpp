// The programs that people bring: what runs, how much of it is traced, and what is refused.

#include <algorithm>

#include "common/simulator/tests/prebuilt.hpp"

using namespace course;
using namespace course::testing;

namespace {

Finished run_source(const std::string& source, Command arguments = {}, const Command& before = {}) {
  const TemporaryFolder folder;
  write_file(folder / "brought.cu", source);
  arguments.insert(arguments.begin(), {program("course-sim"), folder / "brought.cu"});
  arguments.insert(arguments.begin(), before.begin(), before.end());
  return capture_program(arguments);
}

// The program checks its own results, and starts its output with the number that were wrong.
void check_runs_clean(const std::string& file) {
  const Finished finished = run_prebuilt(file);
  INFO(file);
  CHECK(finished.output.starts_with("0 failures"));
  CHECK(contains(finished.output, "no findings"));
}

// BLOCK reads one element too far. The blocks count themselves in a variable that no argument
// points to.
const std::string kLarge = R"(#include <cstdio>
#include <vector>
__device__ unsigned& blocks() { static unsigned count; return count; }
__global__ void smooth(const int* in, int* out, int n) {
  __shared__ int row[256];
  const int i = blockIdx.x * 256 + threadIdx.x;
  row[threadIdx.x] = in[blockIdx.x == BLOCK ? n : i];
  __syncthreads();
  out[i] += row[255 - threadIdx.x];
  if (threadIdx.x == 0) atomicAdd(&blocks(), 1);
}
__global__ void read_count(int* out) { *out = blocks(); }
int main() {
  const int n = 1 << 22;
  std::vector<int> host(n);
  for (int i = 0; i < n; ++i) host[i] = i;
  int *in, *out, wrong = 0;
  cudaMalloc(&in, 4 * n), cudaMalloc(&out, 4 * n), cudaMemset(out, 0, 4 * n);
  cudaMemcpy(in, host.data(), 4 * n, cudaMemcpyDefault);
  for (int round = 0; round < 3; ++round) smooth<<<n / 256, 256>>>(in, out, n);
  cudaMemcpy(host.data(), out, 4 * n, cudaMemcpyDefault);
  for (int i = 0; i < n; ++i) wrong += host[i] != 3 * (i ^ 255);
  read_count<<<1, 1>>>(out);
  cudaMemcpy(&host[0], out, 4, cudaMemcpyDefault);
  printf("%d wrong in %d blocks\n", wrong, host[0]);
})";

}  // namespace

TEST_CASE("groups, graphs, pools and cuBLAS give what they should") {
  check_runs_clean("groups_and_graphs.cu");
  const Finished blas = run_prebuilt("blas_calls.cu");
  CHECK(blas.status == 0);
  CHECK(contains(blas.output, "\n0 failures"));
  CHECK(contains(blas.output, "cuBLAS is computed on the CPU"));
}

TEST_CASE("the less common parts of the language work") { check_runs_clean("language.cu"); }

TEST_CASE("a failed assertion gives the GPU's error, and what was printed survives a crash") {
  const Finished finished = run_source(R"(#include <cassert>
#include <cstdio>
__global__ void k(int n) { assert(threadIdx.x < n); }
int main(int argc, char**) {
  k << < 1, 32 >> > (30);
  printf("it returned %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  printf("%s is no text\n", (const char*)(long)argc);
})");
  CHECK(finished.status == 1);
  CHECK(contains(finished.output, "it returned cudaErrorAssert"));
  CHECK(contains(finished.output, "the host crashed"));
  CHECK(contains(finished.output, "brought.cu:7"));
}

TEST_CASE("a large program is right, in 4 GB of addresses, and says what was traced") {
  const Finished large = run_source(kLarge, {"-D", "BLOCK=~0U"}, {"prlimit", "--as=4000000000"});
  CHECK(large.status == 0);
  CHECK(contains(large.output, "0 wrong in 49152 blocks"));
  CHECK(contains(large.output, "of 49,153 blocks"));
  CHECK(contains(large.output, "--trace-all"));
}

TEST_CASE("a stray read in the middle of a large launch is found at its line") {
  const Finished large = run_source(kLarge, {"-DBLOCK=9001"});
  CHECK(large.status == 1);
  CHECK(contains(large.output, "brought.cu:7  thread 0 of block 9001 reads in[4194304]"));
}

TEST_CASE("a limit on memory is named") {
  const Finished finished =
      run_source("int main() { void* p; return cudaMalloc(&p, 5'000'000'000) != cudaSuccess; }", {},
                 {"prlimit", "--as=4000000000"});
  CHECK(finished.status == 1);
  CHECK(contains(finished.output, "ulimit -v"));
}

TEST_CASE("what it cannot run is named, with its line and nothing else") {
  const Finished refused = run_source(R"(#include <cuda.h>
extern "C" { int cufftPlan1d(int*, int, int, int); int cudaCallOfTheFuture(); }
int main() {
  cuModuleUnload(nullptr);
  cufftPlan1d(nullptr, 8, 0, 1);
  cudaCallOfTheFuture();
})",
                                      {"-lcuda", "-lcufft"});
  CHECK(refused.status == 2);
  for (const char* cause :
       {":4: the simulator cannot run the driver's interface (`cuModuleUnload`)",
        ":5: the simulator cannot run cuFFT (`cufftPlan1d`)",
        ":6: the simulator cannot run `cudaCallOfTheFuture`"})
    CHECK(contains(refused.output, cause));
  CHECK(std::ranges::count(refused.output, '\n') == 5);

  const std::string nested = R"(__global__ void a() {}
__global__ void b(int* p) { a<<<1, 1>>>(); cudaMemset2DAsync(p, 4, 0, 4, 1); }
int main() { b<<<1, 1>>>(nullptr); })";
  const TemporaryFolder scratch;  // A compilation that fails must leave nothing behind.
  const Finished failed = run_source(nested, {}, {"env", "TMPDIR=" + scratch.path().string()});
  CHECK(contains(failed.output, "launch another kernel only with -rdc=true"));
  CHECK(is_empty(scratch.path()));
  const Finished relocatable = run_source(nested, {"-rdc=true"});
  CHECK(relocatable.status == 2);
  CHECK(contains(relocatable.output, "the simulator cannot run `cudaMemset2DAsync` in a kernel"));
}

TEST_CASE("kernels launch kernels, and share a heap") { check_runs_clean("device_runtime.cu"); }

TEST_CASE("mistakes in a child grid, in its launch and on the heap are reported") {
  const Finished finished = capture_program({prebuilt("device_runtime.cu"), "mistakes"});
  CHECK(finished.status == 1);
  for (const char* part :
       {"cudaErrorInvalidConfiguration, then cudaSuccess", "append: illegal launch",
        "`log` points to the parent's shared memory", "append: race on global array",
        "warning: the kernels' heap is full", "0 failures",
        "kernel `fill_then_launch` writes it, and nothing orders the two",
        "launch_from_each_block: race between grids on global array `log`",
        "kernel `read_too_early` reads it, and nothing orders the two",
        "a flag covers only what the kernel has done before"})
    CHECK_MESSAGE(contains(finished.output, part), finished.output);
}

TEST_CASE("a wgmma's accumulators may lie on the stack, because the assembler then waits for it") {
  if (!has_nvcc_13_0()) return;
  const Finished finished = run_source(R"(__global__ void multiply(float* out) {
  __shared__ alignas(128) unsigned tile[512];
  for (int i = threadIdx.x; i < 512; i += 128) tile[i] = 0x3c003c00;  // These are two halves of 1.
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  const unsigned long long matrix = __cvta_generic_to_shared(tile) / 16 | 8 << 16 | 16ULL << 32;
  float on_stack[4] = {1, 1, 1, 1}, *sums = on_stack;
  asm volatile("mov.b64 %0, %0; wgmma.fence.sync.aligned;" : "+l"(sums) :: "memory");
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3},%4,%4,1,1,1,0,0;"
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "l"(matrix));
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
  out[threadIdx.x] = sums[3];
}
int main() {
  float* out;
  cudaMallocManaged(&out, 512);
  multiply<<<1, 128>>>(out);
  cudaDeviceSynchronize();
  return out[127] != 17;
})");
  CHECK_MESSAGE(finished.status == 0, finished.output);
}

TEST_CASE("a program that is killed is not said to have crashed") {
  const Finished killed = run_source("#include <csignal>\nint main() { raise(SIGKILL); }");
  CHECK(killed.status == 1);
  CHECK(contains(killed.output, "the program was killed"));
}

TEST_CASE("a call that is refused while the program runs gives status 2") {
  const Finished finished = run_source(R"(int main() {
  cudaIpcMemHandle_t handle;
  cudaIpcGetMemHandle(&handle, nullptr);
})");
  CHECK(finished.status == 2);
  CHECK(contains(finished.output, "cudaIpcGetMemHandle"));
  CHECK(contains(finished.output, "brought.cu:3"));
}

// It needs all three of the second tries, and its function that lacks a `return` must do no harm.
TEST_CASE("an old program still builds") {
  const Finished finished = run_source(R"(#include <cstdio>
int concept = 4;
int greet() { puts("hello"); }
int main() { greet(); cudaThreadSynchronize(); return concept; })");
  CHECK(finished.status == 4);
  CHECK(contains(finished.output, "hello"));
}

TEST_CASE("the user's macros, and libraries that are included in vain, do no harm") {
  const Finished finished = run_source(R"(#include <cusparse_v2.h>
#include <npp.h>
#ifndef __DRIVER_TYPES_H__
#error "helper_cuda.h needs the toolkit's guards"
#endif
__global__ void k() {}
int main() { k<<<1, N>>>(); cudaDeviceSynchronize(); return N - T; })",
                                       {"-D", "N=128", "-DT=125"});
  CHECK_MESSAGE(finished.status == 3, finished.output);
}

TEST_CASE("a program that leaves out a common header runs, with a warning") {
  const Finished run =
      run_source(R"(__global__ void greet() { assert(threadIdx.x == 0); printf("hello\n"); }
int main() { greet<<<1, 1>>>(); cudaDeviceSynchronize(); })");
  CHECK(run.status == 0);
  CHECK(contains(run.output, "hello"));
  CHECK(contains(run.output, "warning: nvcc refuses `printf` without #include <stdio.h>"));
}
