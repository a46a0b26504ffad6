// Answers that get round the point of an exercise.

#include "common/device/check.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("lazy answers to the further exercises fail") {
  if (!kSimulated) return skip("the sim build grades");
  const auto grade = [](const char* exercise, const char* file, const Edits& edits) {
    return grade_edited("03_tiled_shared", exercise, file, edits);
  };
  check_mistake(grade("registers", "exercises/6_registers.cu",
                      {{"kBlocksTogether = 4", "kBlocksTogether = 1"}}),
                "should fit on a multiprocessor together");
  check_mistake(grade("registers", "exercises/6_registers.cu", {{"kSquare = 8", "kSquare = 2"}}),
                "A smaller square needs more loads");
  check_mistake(grade("warp_tiles", "steps/4_wide_loads.cu", {}),
                "neighbouring floats, or the same ones");
  check_mistake(grade("warp_tiles", "steps/1_tiled.cu", {}), "should serve 8 of its outputs");
  check_mistake(grade("double_buffer", "exercises/solutions/double_buffer.cu",
                      {{"__pipeline_commit();", "__pipeline_commit(); __pipeline_wait_prior(0);"}}),
                "wait for them only afterwards");
  CHECK(grade("double_buffer", "steps/6_double_buffer.cu", {}).status == 0);
}
