// This file runs the grader on starters, worked answers and edited answers, and checks the grades.

#include "common/testing/exercises.hpp"

#include <cstdlib>

#include "common/device/check.hpp"
#include "common/grader/grade.hpp"
#include "common/grader/wording.hpp"
#include "common/support/text.hpp"

namespace course::testing {
namespace {

Finished grade_file(const std::string& chapter, const std::string& exercise,
                    const std::filesystem::path& file, Sizes sizes) {
  Command words{"check", chapter, exercise, "--file", file};
  if (sizes == Sizes::kSmall) words.emplace_back("--quick");
  return run("course-exercises", words);
}

void check_on_gpu(const Exercise& exercise) {
  if (exercise.where == kCpu) return;  // The sim build grades CPU code.
  const Request request{exercise.description, exercise.solution};
  const ExaminerOutput examined = examine(program("course-examiner"), request);
  const Results& results = examined.results;
  INFO(Grade{gpu_lines(request, examined)}.to_text());
  if (results.unmet_need) return skip(*results.unmet_need);
  REQUIRE((!examined.early_exit && results.has_no_fault() && results.is_right_at_timed_size()));
  CHECK((exercise.is_challenge() ? results.ladder.has_value()
                                 : results.times.at(0).worked_ms.has_value()));
}

}  // namespace

void check_exercises(const std::string& chapter) {
  const std::vector<Exercise> exercises = exercises_of(chapter);
  CHECK(exercises.size() >= 3);
  for (const Exercise& exercise : exercises) {
    INFO(exercise.name);
    CHECK(exercise.hints.size() >= 2);
    CHECK(read_file(in_source(page_of(chapter, exercise))).find("# " + exercise.lesson + "\n") !=
          std::string::npos);
    if (!kSimulated) {
      check_on_gpu(exercise);
      continue;
    }
    // The solution is graded first, so that its estimate is in the cache when the starter is
    // graded.
    const bool is_first = &exercise == &exercises.front();
    const Sizes sizes =
        is_first || std::getenv("COURSE_TEST_ALL_SIZES") ? Sizes::kAll : Sizes::kSmall;
    const Finished solution = grade_file(chapter, exercise.name, exercise.solution, sizes);
    CHECK_MESSAGE(solution.status == 0, solution.output);
    const Finished starter = grade_file(chapter, exercise.name, exercise.starter, Sizes::kAll);
    CHECK_MESSAGE(starter.status == 1, starter.output);
    CHECK(contains(starter.output, "\n  right "));  // This line shows that the starter compiled.
    if (contains(starter.output, ", but should be "))
      CHECK(contains(starter.output, "A * marks a wrong entry."));
  }
}

Finished grade_edited(const std::string& chapter, const std::string& exercise,
                      const std::string& file, const Edits& edits, Sizes sizes) {
  std::string text = read_file(in_source(chapter) / file);
  for (const auto& edit : edits) {
    const std::size_t at = text.find(edit.first);
    REQUIRE_MESSAGE(at != std::string::npos, edit.first);
    text.replace(at, edit.first.size(), edit.second);
  }
  const TemporaryFolder folder;
  const std::filesystem::path answer =
      (folder / "answer").replace_extension(std::filesystem::path(file).extension());
  write_file(answer, text);
  return grade_file(chapter, exercise, answer, sizes);
}

void check_mistake(const Finished& grade, const std::string& advice) {
  CHECK_MESSAGE(grade.status == 1, grade.output);
  std::vector<std::string> lines = split(grade.output, '\n');  // The advice may be wrapped.
  for (std::string& line : lines) line = trim(line);
  CHECK(contains(join(lines, " "), advice));
}

}  // namespace course::testing
