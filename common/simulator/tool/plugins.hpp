#pragma once

// This file builds plugins for the grader. A plugin is a shared library with kernels. It has no
// simulator of its own, and uses that of the program that loads it.

#include <filesystem>
#include <future>
#include <string>
#include <vector>

#include "common/support/process.hpp"

namespace course::sim {

struct PluginBuild {
  std::filesystem::path source, library;
  std::string epilogue;  // This host code is compiled as if it stood at the end of the source.
  std::vector<std::filesystem::path> include_folders;
  Command archives;        // The plugin is linked with these.
  bool is_checked = true;  // Without checks, the build is quicker, but fewer bugs can be found.
  // If this is given, a make rule with every header is written there.
  std::filesystem::path rule = {};
};

Finished build_plugin(const PluginBuild& build);  // The output has the compiler's messages.

// The runtime makes a listing of machine code when it first needs one. That runs nvdisasm and
// writes large files. These two functions do it in advance, for the files whose kernels have been
// launched. The first works on another thread, and leaves the course's own files to the second.
std::future<void> start_listing_plugins();
void list_launched_kernels();

}  // namespace course::sim
