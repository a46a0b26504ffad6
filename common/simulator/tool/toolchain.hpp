#pragma once

// Compiles CUDA for the simulator at run time, with the compiler and flags that CMake found.

#include <filesystem>
#include <string>
#include <vector>

#include "common/simulator/compiler/nvcc.hpp"
#include "common/support/process.hpp"

namespace course::sim {

struct Compilation {
  Source source;
  std::filesystem::path output;
  bool traced = true;
  Command extra_flags = {};
  Command libraries = {};
  bool has_fast_host = false;  // Its counters would then be wrong, so it is only for findings.
};

// Both return what the compiler said. The first makes a program with the simulator inside it,
// the second a library that takes the simulator from the program that loads it.
Finished compile_program(const Compilation& compilation);
Finished compile_plugin(const Compilation& compilation);

// For a program that has been compiled: builds it again as a library, optimised, into the file that
// its last word names.
Command command_for_twin(const Compilation& compilation);

}  // namespace course::sim
