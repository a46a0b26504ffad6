// This is the program behind `./course docs`. Run it in the project's root as `course-docs
// [--check] [--run] [PAGE...]`.
//
// It fills in the text between `<!-- directive ... -->` and `<!-- end -->` in each Markdown page,
// and checks the page's links. With --check, it changes nothing, and fails if anything would
// change. With --run, it also fills in the blocks that run the simulator.
//
// `course-docs --book FOLDER` writes the pages into FOLDER, in the form that mdBook needs.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"
#include "docs/generator/blocks.hpp"
#include "docs/generator/book.hpp"
#include "docs/generator/links.hpp"

namespace course::docs {
namespace {

namespace fs = std::filesystem;

struct Directive {
  std::string (*generate)(Page&, const Words&);
  bool runs_programs = false;
};

const std::map<std::string, Directive> kDirectives = {
    {"listing", {listing}},         {"results", {results}},
    {"by-size", {by_size}},         {"plot", {plot}},
    {"errors", {errors}},           {"layers", {layers}},
    {"scatter", {scatter}},         {"ladder", {ladder}},
    {"exercises", {exercises}},     {"output", {output, true}},
    {"drawing", {drawing, true}},   {"estimates", {estimates, true}},
    {"excerpt", {excerpt, true}},   {"report", {report}},
    {"programs", {programs, true}}, {"playback", {playback}},
};

std::string generate(Page& page, bool run) {
  const Words lines = split(trim(read_file(page.path)), '\n');
  std::string text;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    text += *line + '\n';
    const Words words = words_of_comment(*line);
    if (words.empty() || *line == kEnd) continue;
    try {
      const auto directive = kDirectives.find(words[0]);
      const auto end = std::find_if(
          line + 1, lines.end(), [](const std::string& l) { return !words_of_comment(l).empty(); });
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

int update(Words arguments) {
  const bool check = std::erase(arguments, "--check"), run = std::erase(arguments, "--run");
  setenv("NO_COLOR", "1", 1);
  if (arguments.size() == 2 && arguments[0] == "--book") {
    write_book(arguments[1]);
    return kSuccess;
  }
  bool is_ok = true;
  for (const fs::path& path :
       arguments.empty() ? all_pages() : std::set<fs::path>(arguments.begin(), arguments.end())) {
    Page page{path};
    const std::string text = generate(page, run);
    page.figures[path] = text;
    for (const auto& [file, content] : page.figures) {
      if (fs::exists(file) && read_file(file) == content) continue;
      if (check) {
        print_error(fmt::format("{} is out of date; run ./course docs", file.string()));
        is_ok = false;
      } else {
        fs::create_directories("." / file.parent_path());
        write_file(file, content);
      }
    }
    is_ok = check_links(path, text) && is_ok;
  }
  return is_ok ? kSuccess : kWrongResult;
}

}  // namespace
}  // namespace course::docs

int main(int argc, char** argv) {
  return course::report_errors([&] { return course::docs::update({argv + 1, argv + argc}); });
}
