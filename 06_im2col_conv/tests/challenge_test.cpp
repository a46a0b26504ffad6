#include "common/device/check.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

// The layer is beyond what a pass may cost, so only the run for the medal gets to it.
TEST_CASE("a medal needs the right result at the timed size") {
  if (!kSimulated) return skip("the sim build grades");
  const auto grade = [](const Edits& edits) {
    return grade_edited("06_im2col_conv", "fastest", "exercises/solutions/no_division.cu", edits,
                        Sizes::kAll);
  };
  const Finished right = grade({});
  CHECK(contains(right.output, "and at the timed size, cv9"));
  CHECK(contains(right.output, "gold, by estimate"));

  const Finished lazy = grade({{"<<<grid,", "<<<z.n * z.k == 32 * 64 ? dim3(99) : grid,"}});
  check_mistake(lazy, "NO   at size cv9 ");
  CHECK_FALSE(contains(lazy.output, "\n  medal "));
}

TEST_CASE("the advice is for the learner's kernel, though the given one takes longer") {
  if (!kSimulated) return skip("the sim build grades");
  const Finished grade =
      grade_edited("06_im2col_conv", "lower", "exercises/solutions/lower.cu", {});
  CHECK(contains(grade.output, "Of its 2 launches, this is the slowest that you wrote:"));
  CHECK(contains(grade.output, "lower<<<"));
  CHECK_FALSE(contains(grade.output, "multiply<<<"));
}
