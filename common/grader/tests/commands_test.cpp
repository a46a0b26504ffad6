// These tests run the grader's commands as a learner or an instructor would.

#include "common/files/picture/image.hpp"
#include "common/support/table.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

namespace {

struct Learner {
  Finished type(Command words) const {
    words.insert(words.end(), {"--my", my.path()});
    return run("course-exercises", words);
  }
  std::filesystem::path file(const std::string& name) const { return my / "05_transpose" / name; }

  TemporaryFolder my;
  std::string answer = read_file(in_source("05_transpose/steps/1_cpu_naive.cpp"));
};

}  // namespace

TEST_CASE_FIXTURE(Learner, "from the starter to the next exercise, and back, nothing is lost") {
  const Finished first = type({"check", "5"});
  CHECK(first.status == 1);
  CHECK(contains(first.output, "05_transpose/cpu.cpp"));

  write_file(file("cpu.cpp"), answer);
  CHECK(contains(type({"check", "05", "cpu"}).output, "Next: ./course check 05 naive"));
  CHECK(read_file(file("cpu.cpp")) == answer);
  CHECK(contains(type({"list", "05"}).output, "1 of 6 solved"));
  CHECK(contains(type({"hint", "05"}).output, "05_transpose/naive"));

  write_file(file("cpu.cpp"), answer + "// more\n");
  CHECK(contains(type({"list"}).output, "solved, then edited"));

  CHECK(contains(type({"reset", "05", "cpu"}).output, "cpu.backup1.cpp"));
  write_file(file("cpu.cpp"), "second try");
  type({"reset", "05", "cpu"});
  CHECK(read_file(file("cpu.backup1.cpp")) == answer + "// more\n");
  CHECK(read_file(file("cpu.backup2.cpp")) == "second try");
  CHECK(contains(read_file(file("cpu.cpp")), "TODO"));
}

TEST_CASE_FIXTURE(Learner, "progress in format 1 is read, and a later format is left alone") {
  std::filesystem::create_directories(file(".progress"));
  write_file(file("cpu.cpp"), "a");
  write_file(file(".progress/cpu.csv"), "format,hints,solved\n1,1,af63dc4c8601ec8c\n");
  CHECK(contains(type({"list", "05"}).output, "1 of 6 solved"));
  CHECK(contains(type({"hint", "05", "cpu"}).output, "Hint 2 of 3"));
  write_file(file(".progress/cpu.csv"), "format,hints,solved\n2,1,\n");
  check_refusal(type({"hint", "05", "cpu"}), "newer version");
}

TEST_CASE_FIXTURE(Learner, "hints come one at a time, and then the solution") {
  CHECK_FALSE(contains(type({"hint", "05", "tiled"}).output, "Hint 2"));
  CHECK(contains(type({"hint", "05", "tiled"}).output, "Hint 2"));
  CHECK(contains(type({"hint", "05", "tiled"}).output, "./course solution 05 tiled"));
  CHECK(contains(type({"solution", "05", "tiled"}).output, "tile[x][y]"));
}

TEST_CASE_FIXTURE(Learner, "a picture goes through the learner's kernel") {
  write_image(my / "in.png", test_card());
  const Command command = {
      "check", "05",           "picture",  "--file", in_source("05_transpose/steps/7_pixels.cu"),
      "--out", my / "out.png", "--picture"};
  const auto with = [&](const char* picture) {
    Command words = command;
    words.push_back(my / picture);
    return type(words);
  };
  REQUIRE(with("in.png").status == 0);
  CHECK(read_image(my / "out.png").width == test_card().height);
  CHECK(contains(with("absent.png").output, "error: cannot read"));
}

TEST_CASE_FIXTURE(Learner, "--watch grades again after a save") {
  write_file(my / "w.cpp", "not C++");
  write_file(my / "right.cpp", answer);
  const std::string script = R"sh(
    "$1" check 05 cpu --watch --file "$2/w.cpp" >"$2/log" 2>&1 &
    seen() { for i in $(seq 600); do grep -q "$1" "$2/log" && return; sleep 0.1; done; }
    seen Waiting "$2"; cp "$2/right.cpp" "$2/w.cpp"; seen Passed "$2"; kill $!)sh";
  capture_program({"sh", "-c", script, "sh", program("course-exercises"), my.path()});
  CHECK(contains(read_file(my / "log"), "it does not compile"));
  CHECK(contains(read_file(my / "log"), "Passed."));
}

