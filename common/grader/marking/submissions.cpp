// This file matches each student's files to the exercises, and grades the answers on several
// threads. In the tables, a ? stands for an answer that could not be marked.

#include "common/grader/marking/submissions.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <span>

#include "common/grader/marking/answers.hpp"
#include "common/grader/same_as.hpp"
#include "common/source/includes.hpp"
#include "common/support/files.hpp"
#include "common/support/host.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// fingerprint_of() returns a hash of everything that decides the mark. Mark books store this hash,
// so a change to this function would have every class marked again.
std::string fingerprint_of(const Submission& submission, std::uint64_t seed) {
  std::set<fs::path> files;
  add_with_headers(submission.file, {}, files);
  std::string all = std::to_string(seed) + read_file(submission.exercise->description) +
                    read_file(submission.exercise->kind);
  for (const fs::path& file : files) all += read_file(file);
  return fingerprint(all);
}

MarkingScope scope_of(const std::vector<ChapterExercises>& chapters, bool is_one_exercise) {
  MarkingScope scope{chapters, {}, is_one_exercise};
  for (const ChapterExercises& chapter : chapters) scope.marked.insert(chapter.name);
  for (const ChapterExercises& chapter : find_chapters({})) {
    if (!scope.marked.contains(chapter.name)) scope.known.push_back(chapter);
  }
  return scope;
}

void find_answer(const std::vector<Clues>& files, const MarkingScope& scope, std::uint64_t seed,
                 Submission& submission) try {
  if (const SubmittedFile* file =
          choose_answer(files, scope, *submission.chapter, *submission.exercise)) {
    submission.file = absolute(file->stored);
    submission.shown_file = file->shown;
  }
  submission.marked_from = fingerprint_of(submission, seed);
} catch (const InputError& error) {
  submission.grading_error = error.what();
}

// drop_chapters_not_handed_in() keeps only the chapters for which somebody has an answer. If nobody
// has any answer, the chapters that have a ? are kept instead.
void drop_chapters_not_handed_in(std::vector<Submission>& submissions) {
  std::set<const ChapterExercises*> with_answers, with_errors;
  for (const Submission& submission : submissions) {
    if (!submission.file.empty()) with_answers.insert(submission.chapter);
    if (!submission.grading_error.empty()) with_errors.insert(submission.chapter);
  }
  const auto& kept = with_answers.empty() ? with_errors : with_answers;
  // The instructor must hear of every unread file. So a student gets a warning here if all of that
  // student's ?s are in chapters that are dropped.
  std::set<std::string> told;
  for (const Submission& submission : submissions) {
    if (!submission.grading_error.empty() && kept.contains(submission.chapter))
      told.insert(submission.student);
  }
  for (const Submission& submission : submissions) {
    if (!submission.grading_error.empty() && told.insert(submission.student).second)
      print_warning(fmt::format("{}: {}", submission.student, submission.grading_error));
  }
  std::erase_if(submissions,
                [&](const Submission& submission) { return !kept.contains(submission.chapter); });
}

// warn_of_unread_archives() warns of each archive or folder that could not be read. The warning is
// needed only if the student has no ?, because a ? would already alert the instructor.
void warn_of_unread_archives(const std::vector<Clues>& files,
                             std::span<const Submission> submissions) {
  if (std::ranges::any_of(submissions, [](const Submission& submission) {
        return !submission.grading_error.empty();
      }))
    return;
  for (const Clues& clues : files) {
    if (clues.file.may_hold_others)
      print_warning(fmt::format("'{}' {}", clues.file.shown.string(), clues.file.problem));
  }
}

void note_same_code(std::vector<Submission>& submissions) {
  std::vector<AuthoredAnswer> answers;
  answers.reserve(submissions.size());
  for (const Submission& submission : submissions)
    answers.push_back({submission.student, submission.exercise, submission.file});
  const std::vector<std::string> cells = same_as(answers);
  for (std::size_t i = 0; i < submissions.size(); ++i) submissions[i].same_as = cells[i];
}

// usual_jobs() returns the default for --jobs. That is one job for each core, if each job can have
// 2 GB of memory.
std::size_t usual_jobs() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return std::clamp<std::size_t>(host_memory_bytes() / 2'000'000'000, 1, CPU_COUNT(&cores));
}

}  // namespace

std::vector<Submission> collect_submissions(const Students& students,
                                            const std::vector<ChapterExercises>& chapters,
                                            const ExerciseOptions& options,
                                            const fs::path& scratch) {
  const Exercise* only =
      options.exercise.empty() ? nullptr : &chapters.front().named(options.exercise);
  const MarkingScope scope = scope_of(chapters, only != nullptr);
  std::vector<Submission> submissions;
  for (const auto& [student, uploads] : students) {
    const std::size_t first = submissions.size();
    const std::vector<Clues> files =
        clues_in(files_handed_in(uploads, scratch / std::to_string(first)), scope.known);
    for (const ChapterExercises& chapter : chapters) {
      for (const Exercise& exercise : chapter.exercises) {
        if (only && only != &exercise) continue;
        find_answer(files, scope, options.seed,
                    submissions.emplace_back(Submission{student, &chapter, &exercise}));
      }
    }
    warn_of_unread_archives(files, std::span(submissions).subspan(first));
  }
  if (options.chapter.empty()) drop_chapters_not_handed_in(submissions);
  note_same_code(submissions);
  return submissions;
}

Grade grade_submission(const Submission& submission, const ExerciseOptions& options) {
  if (submission.is_missing())
    return Grade::of_missing(submission.exercise->name +
                             submission.exercise->starter.extension().string());
  if (!submission.grading_error.empty())
    return {.lines = {}, .grading_error = submission.grading_error};
  Grade result;
  try {
    result = grade(*submission.exercise, {.description = submission.exercise->description,
                                          .source = submission.file,
                                          .seed = options.seed,
                                          .confined = !options.unconfined});
  } catch (const InputError& error) {
    result.grading_error = error.what();
  }
  // A compiler's messages must name the student's file, and not an unpacked copy that will soon be
  // deleted.
  for (GradeLine& line : result.lines)
    line.detail = replace_all(line.detail, submission.file.string(), submission.shown_file);
  return result;
}

void grade_submissions(const std::vector<Submission>& submissions, const ExerciseOptions& options,
                       const std::function<void(const Submission&, const Grade&)>& take) {
  std::atomic<std::size_t> next = 0;
  std::size_t done = 0;
  std::mutex mutex;
  const auto work = [&] {
    for (std::size_t i = next++; i < submissions.size(); i = next++) {
      const Submission& submission = submissions[i];
      const Grade grade = grade_submission(submission, options);
      const std::lock_guard lock(mutex);
      take(submission, grade);
      fmt::print("[{}/{}] {}, {} {}: {}\n", ++done, submissions.size(), submission.student,
                 submission.chapter->number(), submission.exercise->name,
                 grade.passed() ? "passed" : grade.reason());
      std::fflush(stdout);
    }
  };
  std::vector<std::future<void>> workers(
      std::min(submissions.size(), options.jobs ? options.jobs : usual_jobs()));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace course
