// This file is the command `./course check`. The command chooses the files to grade, grades each,
// records the learner's progress, and prints the grade with what to do next.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>

#include "common/grader/catalogue.hpp"
#include "common/grader/confinement.hpp"
#include "common/grader/grade.hpp"
#include "common/grader/ladder.hpp"
#include "common/grader/rerun.hpp"
#include "common/grader/same_as.hpp"
#include "common/grader/tries.hpp"
#include "common/grader/waiting.hpp"
#include "common/grader/wording.hpp"
#include "common/simulator/simulator.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/table.hpp"
#include "common/support/temporary.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// This is one file to grade. `is_mine` is true for the learner's own file in my/. Only such a file
// counts towards the learner's progress.
struct FileToGrade {
  const Exercise& exercise;
  fs::path file;
  bool is_mine;
};

std::vector<FileToGrade> choose(const ChapterExercises& chapter, const ExerciseOptions& options) {
  std::vector<FileToGrade> answers;
  for (const fs::path file : options.files) {
    const std::string name = options.exercise.empty() ? file.stem().string() : options.exercise;
    answers.push_back({chapter.named(name), file, false});
  }
  if (!answers.empty()) return answers;

  if (options.all) {
    for (const Exercise& exercise : chapter.exercises)
      answers.push_back({exercise, chapter.work_on(exercise).file(), true});
    return answers;
  }
  const Exercise* exercise =
      options.exercise.empty() ? chapter.next_unsolved() : &chapter.named(options.exercise);
  if (!exercise) return {};
  MyWork work = chapter.work_on(*exercise);
  if (work.start()) {
    fmt::print("Your copy of the starter is {}. Its first lines say what to do.\n\n",
               paint(display_path(work.file()), Colour::kBold));
  }
  return {{*exercise, work.file(), true}};
}

Request request_for(const FileToGrade& answer, const ExerciseOptions& options) {
  Request request{answer.exercise.description, answer.file, options.seed, options.picture,
                  options.out};
  request.size = options.size;
  request.gpu = options.gpu;
  request.profile = options.profile;
  request.confined = !options.unconfined;
  request.quick = options.quick;
  request.only_case = options.only_case;
  request.inspection = options.inspection;
  if (request.picture_out.empty() && options.only_case.empty() &&
      (!options.picture.empty() || (answer.is_mine && !options.all))) {
    request.picture_stem =
        options.picture.empty() ? "test_card" : fs::path(options.picture).stem().string();
    request.picture_out =
        display_path(answer.file.parent_path() / (request.picture_stem + "_output.png"));
  }
  return request;
}

// advise() prints the last lines of a grade: whether the answer passed, and what the learner can do
// next.
void advise(const ChapterExercises& chapter, const FileToGrade& answer, const Grade& grade,
            const ExerciseOptions& options) {
  const Exercise& exercise = answer.exercise;
  const bool passed = grade.passed();
  if (grade.is_of_one_case && grade.has_no_fault())
    return fmt::print("No fault in this case. For a pass, check it without --case.\n");
  if (passed && options.quick)
    return fmt::print("No fault so far. For a pass, check it without --quick.\n");
  if (!grade.is_of_one_case) {
    const std::string check = fmt::format("./course check {} {}", chapter.number(), exercise.name);
    fmt::print(
        "{}", how_to_rerun(grade, check, answer.is_mine ? "" : display_path(answer.file), options));
  }
  fmt::print("{}", passed ? paint("Passed.", Colour::kGreen) : paint("Not yet.", Colour::kRed));
  if (!passed) {
    if (!exercise.lesson.empty())
      fmt::print(" See \"{}\" in {}.", exercise.lesson, page_of(chapter.name, exercise).string());
    if (!exercise.hints.empty())
      fmt::print(" For a hint: ./course hint {} {}", chapter.number(), exercise.name);
  } else if (answer.is_mine) {
    const Exercise* next = chapter.next_unsolved();
    fmt::print(" {}", next ? fmt::format("Next: ./course check {} {}", chapter.number(), next->name)
                           : "That was this chapter's last unsolved exercise.");
  }
  fmt::print("\n");
}

// compare_with_last_try() records the answer's estimated time, and adds to the grade how it
// compares with the previous try.
void compare_with_last_try(const MyWork& work, const std::string& text, Grade& grade) {
  const std::optional<double> ms = grade.results.estimated_ms();
  if (!ms) return;
  const Try latest{fingerprint(text), grade.results.estimated_for, std::stod(sim::two_digits(*ms))};
  const std::vector<Try> earlier = record_try(work.tries_file(), latest);
  if (earlier.empty()) return;
  const Try& last = earlier.back();
  // The estimate cannot tell two times apart unless they differ by at least this factor.
  constexpr double kClearDifference = 1.2;
  const double gain = last.ms / latest.ms;
  const std::string verdict =
      std::max(gain, 1 / gain) < kClearDifference
          ? "too close for an estimate to tell"
          : fmt::format("this one is about {} times as {}",
                        sim::two_digits(std::max(gain, 1 / gain)), gain > 1 ? "fast" : "slow");
  const auto is_estimate = [](const GradeLine& line) { return line.topic == Topic::kEstimate; };
  const bool has_parts = std::ranges::count_if(grade.lines, is_estimate) > 1;
  std::string& detail = std::ranges::find_if(grade.lines, is_estimate)->detail;
  detail.insert(detail.find('\n') + 1,
                fmt::format("Your last try{}: {}; {}.\n", has_parts ? ", all parts together" : "",
                            sim::about(last.ms), verdict));
}

