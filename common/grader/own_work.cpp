// This file decides which of the course's files an answer may include.

#include "common/grader/own_work.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "common/source/includes.hpp"
#include "common/source/lexer.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// within_chapters() returns a path such as "05_transpose/steps/9_wide.cu". The path is empty if the
// file is in no chapter of the course.
fs::path within_chapters(const fs::path& file) {
  const fs::path relative = canonical(file).lexically_relative(canonical(course_folder()));
  const std::string top = relative.begin()->string();
  const bool is_chapter = std::isdigit(static_cast<unsigned char>(top.front())) &&
                          is_directory(course_folder() / top / "exercises");
  return is_chapter ? relative : fs::path();
}

bool has_folder(const fs::path& path, const fs::path& name) {
  return std::find(path.begin(), path.end(), name) != path.end();
}

// is_worked_answer() returns whether the file is the solution or a worked step of one of these
// exercises.
bool is_worked_answer(const fs::path& file, const std::vector<Exercise>& neighbours) {
  const auto is_file = [&](const fs::path& other) {
    return is_regular_file(other) && equivalent(file, other);
  };
  return std::ranges::any_of(neighbours, [&](const Exercise& exercise) {
    return is_file(exercise.solution) || std::ranges::any_of(exercise.worked_steps, is_file);
  });
}

bool has_kernel(const fs::path& header) {
  const std::string text = read_file(header);
  return std::ranges::count(lex(text).code, "__global__") > 0;
}

bool is_whole_answer(const fs::path& file) {
  return contains({".cu", ".cpp"}, file.extension()) ||
         file.parent_path().filename() == "solutions";
}

// does_the_work() returns whether the header would solve the exercise for the learner. A header
// without kernels is allowed. Kernels from another chapter's headers are allowed too, except in a
// challenge.
bool does_the_work(const fs::path& header, const Exercise& exercise) {
  const fs::path path = within_chapters(header);
  if (path.empty()) return false;
  const bool is_of_this_chapter = has_folder(exercise.description, *path.begin());
  return is_whole_answer(path) ||
         ((is_of_this_chapter || exercise.is_challenge()) && has_kernel(header));
}

// declares_offered_product() returns whether the header declares the course's tuned matrix
// products. Ordinary answers may call those, but a challenge's answer may not.
bool declares_offered_product(const fs::path& header) {
  return header.parent_path().string().ends_with("/lib/include/course") &&
         header.string().ends_with("gemm.hpp");
}

// given_headers() returns the headers that are always allowed: those of the starter, and the
// course's headers that the worked answers include.
std::set<fs::path> given_headers(const Exercise& exercise) {
  std::set<fs::path> given, of_worked;
  add_with_headers(exercise.starter, include_folders(), given);
  given.erase(canonical(exercise.starter));
  for (const fs::path& worked : exercise.timed_beside())
    add_with_headers(worked, include_folders(), of_worked);
  for (const fs::path& file : of_worked) {
    if (!is_whole_answer(file) && !within_chapters(file).empty()) given.insert(file);
  }
  return given;
}

}  // namespace

std::optional<std::string> find_borrowed_work(const Exercise& exercise, const fs::path& answer,
                                              const std::set<fs::path>& headers) {
  const std::vector<Exercise> neighbours = read_exercises(exercise.description.parent_path());
  // The course's own files may include anything.
  if (is_worked_answer(answer, {exercise}) || has_folder(within_chapters(answer), "steps"))
    return std::nullopt;

  const std::set<fs::path> given = given_headers(exercise);
  for (const fs::path& header : headers) {
    if (given.contains(header)) continue;
    if (exercise.is_challenge() && declares_offered_product(header)) {
      return fmt::format("A challenge is for kernels of your own, so it may not include course/{}.",
                         header.filename().string());
    }
    if (is_worked_answer(header, neighbours) || does_the_work(header, exercise)) {
      const fs::path path = within_chapters(header);
      return wrap(
          fmt::format("It includes {}, which is worked code. Write your own, and include "
                      "only what the starter does.",
                      (path.empty() ? header : path).string()));
    }
  }
  return std::nullopt;
}

}  // namespace course
