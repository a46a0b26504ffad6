// These tests check that a wrong result shows its case and its writer, and that --case runs that
// case alone.

#include "common/grader/cases.hpp"

#include "common/grader/tests/doubling.hpp"
#include "common/support/text.hpp"

using namespace course;
using namespace course::testing;

namespace {

// The learner's copy of a starter is replaced by an edited file of the course.
struct LearnersAnswer {
  LearnersAnswer(const std::string& name, const std::string& worked, const std::string& from,
                 const std::string& to)
      : file(folder / "my" / name) {
    const std::string text = read_file(in_source(worked));
    REQUIRE(contains(text, from));
    line = std::to_string(split(text.substr(0, text.find(from)), '\n').size());
    std::filesystem::create_directories(file.parent_path());
    write_file(file, replace_all(text, from, to));
  }

  // The command is given in the folder above my/.
  Finished check(Command words) const {
    words.insert(words.begin(), {"env", "-C", folder.path(), program("course-exercises"), "check",
                                 file.parent_path().filename(), file.stem(), "--my", "my"});
    return capture_program(words);
  }

  TemporaryFolder folder;
  std::filesystem::path file;
  std::string line;  // This is the number of the line that was edited.
};

}  // namespace

TEST_CASE_FIXTURE(Doublers, "the writer of the first wrong entry is named, or that there is none") {
  check_fails("misses_edge", Topic::kRight, "Nothing wrote out[64].");
  check_fails("triples_one", Topic::kRight, "out[69] was written once:");
  check_fails("triples_one", Topic::kRight, "thread 5 of block 1 writes out[69]");
  check_fails("adds_twice", Topic::kRight, "out[0] was written 3 times, in the end by these two:");
  check_fails("adds_twice", Topic::kRight, "thread 0 of block 1 updates out[0]");
  check_fails("clears_result", Topic::kRight, "the fill writes it");
  CHECK_FALSE(contains(grade("plain").to_text(), "written"));

  exercise.where = kGpuFromHost;
  check_fails("host_triples", Topic::kRight, "the copy writes it");
}

TEST_CASE_FIXTURE(Doublers, "the writer is found in a block that no check has traced") {
  request.only_case = "1000000";
  check_fails("triples_one_of_many", Topic::kRight, "thread 0 of block 7000 writes out[448000]");
}

TEST_CASE_FIXTURE(Doublers, "a shifted output is watched where it lies") {
  request.only_case = "70,shifted=2";
  check_fails("triples_one", Topic::kRight, "thread 5 of block 1 writes");
}

TEST_CASE_FIXTURE(Doublers, "an instructor's own check gains the inputs and the output") {
  struct Terse final : Doubling {
    Verdict check(const Operands& /*operands*/) const override { return {"it is wrong"}; }
  };
  kind.problems = {std::make_shared<Terse>()};
  exercise.has_own_kind = true;
  check_fails("plain", Topic::kRight, "in (1 entry)");
  check_fails("plain", Topic::kRight, "your out (1 entry)");
}

TEST_CASE_FIXTURE(Doublers, "a kind may give its sizes names that it cannot read") {
  struct Wordy final : Doubling {
    std::string name_of(const Shape& shape) const override { return to_string(shape) + ", or so"; }
  };
  kind.problems = {std::make_shared<Wordy>()};
  check_fails("misses_edge", Topic::kRight, "Nothing wrote out[64].");
  const std::vector<Step> steps = {{"only"}};
  CHECK(id_of_case(kind, steps, {*kind.problems[0], {70}, steps[0]}).case_name == "70");
}

TEST_CASE_FIXTURE(Doublers, "every case has a name that leads back to it") {
  kind.problems.push_back(std::make_shared<Doubling>());
  exercise.starts_anywhere = true;
  exercise.parts = {{"first"}, {"second"}};
  const std::vector<Step> steps = {{"first"}, {"second"}};
  std::set<std::string> names;
  for (const TestCase& test_case : small_cases(exercise, kind, steps)) {
    const CaseId case_id = id_of_case(kind, steps, test_case);
    for (const TestCase& again :
         {case_named(kind, steps, case_id.case_name), case_at(kind, steps, case_id)}) {
      CHECK((&again.problem == &test_case.problem && again.shape == test_case.shape &&
             again.step.name == test_case.step.name &&
             again.shifted_operand == test_case.shifted_operand));
    }
    names.insert(case_id.case_name);
  }
  CHECK(names.contains("70,form=2,function=second"));
  CHECK(names.contains("256,shifted=2"));
  for (const char* bad : {"0", "2x2", ",form=1", "70,", "70,form=3", "70,form=0", "70,form=x",
                          "70,form=", "70,function=third", "70,shifted=3", "70,colour=red"})
    CHECK_THROWS_AS_MESSAGE(require_case(exercise, kind, bad), InputError, bad);
}

