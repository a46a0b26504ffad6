// This file lists the project's pages, and reads the directives in them.

#include "docs/generator/pages.hpp"

#include <iomanip>
#include <sstream>

#include "common/support/files.hpp"

namespace course::docs {

namespace fs = std::filesystem;

std::set<fs::path> course_files() {
  std::set<fs::path> files;
  for (const auto& folder : fs::directory_iterator(".")) {
    const std::string name = folder.path().filename();
    if (!folder.is_directory() || (name != "docs" && !name.starts_with('0'))) continue;
    for (const auto& entry : fs::recursive_directory_iterator(name)) {
      if (entry.is_regular_file() && !is_hidden(entry)) files.insert(entry);
    }
  }
  return files;
}

std::set<fs::path> all_pages() {
  std::set<fs::path> pages = course_files();
  std::erase_if(pages, [](const fs::path& page) { return page.extension() != ".md"; });
  pages.insert({"README.md", "CHANGELOG.md", "CONTRIBUTING.md"});
  return pages;
}

Words words_of_comment(const std::string& line) {
  constexpr std::string_view kOpen = "<!-- ", kClose = " -->";
  if (!line.starts_with(kOpen) || !line.ends_with(kClose)) return {};
  std::istringstream stream(line.substr(kOpen.size(), line.size() - kOpen.size() - kClose.size()));
  Words words;
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

fs::path locate(const fs::path& page, const std::string& name) {
  const fs::path beside = page.parent_path() / name;
  return (fs::exists(beside) ? beside : fs::path(name)).lexically_normal();
}

std::string language_of(const fs::path& file) {
  static const std::map<fs::path, std::string> languages = {
      {".cu", "cuda"}, {".cuh", "cuda"}, {".cpp", "cpp"},   {".hpp", "cpp"},  {".h", "cpp"},
      {".ini", "ini"}, {".txt", "ini"},  {".py", "python"}, {".yml", "yaml"}, {".json", "json"}};
  if (file.filename() == "CMakeLists.txt") return "cmake";
  return languages.contains(file.extension()) ? languages.at(file.extension()) : "text";
}

}  // namespace course::docs
