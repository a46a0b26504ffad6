#pragma once

// How a chapter describes itself to the runner.

#include <memory>
#include <string>
#include <vector>

#include "common/harness/step.hpp"
#include "common/runner/options.hpp"

namespace course {

// Steps that solve one problem, and are compared in one table.
struct Experiment {
  struct Sizes {
    Shape usual;
    Shape simulated = {};  // Empty if the experiment is only about time, which is not simulated.
    std::vector<Shape> benchmark = {usual};
  };

  std::string name;
  std::string title;
  std::shared_ptr<const Problem> problem;
  std::vector<Step> steps;
  Sizes sizes;
  bool on_request = false;   // Runs only with --table or --bench, and then with all its steps.
  bool shows_error = false;  // For steps that differ in accuracy.
  // For steps whose speed follows the chip's heat and power: --bench times them in turns.
  bool alternates = false;
};

struct Chapter;

// Something else that a chapter can do than print its tables, such as work on the user's files.
struct Mode {
  struct Argument {
    std::string name;        // "--a" for an option, "IN" for a positional argument.
    std::string value = {};  // What --help calls it, such as "FILE". Empty for a flag.
    std::string help;
    bool required = true;
  };

  std::string heading;              // In --help.
  std::vector<Argument> arguments;  // Giving any of them chooses the mode.
  std::function<int(const Chapter&, const Options&)> run;
};

// The one result that --brief shows: some steps of a table, and then whatever `then` prints.
struct Highlight {
  std::string table = {};
  std::vector<std::string> steps = {};
  std::vector<std::string> sizes = {};  // One at most. Without it, the table's usual size.
  std::function<int(const Chapter&)> then = {};
};

struct Chapter {
  std::string name;  // "05_transpose"
  std::string title;
  std::vector<Experiment> experiments;
  std::vector<Mode> modes = {};
  std::function<int(const Chapter&)> demonstrate = {};  // After a run with no arguments.
  Highlight highlight = {};
};

// The whole of a chapter's main().
int run_chapter(const Chapter& chapter, int argc, const char* const* argv);

}  // namespace course
