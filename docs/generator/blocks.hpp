#pragma once

// The parts of the docs that are generated. docs/architecture.md lists the directives.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace course::docs {

using Words = std::vector<std::string>;

// The page being generated. Its paths are relative to the root of the project, where we run.
struct Page {
  std::filesystem::path path;
  std::map<std::filesystem::path, std::string> figures = {};  // Files that it needs written.
};

// Each takes the words after the directive's name, and returns Markdown. Throws InputError.
std::string listing(Page& page, const Words& words);
std::string results(Page& page, const Words& words);
std::string errors(Page& page, const Words& words);
std::string layers(Page& page, const Words& words);
std::string by_size(Page& page, const Words& words);
std::string plot(Page& page, const Words& words);
std::string ladder(Page& page, const Words& words);
std::string scatter(Page& page, const Words& words);
std::string exercises(Page& page, const Words& words);

// These run the programs of the sim build.
std::string output(Page& page, const Words& words);
std::string estimates(Page& page, const Words& words);
std::string drawing(Page& page, const Words& words);

}  // namespace course::docs
