#pragma once

// These functions find and read the project's Markdown pages. All paths are relative to the
// project's root, which must be the current folder.

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/report/plots.hpp"

namespace course::docs {

using Words = std::vector<std::string>;

// A Page is a Markdown file whose blocks are being generated.
struct Page {
  std::filesystem::path path;
  // This maps each file that the page needs to its new content.
  std::map<std::filesystem::path, std::string> figures = {};
  PlotLayout plot_layout = PlotLayout::kPage;
};

constexpr std::string_view kEnd = "<!-- end -->";

// course_files() lists every file of the chapters and of docs/.
std::set<std::filesystem::path> course_files();
std::set<std::filesystem::path> all_pages();

// If a line is one HTML comment, such as a directive, this function returns its words. Any other
// line gives no words.
Words words_of_comment(const std::string& line);

// This function looks for a file beside the page, and then in the project's root.
std::filesystem::path locate(const std::filesystem::path& page, const std::string& name);

// This function returns the name of the file's language in a Markdown code block, such as "cuda".
std::string language_of(const std::filesystem::path& file);

}  // namespace course::docs
