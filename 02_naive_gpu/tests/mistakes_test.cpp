// The mistakes that learners make, and the honest answers that differ from ours.

#include "common/device/check.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

static Finished grid(const Edits& edits) {
  return grade_edited("02_naive_gpu", "grid", "steps/2_x_on_columns.cu", edits);
}

static Finished host(const Edits& edits) {
  return grade_edited("02_naive_gpu", "host", "exercises/solutions/host.cu", edits);
}

TEST_CASE("each common mistake fails with its own advice") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(grid({{"(m + block.y - 1) / block.y", "m / block.y"}}), "Round the grid up");
  check_mistake(grid({{"grid((n +", "grid((m +"}, {", (m + block.y", ", (n + block.y"}}),
                "the edge was not written");
  check_mistake(grid({{"if (row >= m || col >= n) return;", ""}}), "guard each access");
  check_mistake(grid({{"row >= m", "row > m"}}), "not `<=` or `>`");
  check_mistake(grid({{"blockDim.y", "gridDim.y"}}), "two threads write one element");
  check_mistake(grid({{"a[row * k + i]", "a[row * n + i]"}}), "a row length is wrong");
  check_mistake(grid({{"kBlockY = 8", "kBlockY = 64"}}), "the launch failed: invalid argument");
  check_mistake(grid({{"<<<grid, block>>>", "<<<block, grid>>>"}}), "grid and block swapped");
  check_mistake(host({{"block(32, 8)", "block(32, 64)"}, {"check(cudaGetLastError());", ""}}),
                "at most 1024 threads");
  check_mistake(host({{"(device_a, device_b,", "(a, device_b,"}}), "host pointer in a kernel");
  check_mistake(host({{"a, a_bytes,", "a, m * k,"}}), "the copy filled only part of the array");
  check_mistake(host({{"device_c, c_bytes,", "device_c, m * n,"}}),
                "only the first quarter of C's bytes");
  check_mistake(grade_edited("02_naive_gpu", "coalesced", "steps/1_x_on_rows.cu", {}),
                "store efficiency in %: 12.5");
}

TEST_CASE("the grid must follow the sizes, with many threads in a block") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(grid({{"<<<grid,", "<<<dim3(10, 40),"}}), "the edge was not written");
  check_mistake(grid({{"kBlockX = 32, kBlockY = 8", "kBlockX = 1, kBlockY = 1"}}),
                "Give each block many threads");
  CHECK(grid({{"kBlockX = 32", "kBlockX = 8"}}).status == 0);
  CHECK(grid({{"const int col = blockIdx.x * blockDim.x + threadIdx.x;",
               "const int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x);"},
              {"if (row >= m || col >= n) return;",
               "for (int col = first; row < m && col < min(n, first + 8); ++col) {"},
              {"= sum;", "= sum; }"}})
            .status == 0);
}

TEST_CASE("lazy answers to the exercises on vectors fail") {
  if (!kSimulated) return skip("the sim build grades");
  const auto grade = [](const char* exercise, const char* file, const Edits& edits) {
    return grade_edited("02_naive_gpu", exercise, file, edits);
  };
  check_mistake(grade("add", "steps/0_add.cu", {}), "let each thread loop");
  check_mistake(grade("add", "steps/0_grid_stride.cu", {{"i += stride", "i += n + stride"}}),
                "it was not written");
  check_mistake(grade("warps", "exercises/6_warps.cu", {{"132, 32", "9000, 32"}}),
                "small ones cannot fill it");
  check_mistake(grade("divergence", "steps/6_divergent.cu", {{"(n + 255) / 256, 256", "n, 1"}}),
                "the same side of each `if`");
}
