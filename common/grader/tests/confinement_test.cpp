// These tests check that a careless answer harms nothing outside its scratch folder, and leaves
// nothing running.

#include "common/grader/confinement.hpp"

#include <fmt/format.h>

#include "common/grader/tests/classroom.hpp"

using namespace course;
using namespace course::testing;
namespace fs = std::filesystem;

namespace {

struct Office : Class {
  Finished check(const std::string& code, const std::string& option = "") const {
    write_file(folder / "answer.cpp",
               "#include <fstream>\n#include <unistd.h>\n" + starting_with(code));
    return capture_program({"sh", "-c", R"(cd "$1" && exec "$0" check 05 cpu $2 --file answer.cpp)",
                            program("course-exercises"), folder.path(), option});
  }
};

}  // namespace

TEST_CASE_FIXTURE(Office, "an answer's own files go to a scratch folder") {
  write_file(folder / "marks.csv", "precious");
  write_file(folder / "output.txt", "precious");
  const Finished finished = check(R"(for (auto name : {"marks.csv", "sheet", "request"})
                                       if (!(std::ofstream(name) << rows)) abort();
                                     remove("output.txt");)",
                                  "--unconfined");
  CHECK_MESSAGE(finished.status == 0, finished.output);
  CHECK(contains(finished.output, "warning: answers are not confined"));
  CHECK(read_file(folder / "marks.csv") + read_file(folder / "output.txt") == "preciousprecious");
}

TEST_CASE_FIXTURE(Office, "it can change nothing else, or the grader says that it can") {
  for (const char* name : {"a", "b", "c", "d"}) write_file(folder / name, "precious");
  const Finished finished = check(fmt::format(
      R"(if (!(std::ofstream("here") << rows) || chdir("{}") != 0) abort();
         std::ofstream("a") << rows; std::ofstream("new") << rows; remove("b"); rename("c", "e");
         if (system("rm d 2>/dev/null; mkdir f 2>/dev/null") < 0 || chdir(getenv("TMPDIR")) != 0) abort();)",
      folder.path().string()));
  CHECK(bool(contains(finished.output, "has no Landlock")) == !can_confine());
  if (!can_confine()) return;
  CHECK_MESSAGE(finished.status == 0, finished.output);
  for (const char* name : {"a", "b", "c", "d"}) CHECK(read_file(folder / name) == "precious");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 5);
}

TEST_CASE_FIXTURE(Office, "whatever an answer starts ends with it") {
  // Each child inherits the pipe's end, and `cat` returns only when the last of them has gone.
  const std::string headers = "#include <unistd.h>\n", once = "static int calls; if (!calls++) ";
  hand_in("forks/cpu.cpp", headers + starting_with("fork();"));
  hand_in("daemon/cpu.cpp",
          headers + starting_with(once + "if (!fork()) { setsid(); sleep(600); _exit(0); }"));
  hand_in("exits/cpu.cpp", headers + starting_with("if (fork()) exit(0); sleep(600);"));
  hand_in("stops/cpu.cpp", "#include <csignal>\n" + starting_with("raise(SIGSTOP);"));
  hand_in("lingers/cpu.cpp", headers + starting_with(once + "atexit([] { sleep(600); });"));
  const Finished finished = capture_program({"timeout", "300", "sh", "-c",
                                             R"("$0" mark "$1" 05 cpu --csv "$2" 7>&1 | cat)",
                                             program("course-mark"), students, csv});
  CHECK(finished.status == 0);
  CHECK(
      column("passed") ==
      std::map<std::string, std::string>{
          {"daemon", "yes"}, {"exits", "no"}, {"forks", "yes"}, {"lingers", "yes"}, {"stops", ""}});
}

TEST_CASE_FIXTURE(Office, "so it does after a kernel's answer has forked") {
  hand_in(
      "a/tiled.cu",
      "#include <unistd.h>\n" +
          replace_all(read_file(in_source("05_transpose/steps/5_tiled.cu")), "const int tiles =",
                      "static int calls; if (!calls++) fork(); const int tiles ="));
  CHECK(capture_program({"timeout", "300", program("course-mark"), "mark", students, "05", "tiled",
                         "--csv", csv})
            .status == 0);
}
