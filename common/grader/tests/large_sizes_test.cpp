// These tests check that a pass and a medal need a right result at large sizes.

#include "common/grader/sizes.hpp"
#include "common/grader/tests/classroom.hpp"
#include "common/grader/tests/doubling.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

namespace {

// The sides are two lengths that are always equal, a multiple of 4, and a setting.
struct FussyProblem final : Doubling {
  std::string_view size_syntax() const override { return "AxBxCxD"; }
  Extents extents(const Shape& shape) const override {
    return {{}, array_of<float>(std::uint64_t{1} * shape[0] * shape[1] * shape[2])};
  }
  std::vector<Shape> ragged_shapes() const override { return {{1, 1, 4, 1}, {33, 33, 44, 5}}; }
};

// The first kernel adds up each block's values, and the second adds up `kMostParts` of those sums.
// The workspace is kept between calls, and a kernel prepares it when it has grown.
const std::string kTwoPassSum = R"(
constexpr int kMostParts = 1 << 30;
__global__ void prepare(float* parts) { parts[0] = 1; }
__global__ void add_blocks(const float* in, float* parts, int n) {
  float sum = 0;
  for (int i = blockIdx.x * 1024 + threadIdx.x; i < min(n, (blockIdx.x + 1) * 1024); i += 32)
    sum += in[i];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
  if (threadIdx.x == 0) parts[1 + blockIdx.x] = parts[0] * sum;
}
__global__ void add_parts(const float* parts, float* total, int count) {
  float sum = 0;
  for (int i = threadIdx.x; i < min(count, kMostParts); i += 32) sum += parts[1 + i];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
  if (threadIdx.x == 0) *total = sum;
}
void sum_vector(const float* in, float* total, int n) {
  static float* parts = nullptr;
  static int capacity = 0;
  const int blocks = (n + 1023) / 1024;
  if (blocks > capacity) {
    cudaFree(parts);
    cudaMalloc(&parts, (1 + (capacity = blocks)) * sizeof(float));
    prepare<<<1, 1>>>(parts);
  }
  add_blocks<<<blocks, 32>>>(in, parts, n);
  add_parts<<<1, 32>>>(parts, total, blocks);
})";

}  // namespace

TEST_CASE("the sizes on the way up keep whatever the kind's own sizes have in common") {
  const Kind kind{.signature = {},
                  .problems = {std::make_shared<FussyProblem>()},
                  .sizes = {.budget = {32, 32, 32, 3}}};
  const SizeRange range(kind, {128, 128, 100, 3});
  CHECK(range.rising() ==
        std::vector<Shape>{{32, 32, 48, 3}, {64, 64, 48, 3}, {64, 64, 100, 3}, {128, 128, 100, 3}});
  CHECK(range.with_one_long_side({64, 64, 100, 3}) == std::vector<Shape>{{128, 128, 48, 3}});
}

TEST_CASE_FIXTURE(Class, "a class's answers are marked at the timed size") {
  const auto edited = [](const char* from, const char* to) {
    return replace_all(kTwoPassSum, from, to);
  };
  hand_in("right/sum.cu", kTwoPassSum);
  hand_in("short/sum.cu", edited("1 << 30", "32'767"));
  hand_in("overrun/sum.cu", edited("(capacity = blocks)", "min(999, capacity = blocks)"));
  hand_in("leak/sum.cu", edited("  add_blocks<<<",
                                "if (float* p; n >> 25) cudaMalloc(&p, 8);\n"
                                "add_blocks<<<"));
  mark({"08", "sum"});
  std::map<std::string, std::string> verdict = verdicts("sum");
  CHECK(verdict["right"] == "yes");
  CHECK(contains(verdict["short"], "right = no: at size 33554432"));
  CHECK(column("safe", "sum")["overrun"] == "no");
  CHECK(contains(verdict["leak"], "safe = no: at size 33554432: host code: a leak"));
}

TEST_CASE("CPU code is checked, also by the sanitizer, at the timed size and not at --size") {
  const Class one;
  const auto grade = [&](const std::string& code) {
    write_file(one.folder / "a.cpp", one.starting_with("if (rows == 2048) { " + code + " }"));
    return run("course-exercises",
               {"check", "05", "cpu", "--size", "64", "--file", one.folder / "a.cpp"});
  };
  check_mistake(grade("return;"), "NO   at size 2048x2048");
  check_mistake(grade("volatile float spare = in[rows * cols];"), "reads in[4194304]");
}
