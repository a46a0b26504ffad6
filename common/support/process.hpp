#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace course {

using Command = std::vector<std::string>;  // A program and its arguments. No shell reads them.

struct Finished {
  int status = 0;  // The exit status, or 128 + the signal, as a shell would give it.
  int signal = 0;  // The signal that ended the program, if one did.
  std::string output;
};

// The folder that the running program is in.
std::filesystem::path own_folder();

// Runs a program on our own terminal.
Finished run_program(const Command& command);

// Runs a program and collects its stdout and stderr, in the order in which it wrote them.
Finished capture_program(const Command& command);

// The same, in a process group of its own. Whatever the program has started ends when it does.
Finished capture_process_group(const Command& command);

// As capture_program, with limits on its memory and time. If it fails for those, or for a full
// disk, that says nothing about the code, and is an InputError.
Finished capture_compiler(const Command& command);

// Runs a program on `input`. The output is its stdout if it succeeds, and else its stderr.
Finished filter_through(const Command& command, std::string_view input);

// Starts a program that reads from `input`, and that Ctrl-C does not reach.
pid_t start_apart(const Command& command, int input);

}  // namespace course
