// course-docs [--check] [--run] [PAGE...], from the root of the project.
//
// Fills in what lies between `<!-- directive ... -->` and `<!-- end -->` in each Markdown page, and
// checks its links. --check changes nothing, and fails if anything would change. --run includes
// the blocks that run the simulator.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <set>
#include <sstream>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"
#include "docs/generator/blocks.hpp"
#include "docs/generator/links.hpp"

namespace course::docs {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kOpen = "<!-- ", kClose = " -->", kEnd = "<!-- end -->";

struct Directive {
  std::string (*generate)(Page&, const Words&);
  bool runs_programs = false;
};

const std::map<std::string, Directive> kDirectives = {
    {"listing", {listing}},     {"results", {results}},       {"by-size", {by_size}},
    {"plot", {plot}},           {"errors", {errors}},         {"layers", {layers}},
    {"scatter", {scatter}},     {"ladder", {ladder}},         {"exercises", {exercises}},
    {"output", {output, true}}, {"drawing", {drawing, true}}, {"estimates", {estimates, true}},
};

Words words_of(const std::string& line) {
  std::istringstream stream(line.substr(kOpen.size(), line.size() - kOpen.size() - kClose.size()));
  Words words;
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

std::string generate(Page& page, bool run) {
  const Words lines = split(trim(read_file(page.path)), '\n');
  std::string text;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    text += *line + '\n';
    if (!line->starts_with(kOpen) || !line->ends_with(kClose) || *line == kEnd) continue;
    try {
      const Words words = words_of(*line);
      const auto directive = kDirectives.find(words.at(0));
      const auto end = std::find_if(line + 1, lines.end(),
                                    [](const std::string& l) { return l.starts_with(kOpen); });
      if (directive == kDirectives.end()) throw InputError("there is no such directive");
      if (end == lines.end() || *end != kEnd) throw InputError("it has no <!-- end -->");
      if (directive->second.runs_programs && !run) continue;
      text += directive->second.generate(page, {words.begin() + 1, words.end()});
      line = end - 1;
    } catch (const std::exception& error) {
      throw InputError(fmt::format("{}: {}: {}", page.path.string(), *line, error.what()));
    }
  }
  return text;
}

std::set<fs::path> all_pages() {
  std::set<fs::path> pages = {"README.md"};
  for (const auto& folder : fs::directory_iterator(".")) {
    const std::string name = folder.path().filename();
    if (name != "docs" && !name.starts_with('0')) continue;
    for (const auto& entry : fs::recursive_directory_iterator(name)) pages.insert(entry.path());
  }
  std::erase_if(pages, [](const fs::path& page) { return page.extension() != ".md"; });
  return pages;
}

int update(Words arguments) {
  const bool check = std::erase(arguments, "--check"), run = std::erase(arguments, "--run");
  setenv("NO_COLOR", "1", 1);
  bool sound = true;
  for (const fs::path& path :
       arguments.empty() ? all_pages() : std::set<fs::path>(arguments.begin(), arguments.end())) {
    Page page{path};
    const std::string text = generate(page, run);
    page.figures[path] = text;
    for (const auto& [file, content] : page.figures) {
      if (fs::exists(file) && read_file(file) == content) continue;
      if (check) {
        print_error(fmt::format("{} is out of date; run ./course docs", file.string()));
        sound = false;
      } else {
        fs::create_directories("." / file.parent_path());
        write_file(file, content);
      }
    }
    sound = links_lead_somewhere(path, text) && sound;
  }
  return sound ? kSuccess : kWrongResult;
}

}  // namespace
}  // namespace course::docs

int main(int argc, char** argv) {
  return course::report_errors([&] { return course::docs::update({argv + 1, argv + argc}); });
}
