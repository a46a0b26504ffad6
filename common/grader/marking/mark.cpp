// ./course mark

#include <fmt/format.h>

#include <algorithm>

#include "common/grader/confinement.hpp"
#include "common/grader/marking/gradescope.hpp"
#include "common/grader/marking/mark_book.hpp"
#include "common/grader/marking/papers.hpp"
#include "common/grader/marking/summary.hpp"
#include "common/support/files.hpp"
#include "common/support/temporary.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// From --points tiled=10, which is for each chapter's `tiled`, or --points 05/tiled=10.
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

// A solution may have been kept back on purpose, but its path may also be a slip.
void warn_of_absent_solutions(const std::vector<Paper>& papers) {
  std::set<const Exercise*> exercises;
  for (const Paper& paper : papers) {
    const Exercise& exercise = *paper.exercise;
    if (exercises.insert(&exercise).second && !exercise.solution.empty() &&
        !exercise.has_solution())
      print_warning(fmt::format("{} is marked without its solution, since there is no '{}'",
                                exercise.name, shown(exercise.solution)));
  }
}

void enter(const Paper& paper, const Grade& grade, std::uint64_t seed, MarkBook& book) {
  Table::Row row =
      mark_row(paper.chapter->name, *paper.exercise, paper.shown_file, seed, grade, paper.same_as);
  row.insert(row.begin(), paper.student);
  book.set(row, grade.trouble.empty() ? paper.marked_from : "");  // Trouble is tried again.
}

// A late answer may be the same as an earlier one, and the instructor may have edited `passed`.
void refresh_row(const Paper& paper, MarkBook& book) {
  const std::string passed = passed_in(book, paper), worth = points_to_text(paper.exercise->points);
  if (!paper.file.empty()) book.refresh(paper.key(), "same_as", paper.same_as);
  book.refresh(paper.key(), "points", passed == "yes" ? worth : passed == "no" ? "0" : "");
  book.set_cell(paper.key(), "out_of", worth);
}

// Brings up to date the rows that need no grading, and returns the papers that do.
std::vector<Paper> papers_to_grade(const std::vector<Paper>& papers, const ExerciseOptions& options,
                                   MarkBook& book) {
  std::vector<Paper> waiting;
  std::size_t kept = 0;
  for (const Paper& paper : papers) {
    const std::string passed = book.has(paper.key()) ? passed_in(book, paper) : "";
    if (paper.is_missing()) {  // A mark that it had stays.
      if (passed.empty()) enter(paper, grade_paper(paper, options), options.seed, book);
    } else if (!paper.trouble.empty() && passed == "yes") {
      print_warning(fmt::format("{} keeps a pass in {}, but now {}", paper.student,
                                paper.exercise->name, paper.trouble));
    } else if (paper.trouble.empty() && book.is_marked_from(paper.key(), paper.marked_from)) {
      ++kept;
    } else {
      waiting.push_back(paper);
      continue;
    }
    refresh_row(paper, book);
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
  const std::vector<Paper> papers = collect_papers(students, chapters, options, scratch.path());
  if (std::ranges::all_of(papers, &Paper::is_missing)) {
    throw InputError(fmt::format(
        "no sub-folder of '{}' has an answer; give each student one, with my/ or files such as "
        "{}.cu",
        options.hand_ins,
        papers.empty() ? chapters.back().exercises.front().name : papers.front().exercise->name));
  }
  std::set<std::string> names;
  for (const auto& student : students) names.insert(student.first);
  MarkBook book(options.csv, names);
  warn_unless_confined(options.unconfined);
  warn_of_absent_solutions(papers);

  grade_papers(papers_to_grade(papers, options, book), options,
               [&](const Paper& paper, const Grade& grade) {
                 enter(paper, grade, options.seed, book);
                 book.save();
               });

  const ExitStatus status = print_tables(papers, book);
  const Table totals = totals_of(papers, book);
  fmt::print("\n{}\n{}", paint("Totals", Colour::kBold), totals.to_text());
  if (!options.totals.empty()) write_file(options.totals, totals.to_csv());
  fmt::print("\nA - is not handed in. The marks and their reasons are in {}.\n", options.csv);
  const auto twins =
      std::ranges::count_if(papers, [](const Paper& paper) { return !paper.same_as.empty(); });
  if (twins > 0)
    fmt::print(
        "Answers that are the same as a shipped file or another's: {}. See the column same_as.\n",
        twins);
  return status;
}

// Gradescope runs its autograder afresh for each submission, so there is no book to keep.
ExitStatus mark_for_gradescope(const std::vector<ChapterExercises>& chapters,
                               const ExerciseOptions& options) {
  require_output(options.gradescope, ".json");
  const fs::path submission = options.hand_ins;
  if (!fs::exists(submission))
    throw InputError(fmt::format("there is no folder '{}'; check the path", options.hand_ins));
  const TemporaryFolder scratch;
  const Piece whole = {fs::is_directory(submission) ? "" : submission.filename(), submission,
                       submission};
  const std::vector<Paper> papers =
      collect_papers({{"the submission", {whole}}}, chapters, options, scratch.path());
  warn_unless_confined(options.unconfined);
  warn_of_absent_solutions(papers);

  std::vector<std::pair<Paper, Grade>> graded(papers.size());
  ExitStatus status = papers.empty() ? kWrongResult : kSuccess;
  grade_papers(papers, options, [&](const Paper& paper, const Grade& grade) {
    graded.at(&paper - papers.data()) = {paper, grade};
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
