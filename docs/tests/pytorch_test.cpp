// The appendix, "Your kernel in PyTorch".

#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("a step becomes an operator that agrees with torch.mm, and a wrong one is caught") {
  if (capture_program({"env", "python3", "-c", "import torch; torch.ones(1).cuda()"}).status != 0)
    return skip("it takes PyTorch and a GPU");
  const TemporaryFolder folder;
  const auto compare = [&](const std::filesystem::path& step) {
    return capture_program({"env", "TORCH_EXTENSIONS_DIR=" + folder.path().string(), "python3",
                            in_source("docs/pytorch/compare.py"), step, "gemm_tiled"});
  };
  const std::filesystem::path step = in_source("03_tiled_shared/steps/1_tiled.cu");
  const Finished right = compare(step);
  CHECK_MESSAGE(right.status == 0, right.output);
  CHECK(contains(right.output, "gemm_tiled agrees with torch.mm"));

  write_file(folder / "wrong.cu", replace_all(read_file(step), "b_tile[i][x]", "b_tile[x][i]"));
  CHECK(contains(compare(folder / "wrong.cu").output, "wrong at 33x65x17"));
}
