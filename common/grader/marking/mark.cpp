// This file is the command `./course mark`. The command finds each student's answers, and grades
// those that are new or have changed. It keeps the marks in a CSV file, the mark book, or writes
// them for Gradescope.

#include <fmt/format.h>

#include <algorithm>

#include "common/grader/confinement.hpp"
#include "common/grader/marking/gradescope.hpp"
#include "common/grader/marking/mark_book.hpp"
#include "common/grader/marking/submissions.hpp"
#include "common/grader/marking/summary.hpp"
#include "common/support/files.hpp"
#include "common/support/temporary.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// set_points() applies one --points option. "tiled=10" is for `tiled` in every chapter, and
// "05/tiled=10" for one chapter.
void set_points(const std::string& setting, std::vector<ChapterExercises>& chapters) {
  const std::vector<std::string> halves = split(setting, '=');
  if (halves.size() != 2)
    throw InputError(fmt::format("--points '{}' is malformed; write EXERCISE=POINTS", setting));
  bool is_found = false;
  for (ChapterExercises& chapter : chapters) {
    for (Exercise& exercise : chapter.exercises) {
      if (!contains({exercise.name, chapter.number() + '/' + exercise.name,
                     chapter.name + '/' + exercise.name},
                    trim(halves[0])))
        continue;
      exercise.points = read_points(trim(halves[1]));
      is_found = true;
    }
  }
  if (!is_found)
    throw InputError(fmt::format("--points names no exercise '{}'; see ./course list", halves[0]));
}

// warn_of_absent_solutions() warns of each missing solution. The instructor may have kept it back
// on purpose, but its path may also be mistyped.
void warn_of_absent_solutions(const std::vector<Submission>& submissions) {
  std::set<const Exercise*> exercises;
  for (const Submission& submission : submissions) {
    const Exercise& exercise = *submission.exercise;
    if (exercises.insert(&exercise).second && !exercise.solution.empty() &&
        !exercise.has_solution())
      print_warning(fmt::format("{} is marked without its solution, since there is no '{}'",
                                exercise.name, display_path(exercise.solution)));
  }
}

void enter(const Submission& submission, const Grade& grade, std::uint64_t seed, MarkBook& book) {
  Table::Row row = mark_row(submission.chapter->name, *submission.exercise, submission.shown_file,
                            seed, grade, submission.same_as);
  row.insert(row.begin(), submission.student);
  // An answer that could not be graded gets no fingerprint, so the next run tries it again.
  book.set(row, grade.grading_error.empty() ? submission.marked_from : "");
}

// refresh_row() updates the cells that can change without a new grade. A late answer may be the
// same as this one, and the instructor may have edited `passed`.
void refresh_row(const Submission& submission, MarkBook& book) {
  const std::string passed = passed_in(book, submission),
                    worth = points_to_text(submission.exercise->points);
  if (!submission.file.empty()) book.refresh(submission.key(), "same_as", submission.same_as);
  book.refresh(submission.key(), "points", passed == "yes" ? worth : passed == "no" ? "0" : "");
  book.set_cell(submission.key(), "out_of", worth);
}

// submissions_to_grade() updates the rows that need no grading, and returns the submissions that
// do.
std::vector<Submission> submissions_to_grade(const std::vector<Submission>& submissions,
                                             const ExerciseOptions& options, MarkBook& book) {
  std::vector<Submission> waiting;
  std::size_t kept = 0;
  for (const Submission& submission : submissions) {
    const std::string passed = book.has(submission.key()) ? passed_in(book, submission) : "";
    if (submission.is_missing()) {  // If an answer has disappeared, its earlier mark stays.
      if (passed.empty())
        enter(submission, grade_submission(submission, options), options.seed, book);
    } else if (!submission.grading_error.empty() && passed == "yes") {
      print_warning(fmt::format("{} keeps a pass in {}, but now {}", submission.student,
                                submission.exercise->name, submission.grading_error));
    } else if (submission.grading_error.empty() &&
               book.is_marked_from(submission.key(), submission.marked_from)) {
      ++kept;
    } else {
      waiting.push_back(submission);
      continue;
    }
    refresh_row(submission, book);
  }
  book.save();
  fmt::print("Answers: {} to mark, and {} marked before.\n", waiting.size(), kept);
  return waiting;
}

