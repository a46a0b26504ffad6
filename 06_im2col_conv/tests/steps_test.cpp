#include "06_im2col_conv/tests/methods.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("every step is right on ragged shapes") { check_ragged_shapes("06_im2col_conv"); }
TEST_CASE("the worked example") { check_worked_convolution(all_methods()); }
TEST_CASE("random shapes") { check_random_convolutions(all_methods()); }
TEST_CASE("the user's own tensors") { check_own_tensors("06_im2col_conv"); }

TEST_CASE("--explain shows the lowered matrices") {
  const std::string output = run("06_im2col_conv", {"--explain"}).output;
  CHECK(contains(output, "25x9\n  0 0 0 0 2 2 0 2 0\n  0 0 0 2 2 1 2 0 1\n"));
  CHECK(contains(output, "12x9\n   0  1  2  4  5  6  8  9 10\n"));
  CHECK(contains(output, "0  20  40"));
}

TEST_CASE("a lowered matrix that is too large is refused, with the method that fits") {
  const Finished refused =
      run("06_im2col_conv", {"--table", "nchw", "--size", "1x1x4000x4000x1x301x301"});
  check_refusal(refused, "step im2col needs 4.96 TB of workspace");
  CHECK(contains(refused.output, "--step implicit, which needs none"));
  check_refusal(run("06_im2col_conv", {"--size", "cv13"}), "names no layer");
}

TEST_CASE("a dilated size runs the library, and skips the worked steps") {
  const Finished finished =
      run("06_im2col_conv", {"--table", "nchw", "--size", "1x2x9x8x3x3x2x1x2x3"});
  CHECK(finished.status == 0);
  CHECK(contains(finished.output, "1x2x9x8x3x3x2x1x2x3"));
  CHECK(contains(finished.output, "it has no dilation"));
  CHECK(contains(finished.output, "implicit  yes"));
}
