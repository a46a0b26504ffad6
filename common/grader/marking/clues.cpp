// This file reads the name and the code of each file that a student has handed in, and compares
// them with the exercises.

#include "common/grader/marking/clues.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <regex>

#include "common/source/canonical.hpp"
#include "common/source/lexer.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// A file with more bytes than this is unlikely to be source code, and is not read.
constexpr std::uintmax_t kLargestSource = 4'000'000;

bool is_source_extension(const fs::path& extension) {
  return contains({".cu", ".cpp"}, lower_case(extension.string()));
}

// "Find the bug (1)" gives "find_the_bug_1".
std::string as_words(const std::string& name) {
  std::string words;
  for (const unsigned char c : lower_case(name)) {
    const bool is_letter = std::isalnum(c) || c >= 0x80;
    if (is_letter || (!words.empty() && words.back() != '_'))
      words += is_letter ? static_cast<char>(c) : '_';
  }
  return words.ends_with('_') ? words.substr(0, words.size() - 1) : words;
}

bool has_folder(const fs::path& file, const std::string& name) {
  const fs::path folders = file.parent_path();
  return std::find(folders.begin(), folders.end(), name) != folders.end();
}

// is_the_courses() returns whether the file lies where the course has a file or a folder of its
// own. A starter does not count as the course's, because a student may have written the answer into
// it.
bool is_the_courses(const fs::path& file, bool has_whole_course) {
  if (has_folder(file, "my")) return false;
  if (has_whole_course &&
      (has_folder(file, "common") || has_folder(file, "docs") || has_folder(file, "cmake")))
    return true;
  const std::vector<fs::path> parts(file.begin(), file.end());
  for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
    if (std::isdigit(static_cast<unsigned char>(parts[i].string()[0])) &&
        fs::exists(course_folder() / parts[i] / parts[i + 1]))
      return file.parent_path().filename() != "exercises" || !is_source_extension(file.extension());
  }
  return false;
}

}  // namespace

Clues::Clues(SubmittedFile handed, const std::vector<ChapterExercises>& chapters)
    : file(std::move(handed)) {
  // Windows hides extensions, so people add a second one without knowing.
  fs::path stem = file.name.stem();
  extension = lower_case(file.name.extension().string());
  if (extension == ".txt" && is_source_extension(stem.extension()))
    extension = lower_case(stem.extension().string());
  while (is_source_extension(stem.extension())) stem = stem.stem();
  stem_ = as_words(stem);
  is_source = is_source_extension(extension);
  is_in_my = has_folder(file.name, "my");
  is_an_old_try = stem.extension().string().starts_with(".backup") ||
                  (file.name.parent_path().filename() == "tries" && stem.has_extension());

  for (const std::string folder : file.name.parent_path()) {
    if (std::ranges::count(chapters, folder, &ChapterExercises::name) > 0) chapter_folder = folder;
    static const std::regex numbered(R"((\d{1,3})(\D.*)?)");
    if (std::smatch match; std::regex_match(folder, match, numbered))
      number_hint = std::stoi(match[1]);
  }
  const bool may_be_code =
      is_source ||
      contains({"", ".txt", ".c", ".cc", ".cxx", ".cuda", ".cuh", ".h", ".hpp"}, extension);
  if (may_be_code && file.problem.empty()) read_code();
}

void Clues::read_code() try {
  if (fs::file_size(file.stored) > kLargestSource) {
    file.problem = fmt::format("is larger than the limit of {}; check that it is source code",
                               as_bytes(kLargestSource));
    return;
  }
  const std::string text = read_file(file.stored);
  if (!is_source && text.find('\0') != std::string::npos) return;
  code = without_layout(text);
  for (const Token token : lex(text).code) {
    if (is_identifier(token)) identifiers_.emplace(token);
  }
} catch (const InputError&) {
  file.problem = "cannot be read; check its permissions";
}

Naming Clues::naming(const Exercise& exercise) const {
  const std::string padded = "_" + stem_ + "_", name = "_" + as_words(exercise.name) + "_";
  const std::size_t at = padded.find(name);
  if (at == std::string::npos) return Naming::kUnrelated;
  // The match is still exact with a number before the name, as in 3_tiled, or with "copy" or a
  // number after it.
  const std::string around =
      padded.substr(0, at) + replace_all(padded.substr(at + name.size()), "copy", "");
  return around.find_first_not_of("0123456789_") == std::string::npos ? Naming::kExact
                                                                      : Naming::kContains;
}

bool Clues::has_name_of(const Exercise& exercise) const {
  return naming(exercise) == Naming::kExact && stem_.ends_with(as_words(exercise.name));
}

bool Clues::mentions_function_of(const Exercise& exercise) const {
  return std::ranges::any_of(exercise.parts,
                             [&](const Exercise::Part& part) { return mentions(part.function); });
}

bool Clues::mentions_one_like(const Exercise& exercise) const {
  const std::string family = split(exercise.parts.front().function, '_').front() + '_';
  const auto next = identifiers_.lower_bound(family);
  return mentions_function_of(exercise) ||
         (next != identifiers_.end() && next->starts_with(family));
}

bool Clues::is_starter_of(const Exercise& exercise) const {
  return file.problem.empty() && code == without_layout(read_file(exercise.starter));
}

std::vector<Clues> clues_in(const std::vector<SubmittedFile>& files,
                            const std::vector<ChapterExercises>& chapters) {
  const bool has_my = std::ranges::any_of(
      files, [](const SubmittedFile& file) { return has_folder(file.name, "my"); });
  const bool has_whole_course = std::ranges::any_of(files, [](const SubmittedFile& file) {
    return file.name.string().ends_with("common/grader/examiner.cpp");
  });
  std::vector<Clues> all;
  for (const SubmittedFile& file : files) {
    if ((has_my || has_whole_course) && is_the_courses(file.name, has_whole_course)) continue;
    Clues clues(file, chapters);
    const auto is_its_starter = [&](const Exercise& exercise) {
      return exercise.starter.filename() == file.name.filename() && clues.is_starter_of(exercise);
    };
    const auto chapter = std::ranges::find(chapters, clues.chapter_folder, &ChapterExercises::name);
    const bool is_untouched = file.name.parent_path().filename() == "exercises" &&
                              chapter != chapters.end() &&
                              std::ranges::any_of(chapter->exercises, is_its_starter);
    if (!is_untouched) all.push_back(std::move(clues));
  }
  return all;
}

}  // namespace course
