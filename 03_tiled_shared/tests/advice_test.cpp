#include "common/testing/advice.hpp"

#include <algorithm>

#include "common/device/check.hpp"
#include "common/operations/gemm/problem.hpp"
#include "common/support/table.hpp"

using namespace course;
using namespace course::testing;

// Only the sim build has answers.cu.
static std::vector<Step> gemm_answers() {
  if constexpr (kSimulated) {
    return {{.name = "x_on_rows", .call = COURSE_STEP(Gemm, naive_on_rows)},
            {.name = "x_on_columns", .call = COURSE_STEP(Gemm, naive_on_columns)},
            {.name = "squares_of_4", .call = COURSE_STEP(Gemm, squares_of_4)},
            {.name = "squares_of_8", .call = COURSE_STEP(Gemm, squares_of_8)},
            {.name = "bounded", .call = COURSE_STEP(Gemm, bounded_squares)},
            {.name = "tiled", .call = COURSE_STEP(Gemm, gemm_tiled)},
            {.name = "thread_column", .call = COURSE_STEP(Gemm, gemm_thread_column)},
            {.name = "register_tile", .call = COURSE_STEP(Gemm, gemm_register_tile)},
            {.name = "wide_loads", .call = COURSE_STEP(Gemm, gemm_wide_loads)},
            {.name = "warp_tiles", .call = COURSE_STEP(Gemm, gemm_warp_tiles)},
            {.name = "double_buffer", .call = COURSE_STEP(Gemm, gemm_double_buffer)}};
  }
  return {};
}

TEST_CASE("the advice leads from the naive GEMM to gold") {
  if (!has_nvcc_13_0()) return;
  Challenge challenge("03_tiled_shared/exercises/9_fastest.ini", std::make_shared<Gemm>(), "4096",
                      gemm_answers());
  challenge.check_right({"x_on_rows", "x_on_columns", "squares_of_4", "squares_of_8", "bounded"},
                        "67x45x21");
  challenge.check_path({{"x_on_rows", "neighbouring addresses"},
                        {"x_on_columns", "a tile in shared memory"},
                        {"tiled", "a square of 4×4"},
                        {"squares_of_4", "a square of 8×8"},
                        {"squares_of_8", "168 registers a thread"},
                        {"bounded", "16 bytes at a time"}},
                       "warp_tiles");
  challenge.check_path({{"thread_column", "a square of 4×4"}}, "squares_of_4");
  challenge.check_path({{"register_tile", "bank conflict in `b_tile`"}}, "warp_tiles");
  challenge.check_path({{"wide_loads", "bank conflict in `b_tile`"}}, "warp_tiles");
  CHECK(challenge.medal_of("squares_of_4") == "silver");
  CHECK(challenge.medal_of("warp_tiles") == "gold");

  // By estimate, the worked steps earn the medals that their published times on an H100 do.
  const Table published =
      Table::from_csv(read_file(in_source("docs/benchmarks/03_tiled_shared.csv")));
  Ladder measured{.condition = "", .is_measured = true};
  for (std::size_t i = 0; i < published.rows.size(); ++i) {
    if (published.cell(i, "problem") == "gemm 4096x4096x4096")
      measured.rungs.push_back({published.cell(i, "step"), std::stod(published.cell(i, "ms"))});
  }
  int exceptions = 0;
  for (const std::filesystem::path& file : challenge.exercise().worked_steps) {
    const auto step = std::ranges::find(measured.rungs, name_of_file(file), &Ladder::Rung::name);
    REQUIRE(step != measured.rungs.end());
    measured.ms = step->ms;
    exceptions += measured.medal(challenge.exercise()) != challenge.medal_of(step->name);
  }
  CHECK(exceptions <= 1);
}
