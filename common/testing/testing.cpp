// This file has the shared helpers of the tests, and the main() of every test program.

#define DOCTEST_CONFIG_IMPLEMENT
#include "common/testing/testing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "common/device/check.hpp"
#include "common/files/npy.hpp"
#include "common/grader/exercise.hpp"
#include "common/simulator/simulator.hpp"
#include "common/support/table.hpp"

namespace course::testing {
namespace {

int skips = 0, assertions = 0;

// This reporter counts doctest's assertions, so that main() can fail a run that checked nothing.
struct AssertionCounter : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;
  void test_run_end(const doctest::TestRunStats& stats) override {
    assertions = stats.numAsserts;
    ConsoleReporter::test_run_end(stats);
  }
};
REGISTER_REPORTER("counting", 1, AssertionCounter);

// These are columns of the CSV file that a chapter writes. See to_csv() in report/records.cpp.
constexpr std::size_t kStepColumn = 1, kStatusColumn = 10;

Table results_of(const std::string& chapter, Command arguments) {
  const TemporaryFolder folder;
  arguments.insert(arguments.end(), {"--csv", folder / "results.csv"});
  const Finished finished = run(chapter, arguments);
  REQUIRE_MESSAGE(finished.status == 0, finished.output);
  CHECK_FALSE(contains(finished.output, "warning"));
  return Table::from_csv(read_file(folder / "results.csv"));
}

}  // namespace

std::filesystem::path in_source(const std::filesystem::path& relative) {
  return course_folder() / relative;
}

std::string program(const std::string& name) { return COURSE_BINARY_DIR "/bin/" + name; }

Finished run(const std::string& name, Command arguments) {
  arguments.insert(arguments.begin(), program(name));
  return capture_program(arguments);
}

void skip(std::string_view reason) {
  ++skips;
  fmt::print("skipped: {}\n", reason);
}

std::filesystem::path outside_data(const std::filesystem::path& relative) {
  const char* folder = std::getenv("COURSE_TEST_DATA");
  if (folder && std::filesystem::exists(folder / relative)) return folder / relative;
  skip(fmt::format("COURSE_TEST_DATA names no folder with {}", relative.string()));
  return {};
}

bool has_nvcc_13_0() {
  if constexpr (kSimulated) {
    static const bool is_there =
        bool(contains(capture_program({sim::find_nvcc(), "--version"}).output, "release 13.0"));
    if (is_there) return true;
  }
  skip("it needs the simulator, and nvcc 13.0");
  return false;
}

doctest::String toString(const Contains& search) {
  return fmt::format("'{}' in:\n{}", search.part, search.text).c_str();
}

void check_refusal(const Finished& finished, const std::string& cause) {
  INFO(finished.output);
  CHECK(finished.status == 2);
  CHECK(contains(finished.output, cause));
  CHECK(contains(finished.output, "; "));  // The advice follows a semicolon.
  CHECK(std::count(finished.output.begin(), finished.output.end(), '\n') == 1);
}

static void check_all_right(const Table& results, std::size_t least) {
  CHECK(results.rows.size() >= least);
  for (const Table::Row& row : results.rows) {
    const std::string& status = row[kStatusColumn];
    if (status.ends_with("is not installed")) {
      skip(status);
    } else if (status != "skipped: it needs a GPU") {
      CHECK_MESSAGE(status == "ok", row[kStepColumn]);
    }
  }
}

void check_ragged_shapes(const std::string& chapter, std::size_t least) {
  check_all_right(results_of(chapter, {"--ragged"}), least);
}

void check_ragged_tables(const std::string& chapter, const std::vector<std::string>& tables) {
  constexpr std::size_t kLeast = 10;
  for (const std::string& table : tables)
    check_all_right(results_of(chapter, {"--ragged", "--table", table}), kLeast);
}

void check_worked_product(const std::string& chapter, const std::set<std::string>& except) {
  const TemporaryFolder folder;
  write_npy(folder / "a.npy", {2, 3}, std::vector<float>{1, 3, 5, 2, 4, 6});
  write_npy(folder / "b.npy", {3, 4},
            std::vector<float>{7, 10, 13, 16, 8, 11, 14, 17, 9, 12, 15, 18});
  std::set<std::string> steps;
  for (const Table::Row& row : results_of(chapter, {"--all", "--once", "--size", "1"}).rows) {
    if (row[kStatusColumn] == "ok" && !except.contains(row[kStepColumn]))
      steps.insert(row[kStepColumn]);
  }
  CHECK(steps.size() >= 3);
  for (const std::string& step : steps) {
    INFO(step);
    const std::string out = folder / (step + ".npy");
    REQUIRE(run(chapter,
                {"--step", step, "--a", folder / "a.npy", "--b", folder / "b.npy", "--out", out})
                .status == 0);
    CHECK(read_npy(out).shape == std::vector<std::int64_t>{2, 4});
    CHECK(read_npy(out).values == std::vector<float>{76, 103, 130, 157, 100, 136, 172, 208});
  }
}

}  // namespace course::testing

int main(int argc, char** argv) {
  // course_tests() in CMake tells CTest that this exit status means a skip.
  constexpr int kSkipped = 77;
  doctest::Context context(argc, argv);
  context.setOption("reporters", "counting");
  if (const int status = context.run(); status != 0 || context.shouldExit()) return status;
  if (course::testing::skips > 0) return kSkipped;
  return course::testing::assertions > 0 ? 0 : 1;  // A filter that matches no test must not pass.
}
