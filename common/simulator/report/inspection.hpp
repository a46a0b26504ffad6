#pragma once

// This file is the interface of an inspection, which looks inside one block of a launch. An
// inspection gives the tables of --show, and the playback of the block in the page of --report. The
// file declares what the user asks for, and what comes back.

#include <cstdint>
#include <string>
#include <vector>

namespace course::sim {

struct Playback;

// The options are kept as the user typed them, so that they pass easily to another process.
struct InspectionOptions {
  std::vector<std::string> shows = {};  // Each is LINE:NAME,NAME or FILE:LINE:NAME,NAME.
  std::string block = {}, thread = {}, visit = {}, launch = {};
  // A bare LINE is in this file. If this is empty, it is in the kernel's file.
  std::string file = {};
  bool records_playback = false;

  bool is_wanted() const { return records_playback || !shows.empty(); }
};

// This function adds the options to a CLI::App, and returns the option --show.
auto* add_inspection_options(auto& app, InspectionOptions& options) {
  auto* show = app.add_option("--show", options.shows,
                              "Print these variables of each thread, just before that line runs")
                   ->type_name("LINE:NAME,NAME")
                   ->allow_extra_args(false);
  app.add_option("--block", options.block, "Show or play back this block, and not the first")
      ->type_name("X[,Y[,Z]]");
  app.add_option("--launch", options.launch, "Show or play back this launch; the first is 1")
      ->type_name("N");
  app.add_option("--thread", options.thread, "Show only these threads: 5, 32-63, 3,1 or all")
      ->type_name("WHICH")
      ->needs(show);
  app.add_option("--visit", options.visit, "Show only these visits to the line: 3, 9-16 or all")
      ->type_name("WHICH")
      ->needs(show);
  return show;
}

// This function throws InputError if an option is malformed. Call it before any long work.
void require_valid(const InspectionOptions& options);

// A Shown is what one launch gave for one --show.
struct Shown {
  enum class Kind : std::uint8_t {
    kTable,
    kNotReached,  // No thread of the block came to the line.
    kLeftOut,     // Enough launches of this kernel had been shown.
    kRefused,     // A name, the block or a thread does not exist in this launch.
  };

  Kind kind;
  std::size_t show;      // This is an index into the options' `shows`.
  std::uint64_t launch;  // Launches are counted from 1.
  std::string kernel, text = {};
};

struct ShownText {
  std::string tables;
  std::vector<std::string> errors;  // Each line is about a --show that could show nothing.
};

// This function puts together what the launches of a whole run have shown.
ShownText describe_shown(const InspectionOptions& options, const std::vector<Shown>& shown);

}  // namespace course::sim
