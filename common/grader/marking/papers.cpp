#include "common/grader/marking/papers.hpp"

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

// It is stored, so a change to it would have every class marked again.
std::string fingerprint_of(const Paper& paper, std::uint64_t seed) {
  std::set<fs::path> files;
  add_with_headers(paper.file, {}, files);
  std::string all = std::to_string(seed) + read_file(paper.exercise->description) +
                    read_file(paper.exercise->kind);
  for (const fs::path& file : files) all += read_file(file);
  return fingerprint(all);
}

Syllabus syllabus_of(const std::vector<ChapterExercises>& chapters, bool is_one_exercise) {
  Syllabus syllabus{chapters, {}, is_one_exercise};
  for (const ChapterExercises& chapter : chapters) syllabus.marked.insert(chapter.name);
  for (const ChapterExercises& chapter : find_chapters({})) {
    if (!syllabus.marked.contains(chapter.name)) syllabus.known.push_back(chapter);
  }
  return syllabus;
}

void find_answer(const std::vector<Clues>& files, const Syllabus& syllabus, std::uint64_t seed,
                 Paper& paper) try {
  if (const HandedFile* file = choose_answer(files, syllabus, *paper.chapter, *paper.exercise)) {
    paper.file = absolute(file->stored);
    paper.shown_file = file->shown;
  }
  paper.marked_from = fingerprint_of(paper, seed);
} catch (const InputError& error) {
  paper.trouble = error.what();
}

// Where no answer at all was found, the chapters with a ? are kept instead.
void drop_chapters_not_handed_in(std::vector<Paper>& papers) {
  std::set<const ChapterExercises*> with_answers, with_trouble;
  for (const Paper& paper : papers) {
    if (!paper.file.empty()) with_answers.insert(paper.chapter);
    if (!paper.trouble.empty()) with_trouble.insert(paper.chapter);
  }
  const auto& kept = with_answers.empty() ? with_trouble : with_answers;
  // No file may be passed over in silence: a student whose only ? is dropped gets a warning.
  std::set<std::string> told;
  for (const Paper& paper : papers) {
    if (!paper.trouble.empty() && kept.contains(paper.chapter)) told.insert(paper.student);
  }
  for (const Paper& paper : papers) {
    if (!paper.trouble.empty() && told.insert(paper.student).second)
      print_warning(fmt::format("{}: {}", paper.student, paper.trouble));
  }
  std::erase_if(papers, [&](const Paper& paper) { return !kept.contains(paper.chapter); });
}

// Where the student has an answer to every exercise, no ? would tell of these.
void warn_of_unread_archives(const std::vector<Clues>& files, std::span<const Paper> papers) {
  if (std::ranges::any_of(papers, [](const Paper& paper) { return !paper.trouble.empty(); }))
    return;
  for (const Clues& clues : files) {
    if (clues.file.may_hold_others)
      print_warning(fmt::format("'{}' {}", clues.file.shown.string(), clues.file.problem));
  }
}

void note_same_code(std::vector<Paper>& papers) {
  std::vector<Authored> answers;
  answers.reserve(papers.size());
  for (const Paper& paper : papers) answers.push_back({paper.student, paper.exercise, paper.file});
  const std::vector<std::string> cells = same_as(answers);
  for (std::size_t i = 0; i < papers.size(); ++i) papers[i].same_as = cells[i];
}

// One for each core, if there is memory for each to reach its limit.
std::size_t usual_jobs() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return std::clamp<std::size_t>(host_memory_bytes() / 2'000'000'000, 1, CPU_COUNT(&cores));
}

}  // namespace

std::vector<Paper> collect_papers(const Students& students,
                                  const std::vector<ChapterExercises>& chapters,
                                  const ExerciseOptions& options, const fs::path& scratch) {
  const Exercise* only =
      options.exercise.empty() ? nullptr : &chapters.front().named(options.exercise);
  const Syllabus syllabus = syllabus_of(chapters, only != nullptr);
  std::vector<Paper> papers;
  for (const auto& [student, pieces] : students) {
    const std::size_t first = papers.size();
    const std::vector<Clues> files =
        clues_in(files_handed_in(pieces, scratch / std::to_string(first)), syllabus.known);
    for (const ChapterExercises& chapter : chapters) {
      for (const Exercise& exercise : chapter.exercises) {
        if (only && only != &exercise) continue;
        find_answer(files, syllabus, options.seed,
                    papers.emplace_back(Paper{student, &chapter, &exercise}));
      }
    }
    warn_of_unread_archives(files, std::span(papers).subspan(first));
  }
  if (options.chapter.empty()) drop_chapters_not_handed_in(papers);
  note_same_code(papers);
  return papers;
}

Grade grade_paper(const Paper& paper, const ExerciseOptions& options) {
  if (paper.is_missing())
    return Grade::of_missing(paper.exercise->name + paper.exercise->starter.extension().string());
  if (!paper.trouble.empty()) return {.marks = {}, .trouble = paper.trouble};
  Grade result;
  try {
    result = grade(*paper.exercise, {.description = paper.exercise->description,
                                     .source = paper.file,
                                     .seed = options.seed,
                                     .confined = !options.unconfined});
  } catch (const InputError& error) {
    result.trouble = error.what();
  }
  // A compiler's messages must not lead to a copy that was unpacked, and will soon be gone.
  for (Mark& mark : result.marks)
    mark.detail = replace_all(mark.detail, paper.file.string(), paper.shown_file);
  return result;
}

void grade_papers(const std::vector<Paper>& papers, const ExerciseOptions& options,
                  const std::function<void(const Paper&, const Grade&)>& take) {
  std::atomic<std::size_t> next = 0;
  std::size_t done = 0;
  std::mutex mutex;
  const auto work = [&] {
    for (std::size_t i = next++; i < papers.size(); i = next++) {
      const Paper& paper = papers[i];
      const Grade grade = grade_paper(paper, options);
      const std::lock_guard lock(mutex);
      take(paper, grade);
      fmt::print("[{}/{}] {}, {} {}: {}\n", ++done, papers.size(), paper.student,
                 paper.chapter->number(), paper.exercise->name,
                 grade.passed() ? "passed" : grade.reason());
      std::fflush(stdout);
    }
  };
  std::vector<std::future<void>> workers(
      std::min(papers.size(), options.jobs ? options.jobs : usual_jobs()));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace course
