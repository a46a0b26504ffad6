// A chapter's step can be inspected, as a program of one's own can.

#include <algorithm>

#include "common/device/check.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;

TEST_CASE("--show and --report look inside the chosen block of a step") {
  if (!kSimulated) return testing::skip("only the simulator sees a kernel's variables");
  const std::vector<std::string> lines =
      split(read_file(testing::in_source("03_tiled_shared/steps/1_tiled.cu")), '\n');
  const auto store = std::ranges::find_if(
      lines, [](const std::string& line) { return line.ends_with("c[row * n + col] = sum;"); });
  const std::string show = std::to_string(store - lines.begin() + 1) + ":row*100+col";

  const TemporaryFolder folder;
  const Finished finished = testing::run(
      "03_tiled_shared", {"--step", "tiled", "--size", "33x35x2", "--show", show, "--block", "3",
                          "--thread", "2,1", "--report", folder / "page.html"});
  CHECK(finished.status == 0);
  CHECK(testing::contains(finished.output, " 3334\n"));
  CHECK(testing::contains(read_file(folder / "page.html"), R"("block":"3")"));
  testing::check_refusal(testing::run("03_tiled_shared", {"--show", show}), "one --step");
}
