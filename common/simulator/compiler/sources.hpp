#pragma once

// This file reads the user's source files, so that reports can quote their lines.

#include <fstream>
#include <map>

#include "common/simulator/compiler/source_line.hpp"

namespace course::sim {

// Each file is read only once. A file that no longer exists has no lines.
class Sources {
 public:
  const std::vector<std::string>& lines(const std::string& file) {
    const auto [entry, is_new] = files_.try_emplace(file);
    std::ifstream stream(is_new ? file : "");
    for (std::string line; std::getline(stream, line);)
      entry->second.push_back(line.substr(0, line.find('\r')));
    return entry->second;
  }

  std::string line(const SourceLine& where) {
    const std::vector<std::string>& all = lines(where.file);
    return where.line > 0 && where.line <= std::ssize(all) ? all[where.line - 1] : "";
  }

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace course::sim