// add_tries_to_ladder() records this try at a challenge. It adds the learner's fastest try and
// latest tries to the ladder.
void add_tries_to_ladder(const Exercise& exercise, MyWork work, const std::string& text,
                         Grade& grade) {
  constexpr std::size_t kLatestShown = 8;
  const std::optional<Ladder>& ladder = grade.ladder;
  if (!ladder || !grade.passed()) return;
  auto copies = work.keep_copy(text);
  const std::vector<Try> tries =
      record_try(work.tries_file(), {fingerprint(text), ladder->condition, ladder->ms});
  std::vector<Ladder::Rung> rungs;
  for (auto each = tries.begin(); each != tries.end(); ++each) {
    if (tries.end() - each <= std::ptrdiff_t{kLatestShown} ||
        each == std::ranges::min_element(tries, {}, &Try::ms))
      rungs.push_back({"your try", each->ms,
                       copies[each->answer].lexically_relative(work.file().parent_path())});
  }
  grade.lines.back().detail = ladder->to_text(exercise, rungs);
}

// record() saves the learner's progress. A failure is only a warning, because the grade is still
// worth showing.
void record(const Exercise& exercise, MyWork work, const std::string& text, bool is_quick,
            Grade& grade) {
  try {
    if (!is_quick || !grade.passed()) work.record_grade(grade.passed(), text);
    exercise.is_challenge() ? add_tries_to_ladder(exercise, work, text, grade)
                            : compare_with_last_try(work, text, grade);
  } catch (const InputError& error) {
    print_warning(fmt::format("your progress is not saved: {}", error.what()));
  }
}

// page_of() returns the web page of --report, with the grade at its top.
std::string page_of(const Request& request, Grade grade) {
  if (!fs::exists(request.report)) {  // The examiner writes no page for code that did not run.
    return sim::with_preface(sim::to_page(request.source.filename().string(), {}),
                             grade.to_text(false));
  }
  // The page shows the estimate in full, so its first line is enough here.
  for (GradeLine& line : grade.lines) {
    if (line.topic == Topic::kEstimate) line.detail = split(line.detail, '\n').front();
  }
  std::string preface = grade.to_text(false);
  const std::optional<PlaybackResult>& playback = grade.results.playback;
  if (playback && playback->is_recorded)
    preface += fmt::format("The playback is of the run {}.\n", to_string(playback->case_id));
  return sim::with_preface(read_file(request.report), preface);
}

bool chooses_block(const sim::InspectionOptions& inspection) {
  return !inspection.block.empty() || !inspection.launch.empty();
}

// report_errors_of_case() prints each error with the case in which it arose, and returns whether
// there was any.
bool report_errors_of_case(const CaseId& case_id, const std::vector<std::string>& errors) {
  for (const std::string& error : errors)
    print_error(fmt::format("{}: {}", to_string(case_id), error));
  return !errors.empty();
}

bool report_missing_variables(const std::optional<ShownVariables>& variables) {
  if (variables) return report_errors_of_case(variables->case_id, variables->text.errors);
  print_error("--show has nothing to show, since the answer did not run to its end");
  return true;
}

bool report_missing_playback(const std::optional<PlaybackResult>& playback) {
  if (playback) return report_errors_of_case(playback->case_id, playback->errors);
  print_error("the page has no playback, since the answer did not run to its end");
  return true;
}

// report_what_is_not_shown() prints an error for each --show that showed nothing, and for a chosen
// playback that is missing. It returns whether there was any. Such an error changes the command's
// exit status, but not the grade.
bool report_what_is_not_shown(const Grade& grade, const ExerciseOptions& options) {
  const Results& results = grade.results;
  if (!results.build || !results.build->succeeded) return false;
  const bool lacks_variables =
      !options.inspection.shows.empty() && report_missing_variables(results.variables);
  const bool lacks_playback = !options.report.empty() && chooses_block(options.inspection) &&
                              report_missing_playback(results.playback);
  return lacks_variables || lacks_playback;
}

void require_inspectable(const std::vector<FileToGrade>& answers, const ExerciseOptions& options) {
  const sim::InspectionOptions& inspection = options.inspection;
  for (const FileToGrade& answer : answers) {
    if (answer.exercise.where == kCpu && (chooses_block(inspection) || !inspection.shows.empty()))
      throw InputError("--show and --block are for kernels; in CPU code, use printf and --case");
  }
}

