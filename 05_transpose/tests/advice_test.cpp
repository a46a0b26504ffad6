#include "common/testing/advice.hpp"

#include "common/device/check.hpp"
#include "common/operations/transpose/problem.hpp"

using namespace course;
using namespace course::testing;

// Only the sim build has answers.cu.
static std::vector<Step> transpose_answers() {
  if constexpr (kSimulated) {
    return {{.name = "thread_rows", .call = COURSE_STEP(Transpose, transpose_thread_rows)},
            {.name = "one_each", .call = COURSE_STEP(Transpose, transpose_one_each)},
            {.name = "untiled", .call = COURSE_STEP(Transpose, transpose_untiled)},
            {.name = "by_ticket", .call = COURSE_STEP(Transpose, transpose_by_ticket)},
            {.name = "read_coalesced", .call = COURSE_STEP(Transpose, transpose_read_coalesced)},
            {.name = "write_coalesced", .call = COURSE_STEP(Transpose, transpose_write_coalesced)},
            {.name = "tiled", .call = COURSE_STEP(Transpose, transpose_tiled)},
            {.name = "padded", .call = COURSE_STEP(Transpose, transpose_padded)},
            {.name = "wide", .call = COURSE_STEP(Transpose, transpose_wide)}};
  }
  return {};
}

TEST_CASE("the advice leads from a thread for each row to gold, which needs a tile") {
  if (!has_nvcc_13_0()) return;
  Challenge challenge("05_transpose/exercises/6_fastest.ini", std::make_shared<Transpose>(), "8192",
                      transpose_answers());
  challenge.check_right({"one_each", "untiled", "by_ticket"}, "67x45");
  challenge.check_path({{"thread_rows", "many more threads"},
                        {"write_coalesced", "a tile of shared memory"},
                        {"one_each", "several elements"}},
                       "padded");
  challenge.check_path({{"read_coalesced", "a tile of shared memory"}, {"tiled", "pad each row"}},
                       "padded");
  challenge.check_path({{"untiled", "a tile of shared memory"}}, "padded");
  CHECK(challenge.medal_of("write_coalesced") == "silver");
  CHECK(challenge.medal_of("untiled") == "silver");
  CHECK(challenge.medal_of("padded") == "gold");
  CHECK(challenge.medal_of("wide") == "gold");

  // Nothing on the ladder beats DRAM, however its blocks find their tiles.
  const double least_ms = 2.0 * sizeof(float) * 8192 * 8192 / sim::gpu_named().dram_gigabytes / 1e6;
  CHECK(challenge.ms_of("wide") > least_ms);
  CHECK(challenge.ms_of("by_ticket") >= challenge.ms_of("wide"));
}
