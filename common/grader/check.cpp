// ./course check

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

// A file to grade. Only the learner's own counts towards their progress.
struct Submission {
  const Exercise& exercise;
  fs::path file;
  bool is_mine;
};

std::vector<Submission> choose(const ChapterExercises& chapter, const ExerciseOptions& options) {
  std::vector<Submission> submissions;
  for (const fs::path file : options.files) {
    const std::string name = options.exercise.empty() ? file.stem().string() : options.exercise;
    submissions.push_back({chapter.named(name), file, false});
  }
  if (!submissions.empty()) return submissions;

  if (options.all) {
    for (const Exercise& exercise : chapter.exercises)
      submissions.push_back({exercise, chapter.work_on(exercise).file(), true});
    return submissions;
  }
  const Exercise* exercise =
      options.exercise.empty() ? chapter.next_unsolved() : &chapter.named(options.exercise);
  if (!exercise) return {};
  MyWork work = chapter.work_on(*exercise);
  if (work.start()) {
    fmt::print("Your copy of the starter is {}. Its first lines say what to do.\n\n",
               paint(shown(work.file()), Colour::kBold));
  }
  return {{*exercise, work.file(), true}};
}

Request request_for(const Submission& submission, const ExerciseOptions& options) {
  Request request{submission.exercise.description, submission.file, options.seed, options.picture,
                  options.out};
  request.size = options.size;
  request.gpu = options.gpu;
  request.profile = options.profile;
  request.confined = !options.unconfined;
  request.quick = options.quick;
  request.only_case = options.only_case;
  request.inspection = options.inspection;
  if (request.picture_out.empty() && options.only_case.empty() &&
      (!options.picture.empty() || (submission.is_mine && !options.all))) {
    request.picture_stem =
        options.picture.empty() ? "test_card" : fs::path(options.picture).stem().string();
    request.picture_out =
        shown(submission.file.parent_path() / (request.picture_stem + "_output.png"));
  }
  return request;
}

void advise(const ChapterExercises& chapter, const Submission& submission, const Grade& grade,
            const ExerciseOptions& options) {
  const Exercise& exercise = submission.exercise;
  const bool passed = grade.passed();
  if (grade.is_of_one_case && grade.has_no_fault())
    return fmt::print("No fault in this case. For a pass, check it without --case.\n");
  if (passed && options.quick)
    return fmt::print("No fault so far. For a pass, check it without --quick.\n");
  if (!grade.is_of_one_case) {
    const std::string check = fmt::format("./course check {} {}", chapter.number(), exercise.name);
    fmt::print("{}", how_to_rerun(grade, check, submission.is_mine ? "" : shown(submission.file),
                                  options));
  }
  fmt::print("{}", passed ? paint("Passed.", Colour::kGreen) : paint("Not yet.", Colour::kRed));
  if (!passed) {
    if (!exercise.lesson.empty())
      fmt::print(" See \"{}\" in {}.", exercise.lesson, page_of(chapter.name, exercise).string());
    if (!exercise.hints.empty())
      fmt::print(" For a hint: ./course hint {} {}", chapter.number(), exercise.name);
  } else if (submission.is_mine) {
    const Exercise* next = chapter.next_unsolved();
    fmt::print(" {}", next ? fmt::format("Next: ./course check {} {}", chapter.number(), next->name)
                           : "That was this chapter's last unsolved exercise.");
  }
  fmt::print("\n");
}

void compare_with_last_try(const MyWork& work, const std::string& text, Grade& grade) {
  const std::optional<double> ms = grade.results.estimated_ms();
  if (!ms) return;
  const Try latest{fingerprint(text), grade.results.estimated_for, std::stod(sim::two_digits(*ms))};
  const std::vector<Try> earlier = record_try(work.tries_file(), latest);
  if (earlier.empty()) return;
  const Try& last = earlier.back();
  constexpr double kClearDifference = 1.2;
  const double gain = last.ms / latest.ms;
  const std::string verdict =
      std::max(gain, 1 / gain) < kClearDifference
          ? "too close for an estimate to tell"
          : fmt::format("this one is about {} times as {}",
                        sim::two_digits(std::max(gain, 1 / gain)), gain > 1 ? "fast" : "slow");
  const auto is_estimate = [](const Mark& mark) { return mark.topic == Topic::kEstimate; };
  const bool has_parts = std::ranges::count_if(grade.marks, is_estimate) > 1;
  std::string& detail = std::ranges::find_if(grade.marks, is_estimate)->detail;
  detail.insert(detail.find('\n') + 1,
                fmt::format("Your last try{}: {}; {}.\n", has_parts ? ", all parts together" : "",
                            sim::about(last.ms), verdict));
}

// The best of them, and the latest few.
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
  grade.marks.back().detail = ladder->to_text(exercise, rungs);
}

// The grade is worth showing even if it cannot be kept.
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

std::string page_of(const Request& request, Grade grade) {
  if (!fs::exists(request.report)) {  // The examiner writes none for code that did not run.
    return sim::with_preface(sim::to_page(request.source.filename().string(), {}),
                             grade.to_text(false));
  }
  for (Mark& mark : grade.marks) {  // The page has the rest.
    if (mark.topic == Topic::kEstimate) mark.detail = split(mark.detail, '\n').front();
  }
  std::string preface = grade.to_text(false);
  if (grade.results.played_back)
    preface +=
        fmt::format("The playback is of the run {}.\n", to_string(*grade.results.played_back));
  return sim::with_preface(read_file(request.report), preface);
}

