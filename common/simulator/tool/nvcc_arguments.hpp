#pragma once

// This file reads a command line that was written for nvcc, and sorts its words by the stage that
// needs them.

#include <string>
#include <vector>

#include "common/support/process.hpp"

namespace course::sim {

struct NvccArguments {
  enum Goal {
    kProgram,     // With -shared, the program is a shared library.
    kObjects,     // -c asks for this.
    kDeviceLink,  // -dlink asks for this.
    kArchive,     // -lib asks for this.
    kOther,       // The real nvcc handles other goals, such as -ptx or --version.
  };

  Goal goal = kProgram;
  std::vector<std::string> sources = {};
  Command compile_options = {};  // These are in the form that class Nvcc takes.
  Command link_inputs = {};      // Objects, libraries, and -l and -L options keep their order.
  Command link_flags = {};       // The C++ compiler gets these when it links.
  std::string output = {}, output_folder = {};
  bool is_verbose = false, runs = false, shows_figures = false;

  // -MD and its companions ask for a rule that tells make which headers a file uses.
  bool writes_rule = false;
  std::string rule_file = {}, rule_target = {};

  bool has_debug_ptx = true, watches_host = true;  // --sim-no-debug-ptx clears the first.
  // --sim-cache-listings sets this. So does --sim-course, which also clears `watches_host`.
  bool is_courses_own = false;
  bool is_deferred = false;  // --sim-defer sets this.

  bool has_option(std::string_view prefix) const;  // This searches `compile_options`.
};

// The options that choose an architecture are dropped, because --gpu chooses it. A malformed
// command line throws InputError.
NvccArguments read_nvcc_arguments(const Command& words);

}  // namespace course::sim
