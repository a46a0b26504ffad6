// This file finds duplicate answers, by comparing hashes of their code without comments, spacing
// and names.

#include "common/grader/same_as.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "common/source/canonical.hpp"
#include "common/source/includes.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// code_fingerprint() returns a hash of the code in the file and in the author's own headers. The
// result is empty if there is no code.
std::string code_fingerprint(const fs::path& file) try {
  if (!fs::is_regular_file(file)) return "";
  std::set<fs::path> headers;
  add_with_headers(file, {}, headers);
  headers.erase(fs::canonical(file));
  std::string text;
  for (const fs::path& header : headers) text += read_file(header) + '\n';
  const std::string code = without_names(text + read_text(file));
  return code.empty() ? "" : fingerprint(code);
} catch (const InputError&) {
  return "";
}

// name_of_shipped() returns the file's path, relative to the course's folder or to the instructor's
// folder.
std::string name_of_shipped(const fs::path& file, const Exercise& exercise) {
  std::string in_course = file.lexically_relative(course_folder());
  if (!in_course.starts_with("..")) return in_course;
  return file.lexically_relative(exercise.description.parent_path().parent_path());
}

// the_courses_files() returns the steps, starters and worked answers of all chapters, by their
// fingerprints.
std::map<std::string, fs::path> the_courses_files() {
  std::set<fs::path> files;
  for (const fs::path& chapter : fs::directory_iterator(course_folder())) {
    if (std::error_code no_folder; !fs::is_directory(chapter / "steps", no_folder)) continue;
    for (const fs::path& file : fs::recursive_directory_iterator(chapter)) {
      if (contains({".cu", ".cpp"}, file.extension()) &&
          contains({"steps", "hopper", "exercises", "solutions"}, file.parent_path().filename()))
        files.insert(file);
    }
  }
  std::map<std::string, fs::path> by_code_hash;
  for (const fs::path& file : files) by_code_hash.emplace(code_fingerprint(file), file);
  return by_code_hash;
}

// shipped_file_like() returns the name of a file of the course that has this fingerprint, or an
// empty string. The exercise's own files are preferred.
std::string shipped_file_like(const std::string& code_hash, const Exercise& exercise) {
  std::vector<fs::path> own = {exercise.solution, exercise.starter};
  own.insert(own.end(), exercise.worked_steps.begin(), exercise.worked_steps.end());
  for (const fs::path& file : own) {
    if (code_fingerprint(file) == code_hash) return name_of_shipped(file, exercise);
  }
  static const std::map<std::string, fs::path> others = the_courses_files();
  return others.contains(code_hash) ? name_of_shipped(others.at(code_hash), exercise) : "";
}

std::string others_among(std::set<std::string> authors, const std::string& author) {
  constexpr std::size_t kMostNamed = 5;
  authors.erase(author);
  std::vector<std::string> names(authors.begin(), authors.end());
  if (names.size() > kMostNamed) {
    names.resize(kMostNamed);
    names.push_back(fmt::format("and {} more", authors.size() - kMostNamed));
  }
  return join(names, "; ");
}

}  // namespace

std::vector<std::string> same_as(const std::vector<AuthoredAnswer>& answers) {
  std::vector<std::string> code_hashes;
  std::map<std::string, std::set<std::string>> authors;
  for (const AuthoredAnswer& answer : answers) {
    code_hashes.push_back(code_fingerprint(answer.file));
    authors[code_hashes.back()].insert(answer.author);
  }
  std::vector<std::string> cells(answers.size());
  for (std::size_t i = 0; i < answers.size(); ++i) {
    if (code_hashes[i].empty()) continue;
    cells[i] = shipped_file_like(code_hashes[i], *answers[i].exercise);
    if (cells[i].empty()) cells[i] = others_among(authors[code_hashes[i]], answers[i].author);
  }
  return cells;
}

}  // namespace course
