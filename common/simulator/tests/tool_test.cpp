#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

namespace {

const std::filesystem::path kHere = in_source("common/simulator/tests");

Finished simulate(const std::string& source, Command options = {}) {
  const TemporaryFolder folder;
  write_file(folder / "my program.cu", source);
  options.insert(options.begin(), folder / "my program.cu");
  return run("course-sim", options);
}

const std::string kStrided = R"(
__global__ void strided(float* out) { out[STRIDE * threadIdx.x] = threadIdx.x; }
int main() { float* out; cudaMalloc(&out, 4096); strided<<<1, 32>>>(out); cudaFree(out); return 7; })";

}  // namespace

TEST_CASE("an ordinary program runs unchanged, traced or not") {
  const Finished traced = run("course-sim", {kHere / "features.cu", "--", "--mine"});
  CHECK(traced.status == 0);
  CHECK(contains(traced.output, "hello from thread 0\n0 failures; last argument: --mine"));
  CHECK(contains(traced.output, "not a GPU's"));
  CHECK(contains(traced.output, "no findings"));
  CHECK(contains(run("course-sim", {kHere / "features.cu", "--no-trace"}).output, "\n0 failures"));
}

TEST_CASE("it profiles and draws by line, and keeps the program's exit status") {
  const TemporaryFolder folder;
  const Finished finished =
      simulate(kStrided, {"-DSTRIDE=8", "--profile", "--draw", folder / "a.svg"});
  CHECK(finished.status == 7);
  CHECK(contains(finished.output, "32.0 bytes for each of 32 outputs"));
  CHECK(contains(finished.output, "my program.cu:2  global store  out"));
  CHECK(contains(read_file(folder / "a.svg"), "32 sectors moved, 12.5% used"));
  CHECK(simulate(kStrided, {"-DSTRIDE=0"}).status == 1);
}

TEST_CASE("memory does not grow with the number of blocks") {
  const std::string source = R"(
    #include <sys/resource.h>
    __global__ void work(const float* in) { __shared__ float s[32]; s[threadIdx.x] = in[threadIdx.x]; __syncthreads(); }
    long peak() { rusage usage; getrusage(RUSAGE_SELF, &usage); return usage.ru_maxrss; }
    int main() {
      float* in; cudaMalloc(&in, 128); cudaMemset(in, 0, 128);
      work<<<10, 32>>>(in);
      const long few = peak();
      work<<<50000, 32>>>(in);
      return peak() - few > 1024;
    })";
  CHECK(simulate(source).status == 0);
}

TEST_CASE("a file that is no program is refused") {
  check_refusal(simulate("__global__ void k() {}"), "has no main()");
  check_refusal(run("course-sim", {"absent.cu"}), "absent.cu");
  check_refusal(simulate("int main() {}", {"--no-such-option"}), "--no-such-option");
  check_refusal(simulate("int main() {}", {"-c"}), "./course exec nvcc");
}

TEST_CASE("with --no-trace, bounds are still checked, and races are not") {
  const Finished racing = simulate(kStrided, {"-DSTRIDE=0", "--no-trace"});
  CHECK(racing.status == 7);
  CHECK(contains(racing.output, "--no-trace checks only bounds"));
  const Finished stray = simulate(kStrided, {"-DSTRIDE=34", "--no-trace"});
  CHECK(stray.status == 1);
  CHECK(contains(stray.output, "my program.cu:2  thread 31"));
}

TEST_CASE("a program of several files builds from a pasted nvcc line") {
  const std::filesystem::path project = kHere / "project";
  const Command files = {project / "main.cpp", project / "scale.cu", project / "factor.cu"};
  Command line = {"-O3",
                  "-arch=sm_70",
                  "-std=c++17",
                  "-rdc",
                  "true",
                  "-Xcompiler",
                  "-Wall,-fopenmp",
                  "-lcublas",
                  "-o",
                  "unused",
                  "-I",
                  project / "include",
                  "-DFACTOR=3",
                  "--use_fast_math"};
  line.insert(line.end(), files.begin(), files.end());
  const Finished built = run("course-sim", line);
  CHECK(built.status == 0);
  CHECK(contains(built.output, "sum 96 on 9.0"));
  CHECK_FALSE(std::filesystem::exists("unused"));

  const Finished alone = run("course-sim", {files[0], "-I", project / "include"});
  CHECK(alone.status == 2);
  CHECK(contains(alone.output, "name each of the program's files"));
}