// The grade stands, but the command has not done all that it was asked to. Returns whether so.
bool report_unshown_variables(const Grade& grade, const ExerciseOptions& options) {
  const bool has_built = grade.results.build && grade.results.build->succeeded;
  if (options.inspection.shows.empty() || !has_built) return false;
  const std::optional<ShownVariables>& variables = grade.results.variables;
  if (!variables) {
    print_error("--show has nothing to show, since the answer did not run to its end");
    return true;
  }
  for (const std::string& error : variables->text.errors)
    print_error(fmt::format("{}: {}", to_string(variables->place), error));
  return !variables->text.errors.empty();
}

void require_inspectable(const std::vector<Submission>& submissions,
                         const ExerciseOptions& options) {
  const sim::InspectionOptions& inspection = options.inspection;
  const bool chooses_block = !inspection.block.empty() || !inspection.launch.empty();
  if (chooses_block && inspection.shows.empty() && options.report.empty())
    throw InputError("--block and --launch choose what --show or --report shows; add one of those");
  for (const Submission& submission : submissions) {
    if (submission.exercise.where == kCpu && (chooses_block || !inspection.shows.empty()))
      throw InputError("--show and --block are for kernels; in CPU code, use printf and --case");
  }
}

Grade check_one(const ChapterExercises& chapter, const Submission& submission,
                const ExerciseOptions& options) {
  const Exercise& exercise = submission.exercise;
  fmt::print("{}: {}\n", paint(chapter.name + "/" + exercise.name, Colour::kBold), exercise.title);
  Grade result;
  // In a batch, a missing file is one failed grade, and no reason to stop grading the rest.
  if ((options.all || options.files.size() > 1) && !fs::is_regular_file(submission.file)) {
    result = Grade::of_missing(shown(submission.file));
  } else {
    const std::string text = read_file(submission.file);
    fmt::print("Grading {}\n", shown(submission.file));
    const TemporaryFolder folder;
    Request request = request_for(submission, options);
    if (!options.report.empty()) request.report = folder / "report.html";
    {
      WaitingDisplay display;
      result = grade(exercise, request, [&](const Sheet& sheet) { display.show(sheet); });
    }
    if (submission.is_mine && !result.is_of_one_case)
      record(exercise, chapter.work_on(exercise), text, options.quick, result);
    if (!options.report.empty()) write_file(options.report, page_of(request, result));
  }
  fmt::print("{}", result.to_text());
  advise(chapter, submission, result, options);
  return result;
}

std::vector<std::string> twins_of(const std::vector<Submission>& submissions) {
  std::vector<Authored> answers;
  answers.reserve(submissions.size());
  for (const Submission& each : submissions)
    answers.push_back({each.is_mine ? "" : shown(each.file), &each.exercise, each.file});
  return same_as(answers);
}

// Editors save by replacing the file, so it may be missing for a moment.
std::optional<std::string> content_of(const fs::path& file) {
  try {
    return read_file(file);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

[[noreturn]] void watch(const ChapterExercises& chapter, const Submission& submission,
                        const ExerciseOptions& options) {
  std::optional<std::string> graded = read_file(submission.file);
  while (true) {
    report_unshown_variables(check_one(chapter, submission, options), options);
    fmt::print("\nWaiting for you to save {}. Ctrl-C stops.\n\n", shown(submission.file));
    std::fflush(stdout);
    std::optional<std::string> now;
    do {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      now = content_of(submission.file);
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
  sim::require_valid(options.inspection);
  if (options.files.size() == 1) read_file(options.files[0]);  // So that a typo is refused at once.
  if (options.watch && options.files.size() > 1)
    throw InputError("--watch follows one file; give --file only one");
  const std::vector<Submission> submissions = choose(chapter, options);
  require_inspectable(submissions, options);
  if (submissions.empty() && !options.picture.empty()) {
    throw InputError(
        fmt::format("every exercise is solved; name one, as in ./course check {} {} --picture ...",
                    chapter.number(), chapter.exercises.back().name));
  }
  if (submissions.empty())
    fmt::print("You have solved every exercise of {}. Name one to grade it again.\n", chapter.name);
  if (!submissions.empty()) warn_unless_confined(options.unconfined);
  if (options.watch && !submissions.empty()) watch(chapter, submissions.front(), options);

  const std::vector<std::string> twins = twins_of(submissions);
  Table marks{mark_columns()};
  ExitStatus status = kSuccess;
  for (const Submission& submission : submissions) {
    if (!marks.rows.empty()) fmt::print("\n");
    Grade grade;
    try {
      grade = check_one(chapter, submission, options);
    } catch (const InputError& error) {
      if (submissions.size() == 1) throw;
      print_error(grade.trouble = error.what());
    }
    const std::string& twin = twins.at(marks.rows.size());
    if (!twin.empty() && !submission.is_mine)
      fmt::print("Apart from comments, spacing and names, it is the same as {}.\n", twin);
    status = std::max(status, grade.status());
    if (report_unshown_variables(grade, options)) status = kBadInput;
    marks.rows.push_back(mark_row(chapter.name, submission.exercise, shown(submission.file),
                                  options.seed, grade, twin));
    if (fs::is_regular_file(options.csv) || (!options.csv.empty() && !fs::exists(options.csv)))
      write_file(options.csv, marks.to_csv());  // In case it is stopped.
  }
  if (!options.csv.empty()) write_file(options.csv, marks.to_csv());
  return status;
}

}  // namespace course
