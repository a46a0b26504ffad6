#include "07_mec/tests/methods.hpp"
#include "common/harness/workbench.hpp"
#include "common/operations/convolution/problem.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("every step is right on ragged shapes") { check_ragged_shapes("07_mec"); }
TEST_CASE("the worked example") { check_worked_convolution(all_methods()); }
TEST_CASE("random shapes") { check_random_convolutions(all_methods()); }
TEST_CASE("the user's own tensors") { check_own_tensors("07_mec"); }

TEST_CASE("--explain shows the lowered matrix") {
  CHECK(contains(run("07_mec", {"--explain"}).output,
                 "5x21\n  0 0 0 0 2 2 0 2 0 0 2 0 0 1 1 0 0 0 0 0 0\n"));
}

TEST_CASE("a lowered matrix that is too large is refused, with the method that fits") {
  const Finished refused = run("07_mec", {"--step", "mec", "--size", "1x1x2x900000x1x1x450000"});
  check_refusal(refused, "step mec needs 1.62 TB of workspace");
  CHECK(contains(refused.output, "--step implicit_nhwc"));
}

TEST_CASE("on every layer, MEC's whole workspace is at most half of im2col's lowered matrix") {
  const Step mec = mec_on_gpu().at(2);
  REQUIRE(mec.name == "mec");
  for (const Shape& layer : Convolution::benchmark_layers(32)) {
    const ConvShape z = Convolution::sizes(layer);
    CHECK(2 * workspace_bytes(Convolution(Layout::kNhwc), layer, mec) <=
          sizeof(float) * z.patches() * z.taps());
  }
}

TEST_CASE("for one picture, it is at most half of im2col's whole workspace") {
  const std::vector<Step> steps = mec_and_im2col();
  const Convolution problem(Layout::kNhwc);
  for (const Shape& layer : Convolution::benchmark_layers(1))
    CHECK(2 * workspace_bytes(problem, layer, steps[0]) <=
          workspace_bytes(problem, layer, steps[1]));
}

TEST_CASE("pooling, fused or not") {
  const Finished finished = run("07_mec", {"--table", "pooling", "--ragged"});
  CHECK_MESSAGE(finished.status == 0, finished.output);
  CHECK(contains(finished.output, "fused"));
}
