// These tests run `./course mark` on a class, and run it again after a stop or a change.

#include "common/grader/tests/classroom.hpp"

using namespace course;
using namespace course::testing;
namespace fs = std::filesystem;

TEST_CASE_FIXTURE(Class, "a class of twelve is marked, killed midway and resumed") {
  hand_in("=SUM(A1)/cpu.cpp", right);
  hand_in("Zoë 李/my/05_transpose/cpu.cpp", "\xEF\xBB\xBF" + replace_all(right, "\n", "\r\n"));
  hand_in("Zoë 李/my/05_transpose/cpu.backup1.cpp", "old");
  hand_in("O'Neil, \"Jo\" $(x)/unzipped/CPU.cpp", right);
  hand_in("O'Neil, \"Jo\" $(x)/unzipped/._CPU.cpp", "a Mac's");
  hand_in("-r/homework.cpp", starting_with("fclose(fopen(\"litter\", \"w\"));"));
  hand_in("read-only/my/05_transpose/cpu.cpp", right);
  hand_in("absent/notes.txt", "");
  hand_in("allocates/cpu.cpp",
          "#include <vector>\n" + starting_with("while (true) new std::vector<char>(1 << 20, 1);"));
  hand_in("loops/cpu.cpp", starting_with("for (volatile bool forever = true; forever;) {}"));
  hand_in("prints/cpu.cpp", starting_with("while (puts(\"here\")) {}"));
  hand_in("typo/cpu.cpp", starting_with("oops;"));
  hand_in("utf-16/cpu.cpp", "\xFF\xFE/");
  hand_in("wrong/cpu.cpp", starting_with("if (rows > 1) return;"));
  capture_program({"chmod", "-R", "a-w", students / "read-only"});
  const auto before = all_handed_in();

  const std::string until_three_have_passed = R"sh(
    cd "$2" && mkdir ../tmp && export TMPDIR=$PWD/../tmp
    "$1" mark . 05 cpu --csv "$3" --jobs 2 &
    for i in $(seq 3000); do [ "$(grep -c ,yes,, "$3")" -ge 3 ] && break; sleep 0.1; done
    kill -9 $!
    for i in $(seq 300); do rmdir ../tmp && break; sleep 0.1; done)sh";
  capture_program(
      {"sh", "-c", until_three_have_passed, "sh", program("course-mark"), students, csv});
  CHECK_FALSE(fs::exists(folder / "tmp"));
  const std::size_t rows = verdicts("cpu").size();
  REQUIRE((rows >= 4 && rows < 12));
  // The marks are saved before what they were marked from, and the kill may come between the two.
  const std::size_t known = Table::from_csv(read_file(folder / ".marks.csv.from")).rows.size();
  REQUIRE((known == rows || known == rows - 1));

  const Finished resumed = mark({"05", "cpu"});
  CHECK(resumed.status == 1);
  CHECK(contains(resumed.output, std::to_string(12 - known) + " to mark"));
  CHECK(contains(resumed.output, "\n  absent             -\n"));
  const std::map<std::string, std::string> expected = {{"'=SUM(A1)", "yes"},
                                                       {"Zoë 李", "yes"},
                                                       {"O'Neil, \"Jo\" $(x)", "yes"},
                                                       {"'-r", "yes"},
                                                       {"read-only", "yes"},
                                                       {"absent", "there is no file"},
                                                       {"allocates", "too much memory"},
                                                       {"loops", "endless loop"},
                                                       {"prints", "printed megabytes"},
                                                       {"typo", "cpu.cpp:6:"},
                                                       {"utf-16", "UTF-16"},
                                                       {"wrong", "right = no"}};
  auto found = verdicts("cpu");
  CHECK(found.size() == 12);
  for (const auto& entry : expected) {
    CHECK(contains(found[entry.first], entry.second));
    CHECK(found[entry.first].starts_with(entry.second == "yes" ? "yes" : "no"));
  }
  CHECK(contains(found["typo"], "oops"));
  CHECK(all_handed_in() == before);
  capture_program({"chmod", "-R", "u+w", students});

  // Only a changed answer is marked again, and a mark outlives its file.
  hand_in("typo/cpu.cpp", right);
  fs::remove(students / "=SUM(A1)/cpu.cpp");
  CHECK(contains(mark({"05", "cpu"}).output, "1 to mark"));
  found["typo"] = "yes";
  CHECK(verdicts("cpu") == found);
}

TEST_CASE_FIXTURE(Class, "what is ambiguous is not marked, and is no fail") {
  hand_in("a/my/05_transpose/tiled.cu", "oops");
  hand_in("a/05_transpose/exercises/solutions/padded.cu", "not theirs");
  hand_in("b/tiled.cu", "oops");
  hand_in("c/one/cpu.cpp", right);
  hand_in("c/two/cpu.cpp", starting_with("return;"));
  CHECK(mark({}).status == 2);
  CHECK(contains(verdicts("tiled")["a"], "does not compile"));
  CHECK(contains(verdicts("padded")["a"], "there is no file"));
  CHECK(verdicts("tiled")["b"].starts_with("not marked: 'tiled.cu' could be for"));
  CHECK(verdicts("cpu")["c"].starts_with("not marked: both"));
}

TEST_CASE_FIXTURE(Class, "a mistyped folder, or somebody else's file, is refused") {
  check_refusal(mark({}), "there is no folder");
  check_refusal(run("course-exercises", {"check", "05", "--all", "--my", students}),
                "there is no folder");
  hand_in("a/notes.txt", "");
  check_refusal(mark({}), "no sub-folder");
  hand_in("a/cpu.cpp", right);
  write_file(csv, "name,email\n");
  check_refusal(mark({}), "other columns");
  CHECK(read_file(csv) == "name,email\n");
}
