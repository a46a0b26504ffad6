// This file reads and writes a learner's answers, their backups, and the progress files in my/.

#include "common/grader/my_work.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/table.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// A progress file is a CSV file with one row. Its first cell is the version of the format.
const Table::Row kProgressHeader = {"format", "hints", "solved"};
constexpr const char* kProgressFormat = "1";

void make_folder_for(const fs::path& file) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (error) {
    throw InputError(fmt::format("cannot create '{}': {}; choose another folder with --my",
                                 file.parent_path().string(), error.message()));
  }
}

// Unlike fs::exists, this is true for a broken link too.
bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

}  // namespace

MyWork::MyWork(const fs::path& chapter_folder, const Exercise& exercise)
    : exercise_(exercise),
      file_(chapter_folder / (exercise.name + exercise.starter.extension().string())),
      progress_file_(chapter_folder / ".progress" / (exercise.name + ".csv")) {}

MyWork::Progress MyWork::load() const {
  if (!fs::exists(progress_file_)) return {};
  const Table table = Table::from_csv(read_text(progress_file_));
  if (table.header != kProgressHeader || table.rows.size() != 1 || table.rows[0].size() != 3 ||
      table.rows[0][0] != kProgressFormat) {
    throw InputError(fmt::format(
        "'{}' is damaged, or from a newer version of the course; update, or delete it and check "
        "the exercise again",
        progress_file_.string()));
  }
  return {std::max(0, std::atoi(table.rows[0][1].c_str())), trim(table.rows[0][2])};
}

void MyWork::save(const Progress& progress) const {
  make_folder_for(progress_file_);
  write_file(
      progress_file_,
      Table{kProgressHeader, {{kProgressFormat, std::to_string(progress.hints), progress.solved}}}
          .to_csv());
}

MyWork::State MyWork::state() const {
  if (!is_there(file_)) return State::kNotStarted;
  try {
    const std::string solved = load().solved;
    if (solved.empty()) return State::kStarted;
    return solved == fingerprint(read_file(file_)) ? State::kSolved : State::kChangedSinceSolved;
    // One damaged file must not stop the other exercises from being listed.
  } catch (const InputError& error) {
    static std::set<fs::path> reported;
    if (reported.insert(file_).second) print_warning(error.what());
    return State::kStarted;
  }
}

bool MyWork::start() {
  if (is_there(file_)) return false;
  make_folder_for(file_);
  write_file(file_, read_file(exercise_.starter));
  return true;
}

fs::path MyWork::reset() {
  fs::path backup;
  if (is_there(file_) && read_file(file_) != read_file(exercise_.starter)) {
    for (int number = 1; backup.empty() || is_there(backup); ++number) {
      backup = fs::path(file_).replace_extension(
          fmt::format("backup{}{}", number, file_.extension().string()));
    }
    fs::rename(file_, backup);
  }
  start();
  save({});
  return backup;
}

void MyWork::record_grade(bool passed, const std::string& graded_text) {
  save({load().hints, passed ? fingerprint(graded_text) : ""});
}

std::map<std::string, fs::path> MyWork::keep_copy(const std::string& text) {
  const fs::path folder = file_.parent_path() / "tries";
  require_folder(folder);
  std::map<std::string, fs::path> copies;
  int last = 0;
  for (const fs::path& copy : fs::directory_iterator(folder)) {
    if (copy.stem().stem() != file_.stem() || copy.extension() != file_.extension() ||
        !is_regular_file(copy))
      continue;
    copies.emplace(fingerprint(read_file(copy)), copy);
    if (copy.stem().has_extension())
      last = std::max(last, std::atoi(copy.stem().extension().c_str() + 1));
  }
  const fs::path next =
      folder / fmt::format("{}.{}{}", exercise_.name, last + 1, file_.extension().string());
  if (copies.emplace(fingerprint(text), next).second) write_file(next, text);
  return copies;
}

int MyWork::take_hint() {
  Progress progress = load();
  progress.hints = std::min(progress.hints + 1, static_cast<int>(exercise_.hints.size()));
  save(progress);
  return progress.hints;
}

}  // namespace course
