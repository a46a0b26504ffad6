#pragma once

// This file keeps a careless answer from harming the user's files or leaving processes behind. It
// uses Landlock and seccomp, two features of Linux that need no root. Each restriction lasts until
// the process ends. Threads and programs that the process starts later inherit the restriction.

#include <filesystem>
#include <vector>

namespace course {

// can_confine() returns whether Linux has Landlock here. With Landlock, a process can give up its
// rights to files.
bool can_confine();

// After this call, the process can write, create or remove files only under these paths. A path
// that does not exist is skipped. This function throws InputError.
void confine_writes_to(const std::vector<std::filesystem::path>& paths);

// After this call, neither the process nor its children can leave the process group, as a daemon
// would. So the grader can end them all by ending the group.
void pin_process_group();

// warn_unless_confined() prints a warning if answers will run unconfined, because of --unconfined
// or because Landlock is missing.
void warn_unless_confined(bool asked_not_to);

}  // namespace course
