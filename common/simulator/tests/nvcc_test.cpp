// What the simulator's nvcc says about a file, and what it puts into the object file.

#include "common/simulator/compiler/lean_headers.hpp"
#include "common/simulator/compiler/machine_code.hpp"
#include "common/simulator/compiler/object_file.hpp"
#include "common/simulator/compiler/private_names.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

namespace {

const std::string kCallsTheHost = R"(int helper() { return 1; }
__global__ void k(int* out) { *out = helper(); }
int main() {})";

// Each of the sums must stay in a register until the end.
const std::string kGreedy = R"(
__global__ void BOUNDS greedy(float* data, int rounds) {
  float sums[96] = {};
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 96; ++i) sums[i] = sums[i] * sums[(i + 1) % 96] + round;
  }
#pragma unroll
  for (int i = 0; i < 96; ++i) data[i * 1024 + threadIdx.x] = sums[i];
}
int main() {
  float* data;
  cudaMalloc(&data, 96 * 1024 * sizeof(float));
  greedy<<<1, 1024>>>(data, 1);
  puts(cudaGetErrorString(cudaGetLastError()));
  cudaFree(data);
})";

Finished run_text(const std::string& source, Command options = {},
                  const Command& environment = {}) {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder / "it's $(mine), `all`.cu";
  write_file(file, "#include <cstdio>\n" + source);
  options.insert(options.begin(), {program("course-sim"), file});
  options.insert(options.begin(), environment.begin(), environment.end());
  return capture_program(options);
}

}  // namespace

TEST_CASE("without nvcc, a program is refused") {
  check_refusal(run_text("int main() {}", {}, {"env", "COURSE_NVCC=/absent"}), "needs nvcc");
}

TEST_CASE("nvcc's errors, warnings and registers count") {
  const Finished invalid = run_text(kCallsTheHost);
  CHECK(invalid.status == 2);
  CHECK(contains(invalid.output, "it's $(mine), `all`.cu:3: error: calling a __host__ function"));
  CHECK(contains(invalid.output, "needs __device__"));

  const Finished warned = run_text("__global__ void k() { int spare; }\nint main() {}");
  CHECK(warned.status == 0);
  CHECK(
      contains(warned.output, ":2: warning: variable \"spare\" was declared but never referenced"));

  const Finished greedy = run_text(kGreedy, {"-DBOUNDS="});
  CHECK(greedy.status == 1);
  CHECK(contains(greedy.output, "too many resources requested for launch"));
  CHECK(contains(run_text(kGreedy, {"-DBOUNDS=__launch_bounds__(1024)"}).output, "no findings"));
}

TEST_CASE("findings on the device and on the host name a file that has an odd name") {
  const Finished finished = run_text(R"(__global__ void k(int* out) { out[1] = 1; }
int main() {
  int* out;
  cudaMalloc(&out, 4);
  cudaMemset(out, 0, 8);
  k<<<1, 1>>>(out);
  cudaDeviceSynchronize();
})");
  CHECK(contains(finished.output, "it's $(mine), `all`.cu:2  "));
  CHECK(contains(finished.output, "it's $(mine), `all`.cu:6  "));
}

