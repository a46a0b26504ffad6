#pragma once

// A chapter's main.cpp describes the chapter with these structs, and passes it to run_chapter().
// The runner then reads the command line, runs the steps and prints the tables.

#include <memory>
#include <string>
#include <vector>

#include "common/harness/step.hpp"
#include "common/runner/options.hpp"

namespace course {

// An Experiment is a list of steps that solve one problem. It is printed as one table, and the
// command line calls it a table.
struct Experiment {
  struct Sizes {
    Shape usual;
    // This is empty if the experiment shows only times, so that simulating it would teach nothing.
    Shape simulated = {};
    std::vector<Shape> benchmark = {usual};
  };

  std::string name;
  std::string title;
  std::shared_ptr<const Problem> problem;
  std::vector<Step> steps;
  Sizes sizes;
  // If true, the experiment runs only with --table or --bench, and then runs all its steps.
  bool on_request = false;
  bool shows_error = false;  // If true, the table has a column for each step's error.
  // If true, --bench times the steps in turns. That is fairer when their speed depends on the
  // chip's heat and power.
  bool alternates = false;
};

struct Chapter;

// A Mode is something that a chapter can do instead of printing its tables, such as work on the
// user's files.
struct Mode {
  struct Argument {
    std::string name;  // An option has a name like "--a", and a positional argument one like "IN".
    std::string value = {};  // --help shows this word, such as "FILE". It is empty for a flag.
    std::string help;
    bool required = true;
  };

  std::string heading;              // --help lists the arguments under this heading.
  std::vector<Argument> arguments;  // The user chooses the mode by giving any of these.
  std::function<int(const Chapter&, const Options&)> run;
};

// A Highlight is the one result that --brief shows: some steps of a table, and then whatever `then`
// prints.
struct Highlight {
  std::string table = {};
  std::vector<std::string> steps = {};
  // This has at most one size. If it is empty, the table's usual size is used.
  std::vector<std::string> sizes = {};
  std::function<int(const Chapter&)> then = {};
};

struct Chapter {
  std::string name;  // An example is "05_transpose".
  std::string title;
  std::vector<Experiment> experiments;
  std::vector<Mode> modes = {};
  // This is called after a run that has no arguments.
  std::function<int(const Chapter&)> demonstrate = {};
  Highlight highlight = {};
};

// A chapter's main() only calls this function, and returns its exit status.
int run_chapter(const Chapter& chapter, int argc, const char* const* argv);

}  // namespace course
