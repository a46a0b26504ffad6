// Without a GPU, the table of speed-ups estimates the step that allocates and copies too.

#include "common/device/check.hpp"
#include "common/support/table.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("small matrices are held back by their transfers, and the table says that it estimates") {
  if (!kSimulated) return skip("a GPU measures this step");
  const TemporaryFolder folder;
  const Finished finished =
      run("02_naive_gpu", {"--table", "speed_up", "--size", "1000", "--step", "with_transfers",
                           "--step", "kernel_alone", "--csv", folder / "steps.csv"});
  REQUIRE_MESSAGE(finished.status == 0, finished.output);
  CHECK(contains(finished.output, "1000x1000x1000, estimated on an H100"));

  const Table steps = Table::from_csv(read_file(folder / "steps.csv"));
  const std::size_t alone = steps.rows.size() - 1, whole = alone - 1;
  REQUIRE(steps.cell(whole, "step") == "with_transfers");
  CHECK(steps.cell(whole, "limiter") == "transfers");
  CHECK(steps.cell(alone, "limiter") != "transfers");
  constexpr double kMeasuredMs = 1.45;  // This is an H100's, from docs/benchmarks.
  CHECK(std::stod(steps.cell(whole, "estimated_ms")) > kMeasuredMs / 2);
  CHECK(std::stod(steps.cell(whole, "estimated_ms")) < kMeasuredMs * 2);
}