TEST_CASE("a failure gives the command for its case, which prints all and is never a pass") {
  const LearnersAnswer answer(
      "05_transpose/cpu.cpp", "05_transpose/steps/1_cpu_naive.cpp",
      "out[col * rows + row] = in[row * cols + col];",
      "{ out[col * rows + row] += row == 4 ? 1 : 0; if (row != 4) out[col * rows + row] = "
      "in[row * cols + col]; printf(\"at %d %d\\n\", row, col); }");
  const Finished whole = answer.check({"--seed", "7"});
  CHECK(whole.status == 1);
  CHECK(contains(whole.output, "out[0][4] was written once:\n        my/05_transpose/cpu.cpp:" +
                                   answer.line + " "));
  CHECK(contains(whole.output, "at 31 0\n      ... and 5 more lines\n"));
  CHECK(contains(whole.output, "\n  ./course check 05 cpu --case 37x1 --my my --seed 7\n"));

  const std::filesystem::path progress = answer.file.parent_path() / ".progress/cpu.csv";
  write_file(progress, "format,hints,solved\n1,2,0123456789abcdef\n");
  const Finished wrong = answer.check({"--case", "37x1"});
  CHECK(wrong.status == 1);
  CHECK(contains(wrong.output, "at 35 0\n      at 36 0\nNot yet."));
  const Finished right = answer.check({"--case", "4x3"});
  CHECK(right.status == 0);
  CHECK(contains(right.output, "right      yes  at size 4x3\n"));
  CHECK(contains(right.output,
                 "at 3 2\nNo fault in this case. For a pass, check it without --case."));
  CHECK(read_file(progress) == "format,hints,solved\n1,2,0123456789abcdef\n");

  check_refusal(answer.check({"--case", "4x3", "--csv", "marks.csv"}), "excludes");
  check_refusal(answer.check({"--case", ""}), "give a size");
  check_refusal(answer.check({"--show", "5:row"}), "for kernels");
}

TEST_CASE("--show and --report look into the block that wrote the wrong entry") {
  const LearnersAnswer answer("05_transpose/tiled.cu", "05_transpose/steps/3_read_coalesced.cu",
                              "= in[row * cols + col];", "= row == 35 ? 7 : in[row * cols + col];");
  const Finished wrong =
      answer.check({"--show", answer.line + ":row,col", "--report", "page.html"});
  CHECK(wrong.status == 1);
  CHECK(contains(wrong.output, "my/05_transpose/tiled.cu:" + answer.line +
                                   "  thread (0,3) of block 4 writes out[35]"));
  CHECK(contains(wrong.output, "Its variables at size 37x1:"));
  CHECK(contains(wrong.output.substr(wrong.output.find("Its variables")), " 35 "));
  CHECK(
      contains(read_file(answer.folder / "page.html"), "The playback is of the run at size 37x1."));

  const Finished misspelt = answer.check({"--case", "3x2", "--show", answer.line + ":rwo"});
  CHECK(misspelt.status == 2);
  CHECK(contains(misspelt.output, "rwo"));
  check_refusal(answer.check({"--block", "1"}), "add one of those");
}

TEST_CASE("without a failure, --show takes the smallest size that has the block") {
  const LearnersAnswer answer("05_transpose/tiled.cu", "05_transpose/steps/3_read_coalesced.cu",
                              "= in[row * cols + col];", "= in[col + row * cols];");
  const Finished right = answer.check({"--quick", "--show", answer.line + ":col", "--block", "1"});
  CHECK(contains(right.output, "right      yes"));
  CHECK(contains(right.output, "Its variables at size 1x37:"));
}

TEST_CASE("--block and --launch choose the playback of --report, without any --show") {
  const LearnersAnswer answer("05_transpose/tiled.cu", "05_transpose/steps/3_read_coalesced.cu",
                              "= in[row * cols + col];", "= in[col + row * cols];");
  const Finished right =
      answer.check({"--case", "1x37", "--report", "page.html", "--block", "1", "--launch", "1"});
  CHECK(contains(right.output, "Wrote page.html."));
  CHECK(
      contains(read_file(answer.folder / "page.html"), "The playback is of the run at size 1x37."));
  CHECK(!contains(right.output, "no playback"));

  for (const char* option : {"--block", "--launch"}) {
    const Finished beyond = answer.check({"--case", "1x37", "--report", "page.html", option, "99"});
    CHECK(beyond.status == 2);
    CHECK(contains(beyond.output, "at size 1x37: the page has no playback: "));
    CHECK(!contains(read_file(answer.folder / "page.html"), "The playback is of"));
  }
}

TEST_CASE("a block that does not exist is an error of both --show and --report") {
  const LearnersAnswer answer("05_transpose/tiled.cu", "05_transpose/steps/3_read_coalesced.cu",
                              "= in[row * cols + col];", "= in[col + row * cols];");
  const std::string show = answer.line + ":col";
  const Finished beyond =
      answer.check({"--case", "1x37", "--show", show, "--report", "page.html", "--block", "99"});
  CHECK(beyond.status == 2);
  const std::string cause = "read_coalesced<<<2, (32,8)>>> has no such block";
  CHECK(contains(beyond.output, "at size 1x37: --show " + show + ": " + cause));
  CHECK(contains(beyond.output, "at size 1x37: the page has no playback: " + cause));
  CHECK(contains(read_file(answer.folder / "page.html"), "There is no playback: read_coalesced"));
}
