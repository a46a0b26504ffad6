// The runner's command line, which every chapter shares.

#include "common/device/check.hpp"
#include "common/files/npy.hpp"
#include "common/support/table.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

static Finished chapter(const Command& arguments) { return run("03_tiled_shared", arguments); }

TEST_CASE("bad requests get a cause and a cure") {
  check_refusal(chapter({"--size", "-5"}), "is negative");
  check_refusal(chapter({"--size", "12x"}), "is malformed");
  check_refusal(chapter({"--size", "2000000"}), "needs 48.0 TB of memory");
  check_refusal(chapter({"--step", "tield"}), "choose from tiled,");
  check_refusal(chapter({"--seed", "-1"}), "not a whole number");
  check_refusal(chapter({"--frobnicate"}), "--help");
  check_refusal(chapter({"--csv", "/no/such/a.csv"}), "cannot write");
  check_refusal(chapter({"--a", "a.npy"}), "--b is missing");
}

TEST_CASE("matrices that do not fit together are refused, and nothing is written") {
  const TemporaryFolder folder;
  write_npy(folder / "a.npy", {2, 3}, std::vector<float>(6));
  write_npy(folder / "v.npy", {6}, std::vector<float>(6));
  const auto times = [&](const char* b) {
    return chapter({"--a", folder / "a.npy", "--b", folder / b, "--out", folder / "c.npy"});
  };
  check_refusal(times("a.npy"), "A is 2x3 and B is 2x3");
  check_refusal(times("v.npy"), "has 1 dimensions");
  check_refusal(times("absent.npy"), "No such file");
  CHECK_FALSE(std::filesystem::exists(folder / "c.npy"));
}

TEST_CASE("--list, --csv and --plot") {
  CHECK(contains(chapter({"--list"}).output, "double_buffer"));
  const TemporaryFolder folder;
  REQUIRE(chapter({"--size", "40x30x20", "--csv", folder / "a.csv", "--plot", folder / "a.svg"})
              .status == 0);
  const std::string csv = read_file(folder / "a.csv");
  CHECK(contains(csv, "03_tiled_shared,tiled,gemm 40x30x20,"));
  CHECK_FALSE(contains(csv, "warp_tiles"));
  if (kSimulated) CHECK(contains(csv, "simulator,,,"));  // Simulated time is never shown.
  CHECK(contains(read_file(folder / "a.svg"), kSimulated ? "No step was timed" : "gemm 40x30x20"));
}

TEST_CASE(
    "without a GPU a table is estimated at its size, and has published figures only for theirs") {
  if (!kSimulated) return check_refusal(chapter({"--gpu", "t4"}), "come from the simulator");
  const TemporaryFolder folder;
  const Finished finished =
      chapter({"--step", "tiled", "--step", "cublas", "--size", "2000", "--size", "4096", "--csv",
               folder / "a.csv", "--report", folder / "a.html", "--plot", folder / "a.svg"});
  REQUIRE(finished.status == 0);
  const Table rows = Table::from_csv(read_file(folder / "a.csv"));
  CHECK(rows.cell(2, "estimated_for") == "4096x4096x4096 on an H100");
  CHECK(std::stod(rows.cell(2, "estimated_ms")) / std::stod(rows.cell(0, "estimated_ms")) ==
        doctest::Approx(8.6).epsilon(0.15));
  CHECK(finished.output.find("published") > finished.output.find("4096x4096x4096, estimated"));
  CHECK(contains(finished.output, "published"));
  CHECK(contains(read_file(folder / "a.svg"), "published"));
  CHECK(contains(read_file(folder / "a.html"), "Estimated: about"));
}

TEST_CASE("the gpu build says when it sees no GPU") {
  if (kSimulated) return;
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  check_refusal(chapter({}), "COURSE_BACKEND=sim");
  unsetenv("CUDA_VISIBLE_DEVICES");
}
