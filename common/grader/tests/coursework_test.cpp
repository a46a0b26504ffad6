// These tests cover what an instructor needs for marked coursework: points, notes of duplicate
// answers, and the instructor's own exercises.

#include <nlohmann/json.hpp>

#include "common/grader/ladder.hpp"
#include "common/grader/same_as.hpp"
#include "common/grader/tests/classroom.hpp"
#include "common/source/canonical.hpp"

using namespace course;
using namespace course::testing;
namespace fs = std::filesystem;

namespace {

using Cells = std::map<std::string, std::string>;

struct Instructor : Class {
  // This adds an exercise without a solution, in a chapter of the instructor's own.
  fs::path set(const std::string& name, const std::string& lines,
               const std::string& extension = ".cpp") const {
    fs::create_directories(own / "10_extra");
    write_file(own / "10_extra" / (name + extension),
               "void transpose_mine(const float*, float*, int, int) {}\n");
    const fs::path description = own / "10_extra" / (name + ".ini");
    write_file(description,
               "title = <b>T</b>\nproblem = transpose\nfunction = transpose_mine\n" + lines);
    return description;
  }
  Finished type(const std::string& name, Command words) const {
    words.insert(words.end(), {"--exercises", own, "--my", folder / "my"});
    return run(name, words);
  }

  fs::path own = folder / "own";
  std::string original =
      "void transpose_cpu(const float* in, float* out, int rows, int cols) {\n"
      "  for (int i = 0; i < rows * cols; ++i) out[i % cols * rows + i / cols] = in[i];\n}\n";
};

}  // namespace

TEST_CASE("code is the same apart from comments, spacing and names, and in no other way") {
  const std::string code =
      "#define N 4\nint f(int a, int b) { for (int i = 0; i < a; ++i) b += i; for (int i = 0; i < "
      "N; ++i) b *= i; return a - b; }"
      "int g(int a) { return f(a, threadIdx.x); }";
  CHECK(without_names(code) ==
        without_names(
            "\xEF\xBB\xBF#include <cstdio>\r\n#define SIDE  4 // Mine\r\nint h(int x,int "
            "y){for(int j=0;j<x;++j)y+=j;/* */"
            "for(int k=0;k<SIDE;++k)y*=k;return x-y;}int top(int n){return h(n,threadIdx.x);}"));
  for (const auto& change : Files{{"a - b", "b - a"},
                                  {".x", ".y"},
                                  {"threadIdx", "blockIdx"},
                                  {"4", "8"},
                                  {"int b", "float b"}})
    CHECK(without_names(code) != without_names(replace_all(code, change.first, change.second)));
}

TEST_CASE_FIXTURE(Instructor, "a challenge's solution, or a step under another name, is named") {
  const std::vector<Exercise> exercises = exercises_of("03_tiled_shared");
  const Exercise& fastest = exercises.back();
  hand_in("a.cu", run("course-help", {"solution", "03", "fastest"}).output);
  hand_in("b.cu", replace_all(read_file(in_source("02_naive_gpu/steps/2_x_on_columns.cu")),
                              "x_on_columns", "fastest"));
  CHECK(same_as({{"a", &fastest, students / "a.cu"}, {"b", &fastest, students / "b.cu"}}) ==
        std::vector<std::string>{"03_tiled_shared/steps/6_double_buffer.cu",
                                 "02_naive_gpu/steps/2_x_on_columns.cu"});
}

TEST_CASE_FIXTURE(Instructor,
                  "same_as is a note, and it and the points follow late answers and edits") {
  hand_in("ann/cpu.cpp", original);
  hand_in("bo/cpu.cpp", right);
  hand_in("cy/cpu.cpp", "oops");
  mark({"05", "cpu", "--points", "cpu=4"});
  CHECK(column("same_as") ==
        Cells{{"ann", ""}, {"bo", "05_transpose/steps/1_cpu_naive.cpp"}, {"cy", ""}});
  CHECK(column("points") == Cells{{"ann", "4"}, {"bo", "4"}, {"cy", "0"}});

  Table marks = Table::from_csv(read_file(csv));
  const auto index_of = [&](const char* name) {
    return std::ranges::find(marks.header, name) - marks.header.begin();
  };
  marks.rows[1][index_of("points")] = "0,5";
  marks.rows[2][index_of("passed")] = "Yes";
  write_file(csv, marks.to_csv());
  hand_in("=di/cpu.cpp", "// All my own.\n" + replace_all(original, "rows", "height"));
  const Finished late =
      mark({"05", "cpu", "--points", "05/cpu=2.5", "--totals", folder / "totals.csv"});
  CHECK(late.status == 0);
  CHECK(column("same_as")["ann"] == "'=di");
  CHECK(column("same_as")["'=di"] == "ann");
  CHECK(
      read_file(folder / "totals.csv") ==
      "student,points,out_of,not_marked\n'=di,2.5,2.5,\nann,2.5,2.5,\nbo,0.5,2.5,\ncy,2.5,2.5,\n");

  check_refusal(mark({"05", "--points", "cup=1"}), "no exercise 'cup'");
  check_refusal(mark({"05", "--points", "cpu=-1"}), "no number of points");
  check_refusal(mark({"05", "--totals", csv}), "would replace the marks");
}

