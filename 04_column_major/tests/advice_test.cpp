#include "common/testing/advice.hpp"

#include "04_column_major/problems/gemm_bf16.hpp"
#include "common/device/check.hpp"

using namespace course;
using namespace course::testing;

namespace one_warp {
GemmBf16::Function gemm_wmma;
}

// Only the sim build has answers.cu.
static std::vector<Step> bf16_answers() {
  if constexpr (kSimulated) {
    return {{.name = "naive", .call = COURSE_STEP(GemmBf16, gemm_naive_bf16)},
            {.name = "one_warp", .call = GemmBf16::bind(one_warp::gemm_wmma)},
            {.name = "staged", .call = COURSE_STEP(GemmBf16, gemm_staged_wmma)},
            {.name = "wmma", .call = COURSE_STEP(GemmBf16, gemm_wmma)},
            {.name = "mma", .call = COURSE_STEP(GemmBf16, gemm_mma)},
            {.name = "pipeline", .call = COURSE_STEP(GemmBf16, gemm_pipeline)},
            {.name = "wgmma", .call = COURSE_STEP(GemmBf16, gemm_wgmma)},
            {.name = "persistent", .call = COURSE_STEP(GemmBf16, gemm_persistent)}};
  }
  return {};
}

TEST_CASE("the advice leads from the naive BF16 product to gold, which needs wgmma") {
  if (!has_nvcc_13_0()) return;
  Challenge challenge("04_column_major/tensor_cores/exercises/15_fastest.ini",
                      std::make_shared<GemmBf16>(), "2048", bf16_answers());
  challenge.check_right({"naive", "staged"}, "37x50x136");
  challenge.check_path({{"naive", "leaves the tensor cores idle"},
                        {"one_warp", "a tile of 128×128"},
                        {"wmma", "cp.async"},
                        {"staged", "use wgmma"},
                        {"wgmma", "during the epilogue"}},
                       "persistent");
  challenge.check_path({{"mma", "cp.async"}, {"pipeline", "use wgmma"}}, "wgmma");
  CHECK(challenge.medal_of("pipeline") == "bronze");
  CHECK(challenge.medal_of("wgmma") == "silver");
  CHECK(challenge.medal_of("persistent") == "gold");
}
