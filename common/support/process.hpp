#pragma once

// These functions run other programs, such as compilers and the examiner.

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace course {

// A Command is a program and its arguments. No shell interprets them.
using Command = std::vector<std::string>;

struct Finished {
  int status = 0;  // This is the exit status, or 128 + the signal, as in a shell.
  int signal = 0;  // This is the signal that ended the program, or 0.
  std::string output;
};

// This function returns the folder of the running program's executable file.
std::filesystem::path own_folder();

// This function runs a program that shares our stdin, stdout and stderr.
Finished run_program(const Command& command);

// This function runs a program and collects its stdout and stderr, in the order in which they were
// written.
Finished capture_program(const Command& command);

// This function is capture_program() in a new process group. When the program ends, every process
// that it started is killed.
Finished capture_process_group(const Command& command);

// This function is capture_program() with limits on memory and time. If the compiler hits a limit
// or a full disk, the code is not at fault, so the function throws InputError.
Finished capture_compiler(const Command& command);

// This function runs a program with `input` as its stdin. The output is the program's stdout if it
// succeeds, and its stderr if it fails.
Finished filter_through(const Command& command, std::string_view input);

// This function starts a program in its own session, so that Ctrl-C does not reach it. The
// descriptor `input` becomes its stdin.
pid_t start_apart(const Command& command, int input);

}  // namespace course
