#include "common/testing/wrong_cases.hpp"

#include "07_mec/shared/strips.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("a wrong lowered matrix is shown as it lies in the workspace") {
  const Shape shape = {1, 2, 3, 4, 1, 2, 2, 1, 1, 0, 0};
  const auto set_first_entry = [](const Operands& x) {
    *static_cast<float*>(x.workspace) = x.input<float>(0)[0];
  };
  const ThroughLowering<Strips> problem(false);
  const Step step{.name = "",
                  .where = kCpu,
                  .call = set_first_entry,
                  .workspace = Convolution::bind_workspace(Strips::bytes)};
  const WrongOutput shown = Workbench(problem, shape, 1).run(step, {}).verdict.wrong_output.value();
  CHECK(shown.entry == "[0][1]");
  CHECK(shown.inputs.at(0).slice == "[n=0][y][x][c=1]");
  CHECK(shown.location.value().is_in_workspace);
  CHECK(mend_entry_by_entry(problem, shape, Strips::bytes(Convolution::sizes(shape))).actual.name ==
        "out");
}
