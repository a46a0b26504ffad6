// This file follows #include lines. It does not run the preprocessor, so it ignores #if.

#include "common/source/includes.hpp"

#include "common/source/lexer.hpp"
#include "common/support/files.hpp"

namespace course {

void add_with_headers(const std::filesystem::path& file,
                      const std::vector<std::filesystem::path>& folders,
                      std::set<std::filesystem::path>& files) {
  if (!is_regular_file(file) || !files.insert(canonical(file)).second) return;
  const std::string text = read_file(file);
  for (const Tokens& directive : lex(text).directives) {
    if (directive.size() < 3 || directive[1] != "include") continue;
    // The header's name still has its quotes or angle brackets here.
    const std::string header(directive[2].begin(), directive.back().end());
    if (header.size() < 3) continue;
    const std::string name = header.substr(1, header.size() - 2);
    add_with_headers(file.parent_path() / name, folders, files);
    for (const std::filesystem::path& folder : folders)
      add_with_headers(folder / name, folders, files);
  }
}

}  // namespace course
