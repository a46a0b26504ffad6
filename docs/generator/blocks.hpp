#pragma once

// These functions generate parts of the docs. A directive is a comment in a page that asks for such
// a part. CONTRIBUTING.md lists the directives.

#include <string>

#include "common/support/process.hpp"
#include "docs/generator/pages.hpp"

namespace course::docs {

// Each function takes the words after the directive's name, and returns Markdown. It may throw
// InputError.
std::string listing(Page& page, const Words& words);
std::string results(Page& page, const Words& words);
std::string errors(Page& page, const Words& words);
std::string layers(Page& page, const Words& words);
std::string by_size(Page& page, const Words& words);
std::string plot(Page& page, const Words& words);
std::string ladder(Page& page, const Words& words);
std::string scatter(Page& page, const Words& words);
std::string exercises(Page& page, const Words& words);
std::string report(Page& page, const Words& words);
std::string playback(Page& page, const Words& words);

// These run the programs of the sim build.
std::string output(Page& page, const Words& words);
std::string excerpt(Page& page, const Words& words);
std::string estimates(Page& page, const Words& words);
std::string programs(Page& page, const Words& words);
std::string drawing(Page& page, const Words& words);

// This struct holds the parsed words of a `playback` directive: FILE.html COMMAND... [--line FILE
// TEXT] [--banks].
struct PlaybackDirective {
  PlaybackDirective(const std::filesystem::path& page, const Words& words);

  std::string file;
  Words command;
  std::string opening;  // This follows the # in the page's address, and says where to start.
};

// This function takes the words after `./course`, and runs the program that the launcher would
// start for them.
Finished run_as_launcher(const Words& words);

}  // namespace course::docs
