#pragma once

// Keeps a careless answer from doing harm, with two features of Linux that need no root. Both last
// for the rest of the process's life, and pass to the threads and programs that it starts later.

#include <filesystem>
#include <vector>

namespace course {

// Whether the kernel has Landlock, with which a process can give up its rights to files.
bool can_confine();

// From now on, files can be written, made or removed only under these paths. Those that do not
// exist are passed over. Throws InputError.
void confine_writes_to(const std::vector<std::filesystem::path>& paths);

// From now on, no process can leave its process group, as a daemon would. The grader ends the
// group.
void pin_process_group();

// Warns if answers will run unconfined, whether by the user's choice or for want of Landlock.
void warn_unless_confined(bool asked_not_to);

}  // namespace course
