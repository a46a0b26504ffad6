// What was written against version 0.1, or stored by it, still works. docs/released has both, and
// nothing in it may be edited to make this pass.

#include "common/device/check.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;
namespace fs = std::filesystem;

static void succeed(const Command& command) {
  const Finished finished = capture_program(command);
  REQUIRE_MESSAGE(finished.status == 0, finished.output);
}

TEST_CASE("a program that calls every installed function builds against an installed copy") {
  const TemporaryFolder folder;
  succeed({COURSE_CMAKE, "--install", COURSE_BINARY_DIR, "--prefix", folder / "usr"});
  succeed({COURSE_CMAKE, "-G", COURSE_GENERATOR, "-S", in_source("docs/released/program"), "-B",
           folder / "build", std::string("-DCMAKE_CXX_COMPILER=") + COURSE_CXX,
           "-DCMAKE_PREFIX_PATH=" + (folder / "usr").string()});
  succeed({COURSE_CMAKE, "--build", folder / "build"});
  CHECK(capture_program({folder / "build/program"}).output == "16 of 16 are right.\n");
}

TEST_CASE("answers, progress and an instructor's exercises") {
  const TemporaryFolder my;
  fs::copy(in_source("docs/released/my"), my.path(), fs::copy_options::recursive);
  const auto type = [&](Command words) {
    words.insert(words.end(),
                 {"--my", my.path(), "--exercises", in_source("docs/released/exercises")});
    return run("course-exercises", words);
  };
  const std::string list = type({"list", "05"}).output;
  CHECK(contains(list, "cpu       solved  "));
  CHECK(contains(list, "tiled     started"));
  CHECK(contains(list, "wide      solved  "));
  CHECK(contains(type({"hint", "05", "tiled"}).output, "Hint 2 of"));
  if (kSimulated) CHECK(type({"check", "05", "wide"}).status == 0);
}

TEST_CASE("weights classify as they did, and are saved again bit for bit") {
  const TemporaryFolder folder;
  const fs::path weights = in_source("docs/released/weights");
  const Command load = {"--step", "cpu",   "--data", in_source("docs/released/data"),
                        "--load", weights, "--out",  folder / "report",
                        "--rate", "0",     "--save", folder / "again"};
  CHECK(contains(run("08_backprop", load).output, "73.00%"));
  for (const fs::path& file : fs::directory_iterator(weights)) {
    CHECK_MESSAGE((read_file(file) == read_file(folder / "again" / file.filename())), file);
  }
}
