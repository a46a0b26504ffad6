// ./course exec: projects that know nothing of the simulator are built for it by their own tools.

#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

namespace {

const std::filesystem::path kProject = in_source("common/simulator/tests/project");

bool has_make() {
  const bool has = capture_program({"sh", "-c", "make --version"}).status == 0;
  if (!has) skip("it takes make");
  return has;
}

Finished exec_successfully(const Command& command) {
  Finished finished = run("course-exec", command);
  REQUIRE_MESSAGE(finished.status == 0, finished.output);
  return finished;
}

}  // namespace

TEST_CASE("a Makefile's program runs, and reports its findings") {
  if (!has_make()) return;
  const TemporaryFolder folder;
  copy(kProject, folder.path(), std::filesystem::copy_options::recursive);
  exec_successfully({"make", "-C", folder.path()});
  exec_successfully({"make", "-C", folder.path(), "--question"});  // Nothing is left to do.
  CHECK(contains(read_file(folder / "scale.d"), "include/scale.hpp"));

  const Finished right = capture_program({folder / "app"});  // It needs nothing of `exec` to run.
  CHECK(right.status == 0);
  CHECK(contains(right.output, "sum 96 on 9.0"));
  CHECK(contains(right.output, "1 launch, no findings"));

  const Finished wrong = run("course-exec", {"--trace-all", "--", folder / "app", "--too-many"});
  CHECK(wrong.status == 1);
  CHECK(contains(wrong.output, "scale.cu:5  thread 32"));
}

TEST_CASE("a CMake project's program runs on the GPU that was chosen") {
  if (!has_make()) return;
  const TemporaryFolder folder;
  exec_successfully({"--gpu", "t4", "cmake", "-S", kProject, "-B", folder.path()});
  exec_successfully({"--gpu", "t4", "cmake", "--build", folder.path()});
  CHECK(contains(exec_successfully({"--gpu=t4", folder / "app"}).output, "sum 96 on 7.5"));
}

TEST_CASE("nvcc builds a program in one step, whose time can then be estimated") {
  const TemporaryFolder folder;
  exec_successfully({"nvcc", in_source("docs/examples/transpose.cu"), "-o", folder / "it's mine"});
  CHECK(contains(exec_successfully({"--estimate", folder / "it's mine"}).output, "on an H100"));
}

TEST_CASE("the command's status is kept, and bad usage is refused") {
  CHECK(run("course-exec", {"sh", "-c", "exit 5"}).status == 5);
  check_refusal(run("course-exec"), "needs a command");
  check_refusal(run("course-exec", {"--fast", "make"}), "--fast");
  check_refusal(run("course-exec", {"--gpu", "voodoo", "make"}), "voodoo");
  check_refusal(run("course-exec", {"no-such-command"}), "cannot start");
}