ExitStatus mark_into_book(const std::vector<ChapterExercises>& chapters,
                          const ExerciseOptions& options) {
  if (!options.totals.empty()) {
    require_output(options.totals, ".csv");
    if (fs::weakly_canonical(fs::absolute(options.totals)) ==
        fs::weakly_canonical(fs::absolute(options.csv)))
      throw InputError("--totals would replace the marks; give it a file of its own");
  }
  const TemporaryFolder scratch;
  const Students students = students_in(options.hand_ins, scratch / "class");
  const std::vector<Submission> submissions =
      collect_submissions(students, chapters, options, scratch.path());
  if (std::ranges::all_of(submissions, &Submission::is_missing)) {
    throw InputError(fmt::format(
        "no sub-folder of '{}' has an answer; give each student one, with my/ or files such as "
        "{}.cu",
        options.hand_ins,
        submissions.empty() ? chapters.back().exercises.front().name
                            : submissions.front().exercise->name));
  }
  std::set<std::string> names;
  for (const auto& student : students) names.insert(student.first);
  MarkBook book(options.csv, names);
  warn_unless_confined(options.unconfined);
  warn_of_absent_solutions(submissions);

  grade_submissions(submissions_to_grade(submissions, options, book), options,
                    [&](const Submission& submission, const Grade& grade) {
                      enter(submission, grade, options.seed, book);
                      book.save();
                    });

  const ExitStatus status = print_tables(submissions, book);
  const Table totals = totals_of(submissions, book);
  fmt::print("\n{}\n{}", paint("Totals", Colour::kBold), totals.to_text());
  if (!options.totals.empty()) write_file(options.totals, totals.to_csv());
  fmt::print("\nA - is not handed in. The marks and their reasons are in {}.\n", options.csv);
  const auto duplicates = std::ranges::count_if(
      submissions, [](const Submission& submission) { return !submission.same_as.empty(); });
  if (duplicates > 0)
    fmt::print(
        "Answers that are the same as a shipped file or another's: {}. See the column same_as.\n",
        duplicates);
  return status;
}

// Gradescope runs its autograder afresh for each submission, so there is no book to keep.
ExitStatus mark_for_gradescope(const std::vector<ChapterExercises>& chapters,
                               const ExerciseOptions& options) {
  require_output(options.gradescope, ".json");
  const fs::path hand_in = options.hand_ins;
  if (!fs::exists(hand_in))
    throw InputError(fmt::format("there is no folder '{}'; check the path", options.hand_ins));
  const TemporaryFolder scratch;
  const Upload whole = {fs::is_directory(hand_in) ? "" : hand_in.filename(), hand_in, hand_in};
  const std::vector<Submission> submissions =
      collect_submissions({{"the submission", {whole}}}, chapters, options, scratch.path());
  warn_unless_confined(options.unconfined);
  warn_of_absent_solutions(submissions);

  std::vector<std::pair<Submission, Grade>> graded(submissions.size());
  ExitStatus status = submissions.empty() ? kWrongResult : kSuccess;
  grade_submissions(submissions, options, [&](const Submission& submission, const Grade& grade) {
    graded.at(&submission - submissions.data()) = {submission, grade};
    status = std::max(status, grade.status());
  });
  write_file(options.gradescope, gradescope_results(graded));
  return status;
}

}  // namespace

int mark_class(const ExerciseOptions& options) {
  std::vector<ChapterExercises> chapters = find_chapters(options);
  for (const std::string& setting : options.points) set_points(setting, chapters);
  const ExitStatus status = options.gradescope.empty() ? mark_into_book(chapters, options)
                                                       : mark_for_gradescope(chapters, options);
  if (status == kBadInput)
    print_error("each ? could not be marked, and is no fail; mend its reason, and run this again");
  return status;
}

}  // namespace course
