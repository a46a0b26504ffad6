// A whole program under --estimate: its exit status, its events and its findings.

#include "common/simulator/tests/estimated_kernels.hpp"
#include "common/simulator/tool/session.hpp"

using namespace course;
using namespace course::testing;

namespace {

struct EstimatedProgram : Finished {
  Table rows = {};

  double ms(std::size_t row) const { return std::stod(rows.cell(row, "estimated_ms")); }
  Contains says(const std::string& words) const { return contains_words(output, words); }
};

// The program is built and disassembled once. It is then run as `./course sim --estimate --csv`
// would run it.
EstimatedProgram estimate_program(const std::string& name) {
  static const TemporaryFolder folder;
  static const Finished compiler =
      run("../toolkit/bin/nvcc",
          {in_source("common/simulator/tests/estimated_program.cu"), "--extended-lambda",
           "--sim-cache-listings", "-o", folder / "program"});
  REQUIRE_MESSAGE(compiler.status == 0, compiler.output);
  const std::filesystem::path csv = folder / (name + ".csv");
  EstimatedProgram finished{capture_program(
      {"env", sim::session::kMode + ('=' + std::to_string(sim::Recording::kEstimate)),
       sim::session::kCsv + ('=' + csv.string()), folder / "program", name})};
  if (exists(csv)) finished.rows = Table::from_csv(read_file(csv));
  return finished;
}

}  // namespace

TEST_CASE("a sampled program's own check does not count, but a bug at the grid's end does") {
  for (const std::string name : {"returns", "asserts"}) {
    const EstimatedProgram sampled = estimate_program(name);
    CHECK(sampled.status == 0);
    CHECK(sampled.says("mean nothing"));
    CHECK(sampled.ms(0) > 0);
  }
  CHECK(estimate_program("small").status == 3);
  const EstimatedProgram stray = estimate_program("stray");
  CHECK(stray.status == 1);
  CHECK(stray.says("out-of-bounds"));
}

TEST_CASE("what is too long to check still shows a stray store, and an endless loop is stopped") {
  const EstimatedProgram stray = estimate_program("long_stray");
  CHECK(stray.status == 1);
  CHECK(stray.says("out-of-bounds access"));
  CHECK(stray.says(marked_line("stray", "estimated_program.cu")));
  const EstimatedProgram endless = estimate_program("endless");
  CHECK(endless.status == 0);
  CHECK(endless.says("stopped after 3,000 launches"));
}

TEST_CASE("events add up the estimates of repeated launches") {
  const EstimatedProgram timed = estimate_program("events");
  REQUIRE(timed.rows.rows.size() == 1 + 1000);  // The first launch comes before the events.
  CHECK(std::stod(timed.output.substr(timed.output.find("took=") + 5)) ==
        doctest::Approx(timed.ms(1) + 999 * timed.ms(2)).epsilon(0.05));
  CHECK(timed.says("events are the estimates"));
}

TEST_CASE("lambdas and recursion are followed in their compiled code") {
  const EstimatedProgram lambdas = estimate_program("lambdas");
  REQUIRE_MESSAGE(lambdas.status == 0, lambdas.output);
  CHECK_FALSE(lambdas.says("no estimate"));
  CHECK(lambdas.ms(0) > 5 * lambdas.ms(1));
}

TEST_CASE("another GPU has its own estimate, also for a kernel in an unnamed namespace") {
  const TemporaryFolder folder;
  write_file(folder / "k.cu", R"(namespace {
__device__ float step = 1;
__global__ void copy(const float* a, float* b) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  b[i] = a[i] + step;
}
}
int main() {
  const int n = 1 << 24;
  float* a;
  cudaMalloc(&a, 8 * n), cudaMemset(a, 0, 4 * n);
  copy<<<n / 256, 256>>>(a, a + n);
  cudaDeviceSynchronize();
})");
  const Finished t4 =
      run("course-sim", {folder / "k.cu", "--gpu", "t4", "--csv", folder / "k.csv"});
  CHECK(contains_words(t4.output, "on a T4 (not validated), estimated"));
  const double ms = std::stod(Table::from_csv(read_file(folder / "k.csv")).cell(0, "estimated_ms"));
  CHECK(ms == doctest::Approx(0.45).epsilon(0.2));  // 134 MB at 300 GB/s.
  check_refusal(run("course-sim", {folder / "k.cu", "--gpu", "gtx480"}), "choose from h100");
}

TEST_CASE("--sass and --ptx show code under its source, and need no main") {
  const std::string step = in_source("03_tiled_shared/steps/1_tiled.cu");
  if (!has_nvcc_13_0()) return;
  for (const auto& [flag, instruction] :
       {std::pair("--sass", "LDS.128"), {"--ptx", "ld.shared.f32"}}) {
    const std::string output = run("course-sim", {step, flag}).output;
    CHECK(contains(output, "tiled: 32 registers, no spills, 8.19 kB shared"));
    const std::size_t place = output.rfind("1_tiled.cu:", output.find(instruction));
    CHECK(contains(split(output.substr(place), '\n').front(), "sum +="));
  }
}