Grade check_one(const ChapterExercises& chapter, const FileToGrade& answer,
                const ExerciseOptions& options) {
  const Exercise& exercise = answer.exercise;
  fmt::print("{}: {}\n", paint(chapter.name + "/" + exercise.name, Colour::kBold), exercise.title);
  Grade result;
  // In a batch, a missing file is one failed grade, and no reason to stop grading the rest.
  if ((options.all || options.files.size() > 1) && !fs::is_regular_file(answer.file)) {
    result = Grade::of_missing(display_path(answer.file));
  } else {
    const std::string text = read_file(answer.file);
    fmt::print("Grading {}\n", display_path(answer.file));
    const TemporaryFolder folder;
    Request request = request_for(answer, options);
    if (!options.report.empty()) request.report = folder / "report.html";
    {
      WaitingDisplay display;
      result = grade(exercise, request, [&](const ExaminerState& state) { display.show(state); });
    }
    if (answer.is_mine && !result.is_of_one_case)
      record(exercise, chapter.work_on(exercise), text, options.quick, result);
    if (!options.report.empty()) write_file(options.report, page_of(request, result));
  }
  fmt::print("{}", result.to_text());
  advise(chapter, answer, result, options);
  if (!options.report.empty())
    fmt::print("{}", sim::describe_written_page(std::string(options.report)));
  return result;
}

// duplicates_of() returns, for each file, the name of other code that is the same. See same_as.hpp.
std::vector<std::string> duplicates_of(const std::vector<FileToGrade>& answers) {
  std::vector<AuthoredAnswer> authored;
  authored.reserve(answers.size());
  for (const FileToGrade& each : answers)
    authored.push_back({each.is_mine ? "" : display_path(each.file), &each.exercise, each.file});
  return same_as(authored);
}

// Editors save by replacing the file, so it may be missing for a moment.
std::optional<std::string> content_of(const fs::path& file) {
  try {
    return read_file(file);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// watch() grades the file, and grades it again whenever it is saved. This is --watch.
[[noreturn]] void watch(const ChapterExercises& chapter, const FileToGrade& answer,
                        const ExerciseOptions& options) {
  std::optional<std::string> graded = read_file(answer.file);
  while (true) {
    report_what_is_not_shown(check_one(chapter, answer, options), options);
    fmt::print("\nWaiting for you to save {}. Ctrl-C stops.\n\n", display_path(answer.file));
    std::fflush(stdout);
    std::optional<std::string> now;
    do {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      now = content_of(answer.file);
    } while (!now || now->empty() || now == graded);
    graded = now;
  }
}

}  // namespace

int check_exercises(const ExerciseOptions& options) {
  const ChapterExercises chapter = find_chapters(options).front();
  if (!options.csv.empty()) require_output(options.csv, ".csv", options.files);
  if (!options.report.empty()) require_output(options.report, ".html", options.files);
  if (options.all && !options.my.empty() && !fs::is_directory(options.my))
    throw InputError(fmt::format("there is no folder '{}'; check --my", options.my));
  if (!options.report.empty() && options.files.size() > 1)
    throw InputError("--report is for one file; give --file only one");
  sim::gpu_named(options.gpu);
  sim::InspectionOptions inspection = options.inspection;
  inspection.records_playback = !options.report.empty();
  sim::require_valid(inspection);
  // A mistyped path is refused at once.
  if (options.files.size() == 1) read_file(options.files[0]);
  if (options.watch && options.files.size() > 1)
    throw InputError("--watch follows one file; give --file only one");
  const std::vector<FileToGrade> answers = choose(chapter, options);
  require_inspectable(answers, options);
  if (answers.empty() && !options.picture.empty()) {
    throw InputError(
        fmt::format("every exercise is solved; name one, as in ./course check {} {} --picture ...",
                    chapter.number(), chapter.exercises.back().name));
  }
  if (answers.empty())
    fmt::print("You have solved every exercise of {}. Name one to grade it again.\n", chapter.name);
  if (!answers.empty()) warn_unless_confined(options.unconfined);
  if (options.watch && !answers.empty()) watch(chapter, answers.front(), options);

  const std::vector<std::string> duplicates = duplicates_of(answers);
  Table marks{mark_columns()};
  ExitStatus status = kSuccess;
  for (const FileToGrade& answer : answers) {
    if (!marks.rows.empty()) fmt::print("\n");
    Grade grade;
    try {
      grade = check_one(chapter, answer, options);
    } catch (const InputError& error) {
      if (answers.size() == 1) throw;
      print_error(grade.grading_error = error.what());
    }
    const std::string& duplicate = duplicates.at(marks.rows.size());
    if (!duplicate.empty() && !answer.is_mine)
      fmt::print("Apart from comments, spacing and names, it is the same as {}.\n", duplicate);
    status = std::max(status, grade.status());
    if (report_what_is_not_shown(grade, options)) status = kBadInput;
    marks.rows.push_back(mark_row(chapter.name, answer.exercise, display_path(answer.file),
                                  options.seed, grade, duplicate));
    // The marks so far are saved, in case the user stops the command.
    if (fs::is_regular_file(options.csv) || (!options.csv.empty() && !fs::exists(options.csv)))
      write_file(options.csv, marks.to_csv());
  }
  if (!options.csv.empty()) write_file(options.csv, marks.to_csv());
  return status;
}

}  // namespace course