TEST_CASE_FIXTURE(Instructor,
                  "a new chapter's exercises need no solution, and give Gradescope its results") {
  set("1_one", "points = 2.5\nlesson = Flipping\nhint = Flip it.\n");
  set("2_two", "points = 10\nsolution = kept/back.cpp\n");
  set("3_three", "");
  set("4_four", "");
  write_file(own / "10_extra/notes.md", "# Flipping\r\n");
  CHECK(contains(type("course-help", {"list"}).output, "  10  four"));
  CHECK_FALSE(contains(type("course-help", {"hint", "10", "one"}).output, "./course solution"));
  check_refusal(type("course-help", {"solution", "10_extra", "two"}), "without its solution");
  const Finished starter = type("course-exercises", {"check", "10"});
  CHECK(starter.status == 1);
  CHECK(contains(starter.output, "10_extra/notes.md"));

  hand_in("one.cpp", right);
  hand_in("two.cpp", starting_with(R"(puts("\xFF\"<script>"); fflush(stdout); abort();)"));
  hand_in("three.docx", "");
  const Finished finished = run("course-mark", {"mark", students, "10", "--exercises", own,
                                                "--gradescope", folder / "results.json"});
  CHECK(finished.status == 2);
  CHECK(contains(finished.output, "kept/back.cpp"));
  const auto results = nlohmann::json::parse(read_file(folder / "results.json"));
  const nlohmann::json& tests = results.at("tests");
  CHECK(results.at("score") == 2.5);
  REQUIRE(tests.size() == 5);
  CHECK(tests[0].at("status") == "passed");
  CHECK(tests[1].at("visibility") == "hidden");
  CHECK(tests[2].at("max_score") == 10);
  CHECK(tests[2].at("output_format") == "text");
  CHECK(contains(tests[2].at("output").get<std::string>(), "\"<script>"));
  CHECK_FALSE(tests[3].contains("score"));
  CHECK(tests[4].at("score") == 0);
}

TEST_CASE_FIXTURE(Instructor,
                  "a chapter's folder with a slip in its name is not taken for a new one") {
  set("one", "");
  fs::rename(own / "10_extra", own / "05_transpos");
  const Finished finished = type("course-help", {"list"});
  CHECK(finished.status == 2);
  CHECK(contains(finished.output, "name it 05_transpose"));
}

TEST_CASE_FIXTURE(Instructor, "medals can be times") {
  const Exercise exercise = read_exercise(
      set("fast", "medal = bronze: 0.1 s\nmedal = silver: 3.45ms\nmedal = gold: 1 us\n", ".cu"));
  const auto medal_for = [&](double ms) {
    return Ladder{.condition = "", .ms = ms}.medal(exercise);
  };
  CHECK(medal_for(110).empty());
  CHECK(medal_for(100) == "bronze");
  CHECK(medal_for(3.5) == "bronze");
  CHECK(medal_for(3.4) == "silver");
  CHECK(medal_for(0.001) == "gold");

  const Command check = {"check", "10", "fast", "--file",
                         in_source("05_transpose/steps/6_padded.cu")};
  const std::string grade = type("course-exercises", check).output;
  CHECK(contains(grade, "silver, by estimate"));
  CHECK(contains(grade, "3.45"));
  for (const auto& slip : Files{{"medal = gold: 3,5 ms", "malformed"},
                                {"medal = gold: 0", "malformed"},
                                {"medal = gold: 3 hours", "malformed"},
                                {"medal = gold: 1\nmedal = bronze: 2", "lowest medal first"},
                                {"points = many", "fast.ini:4"}}) {
    set("fast", slip.first, ".cu");
    check_refusal(type("course-help", {"list"}), slip.second);
  }
}

TEST_CASE_FIXTURE(Instructor, "a kernel's exercise without a solution is graded and estimated") {
  set("plain", "", ".cu");
  const Finished finished = type("course-exercises", {"check", "10", "plain", "--quick", "--file",
                                                      in_source("05_transpose/steps/6_padded.cu")});
  CHECK(finished.status == 0);
  CHECK(contains(finished.output, "\n  estimate "));
  CHECK_FALSE(contains(finished.output, "worked answer"));
}

TEST_CASE("chapter 01's own examiner gives the grades of the whole one") {
  const auto check = [](const std::string& step) {
    return capture_program({"env", "COURSE_EXAMINER=" + program("course-cpu-examiner"),
                            program("course-exercises"), "check", "01", "loop_order", "--file",
                            in_source("01_cpu_gemm/steps") / step});
  };
  CHECK(contains(check("1_naive.cpp").output, "per output: 137 (budget"));
  CHECK(check("2_loop_order.cpp").status == 0);
}
