#include "common/grader/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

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
  ChapterExercises chapter{name, my / name, exercises_of(name)};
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
  const std::vector<std::string> names = chapter_names();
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
        name.starts_with("0" + typed + "_")) {
      chapters.push_back(load(name, options));
    }
  }
  if (chapters.empty()) {
    throw InputError(fmt::format("there is no chapter '{}'; choose from {}", options.chapter,
                                 join(names, ", ")));
  }
  return chapters;
}

std::string shown(const fs::path& path) {
  const std::string relative =
      fs::absolute(path).lexically_normal().lexically_relative(fs::current_path());
  return relative.empty() || relative.starts_with("..") ? path.string() : relative;
}

}  // namespace course
