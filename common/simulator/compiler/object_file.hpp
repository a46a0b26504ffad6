#pragma once

// This file compiles a source file for the simulator. The object file holds the host code that nvcc
// makes. For a .cu file, it also holds a package: see device_code.hpp.

#include <filesystem>
#include <string>

#include "common/support/process.hpp"

namespace course::sim {

struct Compilation {
  std::filesystem::path source, object;
  Command options = {};  // These are in the form that class Nvcc takes.
  int architecture = 90;
  bool has_debug_ptx = true;  // Without the debug PTX, fewer kinds of bug are found.
  bool watches_host = false;  // If this is set, each access of the host code calls a hook.
  bool lists_headers = false;
  bool is_courses_own = false;
  // If this is set, only the host code is compiled now: see deferred.hpp.
  bool is_deferred = false;
  std::string epilogue = {};  // This host code is added to the end of the file.
};

struct Compiled {
  bool succeeded = false;
  std::string messages = {};  // These are errors, warnings and hints.
  std::string package = {};   // unpack() reads this. Only a CUDA file has a package.
  std::string headers = {};   // With `lists_headers`, this is the right side of a rule for make.
};

Compiled compile_object(Compilation compilation);

}  // namespace course::sim
