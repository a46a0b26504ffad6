// The mistakes that learners make with windows.

#include "common/device/check.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

static Finished windows(const Edits& edits) {
  return grade_edited("07_mec", "windows", "exercises/solutions/mec.cu", edits);
}

TEST_CASE("each common mistake fails at the first size that can show it") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(windows({{"q) * strip", "q) * z.taps()"}}), "p = 0, q = 1 is");
  check_mistake(windows({{"strip = (z.h + 2 * z.pad_h)", "strip = z.h"}}), "pad_h = 1, pad_w = 1");
  check_mistake(windows({{"p * z.stride_h * z.s", "p * z.s"}}),
                "look at the step from one row to the next");
  check_mistake(windows({{"taps + tap]", "taps + tap % z.c * z.r * z.s + tap / z.c]"}}),
                "It was called with n = 1, c = 3,");
  check_mistake(windows({{"out[index]", "out[((p * z.n + n) * z.q() + q) * z.k + k]"}}),
                "It was called with n = 3,");
}

TEST_CASE("the strips themselves are checked") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(windows({{"lower<<<", "if (z.n == 0) lower<<<"}}), "nothing is lowered");
  check_mistake(windows({{"lowered[index] = ", "lowered[index] = 7; const float unused = "}}),
                "of strip (n = 0, q = 0)");
}

TEST_CASE("lazy answers to the further exercises fail") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(grade_edited("07_mec", "gemms", "exercises/solutions/mec.cu", {}),
                "Leave the products to sgemm");
  check_mistake(
      grade_edited(
          "07_mec", "fused", "exercises/solutions/fused.cu",
          {{"  out[index] =",
            "for (const float sum : sums) *(volatile float*)&out[index] = sum; out[index] ="}}),
      "Store nothing but the pooled output");
}
