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

// A fingerprint of the file's code, with that of the author's own headers. Empty if there is none.
std::string signature_of(const fs::path& file) try {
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

// From the top of the course, or of the instructor's folder.
std::string name_of_shipped(const fs::path& file, const Exercise& exercise) {
  std::string in_course = file.lexically_relative(course_folder());
  if (!in_course.starts_with("..")) return in_course;
  return file.lexically_relative(exercise.description.parent_path().parent_path());
}

// The steps, starters and worked answers of all chapters, by their signatures.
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
  std::map<std::string, fs::path> by_signature;
  for (const fs::path& file : files) by_signature.emplace(signature_of(file), file);
  return by_signature;
}

// Empty if there is none. Where several are alike, the exercise's own comes first.
std::string shipped_file_like(const std::string& signature, const Exercise& exercise) {
  std::vector<fs::path> own = {exercise.solution, exercise.starter};
  own.insert(own.end(), exercise.worked_steps.begin(), exercise.worked_steps.end());
  for (const fs::path& file : own) {
    if (signature_of(file) == signature) return name_of_shipped(file, exercise);
  }
  static const std::map<std::string, fs::path> others = the_courses_files();
  return others.contains(signature) ? name_of_shipped(others.at(signature), exercise) : "";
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

std::vector<std::string> same_as(const std::vector<Authored>& answers) {
  std::vector<std::string> signatures;
  std::map<std::string, std::set<std::string>> authors;
  for (const Authored& answer : answers) {
    signatures.push_back(signature_of(answer.file));
    authors[signatures.back()].insert(answer.author);
  }
  std::vector<std::string> cells(answers.size());
  for (std::size_t i = 0; i < answers.size(); ++i) {
    if (signatures[i].empty()) continue;
    cells[i] = shipped_file_like(signatures[i], *answers[i].exercise);
    if (cells[i].empty()) cells[i] = others_among(authors[signatures[i]], answers[i].author);
  }
  return cells;
}

}  // namespace course
