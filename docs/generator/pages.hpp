#pragma once

// The Markdown pages of the project. Paths are relative to its root, where we run.

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/report/plots.hpp"

namespace course::docs {

using Words = std::vector<std::string>;

// A page that is being generated.
struct Page {
  std::filesystem::path path;
  std::map<std::filesystem::path, std::string> figures = {};  // Files that it needs written.
  PlotLayout plot_layout = PlotLayout::kPage;
};

constexpr std::string_view kEnd = "<!-- end -->";

// Every file of the chapters and of docs/.
std::set<std::filesystem::path> course_files();
std::set<std::filesystem::path> all_pages();

// The words of a line that is one comment, such as a directive. None for any other line.
Words words_of_comment(const std::string& line);

// A name beside the page, or else from the root.
std::filesystem::path locate(const std::filesystem::path& page, const std::string& name);

// As a block of code names it: "cuda".
std::string language_of(const std::filesystem::path& file);

}  // namespace course::docs
