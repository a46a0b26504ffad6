// Answers that give the right numbers by luck, or that are wrong in a way that is easy to misname.

#include <cstdlib>

#include "common/device/check.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

static Finished graded(const Edits& edits) {
  return grade_edited("02_naive_gpu", "grid", "steps/2_x_on_columns.cu", edits);
}

TEST_CASE("a kernel fails for what only a GPU would show") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(graded({{"float sum = 0;", "float sum;"}}), "reads sum before it is set");
  check_mistake(graded({{"c[row * n + col] = sum;",
                         "c[row * n + col] += 0 * c[0]; c[row * n + col] = sum;"}}),
                "race on global array `c`");
}

TEST_CASE("the work must be shared among threads, and among blocks") {
  if (!kSimulated) return skip("the sim build grades");
  const auto strided = [](const std::string& launch) {
    return graded({{"void gemm_", R"(
      __global__ void all(const float* a, const float* b, float* c, int m, int n, int k) {
        for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < m * n; at += gridDim.x * blockDim.x) {
          float sum = 0;
          for (int i = 0; i < k; ++i) sum += a[at / n * k + i] * b[i * n + at % n];
          c[at] = sum;
        }
      }
void gemm_)"},
                   {"x_on_columns<<<grid, block>>>", "all<<<" + launch + ">>>"}});
  };
  check_mistake(strided("1, 1"), "threads that share the work: 1.00");
  check_mistake(strided("1, 1024"), "more than one block at size 2048x2048x2048: no");
  CHECK(strided("132, 256").status == 0);
}

TEST_CASE("a cause is named only if every wrong entry bears it out") {
  if (!kSimulated) return skip("the sim build grades");
  const Finished whole = graded({{"float sum = 0;", "int sum = 0;"}});
  check_mistake(whole, "whole numbers");
  CHECK_FALSE(contains(whole.output, "dropped"));

  const Finished mixed = graded({{"i < k;", "i < k - (k > 4 ? 1 + col % 2 : 0);"}});
  check_mistake(mixed, "It was called with m = 2, n = 3, k = 5.");
  CHECK_FALSE(contains(mixed.output, "dropped"));
}

TEST_CASE("only what was printed at the failing size is shown") {
  if (!kSimulated) return skip("the sim build grades");
  const Finished grade =
      graded({{"= sum;", R"(= m == 37 ? 9 : sum; if (row + col == 0) printf("m is %d.\n", m);)"}});
  check_mistake(grade, "It printed: m is 37. To run ");
}

TEST_CASE("nvcc's verdict is part of the grade") {
  if (!kSimulated) return skip("the sim build grades");
  const Edits host_helper = {{"__global__", "float same(float x) { return x; }\n__global__"},
                             {"= sum;", "= same(sum);"}};
  CHECK(contains(graded({}).output, "nvcc accepts it"));
  check_mistake(graded(host_helper), "needs __device__");
  check_mistake(graded({{"__global__", ""}}), "needs __global__");
}
