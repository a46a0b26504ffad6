// This file finds the source files of a step, and hashes their tokens into a fingerprint.

#include "common/runner/code.hpp"

#include <algorithm>

#include "common/harness/project.hpp"
#include "common/source/includes.hpp"
#include "common/source/lexer.hpp"
#include "common/support/files.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> sources_under(const fs::path& folder) {
  std::vector<fs::path> sources;
  std::error_code absent;
  for (const fs::path& path : fs::recursive_directory_iterator(folder, absent)) {
    if ((path.extension() == ".cu" || path.extension() == ".cpp") &&
        !path.filename().string().starts_with('.'))
      sources.push_back(path);
  }
  return sources;
}

// For example, the step register_tile has the file "steps/3_register_tile.cu".
bool is_named_after(const fs::path& file, const Step& step) {
  const std::string stem = file.stem();
  const fs::path folder = file.parent_path();
  return (folder.filename() == "steps" || folder.parent_path().filename() == "steps") &&
         stem.substr(stem.find('_') + 1) == (step.file.empty() ? step.name : step.file);
}

// A step may have no file of its own. Its code can then be in any file that no step is named after,
// so all those files count.
std::vector<fs::path> sources_of(const Chapter& chapter, const Step& step) {
  std::vector<fs::path> own, others;
  for (const fs::path& file : sources_under(course_folder() / chapter.name)) {
    const auto is_claimed = [&](const Experiment& experiment) {
      return std::ranges::any_of(experiment.steps,
                                 [&](const Step& any) { return is_named_after(file, any); });
    };
    const std::string folder = file.parent_path().filename();
    if (is_named_after(file, step)) own.push_back(file);
    if (contains({"steps", "lib", "hopper", "framework"}, folder) &&
        std::ranges::none_of(chapter.experiments, is_claimed))
      others.push_back(file);
  }
  return own.empty() && !step.is_baseline() ? others : own;
}

}  // namespace

std::string fingerprint_of(const std::vector<fs::path>& sources) {
  const std::vector<fs::path> folders = include_folders();
  std::set<fs::path> files;
  for (const fs::path& source : sources) add_with_headers(source, folders, files);
  // If the code includes a library's public header, all of that library's sources count. A library
  // uses only those of earlier chapters, so one pass from the last chapter to the first finds them
  // all.
  for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
    const auto is_its_header = [&](const fs::path& file) {
      return equivalent(file.parent_path().parent_path(), *folder);
    };
    if (folder->parent_path().filename() != "lib" || std::ranges::none_of(files, is_its_header))
      continue;
    for (const fs::path& source : sources_under(folder->parent_path()))
      add_with_headers(source, folders, files);
  }
  std::string words;
  for (const fs::path& file : files) {
    const std::string text = read_file(file);
    Lexed lexed = lex(text);
    lexed.directives.push_back(lexed.code);
    for (const Tokens& tokens : lexed.directives) {
      for (const Token token : tokens) words.append(token) += ' ';
    }
  }
  return files.empty() ? "" : fingerprint(words);
}

std::string code_of(const Chapter& chapter, const Step& step) {
  static std::map<std::string, std::string> known;
  const auto [entry, is_new] = known.try_emplace(chapter.name + '/' + step.name);
  if (is_new) entry->second = fingerprint_of(sources_of(chapter, step));
  return entry->second;
}

}  // namespace course
