// These tests check that a fault of the grader or the machine never fails an answer, and that
// ordinary files cause no such fault.

#include "common/grader/settings.hpp"
#include "common/support/table.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;
namespace fs = std::filesystem;

namespace {

Finished check_after(const std::string& shell_command, const fs::path& answer) {
  return capture_program({"sh", "-c", shell_command + R"( && exec "$0" check 05 cpu --file "$1")",
                          program("course-exercises"), answer});
}

struct Desk {
  TemporaryFolder folder;
  fs::path right = in_source("05_transpose/steps/1_cpu_naive.cpp");
};

}  // namespace

TEST_CASE_FIXTURE(Desk, "too little memory or disk is status 2, with the cause") {
  for (const auto& limit : {std::pair{"ulimit -v 60000", "`ulimit -v` allows"},
                            {"ulimit -f 8", "disk"},
                            {"export TMPDIR=/absent", "TMPDIR"}}) {
    const Finished finished = check_after(limit.first, right);
    CHECK_MESSAGE(finished.status == 2, finished.output);
    CHECK(contains(finished.output, limit.second));
  }
}

TEST_CASE_FIXTURE(Desk, "a kernel and its header are graded whatever their folder is called") {
  const fs::path odd = folder / "it's \"mine\" $HOME \\ `x` Zoë";
  fs::create_directory(odd);
  write_file(odd / "size.hpp", "constexpr int kUnused = 1;\n");
  write_file(odd / "5_tiled.cu",
             "#include \"size.hpp\"" + read_file(in_source("05_transpose/steps/5_tiled.cu")));
  const Finished finished =
      run("course-exercises", {"check", "--quick", "--file", odd / "5_tiled.cu", "05", "tiled"});
  CHECK_MESSAGE(finished.status == 0, finished.output);
  const auto without_names = [](const std::string& output) {
    return output.substr(0, output.find("No fault so far.")).substr(output.find("  builds"));
  };
  const Finished plain = run("course-exercises", {"check", "05", "tiled", "--quick", "--file",
                                                  in_source("05_transpose/steps/5_tiled.cu")});
  CHECK(without_names(finished.output) == without_names(plain.output));
}

TEST_CASE_FIXTURE(Desk, "a slip in an exercise's description is the instructor's to mend") {
  fs::create_directory(folder / "05_transpose");
  fs::copy(right, folder / "05_transpose/mine.cpp");
  write_file(folder / "05_transpose/._mine.ini", "A Mac's notes on the file");
  const auto check_with = [&](const std::string& lines) {
    write_file(folder / "05_transpose/mine.ini", "title = T\nsolution = mine.cpp\n" + lines);
    return run("course-exercises",
               {"check", "05", "mine", "--exercises", folder.path(), "--file", right});
  };
  check_refusal(check_with("problem = transpose\nfunction = transpose_cpu()\n"), "mine.ini:4");
  for (const char* lines :
       {"problem = transpose\nfunction = flip\n", "problem = gemm\nfunction = transpose_cpu\n",
        "problem = transpose\nfunction = transpose_cpu\nalso = large\n"}) {
    const Finished finished = check_with(lines);
    CHECK_MESSAGE(finished.status == 2, finished.output);
  }
}

TEST_CASE_FIXTURE(Desk,
                  "an .ini file may have comments and sections, and its hints may have code") {
  write_file(folder / "a.ini",
             "; about\n[exercise]\n  title = Sum #2 ; short\n  function = f; the name\n  ; more\n"
             "hint = Use #pragma unroll; or for (a ; b ; c)  # note\n  #define N [2]\n  # note\n  "
             "at last\n");
  std::vector<std::string> values;
  for (const Setting& setting : read_settings(folder / "a.ini")) values.push_back(setting.value);
  CHECK(values ==
        std::vector<std::string>{"Sum #2", "f",
                                 "Use #pragma unroll; or for (a ; b ; c) #define N [2] at last"});
}

TEST_CASE_FIXTURE(Desk, "an .ini file may have any line ends, capitals, and no-break spaces") {
  write_file(folder / "a.ini", "Title =\u00A0Sum\rPOINTS = 2\r\nmedal = gold: 3\u00A0ms\n");
  std::string all;
  for (const Setting& setting : read_settings(folder / "a.ini"))
    all += setting.key + '=' + setting.value + '|';
  CHECK(all == "title=Sum|points=2|medal=gold: 3 ms|");
}

TEST_CASE_FIXTURE(Desk, "progress survives an editor, and one bad file hides no other") {
  const fs::path chapter = folder / "05_transpose";
  fs::create_directories(chapter / ".progress");
  write_file(chapter / "cpu.cpp", "a");
  write_file(chapter / ".progress/cpu.csv",
             "\xEF\xBB\xBF"
             "format,hints,solved\r\n1,1,af63dc4c8601ec8c\r\n\r\n");
  write_file(chapter / "naive.cu", "a");
  write_file(chapter / ".progress/naive.csv", "rubbish");
  const Finished list = run("course-exercises", {"list", "--my", folder.path()});
  CHECK(list.status == 0);
  CHECK(contains(list.output, "\n1 of "));
  CHECK(contains(list.output, "naive.csv' is damaged"));
}

TEST_CASE_FIXTURE(Desk, "--file takes what a glob gives, and each gets a row") {
  write_file(folder / "a.cpp", "oops");
  write_file(folder / "b.cpp", "void f() {\n  oops;\n}\n");
  CHECK(run("course-exercises", {"check", "05", "cpu", "--file", folder / "a.cpp", folder / "b.cpp",
                                 "--csv", folder / "marks.csv"})
            .status == 1);
  CHECK(contains(Table::from_csv(read_file(folder / "marks.csv")).cell(1, "reason"),
                 "b.cpp:2:3: error: "));
}

TEST_CASE_FIXTURE(Desk, "an output never replaces a file of another kind") {
  const fs::path source = folder / "w.cu", bare = folder / "w";
  write_file(source, "mine");
  write_file(bare, "mine");
  check_refusal(run("course-exercises", {"check", "05", "naive", "--csv", source}),
                "end it in .csv");
  check_refusal(run("course-sim", {source, "--report", source}), "end it in .html");
  check_refusal(run("course-sim", {bare, "--csv", bare}), "also an input");
  check_refusal(run("03_tiled_shared", {"--plot", folder / "x.png"}), "end it in .svg");
  check_refusal(capture_program({in_source("course"), "bench", "--csv", source}), "would be lost");
  CHECK(read_file(source) + read_file(bare) == "minemine");
}

TEST_CASE("a failed write to stdout is status 2") {
  check_refusal(
      capture_program({"sh", "-c", R"("$0" hint --help >/dev/full)", program("course-exercises")}),
      "cannot write");
}
