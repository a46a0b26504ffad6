#include <cstdlib>

#include "common/simulator/compiler/nvcc.hpp"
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

TEST_CASE("without a working nvcc, all else goes on, and it says so") {
  for (const std::string nvcc : {"", "/bin/false"}) {
    const Finished finished = run_text(kCallsTheHost, {}, {"env", "COURSE_NVCC=" + nvcc});
    CHECK(finished.status == 0);
    CHECK(contains(finished.output, "validity was not checked"));
  }
}

TEST_CASE("nvcc's errors, warnings and registers count") {
  if (sim::ask_nvcc({in_source("02_naive_gpu/exercises/1_grid.cu")}).validity ==
      sim::Opinion::kNotChecked)
    return skip("there is no nvcc");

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
