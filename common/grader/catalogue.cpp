// This file searches the course's folder, and an instructor's folder, for chapters and exercises.

#include "common/grader/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// number_of() returns "05" for "05_transpose". The result is empty unless the name starts with one
// to three digits.
std::string number_of(const std::string& name) {
  const std::string digits = name.substr(0, name.find_first_not_of("0123456789"));
  return digits.size() <= 3 ? digits : "";
}

bool have_one_number(const std::string& a, const std::string& b) {
  return !number_of(a).empty() && !number_of(b).empty() && std::stoi(a) == std::stoi(b);
}

bool has_descriptions(const fs::path& folder) {
  std::error_code no_folder;
  const fs::directory_iterator files(folder, no_folder);
  return std::any_of(begin(files), end(files), [](const fs::path& file) {
    return file.extension() == ".ini" && !is_hidden(file);
  });
}

// add_own_chapters() adds the instructor's new chapters to `names`. A new chapter is a folder that
// has exercises, and whose name starts with a number that no other chapter has.
void add_own_chapters(const fs::path& own, std::vector<std::string>& names) {
  std::error_code no_folder;
  for (const fs::path& folder : std::set<fs::path>(fs::directory_iterator(own, no_folder), {})) {
    const std::string name = folder.filename();
    if (contains(names, name) || is_hidden(folder) || !has_descriptions(folder)) continue;
    const auto same_number = std::ranges::find_if(
        names, [&](const std::string& other) { return have_one_number(name, other); });
    if (number_of(name).empty()) {
      print_warning(
          fmt::format("'{}' is passed over; start a chapter's name with a number, as in 09_{}",
                      folder.string(), name));
    } else if (same_number != names.end()) {
      print_warning(fmt::format("'{}' is passed over; name it {}, or give it a number of its own",
                                folder.string(), *same_number));
    } else {
      names.push_back(name);
    }
  }
  std::ranges::sort(names, {}, [](const std::string& name) { return std::stoi(name); });
}

std::vector<std::string> chapter_names() {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(course_folder())) {
    const std::string name = entry.path().filename();
    if (std::isdigit(static_cast<unsigned char>(name[0])) && fs::exists(entry.path() / "exercises"))
      names.insert(name);
  }
  return {names.begin(), names.end()};
}

ChapterExercises load(const std::string& name, const ExerciseOptions& options) {
  const fs::path my = options.my.empty() ? course_folder() / "my" : fs::absolute(options.my);
  ChapterExercises chapter{name, my / name, {}};
  if (is_directory(course_folder() / name)) chapter.exercises = exercises_of(name);
  if (options.own_exercises.empty()) return chapter;
  // An instructor's exercises keep their names and numbers, whatever the course has added since.
  std::vector<Exercise>& all = chapter.exercises;
  for (const Exercise& own : read_exercises(fs::path(options.own_exercises) / name)) {
    std::erase_if(all, [&](const Exercise& ours) { return ours.is_new && ours.name == own.name; });
    if (std::ranges::count(all, own.name, &Exercise::name) > 0) {
      throw InputError(fmt::format("{} has an exercise '{}' already; rename {}", name, own.name,
                                   own.description.string()));
    }
    all.insert(std::ranges::find_if(all, &Exercise::is_new), own);
  }
  return chapter;
}

}  // namespace

std::string ChapterExercises::number() const { return number_of(name); }

const Exercise& ChapterExercises::named(const std::string& exercise) const {
  std::vector<std::string> names;
  for (const Exercise& candidate : exercises) {
    if (candidate.name == exercise || std::to_string(names.size() + 1) == exercise)
      return candidate;
    names.push_back(candidate.name);
  }
  throw InputError(
      fmt::format("{} has no exercise '{}'; choose from {}", name, exercise, join(names, ", ")));
}

const Exercise* ChapterExercises::next_unsolved() const {
  for (const Exercise& exercise : exercises) {
    if (work_on(exercise).state() != MyWork::State::kSolved) return &exercise;
  }
  return nullptr;
}

std::vector<ChapterExercises> find_chapters(const ExerciseOptions& options) {
  std::vector<std::string> names = chapter_names();
  if (!options.own_exercises.empty()) add_own_chapters(options.own_exercises, names);
  const auto has_own = [&](const std::string& name) {
    return fs::is_directory(fs::path(options.own_exercises) / name);
  };
  if (!options.own_exercises.empty() && std::none_of(names.begin(), names.end(), has_own)) {
    throw InputError(
        fmt::format("'{}' has no chapter's folder; put your exercises in one such as {}/{}",
                    options.own_exercises, options.own_exercises, names.back()));
  }

  const std::string typed = split(options.chapter, '/').front();  // Tab completion adds a slash.
  std::vector<ChapterExercises> chapters;
  for (const std::string& name : names) {
    if (options.chapter.empty() || name == typed || name.starts_with(typed + "_") ||
        (typed == number_of(typed) && have_one_number(name, typed))) {
      chapters.push_back(load(name, options));
    }
  }
  if (chapters.empty()) {
    throw InputError(fmt::format("there is no chapter '{}'; choose from {}", options.chapter,
                                 join(names, ", ")));
  }
  return chapters;
}

std::string display_path(const fs::path& path) {
  const std::string relative =
      fs::absolute(path).lexically_normal().lexically_relative(fs::current_path());
  return relative.empty() || relative.starts_with("..") ? path.string() : relative;
}

}  // namespace course
