#include "common/simulator/rewriter/includes.hpp"

#include "common/simulator/rewriter/editor.hpp"
#include "common/support/files.hpp"

namespace course::sim {

void add_with_headers(const std::filesystem::path& file,
                      const std::vector<std::filesystem::path>& folders,
                      std::set<std::filesystem::path>& files) {
  if (!is_regular_file(file) || !files.insert(canonical(file)).second) return;
  const std::string text = read_file(file);
  for (const Tokens& directive : lex(text).directives) {
    const TokenView tokens(directive);
    const std::string header = tokens[1] == "include" ? tokens.text(2, tokens.size()) : "";
    if (header.size() < 3) continue;
    const std::string name = header.substr(1, header.size() - 2);
    add_with_headers(file.parent_path() / name, folders, files);
    for (const std::filesystem::path& folder : folders)
      add_with_headers(folder / name, folders, files);
  }
}

}  // namespace course::sim
