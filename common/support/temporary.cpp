// This file makes temporary folders, and makes sure that they are removed.
//
// A process that is killed cannot remove anything. So all of a process's folders lie in one root
// folder, and a separate shell, the cleaner, removes that root. The cleaner waits until a pipe from
// the process is closed, which happens however the process ends.

#include "common/support/temporary.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "common/support/error.hpp"
#include "common/support/process.hpp"

namespace course {
namespace {

std::filesystem::path new_folder_in(const std::filesystem::path& parent) {
  std::string name = absolute(parent / "kernel-course-XXXXXX");
  if (mkdtemp(name.data())) return name;
  throw InputError(fmt::format("cannot create a folder in '{}': {}; set TMPDIR to another place",
                               parent.string(), std::strerror(errno)));
}

pid_t cleaner = 0;
std::array<int, 2> pipe_to_cleaner = {-1, -1};

void close_pipe() { close(std::exchange(pipe_to_cleaner[1], -1)); }

void clean_up() {
  close_pipe();
  waitpid(cleaner, nullptr, 0);
}

void clean_up_and_end(int signal) {
  clean_up();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::filesystem::path new_root_folder() {
  const char* chosen = std::getenv("TMPDIR");
  // nvcc passes paths to a shell, so a path with quotes or other special characters would break it.
  const bool suits_compilers = chosen && *chosen && !std::strpbrk(chosen, "\"'`$\\\n");
  std::filesystem::path folder = new_folder_in(suits_compilers ? chosen : "/tmp");
  if (pipe2(pipe_to_cleaner.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  // The shell tries twice, because a compiler may still be writing into the folder.
  const char* script = R"(exec >&- 2>&-; read -r _; rm -rf "$0" || rm -rf "$0")";
  cleaner = start_apart({"/bin/sh", "-c", script, folder}, pipe_to_cleaner[0]);
  std::atexit(clean_up);
  // A forked child closes its copy of the pipe. Otherwise clean_up() would wait for that child too.
  pthread_atfork(nullptr, nullptr, close_pipe);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (const auto before = std::signal(signal, clean_up_and_end); before != SIG_DFL)
      std::signal(signal, before);
  }
  return folder;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  static const std::filesystem::path root = new_root_folder();
  path_ = new_folder_in(root);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace course
