#include <cmath>
#include <map>

#include "common/device/check.hpp"
#include "common/support/table.hpp"
#include "common/support/text.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("the worked steps earn by estimate the medals that their times on an H100 would") {
  if (!kSimulated) return skip("the sim build grades");
  if (!has_compiled_code()) return;
  const Table published =
      Table::from_csv(read_file(in_source("docs/benchmarks/03_tiled_shared.csv")));
  std::map<std::string, double> ms;
  for (std::size_t i = 0; i < published.rows.size(); ++i) {
    if (published.cell(i, "problem") == "gemm 4096x4096x4096")
      ms[published.cell(i, "step")] = std::stod(published.cell(i, "ms"));
  }
  const auto measured_medal = [&](const std::string& step) {
    const auto beats = [&](const char* a, const char* b) {
      return ms.at(step) <= std::sqrt(ms.at(a) * ms.at(b));
    };
    return beats("register_tile", "double_buffer")   ? "gold"
           : beats("thread_column", "register_tile") ? "silver"
           : beats("tiled", "thread_column")         ? "bronze"
                                                     : "";
  };

  const TemporaryFolder my;
  std::filesystem::create_directories(my / "03_tiled_shared");
  int exceptions = 0;
  Finished last;
  for (const std::string step : {"1_tiled", "2_thread_column", "3_register_tile", "4_wide_loads",
                                 "6_double_buffer", "5_warp_tiles"}) {
    write_file(my / "03_tiled_shared/fastest.cu",
               read_file(in_source("03_tiled_shared/steps/" + step + ".cu")));
    last = run("course-exercises", {"check", "03", "fastest", "--my", my.path(), "--csv",
                                    my / "marks.csv", "--report", my / "page.html"});
    CHECK_MESSAGE(last.status == 0, last.output);
    exceptions += Table::from_csv(read_file(my / "marks.csv")).cell(0, "medal") !=
                  measured_medal(step.substr(2));
  }
  CHECK(exceptions <= 1);

  // The ladder has the earlier tries, whose texts are kept, and the library.
  CHECK(contains(last.output, "tries/fastest.5.cu"));
  CHECK(read_file(my / "03_tiled_shared/tries/fastest.1.cu") ==
        read_file(in_source("03_tiled_shared/steps/1_tiled.cu")));
  CHECK(contains(last.output, "measured on an H100"));
  CHECK(contains(read_file(my / "page.html"), "gold, by estimate"));
}

TEST_CASE("work that is skipped or spoilt only at large sizes earns no medal") {
  if (!kSimulated) return skip("the sim build grades");
  if (!has_compiled_code()) return;
  const auto grade = [](const Edits& edits) {
    return grade_edited("03_tiled_shared", "fastest", "steps/1_tiled.cu", edits);
  };
  CHECK(contains(grade({{"start < k;", "start < min(k, 512);"}}).output,
                 "none, since it has no time"));
  CHECK(contains(grade({{"float sum = 0;", "if (m > 2000) return; float sum = 0;"}}).output,
                 "does not read all"));

  const auto with_idle_kernel = [&](const std::string& condition) {
    return grade({{"void gemm_", "__global__ void idle() {}\nvoid gemm_"},
                  {"  tiled<<<", "if (" + condition + ") idle<<<1, 1>>>(); else tiled<<<"}});
  };
  check_mistake(with_idle_kernel("m % 1024 == 0"), "at size 1024x1x1");
  CHECK(contains(with_idle_kernel("min(m, min(n, k)) >= 2048").output, "too large to check"));
  check_mistake(grade({{"constexpr", "#include <course/gemm.hpp>\nconstexpr"}}),
                "kernels of your own");
}