TEST_CASE_FIXTURE(Learner,
                  "an instructor adds an exercise, and marks a class with a seed of their own") {
  const TemporaryFolder own;
  std::filesystem::create_directories(own / "05_transpose");
  const std::string description =
      "title = Mine\r\nproblem = transpose\r\nfunction = transpose_mine\r\nsolution = "
      "answer.cu\r\n";
  write_file(own / "05_transpose/mine.ini",
             description + "budget = load_efficiency >= 90: Read rows.\r\n");
  write_file(own / "05_transpose/mine.cu", "");
  write_file(own / "05_transpose/answer.cu", "");

  const Finished finished = type(
      {"check", "05", "mine", "--exercises", own.path(), "--seed", "99", "--csv", own / "marks.csv",
       "--file", in_source("05_transpose/steps/3_read_coalesced.cu"), "--file",
       in_source("05_transpose/steps/4_write_coalesced.cu"), "--file", own / "absent.cu"});
  CHECK(finished.status == 1);
  const Table marks = Table::from_csv(read_file(own / "marks.csv"));
  REQUIRE(marks.rows.size() == 3);
  const auto verdicts = [&](int row) {
    return Table::Row(marks.rows[row].begin() + 3, marks.rows[row].begin() + 9);
  };
  CHECK(verdicts(0) == Table::Row{"99", "yes", "yes", "yes", "", "yes"});
  CHECK(verdicts(1) == Table::Row{"99", "yes", "yes", "no", "", "no"});
  CHECK(contains(marks.cell(2, "reason"), "there is no file"));

  write_file(own / "05_transpose/mine.ini", description + "budget = speed >= 90: Go.\n");
  check_refusal(type({"list", "--exercises", own.path()}),
                "mine.ini:5: there is no counter 'speed'");
}

TEST_CASE_FIXTURE(
    Learner, "an instructor's exercises keep their names and numbers when the course adds some") {
  const TemporaryFolder own;
  std::filesystem::create_directories(own / "05_transpose");
  const auto add = [&](const std::string& name) {
    write_file(own / ("05_transpose/" + name + ".cu"), "// " + name + " of the instructor");
    write_file(own / ("05_transpose/" + name + ".ini"),
               "title = T\nproblem = transpose\nfunction = f\nsolution = " + name + ".cu\n");
  };
  add("extra");
  CHECK(contains(type({"solution", "05", "6", "--exercises", own.path()}).output,
                 "extra of the instructor"));
  add("fastest");
  CHECK(contains(type({"solution", "05", "fastest", "--exercises", own.path()}).output,
                 "fastest of the instructor"));
  add("tiled");
  check_refusal(type({"list", "--exercises", own.path()}), "has an exercise 'tiled' already");
}

TEST_CASE_FIXTURE(Learner, "an instructor's folder brings a kind of its own") {
  const auto grade = [&](const std::filesystem::path& folder, const std::string& file) {
    return type(
        {"check", "03", "sum", "--exercises", folder, "--file", folder / "03_tiled_shared" / file});
  };
  const std::filesystem::path example = in_source("docs/instructor");
  const Finished starter = grade(example, "sum.cu"), answer = grade(example, "answers/sum.cu");
  CHECK(starter.status == 1);
  CHECK(contains(starter.output, "entry 0 of the output is 0, but should be"));
  CHECK_MESSAGE(answer.status == 0, answer.output);
  CHECK(contains(answer.output, "efficient  yes"));

  // A mistake in the kind is an error for the instructor, and not a failed grade.
  const TemporaryFolder own;
  std::filesystem::copy(example, own.path(), std::filesystem::copy_options::recursive);
  write_file(own / "03_tiled_shared/kinds/sum.cpp", "oops");
  const Finished broken = grade(own.path(), "answers/sum.cu");
  CHECK(broken.status == 2);
  CHECK(contains(broken.output, "sum.cpp does not compile"));
  write_file(own / "03_tiled_shared/kinds/sum.cpp", "");
  CHECK(contains(grade(own.path(), "answers/sum.cu").output, "has no COURSE_KIND(sum)"));
}

TEST_CASE_FIXTURE(Learner, "unknown names are refused with the known ones") {
  check_refusal(type({"check", "9"}), "05_transpose");
  check_refusal(type({"check", "05", "tield"}), "cpu, naive, tiled, padded, picture");
  check_refusal(type({"check", "05", "tiled", "--file", "absent.cu"}), "No such file");
  check_refusal(type({"reset", "05"}), "EXERCISE");
}
