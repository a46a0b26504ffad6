// ./course mark

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <set>

#include "common/grader/grade.hpp"
#include "common/grader/marking/hand_ins.hpp"
#include "common/grader/marking/mark_book.hpp"
#include "common/source/includes.hpp"
#include "common/support/files.hpp"
#include "common/support/host.hpp"
#include "common/support/temporary.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// One student's answer to one exercise.
struct Paper {
  std::string student;
  const ChapterExercises* chapter;
  const Exercise* exercise;
  fs::path file = {};  // Empty if there is none.
  std::string shown_file = {};
  std::string marked_from = {};  // A fingerprint of all that decides its mark.
  std::string trouble = {};

  Table::Row key() const { return {student, chapter->name, exercise->name}; }
  bool is_missing() const { return file.empty() && trouble.empty(); }
};

std::set<fs::path> students_in(const fs::path& folder) {
  if (!fs::is_directory(folder))
    throw InputError(fmt::format("there is no folder '{}'; check the path", folder.string()));
  std::set<fs::path> students;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    if (is_hidden(entry) || entry.filename() == "__MACOSX") continue;
    if (is_directory(entry)) {
      students.insert(entry);
    } else if (contains({".cu", ".cpp", ".zip", ".gz"}, entry.extension())) {
      print_warning(
          fmt::format("'{}' is in no student's folder, so it is not marked", entry.string()));
    }
  }
  return students;
}

std::string fingerprint_of(const Paper& paper, std::uint64_t seed) {
  std::set<fs::path> files;
  add_with_headers(paper.file, {}, files);
  std::string all = std::to_string(seed) + read_file(paper.exercise->description) +
                    read_file(paper.exercise->kind);
  for (const fs::path& file : files) all += read_file(file);
  return fingerprint(all);
}

// Of each student for each exercise, but none of a chapter that nobody has handed in.
std::vector<Paper> collect_papers(const std::vector<ChapterExercises>& chapters,
                                  const ExerciseOptions& options) {
  const Exercise* only =
      options.exercise.empty() ? nullptr : &chapters.front().named(options.exercise);
  std::vector<Paper> papers;
  std::set<const ChapterExercises*> handed_in;
  for (const fs::path& folder : students_in(options.hand_ins)) {
    const HandIn hand_in(folder);
    for (const ChapterExercises& chapter : chapters) {
      for (const Exercise& exercise : chapter.exercises) {
        if (only && only != &exercise) continue;
        Paper& paper = papers.emplace_back(Paper{folder.filename(), &chapter, &exercise});
        try {
          const fs::path file = hand_in.answer_to(chapters, chapter, exercise, only != nullptr);
          paper.shown_file = file;
          if (!file.empty()) paper.file = absolute(file);
          paper.marked_from = fingerprint_of(paper, options.seed);
        } catch (const InputError& error) {
          paper.trouble = error.what();
        }
        if (!paper.file.empty()) handed_in.insert(&chapter);
      }
    }
  }
  if (handed_in.empty()) {
    const auto troubled = std::ranges::find_if_not(papers, &Paper::is_missing);
    throw InputError(troubled != papers.end()
                         ? troubled->trouble
                         : fmt::format("no sub-folder of '{}' has an answer; give each student "
                                       "one, with my/ or files such as {}.cu",
                                       options.hand_ins,
                                       (only ? *only : chapters.back().exercises.front()).name));
  }
  std::erase_if(papers, [&](const Paper& paper) { return !handed_in.contains(paper.chapter); });
  return papers;
}

Grade grade_paper(const Paper& paper, std::uint64_t seed) {
  if (paper.is_missing())
    return Grade::of_missing(paper.exercise->name + paper.exercise->starter.extension().string());
  if (!paper.trouble.empty()) return {.marks = {}, .trouble = paper.trouble};
  try {
    return grade(*paper.exercise, {paper.exercise->description, paper.file, seed});
  } catch (const InputError& error) {
    return {.marks = {}, .trouble = error.what()};
  }
}

void enter(const Paper& paper, const Grade& grade, std::uint64_t seed, MarkBook& book) {
  Table::Row row = mark_row(paper.chapter->name, *paper.exercise, paper.shown_file, seed, grade);
  row.insert(row.begin(), paper.student);
  book.set(row, grade.trouble.empty() ? paper.marked_from : "");  // Trouble is tried again.
}

// One for each core, if there is memory for each to reach its limit.
std::size_t usual_jobs() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return std::clamp<std::size_t>(host_memory_bytes() / 2'000'000'000, 1, CPU_COUNT(&cores));
}

void mark_all(const std::vector<Paper>& papers, const ExerciseOptions& options, MarkBook& book) {
  std::atomic<std::size_t> next = 0;
  std::size_t done = 0;
  std::mutex mutex;
  const auto work = [&] {
    for (std::size_t i = next++; i < papers.size(); i = next++) {
      const Paper& paper = papers[i];
      const Grade grade = grade_paper(paper, options.seed);
      const std::lock_guard lock(mutex);
      enter(paper, grade, options.seed, book);
      book.save();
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

ExitStatus print_tables(const std::vector<Paper>& papers, const MarkBook& book) {
  std::map<std::string, Table> tables;
  ExitStatus status = kSuccess;
  for (const Paper& paper : papers) {
    Table& table = tables.try_emplace(paper.chapter->name, Table{{"student"}}).first->second;
    if (table.rows.empty() || table.rows.back().front() != paper.student)
      table.rows.push_back({paper.student});
    if (table.rows.size() == 1) table.header.push_back(paper.exercise->name);
    const std::string &passed = book.cell(paper.key(), "passed"),
                      &medal = book.cell(paper.key(), "medal");
    table.rows.back().push_back(passed.empty()                         ? "?"
                                : passed == "yes" && !medal.empty()    ? medal
                                : passed == "no" && paper.is_missing() ? "-"
                                                                       : passed);
    status = std::max(status, passed.empty()   ? kBadInput
                              : passed == "no" ? kWrongResult
                                               : kSuccess);
  }
  for (const auto& [chapter, table] : tables)
    fmt::print("\n{}\n{}", paint(chapter, Colour::kBold), table.to_text());
  return status;
}

}  // namespace

int mark_class(const ExerciseOptions& options) {
  const std::vector<ChapterExercises> chapters = find_chapters(options);
  const std::vector<Paper> papers = collect_papers(chapters, options);
  MarkBook book(options.csv);
  std::vector<Paper> waiting;
  std::size_t kept = 0;
  for (const Paper& paper : papers) {
    if (paper.is_missing()) {  // A mark that it had stays.
      if (!book.has(paper.key()))
        enter(paper, grade_paper(paper, options.seed), options.seed, book);
    } else if (paper.trouble.empty() && book.is_marked_from(paper.key(), paper.marked_from)) {
      ++kept;
    } else {
      waiting.push_back(paper);
    }
  }
  book.save();
  fmt::print("Answers: {} to mark, and {} marked before.\n", waiting.size(), kept);

  const TemporaryFolder desk;
  fs::current_path(desk.path());  // For any files that the students' code writes.
  mark_all(waiting, options, book);

  const ExitStatus status = print_tables(papers, book);
  fmt::print("\nA - is not handed in. The marks and their reasons are in {}.\n", options.csv);
  if (status == kBadInput)
    print_error("each ? could not be marked, and is no fail; mend its reason, and run this again");
  return status;
}

}  // namespace course
