#include "common/device/check.hpp"

#include "common/support/text.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

// advice_test.cpp checks which medal each step earns.
TEST_CASE("tries are shown on the ladder, and a kernel gains nothing by skipping zeros") {
  if (!kSimulated) return skip("the sim build grades");
  const TemporaryFolder my;
  std::filesystem::create_directories(my / "03_tiled_shared");
  const auto hand_in = [&](const std::string& text) {
    write_file(my / "03_tiled_shared/fastest.cu", text);
    const Finished grade = run("course-exercises", {"check", "03", "fastest", "--my", my.path(),
                                                    "--quick", "--report", my / "page.html"});
    CHECK_MESSAGE(grade.status == 0, grade.output);
    return grade;
  };
  const std::string tiled = read_file(in_source("03_tiled_shared/steps/1_tiled.cu"));
  const std::string lazy =
      replace_all(tiled, "start < k;", "start < (a[0] == 0 && b[0] == 0 ? 1 : k);");
  REQUIRE(lazy != tiled);
  CHECK(contains(hand_in(lazy).output, "none yet, by estimate"));
  const Finished last = hand_in(read_file(in_source("03_tiled_shared/steps/5_warp_tiles.cu")));

  // The ladder has the earlier tries, whose texts are kept, and the library.
  CHECK(contains(last.output, "tries/fastest.1.cu"));
  CHECK(read_file(my / "03_tiled_shared/tries/fastest.1.cu") == lazy);
  CHECK(contains(last.output, "measured on an H100"));
  CHECK(contains(read_file(my / "page.html"), "worth gold, by estimate"));

  // The large sizes were left out, so nothing has been solved.
  CHECK_FALSE(contains(last.output, "Passed."));
  CHECK(contains(run("course-help", {"list", "03", "--my", my.path()}).output, "\n0 of "));
}

TEST_CASE("work that is skipped or spoilt only at large sizes fails") {
  if (!kSimulated) return skip("the sim build grades");
  const auto grade = [](const Edits& edits) {
    return grade_edited("03_tiled_shared", "fastest", "steps/1_tiled.cu", edits, Sizes::kAll);
  };
  check_mistake(grade({{"start < k;", "start < min(k, 2048);"}}), "NO   at size 128x128x4096");
  check_mistake(grade({{"float sum = 0;", "if (m > 2000) return; float sum = 0;"}}),
                "NO   at size 4096x128x128");
  check_mistake(grade({{"void gemm_", "__global__ void idle() {}\nvoid gemm_"},
                       {"  tiled<<<", "if (n % 1024 == 0) idle<<<1, 1>>>(); else tiled<<<"}}),
                "NO   at size 128x4096x128");
  check_mistake(grade({{"constexpr", "#include <course/gemm.hpp>\nconstexpr"}}),
                "kernels of your own");
}