// With no public symbol in a file, nvcc puts a process number into the names of the private ones.
TEST_CASE("a package has the real paths, and the same names in every form of the code") {
  const TemporaryFolder temporary;
  const std::filesystem::path folder = temporary / "größe \"1,2\" $HOME";
  require_folder(folder);
  write_file(folder / "one.cuh", "static __device__ int one() { return threadIdx.x; }\n");
  write_file(folder / "a.cu", R"(#include "one.cuh"
namespace { __global__ void hidden(int* out) { int unset; *out = unset + one() + PAIR; } }
static struct Start { Start() { hidden<<<1, 1>>>(nullptr); } } start;)");
  const sim::Compiled compiled = sim::compile_object({.source = folder / "a.cu",
                                                      .object = folder / "a.o",
                                                      .options = {"-w", "-DPAIR=max(1,2)"},
                                                      .lists_headers = true});
  REQUIRE_MESSAGE(compiled.succeeded, compiled.messages);
  CHECK(compiled.messages.empty());
  CHECK(contains(compiled.headers, "\\ $$HOME/one.cuh"));
  CHECK_FALSE(contains(compiled.headers, "/macros.h"));

  const sim::DeviceCode code = sim::unpack(compiled.package.data());
  CHECK(contains(std::string(code.messages),
                 (folder / "a.cu").string() +
                     ":2: warning: variable \"unset\" is used before its value is set"));
  CHECK_FALSE(sim::module_id(code.ptx).empty());
  CHECK(sim::module_id(code.debug_ptx) == sim::module_id(code.ptx));

  const sim::CompiledKernel& own = sim::listing_of(code, 90, sim::Detail::kSass).kernels.at(0);
  const sim::CompiledKernel& other = sim::listing_of(code, 75, sim::Detail::kSass).kernels.at(0);
  CHECK(other.symbol == own.symbol);
  CHECK(contains(std::string(code.debug_ptx), ".entry " + own.symbol));
  CHECK(own.ptx.back().where.file == (folder / "a.cu").string());
  CHECK(own.sass->front().where.file == (folder / "a.cu").string());
  CHECK(other.sass->front().where.file == (folder / "a.cu").string());
}

TEST_CASE("headers are left out only if the text shows no need of them") {
  const TemporaryFolder folder;
  const auto lean_options = [&](const std::string& header) {
    write_file(folder / "mine.hpp", header);
    write_file(folder / "a.cu", "#include \"mine.hpp\"\n");
    return sim::with_lean_headers(folder / "a.cu", {"--extended-lambda", "-O3"});
  };
  CHECK(lean_options("#include <cub/cub.cuh>\n[[nodiscard]] __device__ int f();") ==
        Command{"-O3", "-D_GLIBCXX_BITS_SPECFUN_H"});
  const std::string no_atomics = "-D__SM_60_ATOMIC_FUNCTIONS_H__";
  CHECK(contains(join(lean_options("float x = __ldg(p);").value(), " "), no_atomics));
  // nvcc refuses this definition, because the header has one already.
  const std::string own_atomic = "__device__ double atomicAdd(double*, double) { return 0; }";
  CHECK_FALSE(contains(join(lean_options(own_atomic).value(), " "), no_atomics));
  CHECK_FALSE(lean_options("using namespace\n std;").has_value());
  CHECK_FALSE(lean_options("auto f = [=] __device__ () {};").has_value());
}

TEST_CASE("a program that does need those headers gets them, and nvcc's verdict") {
  const Finished hidden = run_text(R"(#define ON_DEVICE __device__
template <class F> __global__ void call(F f) { f(); }
int main() {
  call<<<1, 1>>>([] ON_DEVICE () { printf("called\n"); });
  cudaDeviceSynchronize();
  return std::min(4, int(std::beta(1, 0.2) + 0.5));
})");
  CHECK(hidden.status == 4);
  CHECK(contains(hidden.output, "called"));
  CHECK(contains(run_text("using namespace std;\nint beta;\nint main() { return beta; }").output,
                 "\"beta\" is ambiguous"));
}

TEST_CASE("the toolkit's headers and the simulator's are not the user's") {
  const std::filesystem::path toolkit =
      std::filesystem::path(program("course-sim")).parent_path().parent_path() / "toolkit";
  CHECK(sim::is_system_header(toolkit / "include/cccl/cub/cub.cuh"));
  CHECK(sim::is_system_header(std::filesystem::canonical(toolkit / "include/mma.h")));
  CHECK(sim::is_system_header(in_source("common/simulator/runtime/include/cublas_v2.h")));
  CHECK_FALSE(sim::is_system_header(in_source("04_column_major/lib/include/course/gemm.hpp")));
}
