#include "common/device/check.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("common mistakes fail with their own advice") {
  if (!kSimulated) return skip("the sim build grades");
  const auto direct = [](const Edits& edits) {
    return grade_edited("06_im2col_conv", "direct", "steps/2_direct.cu", edits);
  };
  check_mistake(direct({{"bias ? bias[k] : 0", "0"}}), "the bias is missing");
  check_mistake(direct({{"* z.r + r) * z.s + s]", "* z.r + z.r - 1 - r) * z.s + z.s - 1 - s]"}}),
                "the filter is flipped");
  check_mistake(direct({{"y < 0 || y >= z.h || x < 0 || x >= z.w",
                         "y * z.w + x < 0 || y * z.w + x >= z.h * z.w"}}),
                "only patches that reach into the padding are wrong");
  check_mistake(direct({{"out[index]", "out[((k * z.n + n) * z.p() + p) * z.q() + q]"}}),
                "It was called with n = 2,");

  const auto lower = [](const Edits& edits) {
    return grade_edited("06_im2col_conv", "lower", "exercises/solutions/lower.cu", edits);
  };
  check_mistake(lower({{"lowered[index] =", "if (inside) lowered[index] ="}}),
                "was not written, but should be 0");
  check_mistake(
      lower({{"% z.q(), p = patch / z.q() % z.p()", "% z.p(), p = patch / z.p() % z.q()"}}),
      "of patch (n = 0, p = 0, q = 2)");
  check_mistake(lower({{"c = tap % z.c, s = tap / z.c % z.s, r = tap / (z.c * z.s)",
                        "s = tap % z.s, r = tap / z.s % z.r, c = tap / (z.r * z.s)"}}),
                "that entry is tap (r = 0, s = 0, c = 1)");
}

TEST_CASE("lazy answers to the further exercises fail") {
  if (!kSimulated) return skip("the sim build grades");
  const auto grade = [](const char* exercise, const std::string& solution, const Edits& edits) {
    return grade_edited("06_im2col_conv", exercise, "exercises/solutions/" + solution, edits);
  };
  check_mistake(grade("im2col", "lower.cu", {}), "Leave the product to sgemm");
  check_mistake(grade("implicit", "nhwc.cu", {}), "belong in shared memory");
  check_mistake(grade("fastest", "no_division.cu", {{"corner.y + r >= 0 &&", ""}}),
                "out-of-bounds");
}
