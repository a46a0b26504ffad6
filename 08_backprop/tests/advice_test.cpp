#include "common/testing/advice.hpp"

#include "08_backprop/problems/attention.hpp"
#include "08_backprop/problems/softmax.hpp"
#include "common/device/check.hpp"

using namespace course;
using namespace course::testing;

namespace by_warps {
Attention::Function attention_two_bugs;
}
namespace by_tiles {
Attention::Function attention_skipping;
}
namespace best {
Attention::Function attention_fastest;
}

// Only the sim build has answers.cu.
static std::vector<Step> softmax_answers() {
  if constexpr (kSimulated) {
    return {{.name = "three_passes", .call = COURSE_STEP(Softmax, softmax_three_passes)},
            {.name = "thread_rows", .call = COURSE_STEP(Softmax, softmax_thread_rows)},
            {.name = "unfused", .call = COURSE_STEP(Softmax, softmax_unfused)},
            {.name = "fused", .call = COURSE_STEP(Softmax, softmax_fused)},
            {.name = "on_chip", .call = COURSE_STEP(Softmax, softmax_on_chip)}};
  }
  return {};
}

static std::vector<Step> attention_answers() {
  if constexpr (kSimulated) {
    return {{.name = "thread_queries", .call = COURSE_STEP(Attention, attention_thread_queries)},
            {.name = "shared_keys", .call = COURSE_STEP(Attention, attention_shared_keys)},
            {.name = "warp_rows", .call = Attention::bind(by_warps::attention_two_bugs)},
            {.name = "flash", .call = COURSE_STEP(Attention, attention_flash)},
            {.name = "skipping", .call = Attention::bind(by_tiles::attention_skipping)},
            {.name = "register_tiles", .call = Attention::bind(best::attention_fastest)}};
  }
  return {};
}

TEST_CASE(
    "the advice leads from the naive softmax to gold, which needs the row to stay on the chip") {
  if (!has_nvcc_13_0()) return;
  Challenge challenge("08_backprop/sums/exercises/8_fastest.ini", std::make_shared<Softmax>(),
                      "8192x4096", softmax_answers());
  challenge.check_right({"three_passes"}, "5x300");
  challenge.check_path(
      {{"thread_rows", "give a whole warp the work"}, {"fused", "load each value once"}},
      "on_chip");
  challenge.check_path({{"unfused", "Join them into one kernel"}}, "fused");
  challenge.check_path({{"three_passes", "load each value once"}}, "on_chip");
  CHECK(challenge.medal_of("fused") == "silver");
  CHECK(challenge.medal_of("three_passes") == "silver");
  CHECK(challenge.medal_of("on_chip") == "gold");
}

TEST_CASE("the advice leads from naive attention to gold, which needs a register tile") {
  if (!has_nvcc_13_0()) return;
  Challenge challenge("08_backprop/attention/exercises/12_fastest_attention.ini",
                      std::make_shared<Attention>(Attention::Inputs{Attention::Scores::kModerate}),
                      "8x12x512x64-causal", attention_answers());
  challenge.check_right({"thread_queries", "shared_keys"}, "1x2x37x64-causal");
  challenge.check_path({{"thread_queries", "a tile in shared memory"}}, "shared_keys");
  CHECK(contains(challenge.first_advice_for("shared_keys").text, "a square of 8×8"));
  challenge.check_path(
      {{"warp_rows", "give each lane a value of its own"}, {"skipping", "a square of 8×8"}},
      "register_tiles");
  challenge.check_path({{"flash", "tiles that a mask hides"}}, "skipping");
  CHECK(challenge.medal_of("shared_keys") == "silver");
  CHECK(challenge.medal_of("skipping") == "silver");
  CHECK(challenge.medal_of("register_tiles") == "gold");
}
